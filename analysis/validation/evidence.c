#include "analysis/validation/evidence.h"

#include "analysis/correct/hooks.h"
#include "analysis/recording/profile.h"
#include "analysis/stats/stats.h"
#include "core/files/document.h"

static void add_once(struct doubts *doubts, const char *kind, const char *text)
{
    if (!doubts_have(doubts, kind))
        doubts_add(doubts, kind, "%s", text);
}

/* A launcher may exit with 0 after a signal, so only this proves that the program finished. */
static struct recording *open_complete(const char *path, struct error *error)
{
    struct recording *recording = recording_open(path, error);
    if (!recording || recording->complete)
        return recording;
    error_format(error, "the recording is incomplete");
    for (size_t rank = 0; rank < recording->rank_count; rank++)
        if (!recording->ranks[rank].complete) {
            const char *fault = recording->ranks[rank].fault;
            error_append(error, " on rank %zu: %s", rank,
                         fault ? fault : "it did not reach MPI_Finalize");
            break;
        }
    recording_close(recording);
    return NULL;
}

static double mean_probe_ns(const struct correction *correction)
{
    double probes_s = 0;
    uint64_t calls = 0;
    for (size_t rank = 0; rank < correction->rank_count; rank++)
        probes_s += correction->ranks[rank].probes_s;
    for (size_t index = 0; index < correction->function_count; index++)
        calls += correction->functions[index].outside_run ? 0 : correction->functions[index].calls;
    return 1e9 * probes_s / (double)calls;
}

int evidence_read_monitored(const char *path, const struct table *table, struct trial *trial,
                            struct doubts *doubts, struct error *error)
{
    struct recording *recording = open_complete(path, error);
    if (!recording)
        return -1;
    struct correction *correction =
        correction_create(recording, &(struct correction_options){.table = table}, error);
    if (!correction) {
        recording_close(recording);
        return -1;
    }
    *trial = (struct trial){
        .bare_s = NAN,
        .gross_s = correction->gross_s,
        .noise_s = NAN,
        .raw_overhead_s = NAN,
        .net_s = {correction->net_s, correction->net_low_s, correction->net_high_s},
        .subtracted_net_s = correction->subtracted_net_s,
        .slowing_share = isnan(correction->slowing.value) ? 0 : correction->slowing.value,
        .gauge_share =
            correction->gauge_s.value == 0 ? 0 : correction->gauge_s.value / correction->tare_s,
        .probe_ns = mean_probe_ns(correction),
        .calls = correction->calls,
        .messages = correction->messages,
        .unmatched = correction->unmatched,
    };
    for (size_t index = 0; index < correction->doubts.count; index++)
        add_once(doubts, correction->doubts.items[index].kind,
                 correction->doubts.items[index].text);
    correction_destroy(correction);
    recording_close(recording);
    return 0;
}

int evidence_read_bare(const char *path, double *bare_s, struct error *error)
{
    struct recording *recording = open_complete(path, error);
    if (!recording)
        return -1;
    double first_ns, last_ns;
    recording_span_ns(recording, &first_ns, &last_ns);
    *bare_s = (last_ns - first_ns) * 1e-9;
    recording_close(recording);
    return 0;
}

int evidence_read_probes(const char *path, double *probes_s, struct error *error)
{
    struct recording *recording = open_complete(path, error);
    struct regions *regions = recording ? recording_regions(recording, error) : NULL;
    struct profile *profile = regions ? profile_create(recording, 0, NULL, NULL, error) : NULL;
    if (profile) {
        hooks_add_to_profile(regions, profile);
        *probes_s = 0;
        for (size_t rank = 0; rank < recording->rank_count; rank++)
            *probes_s += profile->ranks[rank].probes_ns * 1e-9 / (double)recording->rank_count;
    }
    int result = profile ? 0 : -1;
    profile_destroy(profile);
    regions_destroy(regions);
    recording_close(recording);
    return result;
}

void evidence_add_switching(struct trial *trial, struct estimate percent_of_probes)
{
    trial->is_switched = true;
    trial->bare_s = trial->gross_s - trial->probes_s * percent_of_probes.value / 100;
    trial->noise_s = trial->probes_s * (percent_of_probes.high - percent_of_probes.low) / 200;
}

int evidence_add_truth(const char *path, struct trial *trial, struct doubts *doubts,
                       struct error *error)
{
    json_t *truth = document_read(path, "mpitare-truth", error);
    if (!truth)
        return -1;
    double monitored_s = document_number(truth, "monitored_s");
    double elsewhere_s = trial->gross_s - monitored_s;
    struct stats_summary noise = {
        .standard_error = document_number(truth, "overhead_error_s"),
        .freedom = document_number(truth, "pairs") - 1,
    };
    trial->bare_s = document_number(truth, "bare_s");
    trial->gross_s = monitored_s;
    trial->noise_s = stats_interval(noise, STATS_CONFIDENCE).high;
    trial->raw_overhead_s = document_number(truth, "raw_overhead_s");
    trial->net_s.value -= elsewhere_s;
    trial->net_s.low -= elsewhere_s;
    trial->net_s.high -= elsewhere_s;
    trial->subtracted_net_s -= elsewhere_s;
    if (!json_is_true(json_object_get(truth, "own_cores")))
        add_once(doubts, "shared_cores",
                 "Ranks shared cores, so the times are the scheduler's "
                 "more than the monitor's. Use fewer ranks.");
    if (document_number(truth, "preempted_s") > (trial->bare_s + monitored_s) / 10)
        add_once(doubts, "preempted",
                 "Other threads or processes took the ranks' cores for "
                 "over a tenth of a launch, so the truth is rough.");
    json_decref(truth);
    return 0;
}
