#include "analysis/model/survey.h"

#include "analysis/recording/sharing.h"
#include "core/base/array.h"
#include "core/base/random.h"

#include <stdlib.h>

enum {
    MOST_KINDS = 4096, /* of wait; any others are left unobserved */
};

static void offer(struct survey *survey, struct samples *samples, struct sample sample)
{
    size_t at = samples->kept;
    if (at < SAMPLES) {
        survey->out_of_memory |=
            !array_reserve(&samples->items, &samples->capacity, at, sizeof sample);
        if (survey->out_of_memory)
            return;
        for (samples->kept++; at && samples->items[(at - 1) / 2].lot < sample.lot;
             at = (at - 1) / 2)
            samples->items[at] = samples->items[(at - 1) / 2];
    } else if (sample.lot < samples->items->lot) {
        at = 0;
        for (size_t child; (child = 2 * at + 1) < SAMPLES; at = child) {
            child += samples->items[child + 1].lot > samples->items[child].lot;
            if (samples->items[child].lot <= sample.lot)
                break;
            samples->items[at] = samples->items[child];
        }
    } else {
        return;
    }
    samples->items[at] = sample;
}

static void add_held(struct held_sends *held, struct held_sends more)
{
    if (more.count && (!held->count || more.least_bytes < held->least_bytes))
        held->least_bytes = more.least_bytes;
    held->count += more.count;
}

static void note_evidence(struct survey *survey, const struct edge *edge)
{
    bool remote = edge->flags & EDGE_BETWEEN_HOSTS;
    struct observed_link *link = &survey->links[remote];
    if (edge->flags & EDGE_OPTIONAL)
        survey->out_of_memory |= !map_obtain(&survey->hasty, model_hasty_key(edge), 1);
    else if (edge->bytes <= survey->model->rules.eager_bytes[remote])
        return;
    else if (!(edge->flags & EDGE_UNMET))
        add_held(&link->held[size_class(edge->bytes)], (struct held_sends){1, edge->bytes});
    else if (edge->bytes > link->unmet_bytes)
        link->unmet_bytes = edge->bytes;
}

static struct observed_wait *add_wait(struct survey *survey, struct map_key key, uint64_t bytes,
                                      double fastest_ns)
{
    struct observed_wait *wait = map_get(&survey->waits, key);
    if (!wait && survey->waits.count < MOST_KINDS) {
        survey->out_of_memory |= !(wait = map_obtain(&survey->waits, key, sizeof *wait));
        if (wait)
            *wait = (struct observed_wait){bytes, .fastest_ns = INFINITY};
    }
    if (wait) {
        wait->bytes = bytes < wait->bytes ? bytes : wait->bytes;
        wait->fastest_ns = earlier(wait->fastest_ns, fastest_ns);
    }
    return wait;
}

static void observe_wait(struct survey *survey, const struct step *step, const struct edge *edge)
{
    struct map_key key = model_wait_key(survey->model, step, edge);
    double enter_ns = step->entry->gross_ns, transfer_ns = step_leave_ns(step) - edge->gross_ns;
    struct observed_wait *wait = add_wait(survey, key, edge->bytes, transfer_ns);
    /* Those times hold probes, or a clock's error. */
    if (!wait || (step->polling && step->polling->site_count) || step->overdue_ns > 0)
        return;
    uint64_t lot = random_mix(random_mix(step->entry->moment) + step->stream);
    if (edge->gross_ns < enter_ns) {
        offer(survey, &wait->durations,
              (struct sample){lot, step_leave_ns(step) - enter_ns, enter_ns - edge->gross_ns});
        return;
    }
    offer(survey, &wait->transfers, (struct sample){lot, transfer_ns, 0});
    if (edge->kind == WAIT_SENDER)
        offer(survey, &survey->links[key.c & 1].transfers[edge->bytes > SMALL_BYTES ? key.b : 0],
              (struct sample){lot, transfer_ns, 0});
}

static void observe_step(void *context, const struct step *step)
{
    struct survey *survey = context;
    const struct edge *last = NULL;
    for (size_t index = 0; index < step->edge_count; index++) {
        const struct edge *edge = &step->edges[index];
        if (edge->flags & (EDGE_UNMET | EDGE_HELD))
            note_evidence(survey, edge);
        if (model_keeps(survey->model, edge) && (!last || edge->gross_ns > last->gross_ns))
            last = edge;
    }
    if (last)
        observe_wait(survey, step, last);
}

static void put_samples(struct parcel *parcel, const struct samples *samples)
{
    PARCEL_PUT(parcel, samples->kept);
    parcel_put(parcel, samples->items, samples->kept * sizeof *samples->items);
}

