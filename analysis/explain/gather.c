#include "analysis/explain/gather.h"

#include "analysis/recording/sharing.h"

#include <stdlib.h>

#define NO_LOAN UINT32_MAX

static void pack_path(void *context, const struct point *point, uint32_t worker,
                      struct parcel *parcel)
{
    (void)worker;
    struct totals *totals = context;
    const struct path_tip *tip = totals_tip_at(totals, point->slot);
    uint32_t loan = NO_LOAN;
    /* A runner-up is never followed. */
    if (tip && point->caller.rank != NO_RUNNER)
        totals->out_of_memory |=
            !path_lend(&totals->path, totals_reach(totals, *tip, point->kept[LINE_BEST]), &loan);
    totals_keep_room(totals);
    parcel->out_of_memory |= totals->out_of_memory;
    PARCEL_PUT(parcel, loan);
}

static void unpack_path(void *context, struct point *point, uint32_t worker,
                        struct delivery *delivery)
{
    struct totals *totals = context;
    uint32_t loan;
    DELIVERY_TAKE(delivery, loan);
    struct path_tip *tip = totals_tip_at(totals, point->slot);
    if (!tip)
        return;
    *tip = (struct path_tip){0};
    if (loan != NO_LOAN)
        tip->node = path_borrow(&totals->path, worker, loan, point->kept[LINE_BEST]);
    totals_keep_room(totals);
}

static struct parcel *returned_loans(void *context, uint32_t worker)
{
    return &((struct totals *)context)->path.returns[worker];
}

static void take_back_loans(void *context, struct delivery *delivery)
{
    for (uint32_t loan; delivery_has_more(delivery);) {
        DELIVERY_TAKE(delivery, loan);
        path_take_back(&((struct totals *)context)->path, loan);
    }
}

struct carrier gather_carrier(struct totals *totals)
{
    return (struct carrier){totals, pack_path, unpack_path, returned_loans, take_back_loans};
}

struct counts {
    size_t places, calls, works, waits, parts;
    uint32_t nodes, loans, path_end;
    bool moves_one_sided_data;
};

static void put_number(struct parcel *parcel, const struct place *place)
{
    PARCEL_PUT(parcel, place->number);
}

static void put_wait_key(struct parcel *parcel, const struct wait_sums *wait)
{
    PARCEL_PUT(parcel, wait->kind);
    put_number(parcel, wait->place);
    put_number(parcel, wait->cause);
}

static void put_sums(const struct totals *totals, struct parcel *parcel)
{
    for (size_t number = 0; number < places_count(totals->places); number++)
        places_put(totals->places, parcel, number);
    for (size_t at = 0; at < totals->calls.capacity; at++) {
        const struct call_totals *calls_at = totals->calls.entries[at].value;
        if (!calls_at)
            continue;
        put_number(parcel, calls_at->place);
        PARCEL_PUT(parcel, *calls_at);
    }
    for (size_t number = 1; number <= totals->work_count; number++) {
        const struct work_totals *piece = totals->works[number];
        put_number(parcel, piece->from);
        put_number(parcel, piece->calls_at->place);
        PARCEL_PUT(parcel, piece->calls_at->rank);
        PARCEL_PUT(parcel, piece->work);
    }
    for (size_t at = 0; at < totals->waits.capacity; at++) {
        const struct wait_sums *wait = totals->waits.entries[at].value;
        if (!wait)
            continue;
        put_wait_key(parcel, wait);
        PARCEL_PUT(parcel, *wait);
    }
    for (size_t at = 0; at < totals->parts.capacity; at++) {
        const struct wait_part *part = totals->parts.entries[at].value;
        if (!part)
            continue;
        put_wait_key(parcel, part->wait);
        PARCEL_PUT(parcel, *part);
    }
}

/* One worker's part, while the first takes it in. */
struct source {
    struct delivery *delivery;
    struct counts counts;
    const struct place **places;
    uint32_t *pieces; /* the first worker's number for each of its pieces of work */
    const char *nodes, *loans;
};

static const struct place *take_place(const struct source *source)
{
    uint32_t number;
    DELIVERY_TAKE(source->delivery, number);
    return source->places[number];
}

static struct wait_sums *take_wait_key(struct totals *totals, const struct source *source)
{
    enum wait_kind kind;
    DELIVERY_TAKE(source->delivery, kind);
    const struct place *place = take_place(source), *cause = take_place(source);
    return blame_find_wait(totals, kind, place, cause);
}

static void take_calls(struct totals *totals, const struct source *source)
{
    const struct place *place = take_place(source);
    struct call_totals other;
    DELIVERY_TAKE(source->delivery, other);
    struct call_totals *calls_at = totals_find_calls(totals, other.rank, place);
    if (!calls_at)
        return;
    calls_at->blocking |= other.blocking;
    calls_at->count += other.count;
    FOR_EACH_LINE (line) {
        calls_at->inside_ns[line] += other.inside_ns[line];
        calls_at->busy_ns[line] += other.busy_ns[line];
        calls_at->hidden_ns[line] += other.hidden_ns[line];
    }
}

static void add_time(struct timing *sum, const struct timing *more)
{
    sum->gross_ns += more->gross_ns;
    FOR_EACH_LINE (line)
        sum->net_ns[line] += more->net_ns[line];
}

