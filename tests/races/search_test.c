/* The matcher and the search against brute force: every schedule of small random programs, under
 * MPI's rules. */
#include "analysis/races/races.h"
#include "analysis/recording/format.h"
#include "core/base/random.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

enum {
    RANKS = 3,
    MAX_STEPS = 7, /* of a rank */
    STEPS = RANKS * MAX_STEPS,
    NOBODY = -1,
    ANY = -1, /* source or tag */
};

enum kind {
    SEND,
    SYNCHRONOUS_SEND,
    RECEIVE,
    POST,
    PROBE,
    WAIT,
    BARRIER,
    BROADCAST, /* from rank 0 */
};

/* Step i of rank r has the number r * MAX_STEPS + i. */
struct statement {
    enum kind kind;
    int peer, tag, scope; /* a wait's peer is the step that it completes */
    int partner;          /* what a receive or probe found in the recorded run */
    int left;             /* ... and at which of its moves it was left */
};

struct program {
    struct statement steps[STEPS];
    int lengths[RANKS];
};

static struct catalog *catalog;
static const struct group *world;

/* A step is entered once its rank has reached it. Its bit is set when it is matched. */
struct state {
    int next[RANKS];
    uint32_t matched;
};

static bool is_entered(const struct program *program, const struct state *state, int number)
{
    int rank = number / MAX_STEPS, index = number % MAX_STEPS;
    return index <= state->next[rank] && index < program->lengths[rank];
}

static bool is_pending(const struct program *program, const struct state *state, int number,
                       enum kind first, enum kind last)
{
    enum kind kind = program->steps[number].kind;
    return kind >= first && kind <= last && is_entered(program, state, number) &&
           !(state->matched >> number & 1);
}

static bool fits(const struct program *program, const struct state *state, int receive, int send)
{
    const struct statement *asked = &program->steps[receive], *sent = &program->steps[send];
    return is_pending(program, state, receive, RECEIVE, PROBE) &&
           is_pending(program, state, send, SEND, SYNCHRONOUS_SEND) &&
           sent->peer == receive / MAX_STEPS && asked->scope == sent->scope &&
           (asked->peer == ANY || asked->peer == send / MAX_STEPS) &&
           (asked->tag == ANY || asked->tag == sent->tag);
}

static bool can_match(const struct program *program, const struct state *state, int receive,
                      int send)
{
    if (!fits(program, state, receive, send))
        return false;
    for (int earlier = receive - receive % MAX_STEPS; earlier < receive; earlier++)
        if (fits(program, state, earlier, send))
            return false;
    for (int earlier = send - send % MAX_STEPS; earlier < send; earlier++)
        if (fits(program, state, receive, earlier))
            return false;
    return true;
}

static void match(const struct program *program, struct state *state, int receive, int send)
{
    state->matched |= 1U << receive | (program->steps[receive].kind == PROBE ? 0 : 1U << send);
}

static int collectives_entered(const struct program *program, const struct state *state, int rank)
{
    int count = 0;
    for (int number = rank * MAX_STEPS; number < (rank + 1) * MAX_STEPS; number++)
        count += is_entered(program, state, number) && program->steps[number].kind >= BARRIER;
    return count;
}

static bool can_leave(const struct program *program, const struct state *state, int rank)
{
    int number = rank * MAX_STEPS + state->next[rank];
    if (state->next[rank] == program->lengths[rank])
        return false;
    const struct statement *step = &program->steps[number];
    if (step->kind < BARRIER)
        return step->kind == SEND || step->kind == POST ||
               state->matched >> (step->kind == WAIT ? step->peer : number) & 1;
    for (int other = 0; other < (step->kind == BARRIER ? RANKS : 1); other++)
        if (collectives_entered(program, state, other) < collectives_entered(program, state, rank))
            return false;
    return true;
}

static struct statement *add_step(struct program *program, int rank, struct statement step)
{
    step.partner = NOBODY;
    program->steps[rank * MAX_STEPS + program->lengths[rank]] = step;
    return &program->steps[rank * MAX_STEPS + program->lengths[rank]++];
}

static int draw(uint64_t *random, int bound)
{
    return (int)random_below(random, (uint64_t)bound);
}

