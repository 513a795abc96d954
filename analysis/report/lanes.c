#include "analysis/report/lanes.h"

#include "analysis/recording/sharing.h"

#include <stdlib.h>

#define NEVER ((struct instant){{NAN, NAN}})

static void place_streams(struct lanes *lanes)
{
    const struct recording *recording = lanes->recording;
    size_t chosen = 0, placed = 0;
    for (size_t index = 0; index < recording->stream_count; index++)
        chosen += selection_has_rank(lanes->selection, recording->streams[index].rank);
    lanes->grouped = chosen > (lanes->selection->range_count ? LANES_MAX_CHOSEN : LANES_MAX);
    size_t group_size = lanes->grouped ? (chosen - 1) / LANES_MAX + 1 : 1;
    for (size_t index = 0; index < recording->stream_count; index++) {
        const struct stream_info *info = &recording->streams[index];
        lanes->streams[index].lane = SIZE_MAX;
        if (!selection_has_rank(lanes->selection, info->rank))
            continue;
        if (!placed)
            lanes->first_stream = index;
        if (placed++ % group_size == 0)
            lanes->items[lanes->count++] = (struct timeline_lane){
                info->rank, .thread = info->thread, .begin = NEVER, .end = NEVER};
        struct timeline_lane *lane = &lanes->items[lanes->count - 1];
        lane->last_rank = info->rank;
        lane->stream_count++;
        lanes->streams[index].lane = lanes->count - 1;
    }
}

struct lanes *lanes_create(const struct recording *recording, const struct selection *selection)
{
    struct lanes *lanes =
        calloc(1, sizeof *lanes + recording->stream_count * sizeof *lanes->streams);
    if (!lanes)
        return NULL;
    lanes->recording = recording;
    lanes->selection = selection;
    place_streams(lanes);
    lanes_rewind(lanes);
    return lanes;
}

/* A rank's first thread starts with it; others, and what a ring left, with their first call. */
void lanes_rewind(struct lanes *lanes)
{
    for (size_t index = 0; index < lanes->recording->stream_count; index++) {
        const struct stream_info *info = &lanes->recording->streams[index];
        const struct rank_info *rank = &lanes->recording->ranks[info->rank];
        bool known = index == rank->first_stream && rank->start.left && !info->lost_start;
        double start_ns = known ? rank->start.leave_ns : NAN;
        lanes->streams[index].reached = (struct instant){{start_ns, start_ns}};
        lanes->streams[index].shift_ns = 0;
    }
}

struct instant passage_at(const struct passage *passage, double gross_ns)
{
    const struct instant *after = passage->stages;
    if (gross_ns <= after->ns[GROSS])
        return *after;
    while (after < passage->stages + STAGE_END && after->ns[GROSS] < gross_ns)
        after++;
    if (gross_ns >= after->ns[GROSS])
        return *after;
    const struct instant *before = after - 1;
    double share = (gross_ns - before->ns[GROSS]) / (after->ns[GROSS] - before->ns[GROSS]);
    return (struct instant){
        {gross_ns, before->ns[NET] + share * (after->ns[NET] - before->ns[NET])}};
}

/* Starts the passage where its stream had got to, and lets no stage come before the last. */
static bool pass(struct lanes *lanes, size_t stream, struct passage *passage)
{
    struct instant *reached = &lanes->streams[stream].reached, *stages = passage->stages;
    stages[STAGE_WORK] = isnan(reached->ns[GROSS]) ? stages[STAGE_PROBE_BEFORE] : *reached;
    for (int stage = STAGE_PROBE_BEFORE; stage < STAGE_COUNT; stage++)
        for (int scale = 0; scale < TIMESCALE_COUNT; scale++)
            stages[stage].ns[scale] = later(stages[stage].ns[scale], stages[stage - 1].ns[scale]);
    *reached = stages[STAGE_END];
    if (!selection_meets(lanes->selection, stages[STAGE_WORK].ns[GROSS], reached->ns[GROSS]))
        return false;
    passage->lane = lanes->streams[stream].lane;
    passage->leads = stream == lanes->first_stream;
    struct timeline_lane *lane = &lanes->items[passage->lane];
    struct instant begin = passage_at(passage, lanes->selection->from_ns);
    struct instant end = lanes->selection->to_ns >= reached->ns[GROSS]
                             ? *reached
                             : passage_at(passage, lanes->selection->to_ns);
    /* Each keeps its second argument where the first is NaN. */
    for (int scale = 0; scale < TIMESCALE_COUNT; scale++) {
        lane->begin.ns[scale] = earlier(lane->begin.ns[scale], begin.ns[scale]);
        lane->end.ns[scale] = later(lane->end.ns[scale], end.ns[scale]);
    }
    return true;
}

