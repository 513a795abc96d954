/* The warnings that only the figures of all launches can give. */
#include "analysis/overhead/survey.h"

#include "core/base/spec.h"
#include "core/files/document.h"

#include <string.h>

static void judge_cells(struct survey *survey)
{
    double pairs = 0, preempted = 0;
    size_t fewest = SIZE_MAX;
    for (const struct cell *cell = survey->cells; cell < survey->cells + survey->cell_count;
         cell++) {
        size_t launches = account_count(cell->account, "pairs");
        pairs += account_mean(cell->account, "pairs");
        preempted += account_mean(cell->account, "preempted");
        fewest = launches < fewest ? launches : fewest;
        if (!cell->paired)
            survey_warn(survey,
                        "%s also replaces PMPI_*, so it is unpaired: compared with the launches "
                        "of none, which is far less exact",
                        cell->monitor);
    }
    if (preempted > 0.1 * pairs)
        survey_warn(survey, "the machine was under load: %.0f%% of the pairs were preempted",
                    100 * preempted / pairs);
    if (fewest < 5)
        survey_warn(survey, "some figures rest on %zu launch%s; a sound interval takes 5", fewest,
                    fewest == 1 ? "" : "es");
}

static bool is_large_change(const json_t *burden, const char *name)
{
    double larger_ns = fmax(account_mean(burden, "first_ns"), account_mean(burden, "last_ns"));
    struct stats_summary change = account_summary(burden, name);
    return survey_is_real(change) && fabs(change.mean) > fmax(0.4 * larger_ns, 20);
}

/* A change of the machine's speed moves the floor too, and so shows in only one of the two. */
static void judge_steadiness(struct survey *survey, const char *name, const json_t *burden)
{
    if (is_large_change(burden, "change_ns") && is_large_change(burden, "scaled_change_ns"))
        survey_warn(survey,
                    "the cost of %s changes over time, from %.0f to %.0f ns a call within a "
                    "launch, as when a tool throttles itself; its figures mix the two",
                    name, account_mean(burden, "first_ns"), account_mean(burden, "last_ns"));
}

static void judge_buffer(struct survey *survey, const char *name, const json_t *burden)
{
    const double usual_call_bytes = 4;
    struct error unused;
    struct spec *spec =
        spec_create(document_text(json_object_get(survey->monitors, name), "spec"), &unused);
    for (size_t index = 0; spec && index < spec->layer_count; index++) {
        const struct spec_layer *layer = &spec->layers[index];
        if (layer->strategy != STRATEGY_trace || spec_has(layer, "to", "end") ||
            spec_has(layer, "to", "call") || spec_has(layer, "to", "ring"))
            continue;
        double size_bytes = spec_has(layer, "compress", "none")
                                ? account_mean(burden, "disk_bytes")
                                : account_mean(burden, "calls") * usual_call_bytes;
        if (size_bytes / document_number(account_identity(burden), "ranks") <
            (double)spec_number(layer, "buffer"))
            survey_warn(survey,
                        "the buffer of %s never filled, so its amortized cost holds no flush; "
                        "give it more --time",
                        name);
    }
    spec_destroy(spec);
}

/* A tool that does not find the driver's symbols takes every function for a filtered one. */
static void judge_regions(struct survey *survey, const char *name, const json_t *burden)
{
    const json_t *account = ledger_find(survey->regions, json_pack("{ss}", "monitor", name));
    const char *spec = document_text(json_object_get(survey->monitors, name), "spec");
    if (account_mean(account, "warm") < account_mean(burden, "floor_ns") / 2 &&
        !survey_filters_regions(account) && (strstr(spec, "linked") || strstr(spec, "preload:")))
        survey_warn(survey,
                    "the hooks of %s take less than reading a clock, so it may not know the "
                    "driver's functions; link the driver as you do the program, as with -no-pie",
                    name);
}

void survey_judge(struct survey *survey)
{
    const char *key;
    json_t *burden;
    judge_cells(survey);
    json_object_foreach (survey->burdens, key, burden) {
        const char *name = document_text(account_identity(burden), "monitor");
        judge_steadiness(survey, name, burden);
        judge_buffer(survey, name, burden);
        judge_regions(survey, name, burden);
    }
}
