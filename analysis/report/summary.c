#include "analysis/report/summary.h"

#include "analysis/workers/workers.h"

#include <stdlib.h>

enum {
    MAX_BINS = 1 << 14,
    MAX_CELLS = 1 << 17, /* lanes times bins */
    WHOLE = 1000,        /* shares are given in thousandths */
};

/* In the order in which the page stacks them. The rest of a lane's time is work. */
enum activity {
    ACTIVITY_WAIT,
    ACTIVITY_POLL,
    ACTIVITY_CALL,
    ACTIVITY_PROBE,
    ACTIVITY_COUNT,
};

struct summary {
    const struct lanes *lanes;
    struct instant begin, end;
    size_t bin_count, tie_count;
    double bin_ns, bins_per_ns;
    bool has_lane[LANES_MAX_CHOSEN];
    uint64_t calls[MAX_BINS];     /* by gross time, of all lanes */
    double net_ties_ns[MAX_BINS]; /* the first stream's net time as each gross bin begins */
    double spent[TIMESCALE_COUNT][MAX_CELLS][ACTIVITY_COUNT]; /* in bins' lengths */
};

struct summary *summary_create(const struct lanes *lanes)
{
    struct summary *summary = calloc(1, sizeof *summary);
    if (!summary)
        return NULL;
    summary->lanes = lanes;
    lanes_span(lanes, &summary->begin, &summary->end);
    double span_ns = fmax(summary->end.ns[GROSS] - summary->begin.ns[GROSS],
                          summary->end.ns[NET] - summary->begin.ns[NET]);
    summary->bin_count = MAX_CELLS / lanes->count < MAX_BINS ? MAX_CELLS / lanes->count : MAX_BINS;
    summary->bin_ns = fmax(span_ns / (double)summary->bin_count, 1);
    summary->bins_per_ns = 1 / summary->bin_ns;
    return summary;
}

void summary_destroy(struct summary *summary)
{
    free(summary);
}

/* In bins from the beginning, and short of the last bin's end. */
static double position(const struct summary *summary, enum timescale scale, double time_ns)
{
    double bins = (time_ns - summary->begin.ns[scale]) * summary->bins_per_ns;
    return earlier(later(bins, 0), (double)summary->bin_count - 1e-9);
}

static void spend(struct summary *summary, const struct passage *passage, enum timescale scale,
                  enum stage stage, enum activity activity)
{
    const struct timeline_lane *lane = &summary->lanes->items[passage->lane];
    double begin_ns = later(passage->stages[stage].ns[scale], lane->begin.ns[scale]);
    double end_ns = earlier(passage->stages[stage + 1].ns[scale], lane->end.ns[scale]);
    if (end_ns <= begin_ns)
        return;
    double from = position(summary, scale, begin_ns), to = position(summary, scale, end_ns);
    double(*cells)[ACTIVITY_COUNT] = &summary->spent[scale][passage->lane * summary->bin_count];
    for (size_t bin = (size_t)from, last = (size_t)to; bin <= last; bin++)
        cells[bin][activity] += earlier(to, (double)(bin + 1)) - later(from, (double)bin);
}

static void tie_timescales(struct summary *summary, const struct passage *passage)
{
    for (; summary->tie_count < summary->bin_count; summary->tie_count++) {
        double gross_ns = summary->begin.ns[GROSS] + (double)summary->tie_count * summary->bin_ns;
        if (gross_ns > passage->stages[STAGE_END].ns[GROSS])
            return;
        summary->net_ties_ns[summary->tie_count] = passage_at(passage, gross_ns).ns[NET];
    }
}

void summary_add(struct summary *summary, const struct passage *passage)
{
    if (passage->leads)
        tie_timescales(summary, passage);
    if (!passage->call)
        return;
    summary->has_lane[passage->lane] = true;
    summary->calls[(size_t)position(summary, GROSS, passage->stages[STAGE_WAIT].ns[GROSS])]++;
    spend(summary, passage, GROSS, STAGE_PROBE_BEFORE, ACTIVITY_PROBE);
    spend(summary, passage, GROSS, STAGE_PROBE_AFTER, ACTIVITY_PROBE);
    for (enum timescale scale = GROSS; scale < TIMESCALE_COUNT; scale++) {
        spend(summary, passage, scale, STAGE_WAIT, ACTIVITY_WAIT);
        spend(summary, passage, scale, STAGE_CALL,
              passage_polls(passage) ? ACTIVITY_POLL : ACTIVITY_CALL);
    }
}

