/* The table gives a probe's length; the recorded times limit where it can have lain. */
#include "analysis/foreign/otf2/stream.h"
#include "analysis/foreign/speed.h"

#define TABLED_EVENTS 2 /* at most, in a call that the table has the cost of */

static inline const struct tabled_probe *find_price(struct event_stream *stream,
                                                    enum table_cache cache)
{
    uint32_t function = stream->visit.region->function;
    bool persistent = stream->persistent && stream->visit.region->waits;
    struct priced *priced = &stream->prices[function][cache][persistent];
    if (!priced->known || priced->size_bytes != stream->size_bytes) {
        struct table_query query = {recording_function(stream->stream.recording, function)->name,
                                    stream->size_bytes, .cache = cache,
                                    .call = persistent ? TABLE_PERSISTENT_WAIT : TABLE_PLAIN_CALL};
        *priced = (struct priced){true, stream->size_bytes,
                                  costs_price(&stream->archive->foreign.costs, query)};
        if (isnan(priced->price.inside_share))
            priced->price.inside_share = OTF2_INSIDE_SHARE;
    }
    return &priced->price;
}

/* Where the table does not say how long a record takes, the cost grows as the records do. */
static inline void allow_for_events(const struct event_stream *stream, struct tabled_probe *price)
{
    size_t events = 0, priced = price->guessed ? 1 : TABLED_EVENTS;
    for (size_t index = 0; stream->operation_count > priced && index < stream->operation_count;
         index++)
        events += stream->operations[index].action != ACTION_WAIT &&
                  stream->operations[index].action != ACTION_FREE_REQUEST;
    if (events > priced)
        price_scale(price, (double)(2 + events) / (double)(2 + priced));
}

/* What the tool was seen to take before and after the real call, beyond its price. */
struct excess {
    double before_ns, after_ns;
};

/*
 * The table's cost is for the speed at which the tool then wrote its records. Further records, and
 * stalls among them, count as long as they took.
 */
static inline struct excess price_visit(struct event_stream *stream, double gap_ns,
                                        struct tabled_probe *price)
{
    const struct visit *visit = &stream->visit;
    struct function_sums *sums = &stream->functions[visit->region->function];
    struct excess excess = {visit->flush_before_ns, visit->flush_after_ns};
    *price = price_cooled(find_price(stream, TABLE_WARM), find_price(stream, TABLE_COLD),
                          coldness_after(gap_ns, LINE_BEST));
    double records = visit->openings + visit->closings;
    if (records != 0 && price->record_ns > 0 && excess.before_ns == 0 && excess.after_ns == 0) {
        double slowness = speed_follow(stream->slowness, visit_record_ns(visit) / price->record_ns);
        stream->slowness = earlier(later(slowness, 1 / SPEED_MOST_FACTOR), SPEED_MOST_FACTOR);
        double priced_ns =
            price->record_ns * stream->slowness * earlier(TABLED_EVENTS / records, 1);
        excess.before_ns = visit->opened_ns - visit->enter_ns - visit->openings * priced_ns;
        excess.after_ns = visit->leave_ns - visit->closing_ns - visit->closings * priced_ns;
    } else {
        allow_for_events(stream, price);
    }
    sums->tabled_ns += price->before_ns + price->after_ns;
    price_scale(price, stream->slowness);
    sums->scaled_ns += price->before_ns + price->after_ns;
    return excess;
}

/* Takes from what is wanted as much as there is room for. */
static inline double fit(double *wanted_ns, double *room_ns, double most_ns)
{
    double taken_ns = earlier(earlier(*wanted_ns, most_ns), *room_ns);
    *wanted_ns -= taken_ns;
    *room_ns -= taken_ns;
    return taken_ns;
}

struct hooks probes_place_hooks(struct event_stream *stream, double *room_ns)
{
    const struct gap_regions *gap = &stream->gap_regions;
    if (gap->events == 0)
        return (struct hooks){0};
    double wanted_ns =
        foreign_visits_ns(&stream->archive->foreign, gap->events / 2, gap->cold_events);
    stream->hooks_wanted_ns += wanted_ns;
    double tare_ns = fit(&wanted_ns, room_ns, INFINITY);
    stream->hooks_fitted_ns += tare_ns;
    return (struct hooks){gap->visits, tare_ns};
}

void probes_place(struct event_stream *stream, struct call *call)
{
    const struct visit *visit = &stream->visit;
    struct function_sums *sums = &stream->functions[visit->region->function];
    call->hooks = stream->leading_hooks;
    double earlier_room_ns = later(visit->enter_ns - stream->free_from_ns - call->hooks.tare_ns, 0);
    double later_room_ns = later(stream_gap_end_ns(stream) - visit->leave_ns, 0);
    stream->leading_hooks = probes_place_hooks(stream, &later_room_ns);
    double inside_room_ns = visit->leave_ns - visit->enter_ns;
    struct tabled_probe cost, *price = &cost;
    struct excess excess = price_visit(stream, earlier_room_ns, price);
    double before_ns = later(price->before_ns + excess.before_ns, 0);
    double after_ns = later(price->after_ns + excess.after_ns, 0);
    double wanted_ns = before_ns + after_ns + stream->leading_probes_ns + stream->gap_probes_ns;

    /* Outside goes its share, inside what is left, and outside again what did not fit there. */
    double outside_share = 1 - price->inside_share;
    double early_ns = fit(&stream->leading_probes_ns, &earlier_room_ns, INFINITY);
    double late_ns = fit(&stream->gap_probes_ns, &later_room_ns, INFINITY);
    early_ns += fit(&before_ns, &earlier_room_ns, price->before_ns * outside_share);
    late_ns += fit(&after_ns, &later_room_ns, price->after_ns * outside_share);
    double share =
        before_ns + after_ns > inside_room_ns ? inside_room_ns / (before_ns + after_ns) : 1;
    call->enter_ns = visit->enter_ns + fit(&before_ns, &inside_room_ns, before_ns * share);
    call->leave_ns =
        later(visit->leave_ns - fit(&after_ns, &inside_room_ns, INFINITY), call->enter_ns);
    double rest_ns = before_ns + after_ns;
    call->probe_enter_ns = visit->enter_ns - early_ns - fit(&rest_ns, &earlier_room_ns, INFINITY);
    call->probe_leave_ns = visit->leave_ns + late_ns + fit(&rest_ns, &later_room_ns, INFINITY);
    call->error_ns = price->error_ns +
                     COSTS_DRIFT_SHARE * later(wanted_ns - price->before_ns - price->after_ns, 0);
    stream->free_from_ns = call->probe_leave_ns;
    stream->leading_probes_ns = 0;

    sums->wanted_ns += wanted_ns;
    sums->fitted_ns += call_before_ns(call) + call_after_ns(call);
    sums->guessed_ns += price->guessed ? price->before_ns + price->after_ns : 0;
}