/* Messages are added in an order that could run, and waits are put off at random. */
static void make_program(struct program *program, uint64_t *random, bool wildcards)
{
    int open[RANKS][MAX_STEPS], open_counts[RANKS] = {0};
    for (int attempt = 0; attempt < 14; attempt++) {
        int from = draw(random, RANKS), to = draw(random, 2) ? 0 : draw(random, RANKS),
            room = STEPS;
        for (int rank = 0; rank < RANKS; rank++)
            if (MAX_STEPS - program->lengths[rank] - open_counts[rank] < room)
                room = MAX_STEPS - program->lengths[rank] - open_counts[rank];
        if (open_counts[from] && draw(random, 2)) {
            int *chosen = &open[from][draw(random, open_counts[from])];
            add_step(program, from, (struct statement){.kind = WAIT, .peer = *chosen});
            *chosen = open[from][--open_counts[from]];
        }
        if (room && !draw(random, 12)) {
            struct statement meeting = {.kind = draw(random, 2) ? BARRIER : BROADCAST};
            for (int rank = 0; rank < RANKS; rank++)
                add_step(program, rank, meeting);
            continue;
        }
        int tag = draw(random, 2), scope = !draw(random, 8);
        bool late_send = !draw(random, 3);
        if (!late_send && from != to && program->lengths[from] + open_counts[from] < MAX_STEPS)
            add_step(program, from,
                     (struct statement){draw(random, 4) ? SEND : SYNCHRONOUS_SEND, to, tag, scope,
                                        .left = 0});
        if (from == to || program->lengths[to] + open_counts[to] > MAX_STEPS - 2 ||
            !draw(random, 4))
            continue;
        enum kind kind = late_send || draw(random, 2) ? POST : draw(random, 5) ? RECEIVE : PROBE;
        if (kind == POST)
            open[to][open_counts[to]++] = to * MAX_STEPS + program->lengths[to];
        add_step(program, to,
                 (struct statement){kind, wildcards && draw(random, 3) ? ANY : from,
                                    draw(random, 3) ? tag : ANY, scope, .left = 0});
    }
    for (int rank = 0; rank < RANKS; rank++)
        while (open_counts[rank])
            add_step(program, rank,
                     (struct statement){.kind = WAIT, .peer = open[rank][--open_counts[rank]]});
}

/*
 * Rank 0 posts receives, and only after the last has completed does rank 1 send its second
 * message. The earlier receives may then stand in the way of rank 2's messages.
 */
static void make_relay(struct program *program, uint64_t *random, bool wildcards)
{
    int posts = 2 + draw(random, 2);
    for (int post = 0; post < posts; post++)
        add_step(program, 0,
                 (struct statement){POST,
                                    wildcards && (post == posts - 1 || draw(random, 2)) ? ANY : 2,
                                    draw(random, 3) - 1, .scope = 0});
    add_step(program, 0, (struct statement){.kind = WAIT, .peer = posts - 1});
    add_step(program, 0, (struct statement){.kind = SEND, .peer = 1});
    for (int post = 0; post < posts - 1; post++)
        add_step(program, 0, (struct statement){.kind = WAIT, .peer = post});
    for (int turn = 0; turn < 2; turn++) {
        add_step(program, 1, (struct statement){.kind = SEND, .tag = draw(random, 2)});
        add_step(program, 2, (struct statement){.kind = SEND, .tag = draw(random, 2)});
        if (turn == 0)
            add_step(program, 1, (struct statement){.kind = RECEIVE});
    }
}

/* The recorded run is read from memory, as a format of its own. */
struct program_stream {
    struct stream stream;
    int rank, next;
    struct operation operation;
};

static struct operation describe(const struct program *program, int number)
{
    static const uint32_t actions[] = {
        ACTION_SEND,  ACTION_SYNCHRONOUS_SEND, ACTION_RECEIVE,    ACTION_RECEIVE,
        ACTION_PROBE, ACTION_COMPLETION,       ACTION_ALL_TO_ALL, ACTION_ROOT_TO_ALL};
    const struct statement *step = &program->steps[number];
    const struct statement *found = step->kind == WAIT ? &program->steps[step->peer] : step;
    struct operation operation = {
        .site = (uint32_t)number,
        .action = actions[step->kind],
        .peer = step->peer == ANY ? PEER_ANY : step->peer,
        .tag = step->tag,
        .bytes = 8,
        .handle = (uint64_t)(step->kind == WAIT ? step->peer : number),
        .scope = {(uint64_t)step->scope, world, .rank = (uint32_t)(number / MAX_STEPS)},
    };
    if (step->kind >= RECEIVE && step->kind <= PROBE)
        operation.flags = (step->peer == ANY ? OPERATION_ANY_SOURCE : 0U) |
                          (step->tag == ANY ? OPERATION_ANY_TAG : 0U) |
                          (step->kind == POST ? OPERATION_NONBLOCKING : 0U);
    if (step->kind != POST && found->partner != NOBODY) {
        operation.peer = found->partner / MAX_STEPS;
        operation.tag = program->steps[found->partner].tag;
    }
    operation.partner = operation.peer;
    return operation;
}

static struct stream *open_stream(struct recording *recording, size_t index, struct error *error)
{
    (void)error;
    struct program_stream *stream = malloc(sizeof *stream);
    *stream = (struct program_stream){{.recording = recording}, .rank = (int)index};
    return &stream->stream;
}

static void close_stream(struct stream *stream)
{
    free(stream);
}

static int next_call(struct stream *base, struct call *call, struct error *error)
{
    (void)error;
    struct program_stream *stream = (struct program_stream *)base;
    const struct program *program = base->recording->source;
    if (stream->next == program->lengths[stream->rank])
        return 0;
    int number = stream->rank * MAX_STEPS + stream->next++;
    double enter_ns = stream->next > 1 ? 10.0 * program->steps[number - 1].left + 1 : 0;
    double leave_ns = 10.0 * program->steps[number].left;
    stream->operation = describe(program, number);
    *call = (struct call){&stream->operation,        1, 1, enter_ns, enter_ns, leave_ns,
                          .probe_leave_ns = leave_ns};
    return 1;
}

