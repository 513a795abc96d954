/* One round of each pattern, for one thread. */
#include "tests/simulate/author.h"

static void send_word(struct author *author, uint32_t to, unsigned purpose)
{
    enter(author);
    put(author, to, purpose, WORD_BYTES);
    leave(author, OPERATIONS(message(author, "MPI_Send", ACTION_SEND, to, WORD_BYTES)));
}

static void receive_word(struct author *author, uint32_t from, uint32_t flags)
{
    enter(author);
    await(author, from, FOR_DATA);
    leave(author, OPERATIONS(flagged(message(author, "MPI_Recv", ACTION_RECEIVE, from, WORD_BYTES),
                                     flags)));
}

static void probe(struct author *author, uint32_t from)
{
    enter(author);
    await(author, from, FOR_DATA);
    leave(author, OPERATIONS(message(author, "MPI_Probe", ACTION_PROBE, from, WORD_BYTES)));
}

/* With `from`, it awaits that rank's data. */
static void wait_for_request(struct author *author, const uint32_t *from, uint32_t flags)
{
    struct operation wait = plain(author, "MPI_Wait", ACTION_WAIT);
    enter(author);
    if (from)
        await(author, *from, FOR_DATA);
    else
        add(author, (struct instruction){DO_BUSY, .amount = LOCAL_NS});
    leave(author, OPERATIONS(wait, flagged(completion(author, wait, 0), flags)));
}

static void receive_by_polling(struct author *author, uint32_t from)
{
    struct operation test = flagged(plain(author, "MPI_Test", ACTION_WAIT), OPERATION_POLL);
    post(author, from);
    add_with(author, (struct instruction){DO_SPIN, .key = key_of(author, from, FOR_DATA)},
             OPERATIONS(flagged(test, OPERATION_EMPTY)));
    enter(author);
    await(author, from, FOR_DATA);
    leave(author, OPERATIONS(test, completion(author, test, 0)));
}

/* It computes a fixed number of pieces whenever the message comes. */
static void receive_between_work(struct author *author, uint32_t from)
{
    static const uint64_t pieces_ns[] = {300, 1000, 1900, 6000}, bursts[] = {1, 2, 8, 12};
    uint64_t piece_ns = pieces_ns[random_below(&author->own, 4)];
    uint64_t burst = bursts[random_below(&author->own, 4)];
    struct operation test = flagged(plain(author, "MPI_Test", ACTION_WAIT), OPERATION_POLL);
    post(author, from);
    for (uint64_t polls = 0; polls < 5 * burst; polls++) {
        if (polls % burst == 0)
            add(author, (struct instruction){DO_WORK, .amount = piece_ns});
        add_with(author, (struct instruction){DO_TEST, .key = key_of(author, from, FOR_DATA)},
                 OPERATIONS(flagged(test, OPERATION_EMPTY), test, completion(author, test, 0)));
    }
    add(author, (struct instruction){DO_UNLESS_TESTED, .amount = 3});
    wait_for_request(author, &from, 0);
}

/* In time, nothing is on its way on that tag. Too late, the message has been probed. */
static void receive_after_cancelling(struct author *author, uint32_t from)
{
    bool late = random_below(&author->own, 2), frees = random_below(&author->own, 2);
    struct operation receive = message(author, "MPI_Irecv", ACTION_RECEIVE, from, WORD_BYTES);
    receive.tag = late ? 0 : 9;
    author->round->messages -= !late;
    if (late)
        probe(author, from);
    call_locally(author, as_request(author, receive, 0));
    touch(author, "MPI_Cancel", ACTION_CANCEL);
    if (frees)
        touch(author, "MPI_Request_free", ACTION_FREE_REQUEST);
    else
        wait_for_request(author, NULL, late ? 0 : OPERATION_CANCELLED);
    if (!late)
        receive_word(author, from, 0);
}

/* A receive that nobody waits for takes the first of two messages. */
static void receive_after_freeing(struct author *author, uint32_t from)
{
    struct operation receive = message(author, "MPI_Irecv", ACTION_RECEIVE, from, WORD_BYTES);
    if (random_below(&author->own, 2))
        receive.flags |= OPERATION_ANY_TAG;
    call_locally(author, as_request(author, receive, 0));
    touch(author, "MPI_Request_free", ACTION_FREE_REQUEST);
    receive_word(author, from, 0);
}

