/*
 * The one reader of recordings. Opening reads only what describes the run; calls are streamed, in
 * bounded memory, from any number of streams at once. Nothing here is thread-safe.
 *
 *     for (size_t index = 0; index < recording->stream_count; index++) {
 *         struct stream *stream = stream_open(recording, index, error);
 *         while (stream_next_call(stream, &call, error) > 0)
 *             use(recording_function(recording, call.operations->function)->name, &call);
 *         stream_close(stream);
 *     }
 */
#ifndef MPITARE_ANALYSIS_RECORDING_RECORDING_H
#define MPITARE_ANALYSIS_RECORDING_RECORDING_H

#include "analysis/recording/events.h"
#include "core/base/error.h"

#include <stdbool.h>

/* Past these, a recording is refused. */
enum {
    RECORDING_MAX_RANKS = 1 << 20,
    RECORDING_MAX_STREAMS = 1 << 20,
    RECORDING_MAX_PARTS = 1 << 22,   /* of one call */
    RECORDING_MAX_MEMBERS = 1 << 27, /* of all different groups together */
    RECORDING_MAX_MODULES = 1 << 14, /* in one rank's load map */
    RECORDING_MAX_WARNINGS = 8,      /* further ones are only counted */

    /* So that a small file cannot claim much time or memory (docs/limits.md). */
    RECORDING_FREE_RANKS = 1 << 16, /* a larger run must show one rank in RECORDING_RANKS_EACH */
    RECORDING_RANKS_EACH = 64,
    RECORDING_FREE_MEMBERS = 1 << 21, /* and RECORDING_MEMBERS_A_BYTE more */
    RECORDING_MEMBERS_A_BYTE = 16,
    RECORDING_MAX_EXPANSION = 1000, /* of a compressed chunk */
};

/* The call that opened or closed MPI. It is outside the run's time. */
struct lifecycle {
    bool entered, left;
    bool implied; /* another tool's file tells when the run ended, but holds no such call */
    uint32_t function;
    double enter_ns, leave_ns;
    double monitor_ns; /* the monitor's share of it */
};

/* As in struct sampling_record. All zero if the rank did not run under `hotspots`. */
struct sampling_info {
    double period_ns, cost_ns, cost_error_ns;
    const char *refusal; /* or NULL */
    double watched_ns, opener_ns, unwatched_ns, moving_ns;
    uint64_t lost;
};

struct rank_info {
    bool present;  /* else nothing below is known */
    bool complete; /* it reached MPI_Finalize, and nothing of it is lost but to a ring */
    const char *host, *processor;
    const char *fault; /* why it is incomplete, if that is known */
    struct lifecycle start, stop;
    uint32_t worker;       /* that reads it: see sharing.h */
    uint32_t clock;        /* ranks with the same number read the same clock */
    double clock_error_ns; /* a bound, against rank 0 */
    double clock_offset_s, clock_drift_ppm;
    double gauge_ns; /* the gauge's own part of a call's probe: 0 with no gauge, NaN if not known */
    size_t first_stream, stream_count;
    struct sampling_info sampling;

    /* Of the tare of its hooks: half of its interval, and the gauge's own part. From 0 to 1. */
    double hooks_error_share, hooks_gauge_share;

    /* Each is NULL or 0 where the recording does not tell. */
    const char *monitor, *boot_id;
    const char *affinity;                 /* the hardware threads that it might use: "0-3,8" */
    double core_wait_ns, core_watched_ns; /* it waited for a core for so long, out of so long */
    const char *outsider_function;        /* by which it met processes outside the run */
};

/* One thread, as the most detailed layer of the monitor saw it. */
struct stream_info {
    uint32_t rank, thread;
    uint32_t detail; /* enum detail */
    uint32_t flags;  /* enum begin_flags */
    bool lost_start; /* a ring overwrote its first calls */
    uint64_t size_bytes;
    size_t sample_stream; /* of the same thread, counted from 1; or 0 */
};

struct recording {
    const char *path;
    const char *monitor, *label, *mpi_library, *command;
    uint64_t run_id, unix_time_s;
    uint32_t flags;  /* enum process_flags */
    uint32_t detail; /* of all its streams; 0 if it has none, as under `null` */
    bool complete;
    bool clocks_guessed;       /* some rank was never synchronised */
    double latency_ns;         /* the fastest small message seen in synchronising, or NaN */
    bool foreign;              /* another tool wrote it, so a frame is a source file and a line */
    bool dependencies_missing; /* some calls do not say what they waited for; found in reading */
    size_t rank_count, stream_count;
    struct rank_info *ranks;
    struct stream_info *streams; /* by rank, then thread */
    size_t sample_stream_count;
    struct stream_info *sample_streams; /* likewise; see activity.h */
    bool has_regions_in_time;
    size_t warning_count;
    const char *warnings[RECORDING_MAX_WARNINGS];

