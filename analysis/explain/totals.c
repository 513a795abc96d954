#include "analysis/explain/totals.h"

#include "analysis/explain/activities.h"
#include "analysis/explain/gather.h"
#include "analysis/explain/graph.h"

#include <stdlib.h>

/* Where a stream stands: at the exit of its last call that was not part of its computation. */
struct thread_totals {
    struct work_totals *open;  /* that the call under way ends */
    struct work_totals *piece; /* that the call ended; NULL at first */
    double net_ns[LINE_COUNT], gross_ns;
    double joined_width_ns; /* of its interval, when it last needed another rank */
};

struct call_totals *totals_find_calls(struct totals *totals, uint32_t rank,
                                      const struct place *place)
{
    struct map_key key = {rank, place->number, 0};
    struct call_totals *calls_at =
        totals_check(totals, map_obtain(&totals->calls, key, sizeof *calls_at));
    if (calls_at) {
        calls_at->place = place;
        calls_at->rank = rank;
    }
    return calls_at;
}

struct work_totals *totals_find_work(struct totals *totals, uint32_t rank, const struct place *from,
                                     const struct place *to)
{
    if (!totals_check(totals, to))
        return NULL;
    struct map_key key = {rank, from->number, to->number};
    struct work_totals *piece =
        totals_check(totals, map_obtain(&totals->work_map, key, sizeof *piece));
    if (!piece || piece->calls_at)
        return piece;
    totals->out_of_memory |= !array_reserve(&totals->works, &totals->work_capacity,
                                            totals->work_count + 1, sizeof(void *));
    if (totals->out_of_memory || !(piece->calls_at = totals_find_calls(totals, rank, to)))
        return NULL;
    piece->from = from;
    piece->number = (uint32_t)++totals->work_count;
    return totals->works[piece->number] = piece;
}

/* The computation from the end of `last` to the entry. */
static inline struct work_totals *next_work(struct totals *totals, const struct work_totals *last,
                                            const struct caller *entry)
{
    const struct place *from = last ? last->calls_at->place : totals->start;
    struct map_key key = {(uint64_t)entry->function << 32 | entry->site, entry->rank, from->number};
    struct work_totals *piece = map_get(&totals->works_by_site, key);
    if (piece)
        return piece;
    piece = totals_find_work(totals, entry->rank, from,
                             places_find(totals->places, entry->function, entry->site));
    totals->out_of_memory |= piece && !map_put(&totals->works_by_site, key, piece);
    return piece;
}

static double rank_start_ns(const struct totals *totals, uint32_t rank, double otherwise_ns)
{
    const struct lifecycle *start = &totals->recording->ranks[rank].start;
    return start->left ? start->leave_ns : otherwise_ns;
}

static inline void keep_room(struct totals *totals)
{
    size_t spots = totals->activities->spot_count;
    if (totals->path.free_count < PATH_ROOM)
        totals->out_of_memory |=
            !path_make_room(&totals->path, spots > totals->work_count ? spots : totals->work_count);
}

static inline double work_start_ns(const struct totals *totals, struct path_tip tip, uint32_t rank,
                                   double otherwise_ns)
{
    return tip.node ? totals->path.nodes[tip.node].step.end_ns
                    : rank_start_ns(totals, rank, otherwise_ns);
}

/* Extends the path at the tip through its work, which ends at `net_ns`, and on through a call. */
static inline uint32_t reach(struct totals *totals, struct path_tip tip, uint32_t rank,
                             double net_ns, double mpi_ns)
{
    return path_add_step(&totals->path, tip.node, tip.piece,
                         net_ns - work_start_ns(totals, tip, rank, net_ns), mpi_ns,
                         net_ns + mpi_ns);
}

uint32_t totals_reach(struct totals *totals, struct path_tip tip, double net_ns)
{
    return tip.piece ? reach(totals, tip, totals->works[tip.piece]->calls_at->rank, net_ns, 0)
                     : tip.node;
}

void totals_keep_room(struct totals *totals)
{
    if (!totals->out_of_memory)
        keep_room(totals);
}

static inline void extend_path(struct totals *totals, const struct replayed_call *event,
                               const struct work_totals *piece)
{
    struct path_tree *path = &totals->path;
    const struct step *step = event->step;
    double entry_ns = event->entry_ns[LINE_BEST], exit_ns = event->exit_ns[LINE_BEST];
    /* A run that was cut short has no known end: the bins then grow with it. */
    if (!(step->entry->gross_ns <= path->last_ns) && isinf(path->to_ns))
        path->last_ns = 1.25 * step->entry->gross_ns + 1;
    uint32_t *exit = &path->tips[step->own->slot].node;
    if (event->net_wait_ns > 0) {
        uint32_t rank = event->net_caller->rank;
        double cause_ns = event->needed_ns[LINE_BEST];
        uint32_t late = reach(totals, path->tips[event->net_cause->cause->slot], rank, cause_ns, 0);
        *exit = path_add_step(
            path, path_add_jump(path, late, rank, event->gross_cause->gross_ns, cause_ns),
            piece->number, 0, exit_ns - cause_ns, exit_ns);
    } else {
        *exit =
            reach(totals, path->tips[step->entry->slot], step->rank, entry_ns, exit_ns - entry_ns);
    }
    keep_room(totals);
}

