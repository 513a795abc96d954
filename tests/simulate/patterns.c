/* One round of each pattern. Every rank's times are worked out directly, with no event queue. */
#include "core/base/random.h"
#include "tests/simulate/machine.h"

#include <math.h>

enum {
    SMALL_BYTES = 8,
    LARGE_BYTES = 1 << 20,
    FIRST_HANDLE = 0x100,
};

#define COPY_NS 5000.0 /* of a large message, once both sides are there */
#define NOBODY ((struct instant){-INFINITY, -INFINITY})

static struct instant plus(struct instant instant, double ns)
{
    return (struct instant){instant.bare_ns + ns, instant.gross_ns + ns};
}

static struct instant latest(struct instant a, struct instant b)
{
    return (struct instant){fmax(a.bare_ns, b.bare_ns), fmax(a.gross_ns, b.gross_ns)};
}

static struct instant after_both(struct instant entry, struct instant cause)
{
    return latest(plus(entry, HANDLING_NS), plus(cause, TRANSFER_NS));
}

/* A whole call, which waits for `cause` if there is one. It gives the call's entry. */
static struct instant call(struct machine *machine, uint32_t rank, struct instant cause,
                           const struct operation *operations, size_t count)
{
    struct instant entry = machine_enter(machine, rank);
    machine_leave(machine, rank,
                  isinf(cause.bare_ns) ? plus(entry, LOCAL_NS) : after_both(entry, cause),
                  operations, count);
    return entry;
}

static struct operation message(struct machine *machine, uint32_t rank, const char *function,
                                enum action action, uint32_t peer, uint64_t bytes)
{
    struct operation operation = machine_operation(machine, rank, function, action);
    operation.peer = (int32_t)peer;
    operation.bytes = bytes;
    operation.flags = action == ACTION_RECEIVE ? OPERATION_RECEIVES
                      : action == ACTION_SEND || action == ACTION_SYNCHRONOUS_SEND ? OPERATION_SENDS
                                                                                   : 0;
    machine->truth.messages += action == ACTION_RECEIVE;
    return operation;
}

static struct operation as_request(struct operation operation, uint64_t handle)
{
    operation.flags |= OPERATION_NONBLOCKING;
    operation.handle = handle;
    operation.bytes = operation.action == ACTION_RECEIVE ? 0 : operation.bytes;
    return operation;
}

static struct operation completion(struct operation wait, uint64_t handle)
{
    wait.action = ACTION_COMPLETION;
    wait.handle = handle;
    wait.bytes = SMALL_BYTES;
    return wait;
}

static void exchange_together(struct machine *machine, uint32_t from, uint32_t to, bool large)
{
    uint64_t bytes = large ? LARGE_BYTES : SMALL_BYTES;
    struct operation send = message(machine, from, large ? "MPI_Send" : "MPI_Ssend",
                                    large ? ACTION_SEND : ACTION_SYNCHRONOUS_SEND, to, bytes);
    struct operation receive = message(machine, to, "MPI_Recv", ACTION_RECEIVE, from, bytes);
    struct instant sent = machine_enter(machine, from), posted = machine_enter(machine, to);
    machine_leave(machine, from, plus(after_both(sent, posted), large ? COPY_NS : 0), &send, 1);
    machine_leave(machine, to, plus(after_both(posted, sent), large ? COPY_NS : 0), &receive, 1);
}

static void receive_by_polling(struct machine *machine, uint32_t rank, struct operation receive,
                               struct instant sent)
{
    receive = as_request(receive, FIRST_HANDLE);
    call(machine, rank, NOBODY, &receive, 1);
    struct operation test = machine_operation(machine, rank, "MPI_Test", ACTION_WAIT);
    test.flags = OPERATION_POLL | OPERATION_EMPTY;
    machine_poll(machine, rank, &test, plus(sent, TRANSFER_NS - HANDLING_NS));
    test.flags = OPERATION_POLL;
    call(machine, rank, sent, (struct operation[]){test, completion(test, FIRST_HANDLE)}, 2);
}