static void send_to(struct author *author, uint32_t to, enum pattern pattern)
{
    bool large = pattern == PATTERN_RENDEZVOUS;
    work(author);
    if (pattern == PATTERN_FREED) {
        enter(author);
        add(author, (struct instruction){DO_PUT, to, .amount = WORD_BYTES});
        leave(author, OPERATIONS(as_request(
                          author, message(author, "MPI_Isend", ACTION_SEND, to, WORD_BYTES), 0)));
        touch(author, "MPI_Request_free", ACTION_FREE_REQUEST);
        work(author);
    }
    if (!large && pattern != PATTERN_SYNCHRONOUS) {
        send_word(author, to, FOR_DATA);
        return;
    }
    enter(author);
    put(author, to, FOR_READY, WORD_BYTES);
    await(author, to, FOR_ANSWER);
    if (large)
        put(author, to, FOR_DATA, LARGE_BYTES);
    leave(author, OPERATIONS(message(author, large ? "MPI_Send" : "MPI_Ssend",
                                     large ? ACTION_SEND : ACTION_SYNCHRONOUS_SEND, to,
                                     large ? LARGE_BYTES : WORD_BYTES)));
}

static void receive_from(struct author *author, uint32_t from, enum pattern pattern)
{
    bool large = pattern == PATTERN_RENDEZVOUS;
    switch (pattern) {
    case PATTERN_SYNCHRONOUS:
    case PATTERN_RENDEZVOUS:
        work(author);
        enter(author);
        await(author, from, FOR_READY);
        put(author, from, FOR_ANSWER, WORD_BYTES);
        if (large)
            await(author, from, FOR_DATA);
        leave(author, OPERATIONS(message(author, "MPI_Recv", ACTION_RECEIVE, from,
                                         large ? LARGE_BYTES : WORD_BYTES)));
        break;
    case PATTERN_PROBE:
        probe(author, from);
        call_locally(author, message(author, "MPI_Recv", ACTION_RECEIVE, from, WORD_BYTES));
        break;
    case PATTERN_POLLING:
        receive_by_polling(author, from);
        break;
    case PATTERN_TESTING:
        receive_between_work(author, from);
        break;
    case PATTERN_CANCEL:
        receive_after_cancelling(author, from);
        break;
    case PATTERN_FREED:
        receive_after_freeing(author, from);
        break;
    default:
        receive_word(author, from,
                     pattern == PATTERN_FARM && !author->rank ? OPERATION_ANY_SOURCE : 0);
    }
}

static void write_pairs(struct author *author, enum pattern pattern)
{
    uint32_t count = author->machine->rank_count,
             shift = (uint32_t)random_below(&author->shared, 2);
    uint32_t place = (author->rank + count - shift) % count,
             partner = ((place ^ 1) + shift) % count;
    if ((place ^ 1) >= count)
        return;
    for (uint32_t turn = 0; turn < 2; turn++)
        (place % 2 == turn ? send_to : receive_from)(author, partner, pattern);
}

/* The root takes the answers in the order of the ranks, so that both runs take one path. */
static void write_farm(struct author *author)
{
    if (author->rank) {
        receive_from(author, 0, PATTERN_FARM);
        send_to(author, 0, PATTERN_FARM);
    }
    for (uint32_t turn = 0; !author->rank && turn < 2; turn++)
        for (uint32_t rank = 1; rank < author->machine->rank_count; rank++)
            (turn ? receive_from : send_to)(author, rank, PATTERN_FARM);
}

static uint32_t neighbour(const struct author *author, size_t side)
{
    return (uint32_t)author->machine->neighbours[author->rank]->members[side];
}

/* As MPICH does, it gives both sends the same handle. */
static void write_halo(struct author *author, bool persistent)
{
    struct operation starts[5] = {plain(author, "MPI_Startall", ACTION_LOCAL)};
    struct operation ends[5] = {plain(author, "MPI_Waitall", ACTION_WAIT)};
    work(author);
    for (unsigned index = 0; index < 4; index++) {
        unsigned side = index % 2, sends = index / 2, request = index - (index == 3 && !persistent);
        const char *function = persistent ? "MPI_Startall" : sends ? "MPI_Isend" : "MPI_Irecv";
        struct operation *part = &starts[1 + index];
        *part = as_request(author,
                           message(author, function, sends ? ACTION_SEND : ACTION_RECEIVE,
                                   neighbour(author, side), WORD_BYTES),
                           request);
        part->tag = side == sends;
        ends[1 + index] = completion(author, ends[0], request);
        if (!persistent || !index)
            enter(author);
        if (sends)
            put(author, neighbour(author, side), FOR_STAGE + side, WORD_BYTES);
        else
            add(author, (struct instruction){DO_BUSY, .amount = LOCAL_NS});
        if (!persistent || index == 3)
            leave(author, persistent ? starts : part, persistent ? 5 : 1);
    }
    enter(author);
    await(author, neighbour(author, 0), FOR_STAGE + 1);
    await(author, neighbour(author, 1), FOR_STAGE);
    leave(author, ends, 5);
}