static uint32_t take_work(struct totals *totals, const struct source *source)
{
    const struct place *from = take_place(source), *to = take_place(source);
    uint32_t rank;
    struct timing work;
    DELIVERY_TAKE(source->delivery, rank);
    DELIVERY_TAKE(source->delivery, work);
    struct work_totals *piece = totals_find_work(totals, rank, from, to);
    if (piece)
        add_time(&piece->work, &work);
    return piece ? piece->number : 0;
}

static void take_wait(struct totals *totals, const struct source *source)
{
    struct wait_sums *wait = take_wait_key(totals, source), other;
    DELIVERY_TAKE(source->delivery, other);
    if (!wait)
        return;
    wait->count += other.count;
    wait->gross_count += other.gross_count;
    blame_keep_worst(&wait->net_worst, &other.net_worst);
    blame_keep_worst(&wait->gross_worst, &other.gross_worst);
}

static void take_part(struct totals *totals, const struct source *source)
{
    struct wait_sums *wait = take_wait_key(totals, source);
    struct wait_part other;
    DELIVERY_TAKE(source->delivery, other);
    struct wait_part *part = wait ? blame_find_part(totals, wait, other.rank, other.causes) : NULL;
    if (part)
        add_time(&part->time, &other.time);
}

static void take_sums(struct totals *totals, struct source *source)
{
    const struct counts *counts = &source->counts;
    source->places = totals_check(totals, calloc(counts->places, sizeof(void *)));
    source->pieces = totals_check(totals, calloc(counts->works + 1, sizeof *source->pieces));
    totals->moves_one_sided_data |= counts->moves_one_sided_data;
    for (size_t index = 0; index < counts->places && !totals->out_of_memory; index++)
        source->places[index] = totals_check(totals, places_take(totals->places, source->delivery));
    for (size_t index = 0; index < counts->calls && !totals->out_of_memory; index++)
        take_calls(totals, source);
    for (size_t index = 0; index < counts->works && !totals->out_of_memory; index++)
        source->pieces[index + 1] = take_work(totals, source);
    for (size_t index = 0; index < counts->waits && !totals->out_of_memory; index++)
        take_wait(totals, source);
    for (size_t index = 0; index < counts->parts && !totals->out_of_memory; index++)
        take_part(totals, source);
}

/* Walks back from the end, from worker to worker, and makes one path of what it passes. */
static void join_path(struct totals *totals, const struct source *sources, uint32_t worker)
{
    struct path_tree *path = &totals->path;
    uint32_t newer = totals->path_end = 0;
    path_empty(path);
    for (uint32_t index = sources[worker].counts.path_end; index && !totals->out_of_memory;) {
        const struct source *source = &sources[worker];
        struct path_node node;
        memcpy(&node, source->nodes + index * sizeof node, sizeof node);
        if (path_is_borrowed(&node)) {
            worker = node.piece & ~PATH_BORROWED;
            memcpy(&index, sources[worker].loans + node.loan * sizeof index, sizeof index);
            continue;
        }
        index = node.parent;
        node.parent = 0;
        if (source->pieces && !(node.piece & PATH_JUMP))
            node.piece = source->pieces[node.piece];
        if (!path->free_count && (totals->out_of_memory |= !path_grow(path)))
            return;
        uint32_t added = path_add(path, 0, 0);
        path->nodes[added] = node;
        *(newer ? &path->nodes[newer].parent : &totals->path_end) = added;
        newer = added;
    }
}

static void take_all(struct totals *totals, struct source *sources, uint32_t last_rank)
{
    struct workers *workers = totals->recording->workers;
    for (uint32_t worker = 0; worker < workers->count && !totals->out_of_memory; worker++) {
        struct source *source = &sources[worker];
        struct delivery *delivery = source->delivery = &workers->incoming[worker];
        DELIVERY_TAKE(delivery, source->counts);
        source->nodes = delivery->at;
        source->loans = source->nodes + source->counts.nodes * sizeof(struct path_node);
        delivery->at = source->loans + source->counts.loans * sizeof(uint32_t);
        if (worker)
            take_sums(totals, source);
    }
    if (!totals->out_of_memory)
        join_path(totals, sources, totals->recording->ranks[last_rank].worker);
    for (uint32_t worker = 0; worker < workers->count; worker++) {
        free(sources[worker].places);
        free(sources[worker].pieces);
    }
}

int gather_totals(struct totals *totals, uint32_t last_rank, struct error *error)
{
    struct workers *workers = totals->recording->workers;
    const struct path_tree *path = &totals->path;
    if (recording_share_ranks(totals->recording, totals->rank_work, sizeof *totals->rank_work,
                              error))
        return -1;
    struct counts counts = {
        places_count(totals->places), totals->calls.count, totals->work_count, totals->waits.count,
        totals->parts.count,          path->capacity,      path->loan_count,   totals->path_end,
        totals->moves_one_sided_data};
    PARCEL_PUT(&workers->common, counts);
    parcel_put(&workers->common, path->nodes, path->capacity * sizeof *path->nodes);
    parcel_put(&workers->common, path->loans, path->loan_count * sizeof *path->loans);
    if (!workers_lead(workers))
        put_sums(totals, &workers->common);
    if (workers_gather(workers, error))
        return -1;
    struct source *sources = workers_lead(workers)
                                 ? totals_check(totals, calloc(workers->count, sizeof *sources))
                                 : NULL;
    if (sources)
        take_all(totals, sources, last_rank);
    free(sources);
    return totals->out_of_memory ? error_set(error, "out of memory") : 0;
}