static void transfer(struct machine *machine, uint32_t from, uint32_t to, enum pattern pattern)
{
    machine_work(machine, from);
    if (pattern == PATTERN_SYNCHRONOUS || pattern == PATTERN_RENDEZVOUS) {
        machine_work(machine, to);
        exchange_together(machine, from, to, pattern == PATTERN_RENDEZVOUS);
        return;
    }
    struct operation send = message(machine, from, "MPI_Send", ACTION_SEND, to, SMALL_BYTES);
    struct operation receive =
        message(machine, to, pattern == PATTERN_POLLING ? "MPI_Irecv" : "MPI_Recv", ACTION_RECEIVE,
                from, SMALL_BYTES);
    struct instant sent = call(machine, from, NOBODY, &send, 1);
    if (pattern == PATTERN_PROBE) {
        struct operation probe = message(machine, to, "MPI_Probe", ACTION_PROBE, from, SMALL_BYTES);
        call(machine, to, sent, &probe, 1);
    }
    receive.flags |= pattern == PATTERN_FARM && !to ? OPERATION_ANY_SOURCE : 0;
    if (pattern == PATTERN_POLLING)
        receive_by_polling(machine, to, receive, sent);
    else
        call(machine, to, sent, &receive, 1);
}

static void run_pairs(struct machine *machine, enum pattern pattern)
{
    uint32_t count = machine->rank_count, shift = (uint32_t)random_below(&machine->random, 2);
    for (uint32_t first = 0; first + 1 < count; first += 2) {
        uint32_t a = first + shift, b = (a + 1) % count;
        transfer(machine, a, b, pattern);
        transfer(machine, b, a, pattern);
    }
}

static uint32_t neighbour(const struct machine *machine, uint32_t rank, size_t side)
{
    return (uint32_t)machine->neighbours[rank]->members[side];
}

/* As MPICH does, it gives both sends the same handle. */
static void run_halo(struct machine *machine, bool persistent)
{
    const char *receive = persistent ? "MPI_Startall" : "MPI_Irecv";
    const char *send = persistent ? "MPI_Startall" : "MPI_Isend";
    const uint64_t handles[] = {FIRST_HANDLE, FIRST_HANDLE + 1, FIRST_HANDLE + 2,
                                FIRST_HANDLE + 2 + persistent};
    for (uint32_t rank = 0; rank < machine->rank_count; rank++) {
        machine_work(machine, rank);
        struct operation parts[5] = {machine_operation(machine, rank, send, ACTION_LOCAL)};
        for (size_t index = 0; index < 4; index++) {
            size_t side = index % 2;
            bool sends = index >= 2;
            struct operation *part = &parts[1 + index];
            *part = as_request(message(machine, rank, sends ? send : receive,
                                       sends ? ACTION_SEND : ACTION_RECEIVE,
                                       neighbour(machine, rank, side), SMALL_BYTES),
                               handles[index]);
            part->tag = side == sends;
            if (!persistent)
                machine->marks[side][rank] = call(machine, rank, NOBODY, part, 1);
        }
        if (persistent)
            machine->marks[0][rank] = machine->marks[1][rank] =
                call(machine, rank, NOBODY, parts, 5);
    }
    for (uint32_t rank = 0; rank < machine->rank_count; rank++) {
        struct operation parts[5] = {machine_operation(machine, rank, "MPI_Waitall", ACTION_WAIT)};
        for (size_t index = 0; index < 4; index++)
            parts[1 + index] = completion(parts[0], handles[index]);
        call(machine, rank,
             latest(machine->marks[1][neighbour(machine, rank, 0)],
                    machine->marks[0][neighbour(machine, rank, 1)]),
             parts, 5);
    }
}