/* One member's view of a tree. Places count from the root. */
struct tree {
    const struct group *group;
    uint32_t root, place;
};

static uint32_t rank_at(const struct tree *tree, uint32_t place)
{
    return (uint32_t)tree->group->members[(tree->root + place) % tree->group->size];
}

/* Dissemination: after stage k, each member has heard from the 2^(k+1) before it. */
static void disseminate(struct author *author, const struct tree *tree, bool first_is_put)
{
    uint32_t size = tree->group->size;
    for (uint32_t step = 1, stage = FOR_STAGE; step < size; step *= 2, stage++) {
        if (step > 1 || !first_is_put)
            put(author, rank_at(tree, tree->place + step), stage, WORD_BYTES);
        await(author, rank_at(tree, tree->place + size - step), stage);
    }
}

/* Binomial trees, and recursive doubling. */
static void walk_tree(struct author *author, const struct tree *tree, enum action action)
{
    uint32_t size = tree->group->size, place = tree->place;
    uint32_t lowest = place ? place & -place : 1U << (32 - __builtin_clz(size));
    if (action == ACTION_ROOT_TO_ALL && place)
        await(author, rank_at(tree, place - lowest), FOR_DATA);
    for (uint32_t step = lowest / 2; action == ACTION_ROOT_TO_ALL && step; step /= 2)
        if (place + step < size)
            put(author, rank_at(tree, place + step), FOR_DATA, WORD_BYTES);
    for (uint32_t step = 1; action == ACTION_ALL_TO_ROOT && step < lowest && place + step < size;
         step *= 2)
        await(author, rank_at(tree, place + step), FOR_DATA);
    if (action == ACTION_ALL_TO_ROOT && place)
        put(author, rank_at(tree, place - lowest), FOR_DATA, WORD_BYTES);
    for (uint32_t step = 1, stage = FOR_STAGE; action == ACTION_PREFIX && step < size;
         step *= 2, stage++) {
        if (place + step < size)
            put(author, rank_at(tree, place + step), stage, WORD_BYTES);
        if (place >= step)
            await(author, rank_at(tree, place - step), stage);
    }
    if (action == ACTION_ALL_TO_ALL || action == ACTION_FENCE)
        disseminate(author, tree, false);
    add(author, (struct instruction){DO_BUSY, .amount = LOCAL_NS});
}

/* Over the world, or over its even and its odd ranks apart. MPI moves it on only inside calls. */
static void write_collective(struct author *author, const char *function, enum action action,
                             bool overlapped)
{
    bool split = action != ACTION_FENCE && random_below(&author->shared, 4) == 0;
    struct operation operation = plain(author, function, action);
    struct tree tree = {.group = split ? author->machine->halves[author->rank % 2]
                                       : author->machine->world};
    operation.scope.local = tree.group;
    operation.scope.rank = split ? author->rank / 2 : author->rank;
    operation.scope.identity += action == ACTION_FENCE ? 4 : split ? 1 + author->rank % 2 : 0;
    operation.bytes = action == ACTION_FENCE ? 0 : WORD_BYTES;
    if (action == ACTION_ROOT_TO_ALL || action == ACTION_ALL_TO_ROOT)
        operation.peer =
            (int32_t)(tree.root = (uint32_t)random_below(&author->shared, tree.group->size));
    tree.place = (operation.scope.rank + tree.group->size - tree.root) % tree.group->size;
    work(author);
    enter(author);
    if (!overlapped) {
        walk_tree(author, &tree, action);
        leave(author, &operation, 1);
        return;
    }
    struct operation wait = plain(author, "MPI_Wait", ACTION_WAIT);
    if (tree.group->size > 1)
        put(author, rank_at(&tree, tree.place + 1), FOR_STAGE, WORD_BYTES);
    leave(author, OPERATIONS(as_request(author, operation, 0)));
    work(author);
    enter(author);
    disseminate(author, &tree, true);
    leave(author, OPERATIONS(wait, completion(author, wait, 0)));
}

static void write_neighbours(struct author *author)
{
    struct operation operation = plain(author, "MPI_Neighbor_alltoall", ACTION_NEIGHBOURS);
    operation.scope.identity += 3;
    operation.scope.sources = author->machine->neighbours[author->rank];
    operation.bytes = WORD_BYTES;
    work(author);
    enter(author);
    for (unsigned side = 0; side < 2; side++)
        put(author, neighbour(author, side), FOR_STAGE + side, WORD_BYTES);
    for (unsigned side = 0; side < 2; side++)
        await(author, neighbour(author, !side), FOR_STAGE + side);
    leave(author, &operation, 1);
}

