/* A thread's stream while it is being read. */
#ifndef MPITARE_ANALYSIS_RECORDING_NATIVE_STREAM_H
#define MPITARE_ANALYSIS_RECORDING_NATIVE_STREAM_H

#include "analysis/recording/native/cursor.h"
#include "analysis/recording/native/definitions.h"

struct probe_cost {
    double before_ns, inside_ns, after_ns, error_ns;
};

struct native_stream {
    struct stream base;
    struct timebase timebase;
    uint64_t clock_ticks;
    double free_ns; /* when the last probe ended */
    double debt_ns;
    struct hooks hooks; /* read, and not yet given to a call */
    struct probe_cost cost;
    uint32_t rank;
    bool begun, ended, weighed;
    bool held; /* `raw` was read ahead, and opens the next call */
    struct raw_record raw;
    uint32_t retag; /* read, and not yet given to a signature */
    struct operation *operations;
    size_t operation_capacity;

    /* The spins of one loop, which are given out one after another, sharing its time. */
    struct loop_spin {
        struct operation operation;
        struct spin spin;
    } * spins;
    size_t spin_count, spin_capacity, spins_given;
    double loop_end_ns, loop_between_ns, loop_scale;

    struct slice_queue *slices;  /* NULL unless it is read for its activities */
    struct probe_cost mean_cost; /* for tallies */
    struct definitions definitions;
    struct cursor cursor;
};

/* The gauge's own part of a mean probe, as this reader gives probes. */
double stream_gauge_ns(const struct gauge_record *sums, uint64_t ticks_per_s);

/* Decodes the typed record in `raw`, and keeps what it defines. */
int stream_take_typed(struct native_stream *stream, struct record *record, struct error *error);

/* slices.c */
int slices_keep(struct native_stream *stream, const struct slices_record *slices,
                struct error *error);
void slices_destroy(struct slice_queue *queue);

#endif
