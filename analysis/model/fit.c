/* Fits the model to the first calls of a recording: medians of seeded samples of their waits. */
#include "analysis/model/model.h"
#include "core/base/random.h"
#include "core/files/table.h"

#include <gsl/gsl_statistics_double.h>
#include <stdlib.h>

enum {
    SAMPLES = 255,
    MOST_KINDS = 4096, /* of wait; any others are left unobserved */
};

/* Each time that is offered has the same chance to be kept. */
struct samples {
    uint64_t count;
    double ns[SAMPLES];
};

struct observed_wait {
    struct wait_model model;
    uint64_t bytes;
    struct samples transfers;
    struct samples durations;
    double leads_ns[SAMPLES]; /* by how much each of those came after its cause */
};

struct observed_link {
    struct samples transfers[SIZE_CLASSES]; /* the first is of all that are small */
    bool tabled;                            /* the eager limit is the table's */
    struct {
        uint64_t count, least_bytes;
    } held[SIZE_CLASSES];
};

struct survey {
    struct model *model;
    struct observed_link links[2];
    uint64_t random;
    bool out_of_memory;
};

/* Gives where it was put, or SAMPLES or more. */
static size_t offer(struct survey *survey, struct samples *samples, double ns)
{
    size_t place = samples->count < SAMPLES ? samples->count
                                            : random_below(&survey->random, samples->count + 1);
    samples->count++;
    if (place < SAMPLES)
        samples->ns[place] = ns;
    return place;
}

static size_t kept(const struct samples *samples)
{
    return samples->count < SAMPLES ? samples->count : SAMPLES;
}

/* Of a few, the least. It reorders them. */
static double typical_ns(double *ns, size_t count)
{
    if (!count)
        return NAN;
    return count < SETTLING_SAMPLES ? gsl_stats_min(ns, 1, count) : gsl_stats_median(ns, 1, count);
}

/* A send that ended before its receive was posted was eager. Several that were held were not. */
static void place_eager_limit(struct survey *survey, bool remote)
{
    const struct observed_link *link = &survey->links[remote];
    uint64_t sure_bytes = survey->model->rules.eager_bytes[remote];
    uint64_t bytes = link->tabled ? 0 : GUESSED_EAGER_BYTES;
    for (size_t size = 0; size < SIZE_CLASSES; size++)
        if (link->held[size].count >= HELD_VOTES && link->held[size].least_bytes > sure_bytes &&
            link->held[size].least_bytes <= bytes)
            bytes = link->held[size].least_bytes - 1;
    survey->model->links[remote].eager_bytes = bytes > sure_bytes ? bytes : sure_bytes;
}

static void take_evidence(struct survey *survey, const struct edge *edge)
{
    struct model *model = survey->model;
    bool remote = edge->flags & EDGE_BETWEEN_HOSTS;
    if (edge->flags & EDGE_OPTIONAL) {
        survey->out_of_memory |= !map_obtain(&model->hasty, model_hasty_key(edge), 1);
        return;
    }
    if (edge->bytes <= model->rules.eager_bytes[remote])
        return;
    if (edge->flags & EDGE_UNMET) {
        model->rules.eager_bytes[remote] = edge->bytes;
    } else {
        unsigned size = size_class(edge->bytes);
        uint64_t *least_bytes = &survey->links[remote].held[size].least_bytes;
        if (!survey->links[remote].held[size].count++ || edge->bytes < *least_bytes)
            *least_bytes = edge->bytes;
    }
    place_eager_limit(survey, remote);
}

static void observe_wait(struct survey *survey, const struct step *step, const struct edge *edge)
{
    struct map *waits = &survey->model->waits;
    struct map_key key = model_wait_key(survey->model, step, edge);
    struct observed_wait *wait = map_get(waits, key);
    if (!wait && waits->count < MOST_KINDS) {
        survey->out_of_memory |= !(wait = map_obtain(waits, key, sizeof *wait));
        if (wait) {
            wait->bytes = edge->bytes;
            wait->model.fastest_ns = INFINITY;
        }
    }
    if (!wait)
        return;
    double enter_ns = step->entry->gross_ns, transfer_ns = step_leave_ns(step) - edge->gross_ns;
    wait->model.fastest_ns = earlier(wait->model.fastest_ns, transfer_ns);
    /* Those times hold probes, or a clock's error. */
    if ((step->polling && step->polling->site_count) || step->overdue_ns > 0)
        return;
    if (edge->gross_ns < enter_ns) {
        size_t place = offer(survey, &wait->durations, step_leave_ns(step) - enter_ns);
        if (place < SAMPLES)
            wait->leads_ns[place] = enter_ns - edge->gross_ns;
        return;
    }
    offer(survey, &wait->transfers, transfer_ns);
    if (edge->kind == WAIT_SENDER)
        offer(survey, &survey->links[key.c & 1].transfers[edge->bytes > SMALL_BYTES ? key.b : 0],
              transfer_ns);
}

