#include "analysis/report/timeline.h"

#include "analysis/recording/sharing.h"
#include "analysis/report/detail.h"
#include "analysis/report/matrix.h"
#include "analysis/report/summary.h"
#include "core/base/quantity.h"

#include <stdlib.h>

enum {
    MOST_PATH_SEGMENTS = 20000,
};

struct drawing {
    struct recording *recording;
    struct explanation_options options;
    struct lanes *lanes;
    struct matrix *matrix;
    struct detail_list *detail;
    struct summary *summary; /* only in the second replay */
    bool has_wildcards;
};

static void on_call(void *context, const struct replayed_call *event)
{
    struct drawing *drawing = context;
    struct passage passage;
    const struct call *call = event->call;
    for (const struct operation *part = call->operations;
         part < call->operations + call->operation_count; part++)
        drawing->has_wildcards |= operation_takes_any_source(part);
    for (size_t index = 0; !drawing->summary && index < replayed_message_count(event); index++) {
        matrix_add(drawing->matrix, event, event->step->messages[index]);
        detail_add_message(drawing->detail, event, event->step->messages[index]);
    }
    if (!lanes_pass_call(drawing->lanes, event, &passage))
        return;
    if (drawing->summary)
        summary_add(drawing->summary, &passage);
    else
        detail_add_call(drawing->detail, &passage);
}

static void pass_ends(struct drawing *drawing, const struct correction *correction)
{
    struct passage passage;
    for (uint32_t rank = 0; rank < correction->rank_count; rank++)
        if (lanes_pass_end(drawing->lanes, correction, rank, &passage) && drawing->summary)
            summary_add(drawing->summary, &passage);
}

static json_t *summarise(struct drawing *drawing, struct error *error)
{
    if (!(drawing->summary = summary_create(drawing->lanes))) {
        error_format(error, "out of memory");
        return NULL;
    }
    struct replay_observer observer = {drawing, .call = on_call};
    struct correction_options options = drawing->options.correction;
    options.observer = &observer;
    lanes_rewind(drawing->lanes);
    struct correction *correction = correction_create(drawing->recording, &options, error);
    if (!correction)
        return NULL;
    pass_ends(drawing, correction);
    correction_destroy(correction);
    struct workers *workers = drawing->recording->workers;
    if (workers && summary_gather(drawing->summary, workers, error))
        return NULL;
    return workers_lead(workers) ? summary_json(drawing->summary) : json_null();
}

/* A segment on a rank that is not drawn has the lane -1. */
static json_t *list_path(const struct explanation *explanation, const struct lanes *lanes)
{
    json_t *list = json_array();
    for (size_t index = 0; index < explanation->segment_count; index++) {
        const struct path_segment *segment = &explanation->segments[index];
        const struct episode *episode = &segment->episode;
        size_t lane = lanes_find_rank(lanes, episode->rank);
        json_array_append_new(
            list, json_pack("[iiIIII]", lane == SIZE_MAX ? -1 : (int)lane, (int)segment->mixed,
                            whole_ns(episode->gross_begin_ns), whole_ns(episode->gross_end_ns),
                            whole_ns(episode->net_begin_ns), whole_ns(episode->net_end_ns)));
    }
    return list;
}

static int gather(struct drawing *drawing, struct error *error)
{
    struct workers *workers = drawing->recording->workers;
    uint64_t wildcards = drawing->has_wildcards;
    if (workers_sum(workers, &wildcards, 1, error) || lanes_share(drawing->lanes, error) ||
        matrix_gather(drawing->matrix, workers, error))
        return -1;
    drawing->has_wildcards = wildcards;
    return detail_gather(drawing->detail, drawing->recording, error);
}

static int add_drawing(json_t *part, struct drawing *drawing, const struct explanation *explanation,
                       struct error *error)
{
    const struct lanes *lanes = drawing->lanes;
    struct instant begin, end;
    pass_ends(drawing, explanation->correction);
    if (drawing->recording->workers && gather(drawing, error))
        return -1;
    lanes_span(lanes, &begin, &end);
    if (!(end.ns[GROSS] > begin.ns[GROSS]))
        return error_set(error,
                         "%s: nothing was recorded in the chosen time and ranks; the run took %s",
                         drawing->recording->path,
                         quantity_spell_time(explanation->correction->gross_s / SECONDS).text);
    bool whole = detail_is_whole(drawing->detail);
    json_t *calls =
        whole ? detail_json(drawing->detail, drawing->recording, error) : summarise(drawing, error);
    if (!calls)
        return -1;
    json_t *timeline = json_pack("{so so so si si}", whole ? "detail" : "summary", calls, "lanes",
                                 lanes_json(lanes), "path", list_path(explanation, lanes),
                                 "most_calls", DETAIL_MAX_CALLS, "most_lanes", LANES_MAX_CHOSEN);
    if (json_object_set_new(part, "timeline", timeline) < 0 ||
        json_object_set_new(part, "matrix", matrix_json(drawing->matrix)) < 0)
        return error_set(error, "out of memory");
    return 0;
}

static struct explanation *explain(struct drawing *drawing, struct error *error)
{
    const struct selection *selection = drawing->lanes->selection;
    struct replay_observer observer = {drawing, .call = on_call};
    struct explanation_options options = drawing->options;
    options.most_segments = MOST_PATH_SEGMENTS;
    options.correction.observer = &observer;
    if (isfinite(selection->from_ns) || isfinite(selection->to_ns)) {
        options.from_ns = selection->from_ns;
        options.to_ns = selection->to_ns;
    }
    return explanation_create(drawing->recording, &options, error);
}

struct explanation *timeline_add(json_t *part, struct recording *recording,
                                 const struct explanation_options *options,
                                 const struct selection *selection, bool *has_wildcards,
                                 struct error *error)
{
    struct drawing drawing = {recording, *options, .lanes = lanes_create(recording, selection),
                              .matrix = matrix_create(recording->rank_count, selection)};
    drawing.detail = drawing.lanes ? detail_create(drawing.lanes) : NULL;
    struct explanation *explanation = NULL;
    if (drawing.detail && drawing.matrix)
        explanation = explain(&drawing, error);
    else
        error_format(error, "out of memory");
    if (explanation && add_drawing(part, &drawing, explanation, error) < 0) {
        explanation_destroy(explanation);
        explanation = NULL;
    }
    *has_wildcards = drawing.has_wildcards;
    summary_destroy(drawing.summary);
    detail_destroy(drawing.detail);
    matrix_destroy(drawing.matrix);
    free(drawing.lanes);
    return explanation;
}
