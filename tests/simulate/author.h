/* The words in which patterns.c writes a round: calls, their operations, and packets. */
#ifndef MPITARE_TESTS_SIMULATE_AUTHOR_H
#define MPITARE_TESTS_SIMULATE_AUTHOR_H

#include "core/base/array.h"
#include "core/base/random.h"
#include "tests/simulate/program.h"

enum {
    WORD_BYTES = 8,
    LARGE_BYTES = 1 << 20,
    LOCAL_NS = 40,
    FIRST_HANDLE = 0x100,
    THREAD_HANDLES = 16,
    THREAD_SCOPES = 8,
};

/* What a packet is for; with its sender and its round, that is its key. */
enum purpose {
    FOR_DATA,
    FOR_READY,
    FOR_ANSWER,
    FOR_STAGE, /* of a tree, and more for each further one */
};

struct author {
    struct round *round;
    struct machine *machine;
    uint32_t rank, second; /* 1 for a rank's second thread */
    uint64_t number;
    uint64_t shared, own; /* random numbers: the same on all ranks, and this thread's */
    double pace;          /* how much work it does, from 0 to 1 */
};

#define OPERATIONS(...)                                                                            \
    (struct operation[]){__VA_ARGS__},                                                             \
        sizeof((struct operation[]){__VA_ARGS__}) / sizeof(struct operation)

static inline void add_with(struct author *author, struct instruction instruction,
                            const struct operation *operations, size_t count)
{
    struct round *round = author->round;
    if (!array_reserve(&round->instructions, &round->capacity, round->count, sizeof instruction) ||
        !array_reserve(&round->operations, &round->operation_capacity,
                       round->operation_count + count, sizeof *operations)) {
        author->machine->failed = error_set(author->machine->error, "out of memory");
        return;
    }
    instruction.first_operation = (uint32_t)round->operation_count;
    instruction.operation_count = (uint32_t)count;
    round->instructions[round->count++] = instruction;
    for (size_t index = 0; index < count; index++)
        round->operations[round->operation_count++] = operations[index];
}

static inline void add(struct author *author, struct instruction instruction)
{
    add_with(author, instruction, NULL, 0);
}

static inline uint64_t key_of(const struct author *author, uint32_t sender, unsigned purpose)
{
    return (author->number + 1) << 28 | (uint64_t)sender << 8 | purpose;
}

static inline void put(struct author *author, uint32_t to, unsigned purpose, uint64_t bytes)
{
    add(author,
        (struct instruction){DO_PUT, to, key_of(author, author->rank, purpose), .amount = bytes});
}

static inline void await(struct author *author, uint32_t from, unsigned purpose)
{
    add(author, (struct instruction){DO_AWAIT, .key = key_of(author, from, purpose)});
}

static inline void work(struct author *author)
{
    double most_ns = (double)author->machine->simulation->work_ns * author->pace;
    add(author,
        (struct instruction){DO_WORK, .amount = (uint64_t)(most_ns * random_unit(&author->own))});
}

static inline void enter(struct author *author)
{
    author->round->calls++;
    add(author, (struct instruction){.kind = DO_ENTER});
}

static inline void leave(struct author *author, const struct operation *operations, size_t count)
{
    add_with(author, (struct instruction){.kind = DO_LEAVE}, operations, count);
}

static inline void call_locally(struct author *author, struct operation operation)
{
    enter(author);
    add(author, (struct instruction){DO_BUSY, .amount = LOCAL_NS});
    leave(author, &operation, 1);
}

static inline struct operation plain(struct author *author, const char *function,
                                     enum action action)
{
    struct operation operation = machine_operation(author->machine, author->rank, function, action);
    operation.scope.identity += author->second * THREAD_SCOPES;
    return operation;
}

static inline struct operation flagged(struct operation operation, uint32_t flags)
{
    operation.flags |= flags;
    return operation;
}

static inline struct operation message(struct author *author, const char *function,
                                       enum action action, uint32_t peer, uint64_t bytes)
{
    struct operation operation = plain(author, function, action);
    operation.peer = (int32_t)peer;
    operation.bytes = bytes;
    author->round->messages += action == ACTION_RECEIVE;
    return flagged(operation, action == ACTION_RECEIVE ? OPERATION_RECEIVES
                              : action == ACTION_PROBE ? 0
                                                       : OPERATION_SENDS);
}

static inline struct operation on_request(struct author *author, struct operation operation,
                                          uint64_t index)
{
    operation.handle = FIRST_HANDLE + author->second * THREAD_HANDLES + index;
    return operation;
}

static inline struct operation as_request(struct author *author, struct operation operation,
                                          uint64_t index)
{
    operation.bytes = operation.action == ACTION_RECEIVE ? 0 : operation.bytes;
    return flagged(on_request(author, operation, index), OPERATION_NONBLOCKING);
}

static inline struct operation completion(struct author *author, struct operation wait,
                                          uint64_t index)
{
    wait.action = ACTION_COMPLETION;
    wait.flags = 0;
    wait.bytes = WORD_BYTES;
    return on_request(author, wait, index);
}

static inline void post(struct author *author, uint32_t from)
{
    call_locally(
        author,
        as_request(author, message(author, "MPI_Irecv", ACTION_RECEIVE, from, WORD_BYTES), 0));
}

static inline void touch(struct author *author, const char *function, enum action action)
{
    call_locally(author, on_request(author, plain(author, function, action), 0));
}

#endif