/* Over the world, or over its even and its odd ranks apart. */
struct collective {
    const char *function;
    enum action action;
    const struct group *group;
    uint64_t identity;
    uint32_t root;
    bool overlapped;
};

/* `before` and `after` are the latest entries of the members on either side of this one. */
static struct instant cause_for(const struct machine *machine, const struct collective *collective,
                                uint32_t member, struct instant before, struct instant after)
{
    const struct instant *entries = machine->marks[0];
    bool is_root = member == collective->root;
    switch (collective->action) {
    case ACTION_ROOT_TO_ALL:
        return is_root ? NOBODY : entries[collective->root];
    case ACTION_ALL_TO_ROOT:
        return is_root ? latest(before, after) : NOBODY;
    case ACTION_PREFIX:
        return before;
    case ACTION_NEIGHBOURS:
        return latest(entries[neighbour(machine, member, 0)],
                      entries[neighbour(machine, member, 1)]);
    default:
        return latest(before, after);
    }
}

static struct operation collective_operation(struct machine *machine,
                                             const struct collective *collective, uint32_t member)
{
    enum action action = collective->action;
    struct operation operation = machine_operation(machine, member, collective->function, action);
    operation.scope = (struct scope){collective->identity, collective->group, .rank = member};
    if (action == ACTION_NEIGHBOURS)
        operation.scope.sources = machine->neighbours[member];
    if (action == ACTION_ROOT_TO_ALL || action == ACTION_ALL_TO_ROOT)
        operation.peer = (int32_t)collective->root;
    operation.bytes = action == ACTION_FENCE ? 0 : SMALL_BYTES;
    return collective->overlapped ? as_request(operation, FIRST_HANDLE) : operation;
}

static void run_collective(struct machine *machine, const struct collective *collective)
{
    const struct group *group = collective->group;
    struct instant *entries = machine->marks[0], *later_ones = machine->marks[1];
    for (uint32_t member = 0; member < group->size; member++) {
        uint32_t rank = (uint32_t)group->members[member];
        struct operation operation = collective_operation(machine, collective, member);
        machine_work(machine, rank);
        entries[member] = collective->overlapped ? call(machine, rank, NOBODY, &operation, 1)
                                                 : machine_enter(machine, rank);
    }
    later_ones[group->size - 1] = NOBODY;
    for (uint32_t member = group->size - 1; member; member--)
        later_ones[member - 1] = latest(later_ones[member], entries[member]);
    struct instant before = NOBODY;
    for (uint32_t member = 0; member < group->size; member++) {
        uint32_t rank = (uint32_t)group->members[member];
        struct instant cause = cause_for(machine, collective, member, before, later_ones[member]);
        if (collective->overlapped) {
            struct operation wait = machine_operation(machine, rank, "MPI_Wait", ACTION_WAIT);
            machine_work(machine, rank);
            call(machine, rank, cause, (struct operation[]){wait, completion(wait, FIRST_HANDLE)},
                 2);
        } else {
            struct operation operation = collective_operation(machine, collective, member);
            machine_leave(machine, rank, after_both(entries[member], cause), &operation, 1);
        }
        before = latest(before, entries[member]);
    }
}

static void run_on_communicators(struct machine *machine, struct collective collective)
{
    bool split = random_below(&machine->random, 4) == 0;
    for (uint32_t half = 0; half < (split ? 2U : 1U); half++) {
        collective.group = split ? machine->halves[half] : machine->world;
        collective.identity = split ? 2 + half : 1;
        collective.root = (uint32_t)random_below(&machine->random, collective.group->size);
        run_collective(machine, &collective);
    }
}

static struct operation on_window(struct machine *machine, uint32_t rank, const char *function,
                                  enum action action, size_t side)
{
    struct operation operation = machine_operation(machine, rank, function, action);
    operation.scope.identity = 5;
    operation.peer = (int32_t)neighbour(machine, rank, side);
    operation.bytes = action == ACTION_PUT ? SMALL_BYTES : 0;
    operation.flags = action == ACTION_PUT ? OPERATION_SENDS : 0;
    return operation;
}