/* The last call there could have gone on under all the computation since. */
static inline void hide_last_call(struct call_totals *calls_at, const struct timing *work)
{
    FOR_EACH_LINE (line) {
        calls_at->hidden_ns[line] += earlier(calls_at->last_inside_ns[line],
                                             work->net_ns[line] - calls_at->last_work_ns[line]);
        calls_at->last_work_ns[line] = work->net_ns[line];
    }
}

static inline void add_work(struct totals *totals, struct work_totals *piece,
                            const struct thread_totals *thread, const double *net_ns,
                            double gross_ns)
{
    struct timing *total = &totals->rank_work[piece->calls_at->rank];
    FOR_EACH_LINE (line) {
        double work_ns = net_ns[line] - thread->net_ns[line];
        piece->work.net_ns[line] += work_ns;
        total->net_ns[line] += work_ns;
    }
    piece->work.gross_ns += gross_ns - thread->gross_ns;
    total->gross_ns += gross_ns - thread->gross_ns;
}

static inline bool is_blocking(const struct operation *operation)
{
    uint32_t action = operation->action;
    if (operation->flags & (OPERATION_NONBLOCKING | OPERATION_FAILED))
        return false;
    if (action == ACTION_SEND || action == ACTION_SYNCHRONOUS_SEND || action == ACTION_RECEIVE)
        return operation->partner >= 0;
    return operation->bytes && ((action >= ACTION_ALL_TO_ALL && action <= ACTION_NEIGHBOURS) ||
                                action == ACTION_FILE_ACCESS);
}

static bool call_is_blocking(const struct call *call)
{
    for (size_t index = 0; index < call->operation_count; index++)
        if (is_blocking(&call->operations[index]))
            return true;
    return false;
}

static inline void add_call(struct totals *totals, struct call_totals *calls_at,
                            struct thread_totals *thread, const struct replayed_call *event)
{
    const struct operation *operation = event->call->operations;
    double wait_ns[LINE_COUNT] = {0};
    if (event->needed_ns)
        blame_wait(totals, calls_at, &thread->joined_width_ns, event, wait_ns);
    if (event->needed_ns && totals->activities->in_steps && !totals->out_of_memory)
        totals->out_of_memory |=
            !delays_compare(&totals->activities->delays, event,
                            event->net_wait_ns > 0 ? calls_at->blame.waiter->wait : NULL);
    hide_last_call(calls_at, &totals->rank_work[calls_at->rank]);
    /* What the monitor does unseen may lie in the call as well as before it. */
    double unseen_ns[LINE_COUNT];
    probes_allowance(event->call, 0, &totals->slowing, unseen_ns);
    FOR_EACH_LINE (line) {
        double inside_ns = event->exit_ns[line] - event->entry_ns[line] + unseen_ns[line];
        calls_at->last_inside_ns[line] = inside_ns;
        calls_at->inside_ns[line] += inside_ns;
        calls_at->busy_ns[line] += inside_ns - later(wait_ns[line], 0);
    }
    calls_at->count++;
    calls_at->blocking = calls_at->blocking || call_is_blocking(event->call);
    totals->moves_one_sided_data |=
        operation->action >= ACTION_PUT && operation->action <= ACTION_ACCUMULATE;
}

/* A thread other than the first is known only from its first call. */
static void start_thread(const struct totals *totals, const struct step *step,
                         const double *entry_ns)
{
    struct thread_totals *thread = &totals->threads[step->stream];
    double ns = rank_start_ns(totals, step->rank, NAN);
    bool first = !isnan(ns) && step->stream == totals->recording->ranks[step->rank].first_stream;
    thread->gross_ns = first ? ns : step->entry->gross_ns;
    FOR_EACH_LINE (line)
        thread->net_ns[line] = first ? ns : entry_ns[line];
}

/*
 * What ran in the work that the step ends goes on the path to its entry, so the critical path will
 * hold the very samples that were taken on it. A node's two times are a spot's time and variance.
 */
