#include "cli/report/parts.h"

#include "analysis/recording/activity.h"
#include "analysis/recording/demangle.h"
#include "analysis/recording/regions.h"
#include "analysis/report/timeline.h"
#include "cli/common/command.h"
#include "cli/common/progress.h"
#include "cli/explain/answer.h"
#include "cli/races/listing.h"
#include "cli/recording/correction_json.h"
#include "cli/recording/presenting.h"
#include "cli/report/findings.h"
#include "core/files/document.h"

#include <string.h>

/* The search for races keeps the whole run in memory, at about 110 bytes a call. */
enum {
    MOST_SEARCHED_CALLS = 2000000,
};

/* Keeps the first rows of each list in the object, and notes in `left_out` how many went. */
static void shorten_lists(json_t *object)
{
    const char *key;
    json_t *list, *left_out = json_object();
    json_object_foreach (object, key, list) {
        size_t most = strcmp(key, "ranks") ? PARTS_MOST_ROWS : PARTS_MOST_RANKS,
               count = json_array_size(list);
        if (count > most)
            json_object_set_new(left_out, key, present_count(count - most));
        while (count > most)
            json_array_remove(list, --count);
    }
    json_object_set_new(object, "left_out", left_out);
}

static bool admits_race(const void *selection, const struct race *race)
{
    return selection_has_rank(selection, race->rank) &&
           selection_meets(selection, race->time_ns, race->time_ns);
}

/* A search that fails leaves its reason in the page. It reads the files afresh, as `races` does. */
static json_t *describe_races(const char *path, const struct correction_options *options,
                              const struct selection *selection)
{
    struct error error;
    struct recording *recording = recording_open(path, &error);
    struct races_options searching = {options->table, options->progress, options->context};
    struct races *races = recording ? races_find(recording, &searching, &error) : NULL;
    struct race_listing listing = {SHEET_TEXT, PARTS_MOST_ROWS / 2, PARTS_MOST_ROWS / 2,
                                   admits_race, selection};
    json_t *document = json_object();
    if (races && listing_add_races(document, races, recording, &listing, &error) == 0) {
        json_object_set_new(document, "doubts", listing_doubts(races));
        shorten_lists(document);
    } else {
        json_object_set_new(document, "failure", sheet_string(error.text));
    }
    races_destroy(races);
    recording_close(recording);
    return document;
}

static void add_correction(json_t *part, const struct correction *correction,
                           const struct recording *recording, const struct selection *selection)
{
    json_t *document = correction_json(correction, recording), *chosen = json_array(), *row;
    size_t index;
    json_array_foreach (json_object_get(document, "ranks"), index, row)
        if (selection_has_rank(selection, (uint32_t)index))
            json_array_append(chosen, row);
    json_object_set_new(document, "ranks", chosen);
    json_object_set_new(document, "functions", correction_json_functions(correction, true));
    shorten_lists(document);
    json_array_foreach (json_object_get(document, "regions"), index, row)
        document_set_text(row, "brief", demangle(document_text(row, "name")).brief);
    document_set_count(document, "visits", correction->regions->sums.visits);
    json_object_set_new(part, "correction", document);
}

/* Only an explanation has the hotspots, and the doubts about their samples. */
static int add_samples(json_t *part, struct recording *recording,
                       const struct correction_options *options, struct error *error)
{
    struct explanation *explanation =
        explanation_create(recording, &(struct explanation_options){.correction = *options}, error);
    if (!explanation)
        return -1;
    json_object_set_new(part, "hotspots", findings_describe_hotspots(explanation));
    const struct doubts *doubts = &explanation->correction->doubts;
    json_t *shown = json_object_get(json_object_get(part, "correction"), "doubts");
    for (size_t index = 0; index < doubts->count; index++)
        if (!strcmp(doubts->items[index].kind, "samples"))
            json_array_append_new(
                shown, json_pack("{so}", "text", sheet_string(doubts->items[index].text)));
    explanation_destroy(explanation);
    return 0;
}

static int add_sums(json_t *part, struct recording *recording,
                    const struct correction_options *options, const struct selection *selection,
                    struct error *error)
{
    if (isfinite(selection->from_ns) || isfinite(selection->to_ns))
        return error_set(error, "%s: --from and --to need a trace, and this holds only sums",
                         recording->path);
    struct correction *correction = correction_create(recording, options, error);
    if (!correction)
        return -1;
    add_correction(part, correction, recording, selection);
    correction_destroy(correction);
    return recording_is_sampled(recording) ? add_samples(part, recording, options, error) : 0;
}

