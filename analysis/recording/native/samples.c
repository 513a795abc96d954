/* The streams of `hotspots`. */
#include "analysis/recording/activity.h"
#include "analysis/recording/native/stream.h"

#include <math.h>
#include <stdlib.h>

/*
 * The cost is measured in a loop that has no caches to lose, with samples 1 ms apart. On a virtual
 * machine one cost 14 us at 0.1 ms apart, 20 us at 1 ms and 23 us at 2 ms.
 */
#define COLDER_SHARE 0.25

struct samples {
    const struct process *process;
    double each_ns, from_ns, to_ns;
    struct cursor cursor;
};

bool recording_is_sampled(const struct recording *recording)
{
    for (size_t rank = 0; rank < recording->rank_count; rank++)
        if (recording->ranks[rank].sampling.period_ns > 0 &&
            !recording->ranks[rank].sampling.refusal)
            return true;
    return false;
}

int recording_check_sampling(const struct recording *recording, struct error *error)
{
    for (size_t rank = 0; rank < recording->rank_count; rank++)
        if (recording->ranks[rank].sampling.refusal)
            return error_set(error, "hotspots could take no samples on rank %zu: %s", rank,
                             recording->ranks[rank].sampling.refusal);
    return 0;
}

static double moving_ns(const struct sampling_info *sampling)
{
    return sampling->watched_ns > sampling->period_ns
               ? sampling->moving_ns * sampling->period_ns / sampling->watched_ns
               : 0;
}

double sample_tare_ns(const struct sampling_info *sampling)
{
    return earlier(sampling->cost_ns + moving_ns(sampling), sampling->period_ns);
}

/* The samples may have been moved on a core that the rank did not need. */
double sample_tare_error_ns(const struct sampling_info *sampling)
{
    return sampling->cost_error_ns + COLDER_SHARE * sampling->cost_ns + moving_ns(sampling);
}

struct samples *samples_open(struct recording *recording, size_t index, struct error *error)
{
    struct native *native = recording->source;
    uint32_t rank = recording->sample_streams[index].rank;
    const struct rank_info *info = &recording->ranks[rank];
    struct samples *samples = malloc(sizeof *samples);
    if (!samples) {
        error_format(error, "out of memory");
        return NULL;
    }
    samples->process = &native->processes[rank];
    samples->each_ns = later(info->sampling.period_ns - info->sampling.cost_ns, 0);
    samples->from_ns = info->start.left ? info->start.leave_ns : -INFINITY;
    samples->to_ns = info->stop.entered ? info->stop.enter_ns : INFINITY;
    cursor_start(&samples->cursor, native, native->sample_lists[index]);
    return samples;
}

int samples_next(struct samples *samples, struct activity *activity, struct error *error)
{
    struct record record;
    int found;
    while ((found = cursor_read_typed(&samples->cursor, &record, error)) > 0) {
        if (record.type != RECORD_SAMPLE)
            continue;
        double at_ns = timebase_ns(&samples->process->timebase, record.sample.ticks);
        if (at_ns < samples->from_ns || at_ns > samples->to_ns)
            continue;
        *activity =
            (struct activity){at_ns, samples->each_ns, .samples = 1,
                              .frame = process_locate(samples->process, record.sample.address)};
        break;
    }
    return found;
}

void samples_close(struct samples *samples)
{
    if (samples)
        cursor_stop(&samples->cursor);
    free(samples);
}
