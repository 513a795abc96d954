#include "analysis/explain/attribute.h"

#include "analysis/explain/activities.h"

#include <stdlib.h>

#define LEAST_SAMPLES 2.5 /* of a function that is named for its share */

/* One code's time in one finding; with no code, all of the finding's time. */
struct entry {
    struct hotspot_parts *parts;
    const struct estimate *whole_s;
    const struct code *code;
    struct amount own;    /* on the critical path, or on the late rank */
    struct amount excess; /* over the others'; all zero for a step of the path */
    double order_ns;
};

struct attribution {
    struct map findings; /* by the keys below: each holds the entry with no code */
    struct map entries;
    struct hotspot_part *unused_parts;
    enum hotspot_source source;
    bool out_of_memory;
};

static struct map_key step_key(const struct place *from, const struct place *to)
{
    return (struct map_key){WAIT_NONE, (uintptr_t)from, (uintptr_t)to};
}

static struct map_key imbalance_key(uint64_t step)
{
    return (struct map_key){WAIT_NONE, 0, step};
}

#define WHOLE_RUN UINT64_MAX

static struct map_key wait_key(enum wait_kind kind, const struct place *place,
                               const struct place *cause)
{
    return (struct map_key){kind, (uintptr_t)place, (uintptr_t)cause};
}

static void add_finding(struct attribution *attribution, struct map_key key,
                        struct hotspot_parts *parts, const struct estimate *whole_s)
{
    parts->items = attribution->unused_parts;
    attribution->unused_parts += FINDING_HOTSPOTS;
    struct entry *entry = map_obtain(&attribution->findings, key, sizeof *entry);
    attribution->out_of_memory |= !entry;
    if (entry)
        *entry = (struct entry){parts, .whole_s = whole_s};
}

static void add(struct attribution *attribution, struct map_key key, const struct code *code,
                struct amount own, struct amount excess)
{
    const struct entry *finding = map_get(&attribution->findings, key);
    if (!finding || (code && !code->listed))
        return;
    struct entry *entry =
        map_obtain(&attribution->entries, (struct map_key){(uintptr_t)finding, (uintptr_t)code, 0},
                   sizeof *entry);
    attribution->out_of_memory |= !entry;
    if (!entry)
        return;
    finding->parts->source = attribution->source;
    *entry =
        (struct entry){finding->parts, finding->whole_s, code, entry->own, .excess = entry->excess};
    amount_add(&entry->own, own, 1);
    amount_add(&entry->excess, excess, 1);
}

/* The leader's time less the mean rank's, where the first is a part of `all`. */
static struct amount over_mean(struct amount leader, struct amount all, double rank_count)
{
    struct amount excess = {0};
    amount_add(&excess, leader, 1 - 1 / rank_count);
    amount_add(&excess,
               (struct amount){all.ns - leader.ns, fmax(all.variance - leader.variance, 0)},
               -1 / rank_count);
    return excess;
}

static void add_work(struct attribution *attribution, const struct work_totals *piece,
                     const struct code *code, struct amount path, struct amount all,
                     double rank_count)
{
    struct amount excess = over_mean(path, all, rank_count);
    add(attribution, step_key(piece->from, piece->calls_at->place), code, path, (struct amount){0});
    add(attribution, imbalance_key(piece->step), code, path, excess);
    add(attribution, imbalance_key(WHOLE_RUN), code, path, excess);
}

static void add_steps(struct attribution *attribution, const struct totals *totals,
                      double rank_count)
{
    const struct activities *activities = totals->activities;
    for (size_t number = 1; number <= totals->work_count; number++) {
        const struct work_totals *piece = totals->works[number];
        add_work(attribution, piece, NULL, (struct amount){.ns = piece->path_ns},
                 (struct amount){.ns = piece->work.net_ns[LINE_BEST]}, rank_count);
    }
    for (size_t number = 1; number <= activities->spot_count; number++) {
        const struct spot *spot = activities->spots[number];
        add_work(attribution, spot->piece, spot->code, spot->path, spot->all, rank_count);
    }
    for (size_t at = 0; at < activities->delays.sums.capacity; at++) {
        const struct delay *delay = activities->delays.sums.entries[at].value;
        if (!delay)
            continue;
        struct amount excess = delay->late;
        amount_add(&excess, delay->waiting, -1);
        add(attribution, wait_key(delay->wait->kind, delay->wait->place, delay->wait->cause),
            delay->code, delay->late, excess);
    }
}

/* Sums over the whole run tell only of an imbalance that is always one rank's. */
static void add_region_sums(struct attribution *attribution, const struct totals *totals,
                            const struct imbalance *imbalance, double rank_count)
{
    const struct regions *regions = totals->activities->regions;
    for (size_t index = 0; !imbalance->in_turn && index < regions->share_count; index++) {
        const struct region_share *share = &regions->shares[index];
        if (share->aside)
            continue;
        struct amount all = {.ns = region_net_ns(&share->sums)};
        struct amount own = {.ns = share->rank == imbalance->rank ? all.ns : 0};
        add(attribution, imbalance_key(WHOLE_RUN),
            totals->activities->codes.items[regions->paths[share->path].region], own,
            over_mean(own, all, rank_count));
    }
    for (uint32_t rank = 0; !imbalance->in_turn && rank < totals->recording->rank_count; rank++) {
        struct amount all = {.ns = totals->rank_work[rank].net_ns[LINE_BEST]};
        struct amount own = {.ns = rank == imbalance->rank ? all.ns : 0};
        add(attribution, imbalance_key(WHOLE_RUN), NULL, own, over_mean(own, all, rank_count));
    }
}