static void put_summary(const struct summary *summary, struct parcel *parcel)
{
    const struct lanes *lanes = summary->lanes;
    PARCEL_PUT(parcel, summary->tie_count);
    parcel_put(parcel, summary->net_ties_ns, summary->tie_count * sizeof *summary->net_ties_ns);
    parcel_put(parcel, summary->calls, summary->bin_count * sizeof *summary->calls);
    for (size_t lane = 0; lane < lanes->count; lane++) {
        if (!summary->has_lane[lane])
            continue;
        PARCEL_PUT(parcel, lane);
        for (enum timescale scale = GROSS; scale < TIMESCALE_COUNT; scale++)
            parcel_put(parcel, summary->spent[scale][lane * summary->bin_count],
                       summary->bin_count * sizeof **summary->spent);
    }
}

static void take_summary(struct summary *summary, struct delivery *delivery)
{
    size_t tie_count, lane;
    DELIVERY_TAKE(delivery, tie_count);
    delivery_take(delivery, summary->net_ties_ns, tie_count * sizeof *summary->net_ties_ns);
    summary->tie_count += tie_count;
    for (size_t bin = 0; bin < summary->bin_count; bin++) {
        uint64_t calls;
        DELIVERY_TAKE(delivery, calls);
        summary->calls[bin] += calls;
    }
    while (delivery_has_more(delivery)) {
        DELIVERY_TAKE(delivery, lane);
        for (enum timescale scale = GROSS; scale < TIMESCALE_COUNT; scale++)
            for (size_t bin = 0; bin < summary->bin_count; bin++) {
                double spent[ACTIVITY_COUNT];
                DELIVERY_TAKE(delivery, spent);
                for (size_t activity = 0; activity < ACTIVITY_COUNT; activity++)
                    summary->spent[scale][lane * summary->bin_count + bin][activity] +=
                        spent[activity];
            }
    }
}

int summary_gather(struct summary *summary, struct workers *workers, struct error *error)
{
    if (!workers_lead(workers))
        put_summary(summary, &workers->common);
    if (workers_gather(workers, error))
        return -1;
    for (uint32_t worker = 1; workers_lead(workers) && worker < workers->count; worker++)
        take_summary(summary, &workers->incoming[worker]);
    return 0;
}

/* For each lane, the shares of its bins one after another. Net time has no probes. */
static json_t *list_shares(const struct summary *summary, enum timescale scale)
{
    size_t activities = scale == NET ? ACTIVITY_PROBE : ACTIVITY_COUNT;
    json_t *lists = json_array();
    for (size_t lane = 0; lane < summary->lanes->count; lane++) {
        json_t *list = json_array();
        double weight = WHOLE / (double)summary->lanes->items[lane].stream_count;
        for (size_t bin = 0; bin < summary->bin_count; bin++)
            for (size_t activity = 0; activity < activities; activity++) {
                double spent = summary->spent[scale][lane * summary->bin_count + bin][activity];
                json_array_append_new(list, json_integer(llround(spent * weight)));
            }
        json_array_append_new(lists, list);
    }
    return lists;
}

json_t *summary_json(const struct summary *summary)
{
    json_t *calls = json_array(), *ties = json_array();
    for (size_t bin = 0; bin < summary->bin_count; bin++)
        json_array_append_new(calls, json_integer((json_int_t)summary->calls[bin]));
    for (size_t bin = 0; bin < summary->tie_count; bin++)
        json_array_append_new(ties, json_integer(whole_ns(summary->net_ties_ns[bin])));
    return json_pack("{sf so so so so}", "bin_ns", summary->bin_ns, "calls", calls, "net_ties_ns",
                     ties, "gross", list_shares(summary, GROSS), "net", list_shares(summary, NET));
}