static struct operation on_window(struct author *author, const char *function, enum action action,
                                  size_t side)
{
    struct operation operation = plain(author, function, action);
    operation.scope.identity += 4;
    operation.peer = (int32_t)neighbour(author, side);
    return operation;
}

static void put_right(struct author *author)
{
    struct operation operation = on_window(author, "MPI_Put", ACTION_PUT, 1);
    operation.bytes = WORD_BYTES;
    enter(author);
    add(author, (struct instruction){DO_PUT, neighbour(author, 1), .amount = WORD_BYTES});
    leave(author, OPERATIONS(flagged(operation, OPERATION_SENDS)));
}

static void write_epoch_call(struct author *author, const char *function, enum action action)
{
    bool opens = action == ACTION_POST || action == ACTION_START;
    size_t side = action == ACTION_START || action == ACTION_COMPLETE;
    struct operation parts[] = {on_window(author, function, action, side),
                                on_window(author, function, ACTION_MEMBER, side)};
    parts[0].peer = PEER_NONE;
    work(author);
    enter(author);
    if (action == ACTION_POST || action == ACTION_COMPLETE)
        put(author, neighbour(author, side), opens ? FOR_READY : FOR_ANSWER, 0);
    else
        await(author, neighbour(author, side), opens ? FOR_READY : FOR_ANSWER);
    leave(author, parts, opens ? 2 : 1);
}

static void write_pattern(struct author *author, enum pattern pattern)
{
    static const struct {
        const char *function;
        enum action action;
    } collectives[PATTERN_COUNT] = {
        [PATTERN_ALLREDUCE] = {"MPI_Allreduce", ACTION_ALL_TO_ALL},
        [PATTERN_BROADCAST] = {"MPI_Bcast", ACTION_ROOT_TO_ALL},
        [PATTERN_REDUCE] = {"MPI_Reduce", ACTION_ALL_TO_ROOT},
        [PATTERN_SCAN] = {"MPI_Scan", ACTION_PREFIX},
        [PATTERN_OVERLAP] = {"MPI_Iallreduce", ACTION_ALL_TO_ALL},
        [PATTERN_FENCE] = {"MPI_Win_fence", ACTION_FENCE},
    };
    if (pattern == PATTERN_FENCE)
        put_right(author);
    if (collectives[pattern].function) {
        write_collective(author, collectives[pattern].function, collectives[pattern].action,
                         pattern == PATTERN_OVERLAP);
    } else if (pattern == PATTERN_HALO || pattern == PATTERN_PERSISTENT) {
        write_halo(author, pattern == PATTERN_PERSISTENT);
    } else if (pattern == PATTERN_PIPELINE) {
        if (author->rank)
            receive_from(author, author->rank - 1, pattern);
        if (author->rank + 1 < author->machine->rank_count)
            send_to(author, author->rank + 1, pattern);
    } else if (pattern == PATTERN_FARM) {
        write_farm(author);
    } else if (pattern == PATTERN_NEIGHBOURS) {
        write_neighbours(author);
    } else if (pattern == PATTERN_EXPOSURE) {
        /* Each rank exposes its window to the left, and puts to the right. */
        write_epoch_call(author, "MPI_Win_post", ACTION_POST);
        write_epoch_call(author, "MPI_Win_start", ACTION_START);
        put_right(author);
        write_epoch_call(author, "MPI_Win_complete", ACTION_COMPLETE);
        write_epoch_call(author, "MPI_Win_wait", ACTION_WAIT_EXPOSURE);
    } else {
        write_pairs(author, pattern);
    }
}

void round_write(struct round *round, struct machine *machine, uint32_t thread, uint64_t number)
{
    const struct simulation *simulation = machine->simulation;
    struct author author = {round, machine, thread % machine->rank_count,
                            thread / machine->rank_count, .number = number};
    uint64_t seed = random_mix(simulation->seed), lasting = random_mix(seed + ~(uint64_t)thread);
    author.shared = random_mix(seed + 2 * number + author.second);
    author.own = random_mix(author.shared + thread + 1);
    author.pace = random_unit(&lasting);
    round->count = round->operation_count = round->calls = round->messages = 0;
    uint64_t pattern;
    do
        pattern = random_below(&author.shared, PATTERN_COUNT);
    while (simulation->patterns && !(simulation->patterns >> pattern & 1));
    write_pattern(&author, (enum pattern)pattern);
}