/* A finding's entries follow one another, with the whole first. */
static int compare_entries(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    if (a->parts != b->parts)
        return (uintptr_t)a->parts < (uintptr_t)b->parts ? -1 : 1;
    return a->code && b->code ? codes_compare(a->order_ns, b->order_ns, a->code, b->code)
                              : !b->code - !a->code;
}

static void keep_largest(struct entry *entries, size_t count, bool is_excess, double factor)
{
    struct hotspot_parts *parts = entries->parts;
    qsort(entries, count, sizeof *entries, compare_entries);
    parts->is_excess = is_excess;
    for (size_t index = 1; index < count && index <= FINDING_HOTSPOTS; index++) {
        const struct entry *entry = &entries[index];
        if (entry->order_ns > 0)
            parts->items[parts->count++] = (struct hotspot_part){
                entry->code->listed, part_of(is_excess ? estimate_difference(entry->excess, factor)
                                                       : estimate_amount(entry->own, factor),
                                             *entries->whole_s)};
    }
}

/* Where the other side ran other code meanwhile, the excesses are more than the finding. */
static bool share_by_excess(struct entry *entries, size_t count)
{
    double whole_ns = entries->whole_s->value / SECONDS, sum_ns = 0;
    struct amount rest = entries->excess;
    for (struct entry *entry = entries + 1; entry < entries + count; entry++) {
        amount_add(&rest, entry->excess, -1);
        entry->order_ns = stands_out(entry->excess, whole_ns) ? entry->excess.ns : 0;
        sum_ns += entry->order_ns;
    }
    /* With no sample on either side there is no variance, and no evidence either. */
    bool has_rest = count > 1 && stands_out(rest, whole_ns);
    sum_ns += has_rest ? rest.ns : 0;
    if (!(sum_ns > 0 && entries->excess.ns > 0))
        return false;
    double factor = whole_ns / fmax(sum_ns, fmax(entries->excess.ns, whole_ns));
    if (has_rest)
        entries->parts->rest_s = part_of(estimate_difference(rest, factor), *entries->whole_s);
    keep_largest(entries, count, true, factor);
    return true;
}

static void share_by_time(struct entry *entries, size_t count, double sample_ns)
{
    double own_ns = entries->own.ns;
    struct amount rest = entries->own;
    for (struct entry *entry = entries + 1; entry < entries + count; entry++) {
        struct amount own = entry->own;
        amount_add(&rest, own, -1);
        bool is_enough = own.ns * own.ns >= LEAST_SAMPLES * own.variance;
        entry->order_ns = is_enough && own.ns > LEAST_PART * own_ns ? own.ns : 0;
    }
    double factor = entries->whole_s->value / SECONDS / fmax(own_ns, own_ns - rest.ns);
    if (!(own_ns > 0 && factor > 0))
        return;
    /* The noise is that of the samples which this much computation would have given. */
    if (stands_out((struct amount){rest.ns, fmax(rest.variance, own_ns * sample_ns)}, own_ns))
        entries->parts->rest_s = part_of(estimate_difference(rest, factor), *entries->whole_s);
    keep_largest(entries, count, false, factor);
}

static bool share_out(const struct attribution *attribution, double sample_ns)
{
    size_t count = 0;
    struct entry *entries = calloc(attribution->entries.count + 1, sizeof *entries);
    if (!entries)
        return false;
    for (size_t at = 0; at < attribution->entries.capacity; at++)
        if (attribution->entries.entries[at].value)
            entries[count++] = *(struct entry *)attribution->entries.entries[at].value;
    qsort(entries, count, sizeof *entries, compare_entries);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && entries[end].parts == entries[first].parts)
            end++;
        if (!entries[first].code && !share_by_excess(&entries[first], end - first))
            share_by_time(&entries[first], end - first, sample_ns);
    }
    free(entries);
    return true;
}

bool attribute_findings(struct explanation *explanation, const struct totals *totals)
{
    if (explanation->hotspots.source == HOTSPOTS_NONE)
        return true;
    size_t finding_count =
        explanation->step_count + explanation->wait_count + explanation->imbalance_count + 1;
    explanation->hotspot_parts =
        calloc(finding_count, FINDING_HOTSPOTS * sizeof(struct hotspot_part));
    if (!explanation->hotspot_parts)
        return false;
    struct attribution attribution = {.unused_parts = explanation->hotspot_parts,
                                      .source = explanation->hotspots.source};
    double rank_count = 0, sample_ns = 0;
    for (size_t rank = 0; rank < totals->recording->rank_count; rank++) {
        rank_count += totals->recording->ranks[rank].present;
        sample_ns = later(sample_ns, totals->recording->ranks[rank].sampling.period_ns);
    }
    for (size_t index = 0; index < explanation->step_count; index++) {
        struct path_step *step = &explanation->steps[index];
        if (step->from)
            add_finding(&attribution, step_key(step->from, step->to), &step->hotspots,
                        &step->net_s);
    }
    for (size_t index = 0; index < explanation->wait_count; index++) {
        struct wait_finding *wait = &explanation->waits[index];
        add_finding(&attribution, wait_key(wait->kind, wait->place, wait->cause), &wait->hotspots,
                    &wait->net_s);
    }
    for (size_t index = 0; index <= explanation->imbalance_count; index++) {
        struct imbalance *imbalance =
            index ? &explanation->imbalances[index - 1] : &explanation->imbalance;
        add_finding(&attribution, imbalance_key(index ? imbalance->step : WHOLE_RUN),
                    &imbalance->hotspots, &imbalance->net_s);
    }
    if (totals->activities->in_steps)
        add_steps(&attribution, totals, rank_count);
    else
        add_region_sums(&attribution, totals, &explanation->imbalance, rank_count);
    bool is_shared = !attribution.out_of_memory && share_out(&attribution, sample_ns);
    map_clear(&attribution.findings, free);
    map_clear(&attribution.entries, free);
    return is_shared;
}