static __attribute__((noinline)) void add_spots(struct totals *totals, const struct step *step,
                                                struct path_tip *tip, double entry_ns)
{
    const struct thread_totals *thread = &totals->threads[step->stream];
    bool has_work =
        thread->piece || step->stream == totals->recording->ranks[step->rank].first_stream;
    double until_ns = earlier(step->call->probe_enter_ns, step->entry->gross_ns - step->shift_ns);
    for (const struct spot *spot =
             activities_take(totals->activities, step->stream, has_work ? thread->open : NULL,
                             until_ns, step->call->probe_leave_ns);
         spot && !totals->out_of_memory; spot = spot->next_fresh) {
        tip->node =
            path_add_step(&totals->path, tip->node, PATH_SPOT | spot->number, spot->fresh.ns,
                          spot->fresh.variance, work_start_ns(totals, *tip, step->rank, entry_ns));
        keep_room(totals);
        totals->out_of_memory |= !delays_remember(&totals->activities->delays, step->stream,
                                                  spot->code, spot->fresh, entry_ns);
    }
}

/* Local calls, and polls that are no wait, are part of the computation. */
static void on_enter(void *context, const struct step *step, const double *entry_ns)
{
    struct totals *totals = context;
    const struct call *call = step->call;
    struct thread_totals *thread = &totals->threads[step->stream];
    thread->open = NULL;
    if (call_polls_in_vain(call) ||
        (call->operations->action == ACTION_LOCAL && call->operation_count == 1))
        return;
    if (!thread->piece)
        start_thread(totals, step, entry_ns);
    struct work_totals *piece = next_work(totals, thread->piece, &step->entry->caller);
    struct path_tip *tip = totals_tip_at(totals, step->entry->slot);
    if (!piece || !tip)
        return;
    *tip = (struct path_tip){totals->path.tips[step->own->slot].node, piece->number};
    thread->open = piece;
    if (totals->activities->in_steps)
        add_spots(totals, step, tip, entry_ns[LINE_BEST]);
}

static void on_call(void *context, const struct replayed_call *event)
{
    struct totals *totals = context;
    const struct step *step = event->step;
    struct thread_totals *thread = &totals->threads[step->stream];
    struct work_totals *piece = thread->open;
    if (!piece || !event->entry_ns || totals->out_of_memory)
        return;
    add_work(totals, piece, thread, event->entry_ns, step->entry->gross_ns);
    add_call(totals, piece->calls_at, thread, event);
    extend_path(totals, event, piece);
    if (totals->graph)
        graph_add_call(totals->graph, event, piece->calls_at->place,
                       event->entry_ns[LINE_BEST] - thread->net_ns[LINE_BEST]);
    thread->piece = piece;
    thread->gross_ns = step_leave_ns(step);
    FOR_EACH_LINE (line)
        thread->net_ns[line] = event->exit_ns[line];
}

static void on_follow(void *context, const struct point *point, const struct point *other)
{
    uint32_t slot = point->slot, from = other->slot;
    struct totals *totals = context;
    if (totals_tip_at(totals, slot > from ? slot : from))
        totals->path.tips[slot] = totals->path.tips[from];
}

/* Gives its last computation, which is its first thread's. */
static struct work_totals *end_rank(struct totals *totals, const struct replayed *replay,
                                    uint32_t rank)
{
    const struct rank_info *info = &totals->recording->ranks[rank];
    const double *net_ns = replayed_end_ns(replay, 0, rank);
    double start_ns = rank_start_ns(totals, rank, replay->ranks[rank].end_ns);
    struct thread_totals idle = {.net_ns = {start_ns, start_ns, start_ns}, .gross_ns = start_ns};
    const struct thread_totals *thread =
        info->stream_count && totals->threads[info->first_stream].piece
            ? &totals->threads[info->first_stream]
            : &idle;
    struct work_totals *piece = totals_find_work(
        totals, rank, thread->piece ? thread->piece->calls_at->place : totals->start, totals->stop);
    if (piece)
        add_work(totals, piece, thread, net_ns, replay->ranks[rank].end_ns);
    if (piece && info->stream_count && totals->activities->in_steps)
        activities_take(totals->activities, (uint32_t)info->first_stream, piece,
                        info->stop.entered ? info->stop.enter_ns : replay->ranks[rank].end_ns,
                        INFINITY);
    if (totals->graph)
        graph_end_rank(totals->graph, rank, net_ns[LINE_BEST], totals->stop,
                       net_ns[LINE_BEST] - thread->net_ns[LINE_BEST]);
    return piece;
}

/* The path's first rank may have left MPI_Init after another did. */
static void charge_path(struct totals *totals, uint32_t rank)
{
    for (uint32_t index = totals->path_end; index; index = totals->path.nodes[index].parent) {
        const struct path_node *node = &totals->path.nodes[index];
        if (!node->piece || (node->piece & PATH_JUMP))
            continue;
        if (node->piece & PATH_SPOT) {
            amount_add(&totals->activities->spots[node->piece & ~PATH_SPOT]->path,
                       (struct amount){node->step.work_ns, node->step.mpi_ns}, 1);
            continue;
        }
        struct work_totals *piece = totals->works[node->piece];
        piece->path_ns += node->step.work_ns;
        piece->calls_at->path_ns += node->step.mpi_ns;
        if (totals->graph)
            graph_add_path(totals->graph, piece->calls_at->rank, piece->calls_at->place,
                           node->step.work_ns);
        rank = piece->from == totals->start ? piece->calls_at->rank : rank;
    }
    struct call_totals *opening = totals_find_calls(totals, rank, totals->start);
    if (opening)
        opening->path_ns =
            rank_start_ns(totals, rank, totals->span.start_ns) - totals->span.start_ns;
}

