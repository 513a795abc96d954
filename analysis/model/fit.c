/* Fits the model to the first calls of a recording: medians of seeded samples of their waits. */
#include "analysis/model/model.h"
#include "analysis/model/survey.h"
#include "core/files/table.h"

#include <gsl/gsl_statistics_double.h>
#include <stdlib.h>

enum {
    MOST_SURVEYS = 3,
};

/* Of those that came at least so long after their cause. Of a few, the least. */
static double typical_ns(const struct samples *samples, double least_lead_ns)
{
    double ns[SAMPLES];
    size_t count = 0;
    for (size_t index = 0; index < samples->kept; index++)
        if (samples->items[index].lead_ns >= least_lead_ns)
            ns[count++] = samples->items[index].ns;
    if (!count)
        return NAN;
    return count < SETTLING_SAMPLES ? gsl_stats_min(ns, 1, count) : gsl_stats_median(ns, 1, count);
}

static const struct table_network *tabled_link(const struct model *model, bool remote)
{
    return model->table
               ? table_network(model->table, remote ? TABLE_BETWEEN_NODES : TABLE_WITHIN_NODE)
               : NULL;
}

/* A send that ended before its receive was posted was eager. Several that were held were not. */
static void place_eager_limit(struct model *model, const struct observed_link *link, bool remote)
{
    uint64_t *sure_bytes = &model->rules.eager_bytes[remote];
    *sure_bytes = link->unmet_bytes > *sure_bytes ? link->unmet_bytes : *sure_bytes;
    const struct table_network *tabled = tabled_link(model, remote);
    uint64_t bytes = tabled && !isnan(tabled->eager_limit_bytes) ? 0 : GUESSED_EAGER_BYTES;
    for (size_t size = 0; size < SIZE_CLASSES; size++)
        if (link->held[size].count >= HELD_VOTES && link->held[size].least_bytes > *sure_bytes &&
            link->held[size].least_bytes <= bytes)
            bytes = link->held[size].least_bytes - 1;
    model->links[remote].eager_bytes = bytes > *sure_bytes ? bytes : *sure_bytes;
}

/* Gives whether the model now keeps other edges than it did while they were observed. */
static bool take_evidence(struct model *model, struct survey *survey)
{
    size_t hasty_count = model->hasty.count;
    for (size_t at = 0; at < survey->hasty.capacity; at++)
        if (survey->hasty.entries[at].value)
            survey->out_of_memory |= !map_obtain(&model->hasty, survey->hasty.entries[at].key, 1);
    bool changed = model->hasty.count > hasty_count;
    for (int remote = 0; remote < 2; remote++) {
        const struct observed_link *link = &survey->links[remote];
        uint64_t former_bytes = model->links[remote].eager_bytes;
        place_eager_limit(model, link, remote);
        changed |= model->links[remote].eager_bytes != former_bytes;
        /* Votes for a size that has since been seen to be eager hide those for its neighbours. */
        const struct held_sends *held = &link->held[size_class(link->unmet_bytes)];
        changed |= held->count >= HELD_VOTES && held->least_bytes <= link->unmet_bytes;
    }
    return changed;
}

/* Which calls came after the flight depends on the flight, so the first answer is refined once. */
static struct wait_model fit_wait(const struct model *model, const struct observed_wait *wait,
                                  struct map_key key)
{
    struct wait_model fitted = {.fastest_ns = wait->fastest_ns};
    double latency_ns = model->links[key.c & 1].latency_ns;
    double transfer_ns = typical_ns(&wait->transfers, 0);
    fitted.handling_ns = typical_ns(&wait->durations, later(transfer_ns, latency_ns));
    if (!isnan(fitted.handling_ns))
        fitted.handling_ns =
            typical_ns(&wait->durations, later(transfer_ns - fitted.handling_ns, latency_ns));
    fitted.transfer_ns = wait->transfers.kept < SETTLING_SAMPLES ? NAN : transfer_ns;
    fitted.flight_ns = model_derive_flight_ns(model, &fitted, key, wait->bytes);
    return fitted;
}