static int add_trace(json_t *part, struct recording *recording,
                     const struct correction_options *options,
                     const struct recording_request *request, struct error *error)
{
    const struct selection *selection = &request->selection;
    const struct explanation_options explaining = {*options, .libraries = request->libraries,
                                                   .suggestions = ANSWER_SUGGESTIONS};
    bool has_wildcards;
    struct explanation *explanation =
        timeline_add(part, recording, &explaining, selection, &has_wildcards, error);
    if (!explanation)
        return -1;
    if (!workers_lead(recording->workers)) {
        explanation_destroy(explanation);
        return 0;
    }
    add_correction(part, explanation->correction, recording, selection);
    json_t *findings = findings_describe(explanation, recording);
    json_object_set_new(part, "hotspots", findings_describe_hotspots(explanation));
    bool small = explanation->correction->calls <= MOST_SEARCHED_CALLS;
    explanation_destroy(explanation);
    if (json_object_set_new(part, "findings", findings) < 0)
        return error_set(error, "out of memory");
    json_object_set_new(
        part, "races",
        !has_wildcards ? json_pack("{si}", "wildcards", 0)
        : small        ? describe_races(recording->path, options, selection)
                       : json_pack("{so}", "failure",
                                   json_sprintf("the run has wildcard receives, but to bound its memory, "
                                                       "report searches only runs of up to %s calls",
                                                sheet_spell(UNIT_COUNT, MOST_SEARCHED_CALLS).text)));
    return 0;
}

static json_t *describe_request(const struct recording_request *request)
{
    const struct selection *selection = &request->selection;
    json_t *ranks = json_array(), *libraries = json_array();
    for (size_t index = 0; index < request->libraries.count; index++)
        json_array_append_new(libraries, sheet_string(request->libraries.items[index]));
    for (size_t index = 0; index < selection->range_count; index++)
        json_array_append_new(ranks, json_pack("[ii]", (int)selection->ranges[index].first,
                                               (int)selection->ranges[index].last));
    return json_pack("{so so so so so so}", "from_ns", sheet_number(selection->from_ns), "to_ns",
                     sheet_number(selection->to_ns), "ranks", ranks, "libraries", libraries,
                     "table", sheet_string(request->table_path), "monitor",
                     sheet_string(request->table_monitor));
}

/* Each pass over a recording may repeat a warning. */
static json_t *take_warnings(const struct recording *recording)
{
    json_t *seen = json_object(), *list = json_array();
    for (size_t index = 0; index < recording->warning_count && index < RECORDING_MAX_WARNINGS;
         index++) {
        const char *warning = recording->warnings[index];
        if (json_object_get(seen, warning))
            continue;
        json_object_set_new_nocheck(seen, warning, json_true());
        json_array_append_new(list, sheet_string(warning));
        command_warn("%s", warning);
    }
    json_decref(seen);
    return list;
}

int parts_add_recording(struct parts *parts, const char *path,
                        const struct recording_request *request, struct error *error)
{
    const struct selection *selection = &request->selection;
    struct recording *recording = sharing_open(request->sharing, path, error);
    if (!recording)
        return -1;
    struct progress progress = progress_start();
    struct correction_options options = {request->table, .monitor = request->table_monitor,
                                         .progress = sharing_progress(request->sharing),
                                         .context = &progress};
    json_t *part =
        json_pack("{ss so so so}", "kind", "recording", "path", sheet_string(path), "request",
                  describe_request(request), "rank_count", present_count(recording->rank_count));
    int result = selection_check_ranks(selection, recording->rank_count, error);
    if (result < 0)
        error_format_place(error, "%s", path);
    else if (recording->detail == DETAIL_TRACE)
        result = add_trace(part, recording, &options, request, error);
    else
        result = add_sums(part, recording, &options, selection, error);
    progress_clear(&progress);
    if (!recording->needs_order)
        json_object_set_new(part, "warnings", take_warnings(recording));
    json_array_append_new(parts->list, part);
    sharing_close(request->sharing, recording);
    return result;
}