static void observe_step(void *context, const struct step *step)
{
    struct survey *survey = context;
    const struct edge *last = NULL;
    for (size_t index = 0; index < step->edge_count; index++) {
        const struct edge *edge = &step->edges[index];
        if (edge->flags & (EDGE_UNMET | EDGE_HELD))
            take_evidence(survey, edge);
        if (model_keeps(survey->model, edge) && (!last || edge->gross_ns > last->gross_ns))
            last = edge;
    }
    if (last)
        observe_wait(survey, step, last);
}

static bool proceed(void *context, uint64_t steps, double done)
{
    const struct recording *recording = ((struct survey *)context)->model->recording;
    return steps < SURVEY_CALLS + SURVEY_CALLS_A_THREAD * recording->stream_count ||
           done < SURVEY_SHARE;
}

static double handling_ns(const struct observed_wait *wait, double flight_ns)
{
    double ns[SAMPLES];
    size_t count = 0;
    for (size_t index = 0; index < kept(&wait->durations); index++)
        if (wait->leads_ns[index] >= flight_ns)
            ns[count++] = wait->durations.ns[index];
    return typical_ns(ns, count);
}

/* Which calls came after the flight depends on the flight, so the first answer is refined once. */
static void fit_wait(const struct model *model, struct observed_wait *wait, struct map_key key)
{
    struct wait_model *fitted = &wait->model;
    double latency_ns = model->links[key.c & 1].latency_ns;
    double transfer_ns = typical_ns(wait->transfers.ns, kept(&wait->transfers));
    fitted->handling_ns = handling_ns(wait, later(transfer_ns, latency_ns));
    if (!isnan(fitted->handling_ns))
        fitted->handling_ns =
            handling_ns(wait, later(transfer_ns - fitted->handling_ns, latency_ns));
    fitted->transfer_ns = wait->transfers.count < SETTLING_SAMPLES ? NAN : transfer_ns;
    fitted->flight_ns = model_derive_flight_ns(model, fitted, key, wait->bytes);
}

static void freeze(struct survey *survey)
{
    struct model *model = survey->model;
    for (int remote = 0; remote < 2; remote++) {
        struct link_model *link = &model->links[remote];
        struct samples *transfers = survey->links[remote].transfers;
        for (size_t size = 0; size < SIZE_CLASSES; size++)
            link->transfer_ns[size] =
                size ? typical_ns(transfers[size].ns, kept(&transfers[size])) : NAN;
        link->least_latency_ns = link->latency_ns;
        if (transfers->count < SETTLING_SAMPLES)
            continue;
        link->latency_ns = typical_ns(transfers->ns, kept(transfers));
        link->least_latency_ns = gsl_stats_min(transfers->ns, 1, kept(transfers));
    }
    for (size_t at = 0; at < model->waits.capacity; at++)
        if (model->waits.entries[at].value)
            fit_wait(model, model->waits.entries[at].value, model->waits.entries[at].key);
}

/* What is known before any call has been seen. */
static void start_links(struct survey *survey)
{
    struct model *model = survey->model;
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
        const struct table_network *tabled =
            model->table
                ? table_network(model->table, remote ? TABLE_BETWEEN_NODES : TABLE_WITHIN_NODE)
                : NULL;
        link->byte_ns = tabled ? tabled->byte_gap_ns.value : NAN;
        link->latency_ns = model_tabled_transfer_ns(model, remote, 8);
        if (isnan(link->latency_ns))
            link->latency_ns = fmax(fmax(recording->latency_ns, remote ? between_ns : 0), 0);
        survey->links[remote].tabled = tabled && !isnan(tabled->eager_limit_bytes);
        if (tabled && tabled->eager_limit_bytes > SMALL_BYTES)
            model->rules.eager_bytes[remote] = (uint64_t)fmin(tabled->eager_limit_bytes, 0x1p63);
        place_eager_limit(survey, remote);
    }
}

static int run_survey(struct survey *survey, struct recording *recording,
                      struct matched_rank *ranks, struct error *error)
{
    struct match_counts counts;
    struct match_observer observer = {survey, .leave = observe_step, .proceed = proceed};
    start_links(survey);
    if (match_run(recording, &survey->model->rules, &observer, ranks, &counts, error))
        return -1;
    freeze(survey);
    return survey->out_of_memory ? error_set(error, "out of memory") : 0;
}

struct model *model_fit(struct recording *recording, const struct table *table, struct error *error)
{
    struct model *model = calloc(1, sizeof *model);
    struct survey *survey = calloc(1, sizeof *survey);
    struct matched_rank *ranks = calloc(recording->rank_count, sizeof *ranks);
    int result = model && survey && ranks ? 0 : error_set(error, "out of memory");
    if (!result) {
        *model = (struct model){recording, table, model_match_rules,
                                .slowing = model_assume_slowing(recording, table)};
        survey->model = model;
        result = run_survey(survey, recording, ranks, error);
    }
    free(survey);
    free(ranks);
    if (result)
        model_destroy(model);
    return result ? NULL : model;
}