bool lanes_pass_call(struct lanes *lanes, const struct replayed_call *event,
                     struct passage *passage)
{
    struct lane_stream *stream = &lanes->streams[event->step->stream];
    if (stream->lane == SIZE_MAX)
        return false;
    const struct call *call = event->call;
    struct instant enter = {{call->enter_ns + stream->shift_ns, event->net_enter_ns}};
    struct instant leave = {{call->leave_ns + event->step->shift_ns, event->net_leave_ns}};
    struct instant ready = enter;
    /* The wait of a polling loop began with its first poll, and mostly lies before this call. */
    if (event->entry_ns)
        ready = (struct instant){
            {earlier(event->step->entry->gross_ns + event->gross_wait_ns, leave.ns[GROSS]),
             earlier(event->entry_ns[LINE_BEST] + event->net_wait_ns, leave.ns[NET])}};
    passage->call = call;
    passage->stages[STAGE_PROBE_BEFORE] = passage->stages[STAGE_WAIT] = enter;
    passage->stages[STAGE_PROBE_BEFORE].ns[GROSS] -= call_before_ns(call);
    passage->stages[STAGE_CALL] = ready;
    passage->stages[STAGE_PROBE_AFTER] = passage->stages[STAGE_END] = leave;
    passage->stages[STAGE_END].ns[GROSS] += call_after_ns(call);
    stream->shift_ns = event->step->shift_ns;
    return pass(lanes, event->step->stream, passage);
}

bool lanes_pass_end(struct lanes *lanes, const struct correction *correction, uint32_t rank,
                    struct passage *passage)
{
    const struct rank_info *info = &lanes->recording->ranks[rank];
    const struct corrected_rank *sums = &correction->ranks[rank];
    if (lanes_find_rank(lanes, rank) == SIZE_MAX || !recording_owns(lanes->recording, rank) ||
        !info->start.left || !isfinite(sums->gross_s + sums->net_s))
        return false;
    double start_ns = info->start.leave_ns;
    passage->call = NULL;
    for (int stage = STAGE_PROBE_BEFORE; stage < STAGE_COUNT; stage++)
        passage->stages[stage] =
            (struct instant){{start_ns + sums->gross_s * 1e9, start_ns + sums->net_s * 1e9}};
    return pass(lanes, info->first_stream, passage);
}

int lanes_share(struct lanes *lanes, struct error *error)
{
    struct workers *workers = lanes->recording->workers;
    parcel_put(&workers->common, lanes->items, lanes->count * sizeof *lanes->items);
    if (workers_share(workers, error))
        return -1;
    for (uint32_t worker = 0; worker < workers->count; worker++)
        for (struct timeline_lane *lane = lanes->items, other; lane < lanes->items + lanes->count;
             lane++) {
            DELIVERY_TAKE(&workers->incoming[worker], other);
            for (int scale = 0; scale < TIMESCALE_COUNT; scale++) {
                lane->begin.ns[scale] = fmin(lane->begin.ns[scale], other.begin.ns[scale]);
                lane->end.ns[scale] = fmax(lane->end.ns[scale], other.end.ns[scale]);
            }
        }
    return 0;
}

size_t lanes_find_rank(const struct lanes *lanes, uint32_t rank)
{
    const struct rank_info *info = &lanes->recording->ranks[rank];
    return info->stream_count ? lanes->streams[info->first_stream].lane : SIZE_MAX;
}

void lanes_span(const struct lanes *lanes, struct instant *begin, struct instant *end)
{
    *begin = *end = NEVER;
    for (size_t index = 0; index < lanes->count; index++)
        for (int scale = 0; scale < TIMESCALE_COUNT; scale++) {
            begin->ns[scale] = fmin(begin->ns[scale], lanes->items[index].begin.ns[scale]);
            end->ns[scale] = fmax(end->ns[scale], lanes->items[index].end.ns[scale]);
        }
}

static json_t *extent_json(const struct timeline_lane *lane, enum timescale scale)
{
    if (isnan(lane->begin.ns[scale]))
        return json_null();
    return json_pack("[II]", whole_ns(lane->begin.ns[scale]), whole_ns(lane->end.ns[scale]));
}

json_t *lanes_json(const struct lanes *lanes)
{
    json_t *list = json_array();
    for (const struct timeline_lane *lane = lanes->items; lane < lanes->items + lanes->count;
         lane++)
        json_array_append_new(
            list, json_pack("{si si si sI so so}", "first_rank", (int)lane->first_rank, "last_rank",
                            (int)lane->last_rank, "thread", (int)lane->thread, "threads",
                            (json_int_t)lane->stream_count, "gross", extent_json(lane, GROSS),
                            "net", extent_json(lane, NET)));
    return list;
}