static void freeze(struct model *model, struct survey *survey)
{
    for (int remote = 0; remote < 2; remote++) {
        struct link_model *link = &model->links[remote];
        const struct samples *transfers = survey->links[remote].transfers;
        for (size_t size = 0; size < SIZE_CLASSES; size++)
            link->transfer_ns[size] = size ? typical_ns(&transfers[size], 0) : NAN;
        link->least_latency_ns = link->latency_ns;
        if (transfers->kept < SETTLING_SAMPLES)
            continue;
        link->least_latency_ns = link->latency_ns = typical_ns(transfers, 0);
        for (size_t index = 0; index < transfers->kept; index++)
            link->least_latency_ns = earlier(link->least_latency_ns, transfers->items[index].ns);
    }
    for (size_t at = 0; at < survey->waits.capacity; at++) {
        const struct map_entry *entry = &survey->waits.entries[at];
        struct wait_model *wait =
            entry->value ? map_obtain(&model->waits, entry->key, sizeof *wait) : NULL;
        survey->out_of_memory |= entry->value && !wait;
        if (wait)
            *wait = fit_wait(model, entry->value, entry->key);
    }
}

/* What is known before any call has been seen. */
static void start_links(struct model *model)
{
    const struct recording *recording = model->recording;
    /* A clock's error bound is half the fastest round trip to its node. */
    double between_ns = NAN;
    for (size_t rank = 0; rank < recording->rank_count; rank++) {
        const struct rank_info *info = &recording->ranks[rank];
        model->several_hosts |= info->present && info->host != recording->ranks->host;
        if (!recording->clocks_guessed && info->clock_error_ns > 0 && !isnan(info->clock_drift_ppm))
            between_ns = fmin(between_ns, info->clock_error_ns);
    }
    for (int remote = 0; remote < 2; remote++) {
        struct link_model *link = &model->links[remote];
        const struct table_network *tabled = tabled_link(model, remote);
        link->byte_ns = tabled ? tabled->byte_gap_ns.value : NAN;
        link->latency_ns = model_tabled_transfer_ns(model, remote, 8);
        if (isnan(link->latency_ns))
            link->latency_ns = fmax(fmax(recording->latency_ns, remote ? between_ns : 0), 0);
        if (tabled && tabled->eager_limit_bytes > SMALL_BYTES)
            model->rules.eager_bytes[remote] = (uint64_t)fmin(tabled->eager_limit_bytes, 0x1p63);
        place_eager_limit(model, &(struct observed_link){0}, remote);
    }
}

/* What a survey sees of one call must not turn on which others it has seen, so it learns after. */
static int fit(struct model *model, struct recording *recording, struct error *error)
{
    double until_ns;
    double calls = SURVEY_CALLS + SURVEY_CALLS_A_THREAD * (double)recording->stream_count;
    if (match_find_time(recording, calls, SURVEY_SHARE, &until_ns, error))
        return -1;
    for (int count = 1;; count++) {
        struct survey survey = {.model = model};
        int result = survey_run(&survey, recording, until_ns, error);
        bool is_final = result || !take_evidence(model, &survey) || count == MOST_SURVEYS;
        if (!result && is_final)
            freeze(model, &survey);
        if (!result && survey.out_of_memory)
            result = error_set(error, "out of memory");
        survey_clear(&survey);
        if (result || is_final)
            return result;
    }
}

struct model *model_fit(struct recording *recording, const struct table *table, struct error *error)
{
    struct model *model = malloc(sizeof *model);
    if (!model) {
        error_format(error, "out of memory");
        return NULL;
    }
    *model = (struct model){recording, table, model_match_rules,
                            .slowing = model_assume_slowing(recording, table)};
    start_links(model);
    if (!fit(model, recording, error))
        return model;
    model_destroy(model);
    return NULL;
}