    size_t unweighed_count;
    const char *unweighed[RECORDING_MAX_WARNINGS]; /* kinds of probe that the gauge did not see */

    /* See analysis/match/match.h. The caller may set the second, unless there are workers. */
    struct workers *workers; /* NULL unless they share it */
    bool runs_freely;
    const char *needs_order; /* why a pass failed that would not have in order; else NULL */

    /* The reader's own. */
    const struct recording_format *format;
    uint32_t wanted_detail; /* 0: the fullest view of the calls */
    void *source;
    struct catalog *catalog;
};

struct recording *recording_open(const char *path, struct error *error);

/* The same with only the streams of one detail, such as DETAIL_ORDER. There may be none. */
struct recording *recording_open_detail(const char *path, enum detail detail, struct error *error);
void recording_close(struct recording *recording);

/* The first return from MPI_Init and the last entry into MPI_Finalize; NaN if there is none. */
void recording_span_ns(const struct recording *recording, double *first_ns, double *last_ns);

/* Whether a filter left calls out of some stream, and whether a ring overwrote some's first. */
bool recording_is_filtered(const struct recording *recording);
bool recording_lost_start(const struct recording *recording);

/* Says how many ranks are incomplete and why, or gives "". */
void recording_describe_losses(const struct recording *recording, char *text, size_t size);

/* Whether ranks had to share a core, with the caution to give before any finding; else "". */
bool recording_describe_shared_cores(const struct recording *recording, char *text, size_t size);

/* What a copy of a rank needs in its process stream to get the same cautions. Gives the count. */
#define RANK_CONDITION_RECORDS 2
size_t rank_condition_records(const struct rank_info *info,
                              struct record records[RANK_CONDITION_RECORDS]);

struct function_info {
    const char *name;
    uint32_t function_class;
    bool is_barrier;
    uint64_t key; /* the same for every worker, as its number is not */
};

struct module_info {
    const char *path;
    const uint8_t *build_id;
    size_t build_id_bytes;
};

/* A call stack, innermost first, the same on every rank wherever its modules were loaded. */
struct site_info {
    uint64_t depth;
    struct frame {
        uint64_t module; /* for recording_module(); 0 if unknown */
        uint64_t offset; /* the return address in the module's file */
    } frames[];
};

/* Numbers are given out as the streams are read, and last as long as the recording. */
const struct function_info *recording_function(const struct recording *recording, uint32_t number);
const struct site_info *recording_site(const struct recording *recording, uint32_t number);
const struct module_info *recording_module(const struct recording *recording, uint64_t number);
size_t recording_module_count(const struct recording *recording); /* they count from 1 */

/* The same for every worker. */
uint64_t recording_call_site_key(const struct recording *recording, uint32_t function,
                                 uint32_t site);

struct stream;
struct stream *stream_open(struct recording *recording, size_t index, struct error *error);
void stream_close(struct stream *stream);

/*
 * Both return 1, or 0 at the end, or -1 for damage. A trace has calls, whose operations last until
 * the next is read; every other detail has tallies.
 */
int stream_next_call(struct stream *stream, struct call *call, struct error *error);
int stream_next_tally(struct stream *stream, struct tally *tally, struct error *error);

/*
 * Hints that calls will soon be read. Each fetches into the cache what the one before it leads to,
 * so time should pass between them.
 */
enum foresight_depth {
    FORESEE_STATE,
    FORESEE_RECORDS,
    FORESEE_OPERATIONS,
};
void stream_foresee(const struct recording *recording, const struct stream *stream,
                    enum foresight_depth depth);

/* The same for any detail: each typed record, undecoded. `body` lasts until the next is read. */
int stream_next_record(struct stream *stream, uint64_t *type, const uint8_t **body, size_t *length,
                       struct error *error);

/* The hooks after a trace's last call, once stream_next_call has returned 0. */
struct hooks stream_last_hooks(const struct stream *stream);

/* How much of `size_bytes` has been read. */
uint64_t stream_position_bytes(const struct stream *stream);

#endif