static const struct recording_format program_format = {
    .open_stream = open_stream, .close_stream = close_stream, .next_call = next_call};

/* One random schedule. False if the program cannot finish on it. */
static bool run_program(struct program *program, uint64_t *random)
{
    struct state state = {0};
    bool last_sender_lags = draw(random, 2);
    for (int time = 1;; time++) {
        int moves[STEPS * STEPS][2], count = 0;
        for (int rank = 0; rank < RANKS; rank++)
            if (can_leave(program, &state, rank))
                moves[count][0] = rank, moves[count++][1] = NOBODY;
        for (int receive = 0; receive < STEPS; receive++)
            for (int send = 0; is_pending(program, &state, receive, RECEIVE, PROBE) && send < STEPS;
                 send++)
                if (can_match(program, &state, receive, send))
                    moves[count][0] = receive, moves[count++][1] = send;
        if (!count)
            return !memcmp(state.next, program->lengths, sizeof state.next);
        const int *move;
        do
            move = moves[draw(random, count)];
        while (last_sender_lags && move[1] / MAX_STEPS == RANKS - 1 && draw(random, 32));
        if (move[1] == NOBODY) {
            program->steps[move[0] * MAX_STEPS + state.next[move[0]]++].left = time;
        } else {
            match(program, &state, move[0], move[1]);
            program->steps[move[0]].partner = move[1];
        }
    }
}

/* Visits every state that keeps to the recorded matches, and notes each other match on offer. */
static void explore(const struct program *program, struct state state, struct map *seen,
                    unsigned rivals[STEPS])
{
    struct map_key key = {state.matched, 0, 0};
    for (int rank = 0; rank < RANKS; rank++)
        key.b = key.b << 8 | (uint64_t)state.next[rank];
    if (map_get(seen, key))
        return;
    map_obtain(seen, key, 1);
    for (int rank = 0; rank < RANKS; rank++)
        if (can_leave(program, &state, rank)) {
            struct state after = state;
            after.next[rank]++;
            explore(program, after, seen, rivals);
        }
    for (int receive = 0; receive < STEPS; receive++)
        for (int send = 0; is_pending(program, &state, receive, RECEIVE, PROBE) && send < STEPS;
             send++) {
            struct state after = state;
            if (!can_match(program, &state, receive, send))
                continue;
            match(program, &after, receive, send);
            if (send == program->steps[receive].partner)
                explore(program, after, seen, rivals);
            else
                rivals[receive] |= 1U << send / MAX_STEPS;
        }
}

static size_t compare_with_brute_force(struct program *program, uint64_t seed)
{
    unsigned expected[STEPS] = {0}, found[STEPS] = {0};
    struct map seen = {0};
    explore(program, (struct state){0}, &seen, expected);
    map_clear(&seen, free);

    struct rank_info ranks[RANKS];
    struct stream_info streams[RANKS];
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        ranks[rank] = (struct rank_info){.present = true, .first_stream = rank, .stream_count = 1};
        streams[rank] = (struct stream_info){.rank = rank};
    }
    struct recording recording = {.path = "program",
                                  .detail = DETAIL_TRACE,
                                  .rank_count = RANKS,
                                  .stream_count = RANKS,
                                  .ranks = ranks,
                                  .streams = streams,
                                  .catalog = catalog,
                                  .format = &program_format,
                                  .source = program};
    struct error error;
    struct races *races = races_find(&recording, NULL, &error);
    cr_assert(races && !races->doubts.count, "seed %ju: %s", (uintmax_t)seed,
              races ? races->doubts.items->text : error.text);
    size_t count = races->count;
    for (const struct race *race = races->items; race && race < races->items + count; race++)
        for (size_t index = 0; index < race->rival_count; index++)
            found[race->site] |= 1U << race->rivals[index];
    races_destroy(races);
    for (int number = 0; number < STEPS; number++)
        if (found[number] != expected[number])
            cr_assert_fail("seed %ju, step %d: rivals %#x, not %#x", (uintmax_t)seed, number,
                           found[number], expected[number]);
    return count;
}

static size_t count_races(int program_count, bool wildcards)
{
    struct error error;
    uint32_t function;
    catalog = catalog_create();
    cr_assert(!catalog_function(catalog, text_of("MPI_Any"), 0, &function, &error));
    world = catalog_group(catalog, &(struct member_run){0, 1, RANKS}, 1, RANKS, &error);
    size_t races = 0;
    for (uint64_t seed = 0; program_count; seed++) {
        uint64_t random = seed;
        struct program program = {0};
        (seed % 2 ? make_relay : make_program)(&program, &random, wildcards);
        if (run_program(&program, &random)) {
            races += compare_with_brute_force(&program, seed);
            program_count--;
        }
    }
    catalog_destroy(catalog);
    return races;
}

Test(races_search, equals_brute_force_on_small_programs)
{
    size_t races = count_races(8000, true);
    cr_assert(races > 800, "only %zu races were tried", races);
}

Test(races_search, finds_none_where_sources_are_named)
{
    cr_assert(count_races(1000, false) == 0);
}
