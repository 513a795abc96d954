#include "analysis/recording/interrupts.h"

#include <math.h>
#include <stdlib.h>

struct interrupts {
    struct samples *samples; /* NULL once they have ended */
    double next_ns, each_ns, last_tare_ns;
    double idle_ns; /* the end of the last call's probe */
};

static int advance(struct interrupts *interrupts, struct error *error)
{
    struct activity sample;
    int found = samples_next(interrupts->samples, &sample, error);
    interrupts->next_ns = found > 0 ? sample.at_ns : INFINITY;
    if (!found) {
        samples_close(interrupts->samples);
        interrupts->samples = NULL;
    }
    return found < 0 ? -1 : 0;
}

/* Adds up the cost of those before `until_ns`, and notes the time of the last. */
static int take(struct interrupts *interrupts, double until_ns, struct interruption *taken,
                struct error *error)
{
    *taken = (struct interruption){0};
    while (interrupts->next_ns < until_ns) {
        taken->tare_ns += interrupts->each_ns;
        taken->last_ns = interrupts->next_ns;
        if (advance(interrupts, error))
            return -1;
    }
    return 0;
}

struct interrupts *interrupts_open(struct recording *recording, const struct stream_info *info,
                                   struct error *error)
{
    struct interrupts *interrupts = calloc(1, sizeof *interrupts);
    if (!interrupts) {
        error_format(error, "out of memory");
        return NULL;
    }
    interrupts->each_ns = sample_tare_ns(&recording->ranks[info->rank].sampling);
    interrupts->idle_ns = -INFINITY;
    interrupts->samples = samples_open(recording, info->sample_stream - 1, error);
    if (interrupts->samples && !advance(interrupts, error))
        return interrupts;
    interrupts_close(interrupts);
    return NULL;
}

void interrupts_close(struct interrupts *interrupts)
{
    if (interrupts)
        samples_close(interrupts->samples);
    free(interrupts);
}

/* A sample inside a timed part of a probe is already in the probe's time. */
int interrupts_next_call(struct stream *stream, struct call *call, struct error *error)
{
    struct interrupts *interrupts = stream->interrupts;
    struct interruption in_work, in_probe;
    int found = stream->recording->format->next_call(stream, call, error);
    if (found < 0 || take(interrupts, found ? call->probe_enter_ns : INFINITY, &in_work, error))
        return -1;
    if (!found) {
        interrupts->last_tare_ns += in_work.tare_ns;
        return 0;
    }
    call->hooks.tare_ns = earlier(call->hooks.tare_ns + in_work.tare_ns,
                                  later(call->probe_enter_ns - interrupts->idle_ns, 0));
    interrupts->idle_ns = call->probe_leave_ns;
    return take(interrupts, call->enter_ns, &in_probe, error) ||
                   take(interrupts, call->leave_ns, &call->interruption, error) ||
                   take(interrupts, call->probe_leave_ns, &in_probe, error)
               ? -1
               : 1;
}

double interrupts_last_tare_ns(const struct interrupts *interrupts)
{
    return interrupts ? interrupts->last_tare_ns : 0;
}