static void put_right(struct machine *machine, uint32_t rank)
{
    struct operation put = on_window(machine, rank, "MPI_Put", ACTION_PUT, 1);
    call(machine, rank, NOBODY, &put, 1);
}

static struct instant window_call(struct machine *machine, uint32_t rank, const char *function,
                                  enum action action, size_t side, struct instant cause)
{
    struct operation parts[] = {on_window(machine, rank, function, action, side),
                                on_window(machine, rank, function, ACTION_MEMBER, side)};
    parts[0].peer = PEER_NONE;
    machine_work(machine, rank);
    return call(machine, rank, cause, parts,
                action == ACTION_POST || action == ACTION_START ? 2 : 1);
}

/* Each rank exposes its window to the left, and puts to the right. */
static void run_exposure(struct machine *machine)
{
    struct instant *posts = machine->marks[0], *completes = machine->marks[1];
    for (uint32_t rank = 0; rank < machine->rank_count; rank++)
        posts[rank] = window_call(machine, rank, "MPI_Win_post", ACTION_POST, 0, NOBODY);
    for (uint32_t rank = 0; rank < machine->rank_count; rank++) {
        window_call(machine, rank, "MPI_Win_start", ACTION_START, 1,
                    posts[neighbour(machine, rank, 1)]);
        put_right(machine, rank);
        completes[rank] =
            window_call(machine, rank, "MPI_Win_complete", ACTION_COMPLETE, 1, NOBODY);
    }
    for (uint32_t rank = 0; rank < machine->rank_count; rank++)
        window_call(machine, rank, "MPI_Win_wait", ACTION_WAIT_EXPOSURE, 0,
                    completes[neighbour(machine, rank, 0)]);
}

void patterns_run(struct machine *machine, enum pattern pattern)
{
    static const struct collective collectives[PATTERN_COUNT] = {
        [PATTERN_ALLREDUCE] = {"MPI_Allreduce", .action = ACTION_ALL_TO_ALL},
        [PATTERN_BROADCAST] = {"MPI_Bcast", .action = ACTION_ROOT_TO_ALL},
        [PATTERN_REDUCE] = {"MPI_Reduce", .action = ACTION_ALL_TO_ROOT},
        [PATTERN_SCAN] = {"MPI_Scan", .action = ACTION_PREFIX},
        [PATTERN_OVERLAP] = {"MPI_Iallreduce", ACTION_ALL_TO_ALL, .overlapped = true},
    };
    uint32_t count = machine->rank_count;
    switch (pattern) {
    case PATTERN_HALO:
    case PATTERN_PERSISTENT:
        run_halo(machine, pattern == PATTERN_PERSISTENT);
        break;
    case PATTERN_PIPELINE:
        for (uint32_t rank = 1; rank < count; rank++)
            transfer(machine, rank - 1, rank, pattern);
        break;
    case PATTERN_FARM:
        for (uint32_t rank = 1; rank < count; rank++)
            transfer(machine, 0, rank, pattern);
        for (uint32_t rank = 1; rank < count; rank++)
            transfer(machine, rank, 0, pattern);
        break;
    case PATTERN_NEIGHBOURS:
        run_collective(machine, &(struct collective){"MPI_Neighbor_alltoall", ACTION_NEIGHBOURS,
                                                     machine->world, .identity = 4});
        break;
    case PATTERN_FENCE:
        for (uint32_t rank = 0; rank < count; rank++)
            put_right(machine, rank);
        run_collective(machine, &(struct collective){"MPI_Win_fence", ACTION_FENCE, machine->world,
                                                     .identity = 5});
        break;
    case PATTERN_EXPOSURE:
        run_exposure(machine);
        break;
    default:
        if (collectives[pattern].function)
            run_on_communicators(machine, collectives[pattern]);
        else
            run_pairs(machine, pattern);
    }
}