/* The first of those that end last, or UINT32_MAX. */
static uint32_t find_last_rank(const struct totals *totals, const struct replayed *replay)
{
    for (uint32_t rank = 0; rank < replay->rank_count; rank++)
        if (!isnan(replay->ranks[rank].start_ns) &&
            replayed_end_ns(replay, 0, rank)[LINE_BEST] == totals->span.net_end_ns[LINE_BEST])
            return rank;
    return UINT32_MAX;
}

static void end_path(struct totals *totals, const struct replayed *replay,
                     const struct work_totals *last)
{
    uint32_t rank = last->calls_at->rank;
    const struct rank_info *info = &totals->recording->ranks[rank];
    struct path_tip tip = {
        info->stream_count ? totals->path.tips[point_own_slot(info->first_stream)].node : 0,
        last->number};
    double end_ns = totals->span.net_end_ns[LINE_BEST];
    totals->path_end = path_add_jump(&totals->path, reach(totals, tip, rank, end_ns, 0), rank,
                                     replay->ranks[rank].end_ns, end_ns);
}

int totals_finish(struct totals *totals, const struct replayed *replay, struct error *error)
{
    const struct recording *recording = totals->recording;
    const struct work_totals *last = NULL;
    totals->span = replayed_span(replay, 0);
    uint32_t last_rank = find_last_rank(totals, replay);
    for (uint32_t rank = 0; rank < replay->rank_count && !totals->out_of_memory; rank++) {
        if (isnan(replay->ranks[rank].start_ns) || !recording_owns(recording, rank))
            continue;
        const struct work_totals *piece = end_rank(totals, replay, rank);
        last = rank == last_rank ? piece : last;
    }
    for (size_t at = 0; at < totals->calls.capacity; at++) {
        struct call_totals *calls_at = totals->calls.entries[at].value;
        if (calls_at)
            hide_last_call(calls_at, &totals->rank_work[calls_at->rank]);
    }
    if (totals->out_of_memory)
        return error_set(error, "out of memory");
    if (last)
        end_path(totals, replay, last);
    if (recording->workers && gather_totals(totals, last_rank == UINT32_MAX ? 0 : last_rank, error))
        return -1;
    if (last_rank != UINT32_MAX && workers_lead(recording->workers))
        charge_path(totals, last_rank);
    /* The last work is done only once. */
    for (size_t number = 1; last && number <= totals->activities->spot_count; number++)
        if (totals->activities->spots[number]->piece == last)
            totals->activities->spots[number]->path = totals->activities->spots[number]->all;
    return totals->out_of_memory ? error_set(error, "out of memory") : 0;
}

int totals_open(struct totals *totals, struct replay_observer *observer, struct error *error)
{
    *observer = (struct replay_observer){totals, on_enter, on_call, .follow = on_follow};
    const struct workers *workers = totals->recording->workers;
    if (workers) {
        totals->carrier = gather_carrier(totals);
        observer->carrier = &totals->carrier;
        totals->path.returns = calloc(workers->count, sizeof *totals->path.returns);
    }
    totals->start = places_name(totals->places, "MPI_Init");
    totals->stop = places_name(totals->places, "MPI_Finalize");
    totals->threads = calloc(totals->recording->stream_count + 1, sizeof *totals->threads);
    totals->rank_work = calloc(totals->recording->rank_count, sizeof *totals->rank_work);
    bool opened = totals->start && totals->stop && totals->threads && totals->rank_work &&
                  (!workers || totals->path.returns) && path_make_room(&totals->path, 0) &&
                  totals_tip_at(totals, point_own_slot(totals->recording->stream_count));
    return opened ? 0 : error_set(error, "out of memory");
}

void totals_close(struct totals *totals)
{
    for (uint32_t worker = 0; totals->path.returns && worker < totals->recording->workers->count;
         worker++)
        free(totals->path.returns[worker].bytes);
    free(totals->path.returns);
    path_clear(&totals->path);
    map_clear(&totals->works_by_site, NULL);
    map_clear(&totals->work_map, free);
    map_clear(&totals->calls, free);
    map_clear(&totals->waits, free);
    map_clear(&totals->parts, free);
    free(totals->works);
    free(totals->threads);
    free(totals->rank_work);
}
