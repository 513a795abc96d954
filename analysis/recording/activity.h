/*
 * What a thread ran between its MPI calls: the samples of `hotspots`, or its regions. They are read
 * beside the calls and not through them, so the matcher and the replay carry nothing for them.
 */
#ifndef MPITARE_ANALYSIS_RECORDING_ACTIVITY_H
#define MPITARE_ANALYSIS_RECORDING_ACTIVITY_H

#include "analysis/recording/recording.h"

struct activity {
    double at_ns;       /* in gross time; a region's lies between the calls that its time does */
    double ns;          /* the exclusive net time that it stands for */
    uint32_t samples;   /* that it is estimated from; 0 if it was timed in full */
    uint32_t region;    /* of an activity from stream_next_activity() */
    struct frame frame; /* of a sample; the offset is the instruction's, and no return address */
};

/*
 * The regions of a trace with `has_regions_in_time`, in the order of time. A stream is read for
 * either these or its calls. Returns 1, or 0 at the end, or -1.
 */
int stream_next_activity(struct stream *stream, struct activity *activity, struct error *error);

/* The same for one of the recording's `sample_streams`. Those of OTHER_THREADS are in no order. */
struct samples;
struct samples *samples_open(struct recording *recording, size_t index, struct error *error);
int samples_next(struct samples *samples, struct activity *activity, struct error *error);
void samples_close(struct samples *samples);

/* Whether some rank ran under `hotspots` and was allowed to. A short run may still have no sample.
 */
bool recording_is_sampled(const struct recording *recording);

/* Fails, with the cause, if the kernel refused some rank its samples: their cost is then missing.
 */
int recording_check_sampling(const struct recording *recording, struct error *error);

/* What one sample takes from its thread, with its share of moving them to the recording. */
double sample_tare_ns(const struct sampling_info *sampling);
double sample_tare_error_ns(const struct sampling_info *sampling);

#endif