/* `samples` may be NULL. */
static void take_samples(struct survey *survey, struct delivery *delivery, struct samples *samples)
{
    size_t count;
    DELIVERY_TAKE(delivery, count);
    for (struct sample sample; count--;) {
        DELIVERY_TAKE(delivery, sample);
        if (samples)
            offer(survey, samples, sample);
    }
}

static void put_survey(struct parcel *parcel, const struct survey *survey)
{
    for (const struct observed_link *link = survey->links; link < survey->links + 2; link++) {
        PARCEL_PUT(parcel, link->unmet_bytes);
        for (size_t size = 0; size < SIZE_CLASSES; size++) {
            PARCEL_PUT(parcel, link->held[size]);
            put_samples(parcel, &link->transfers[size]);
        }
    }
    PARCEL_PUT(parcel, survey->hasty.count);
    for (size_t at = 0; at < survey->hasty.capacity; at++)
        if (survey->hasty.entries[at].value)
            PARCEL_PUT(parcel, survey->hasty.entries[at].key);
    for (size_t at = 0; at < survey->waits.capacity; at++) {
        const struct observed_wait *wait = survey->waits.entries[at].value;
        if (!wait)
            continue;
        PARCEL_PUT(parcel, survey->waits.entries[at].key);
        PARCEL_PUT(parcel, *wait);
        put_samples(parcel, &wait->transfers);
        put_samples(parcel, &wait->durations);
    }
}

static void take_survey(struct survey *survey, struct delivery *delivery)
{
    for (struct observed_link *link = survey->links; link < survey->links + 2; link++) {
        uint64_t bytes;
        DELIVERY_TAKE(delivery, bytes);
        link->unmet_bytes = bytes > link->unmet_bytes ? bytes : link->unmet_bytes;
        for (size_t size = 0; size < SIZE_CLASSES; size++) {
            struct held_sends held;
            DELIVERY_TAKE(delivery, held);
            add_held(&link->held[size], held);
            take_samples(survey, delivery, &link->transfers[size]);
        }
    }
    struct map_key key;
    size_t count;
    for (DELIVERY_TAKE(delivery, count); count--;) {
        DELIVERY_TAKE(delivery, key);
        survey->out_of_memory |= !map_obtain(&survey->hasty, key, 1);
    }
    while (delivery_has_more(delivery)) {
        struct observed_wait other;
        DELIVERY_TAKE(delivery, key);
        DELIVERY_TAKE(delivery, other);
        struct observed_wait *wait = add_wait(survey, key, other.bytes, other.fastest_ns);
        take_samples(survey, delivery, wait ? &wait->transfers : NULL);
        take_samples(survey, delivery, wait ? &wait->durations : NULL);
    }
}

/* By way of the first worker, so that no other hears from all. */
static int share(struct survey *survey, struct workers *workers, struct error *error)
{
    bool leads = workers_lead(workers);
    if (!leads)
        put_survey(&workers->common, survey);
    if (workers_gather(workers, error))
        return -1;
    for (uint32_t worker = 1; leads && worker < workers->count; worker++)
        take_survey(survey, &workers->incoming[worker]);
    if (leads)
        put_survey(&workers->common, survey);
    if (workers_share(workers, error))
        return -1;
    if (leads)
        return 0;
    survey_clear(survey);
    *survey = (struct survey){survey->model, .out_of_memory = survey->out_of_memory};
    take_survey(survey, workers->incoming);
    return 0;
}

int survey_run(struct survey *survey, struct recording *recording, double until_ns,
               struct error *error)
{
    struct matched_rank *ranks = calloc(recording->rank_count, sizeof *ranks);
    if (!ranks)
        return error_set(error, "out of memory");
    struct match_counts counts;
    struct match_observer observer = {survey, .leave = observe_step, .until_ns = until_ns};
    int result = match_run(recording, &survey->model->rules, &observer, ranks, &counts, error);
    free(ranks);
    if (result || (recording->workers && share(survey, recording->workers, error)))
        return -1;
    /* Which are left out then turns on which came first. */
    if (recording->runs_freely && survey->waits.count == MOST_KINDS)
        return recording_need_order(recording, "it has too many kinds of wait", error);
    return 0;
}

static void free_wait(void *value)
{
    struct observed_wait *wait = value;
    free(wait->transfers.items);
    free(wait->durations.items);
    free(wait);
}

void survey_clear(struct survey *survey)
{
    for (size_t size = 0; size < SIZE_CLASSES; size++) {
        free(survey->links[0].transfers[size].items);
        free(survey->links[1].transfers[size].items);
    }
    map_clear(&survey->waits, free_wait);
    map_clear(&survey->hasty, free);
}
