/* The typed records of a stream. Readers skip unknown types, and fields past those they know. */
#ifndef MPITARE_CORE_BASE_RECORDS_H
#define MPITARE_CORE_BASE_RECORDS_H

#include "core/base/counts.h"
#include "core/base/operations.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    RECORD_MAX_BYTES = 6144, /* encoded, with its tag */
    SIGNATURE_SLOTS = 4096,
    SCOPE_SLOTS = 256,
    FUNCTION_SLOTS = 4096,
    STACK_MAX_FRAMES = 32,
    MEMBERS_MAX_RUNS = 128,
    HISTOGRAM_BINS = 40,
    CORES_MAX = 8192, /* of a host, as in Linux */
    AFFINITY_MAX_BYTES = 4096,
    REGIONS_MAX_PATHS = 1 << 18, /* of a thread, and as many again that are REGION_FURTHER */
};

enum record_type {
    /* In the process stream. */
    RECORD_PROCESS = 1,
    RECORD_RATE = 2,
    RECORD_CLOCK_SYNC = 3,
    RECORD_MODULE = 4,
    RECORD_STARTED = 5,
    RECORD_STOPPING = 6, /* a rank is complete if it has this one, and no fault */
    RECORD_STOPPED = 7,
    RECORD_CORES = 8,
    RECORD_OUTSIDERS = 9, /* the MPI function that joined this rank to processes of another run */
    RECORD_GAUGE = 12,
    RECORD_SAMPLING = 13,
    RECORD_HOOKS = 14,
    RECORD_UNWEIGHED = 15, /* names a kind of probe that the run has, and the gauge does not see */
    /* In a thread's stream. */
    RECORD_BEGIN = 16,
    RECORD_FUNCTION = 17,
    RECORD_SCOPE = 18,
    RECORD_MEMBERS = 19,
    RECORD_SIGNATURE = 20,
    RECORD_CALIBRATION = 21,
    RECORD_STALL = 22,
    RECORD_TALLY = 23,
    RECORD_OUTCOMES = 24, /* outcomes.h */
    RECORD_EVENT = 25,
    RECORD_COUNTS = 26,
    RECORD_REGION = 27,
    RECORD_STEP = 28,
    RECORD_SLICES = 29,
    RECORD_SAMPLE = 40,
    /* Types from 64 up are kept for the analysis. */
};

/* Not terminated. After decoding, it points into the encoded bytes. */
struct text {
    const char *bytes;
    size_t length;
};

enum process_flags {
    PROCESS_GAUGED = 1 << 0,   /* the probes are a foreign tool's, weighed in place */
    PROCESS_THREADED = 1 << 1, /* MPI_THREAD_MULTIPLE */
    PROCESS_NET = 1 << 2,      /* the times are already corrected */
};

struct process_record {
    uint64_t run_id; /* the same on all ranks of a run */
    uint64_t world_size;
    uint64_t flags;
    uint64_t unix_time_s;
    struct text monitor, label; /* the spec's text, and its name */
    struct text host, boot_id, processor, clock, mpi_library, command, file_system;
};

/* A later one is more exact. */
struct rate_record {
    uint64_t ticks_per_s;
};

struct clock_sync_record {
    uint64_t local_ticks, root_ticks;
    uint64_t error_ticks; /* a bound, in rank 0's ticks */
};

/* Executable code lay from `start` to `end`; an address in the file is `address - bias`. */
struct module_record {
    uint64_t bias, start, end;
    struct text path, build_id;
};

/*
 * STARTED is the call that opened MPI; STOPPED is the one that closed it, and STOPPING the same
 * before it was made, with only its entry. These two calls are in no thread's stream.
 */
struct lifecycle_record {
    struct text function;
    uint64_t enter_ticks, leave_ticks;
    uint64_t real_ticks; /* the part spent in the MPI library; the rest is the monitor's */
};

/* Of the thread that opened MPI. A later record replaces an earlier one. */
struct cores_record {
    struct text affinity; /* the hardware threads that it may run on, as in "0-3,8" */
    uint64_t watched_ns;  /* 0 if the waiting was not measured */
    uint64_t waited_ns;   /* of those, while it was ready to run and had no core */
};

/* The gauge's own part of a rank's probes, as against the tool's, summed over its `calls`. */
struct gauge_record {
    uint64_t calls;
    uint64_t timed_ticks;      /* of their BEFOREs and AFTERs */
    uint64_t calibrated_ticks; /* all that the calibrations give for them */
};

/* Of `hotspots`. A later record replaces an earlier one; the second group is known at the end. */
struct sampling_record {
    uint64_t period_ns;              /* of a thread's time on a core */
    uint64_t cost_ns, cost_error_ns; /* what one sample takes from its thread; 0 if not measured */
    struct text refusal;             /* why the kernel gives no samples, or empty */

    /* Time on a core: of the sampled threads, the one that opened MPI, the rest, and our own. */
    uint64_t watched_ns, opener_ns, unwatched_ns, moving_ns;
    uint64_t lost; /* samples */
};

struct sample_record {
    uint64_t ticks, address;
};

/* Summed over a rank's threads that call MPI. Laid out like a tally's counters. */
struct hooks_record {
    double tool_ticks, own_ticks, tool_variance;
};

enum detail {
    DETAIL_COUNT = 1,   /* tallies of calls */
    DETAIL_TIMER = 2,   /* ... and samples */
    DETAIL_SAMPLED = 3, /* ... or the times of some calls */
    DETAIL_PROFILE = 4, /* ... or the times and bytes of all */
    DETAIL_TRACE = 5,   /* every call */
    /* These stand apart: they are no view of the calls, and rank with none of the above. */
    DETAIL_ORDER = 16,    /* outcomes */
    DETAIL_COUNTERS = 17, /* events and counts */
    DETAIL_HOTSPOTS = 18, /* samples of where the code is */
    DETAIL_REGIONS = 19,  /* call paths; its threads are numbered apart from those that call MPI */
};

enum begin_flags {
    BEGIN_FILTERED = 1 << 0, /* some functions are left out */
    BEGIN_WEIGHED = 1 << 1,  /* every probe is timed: BEFORE and AFTER, or `probe_ticks` */
    BEGIN_BY_SITE = 1 << 2,
    BEGIN_BY_PEER = 1 << 3,
    BEGIN_CALLS_MPI = 1 << 4, /* a thread of DETAIL_REGIONS does; a later `begin` may say so */
};

/*
 * Opens a stream and sets its clock. Nothing after it relies on a record before it, so a ring
 * repeats it, and a reader resumes there when the start of a stream is lost.
 */
struct begin_record {
    uint64_t detail, flags;
    uint64_t ticks;
};

struct function_record {
    uint64_t number; /* below FUNCTION_SLOTS */
    uint64_t function_class;
    struct text name;
};

/* A communicator, window or file. Signatures defined later refer to it by its slot. */
struct scope_record {
    uint64_t slot;     /* from 1, below SCOPE_SLOTS; slots are reused */
    uint64_t identity; /* the same on all members, and never reused */
    uint64_t rank;     /* this process's, in its own group */
    uint64_t local_count, remote_count, source_count; /* how many MEMBERS follow, of each list */
};

enum member_list {
    MEMBERS_LOCAL,   /* world ranks; -1 for a process outside this run */
    MEMBERS_REMOTE,  /* the same, for the other group of an inter-communicator */
    MEMBERS_SOURCES, /* ranks in the scope that neighbourhood collectives receive from */
};

/* Extends one list of the scope just defined. */
struct members_record {
    uint64_t list, run_count;
    struct member_run {
        int64_t first, stride;
        uint64_t count;
    } runs[MEMBERS_MAX_RUNS];
};

/* Return addresses, innermost first. */
struct call_stack {
    uint64_t depth;
    uint64_t frames[STACK_MAX_FRAMES];
};

/* One operation with its arguments. A slot may be defined again, and calls use the latest. */
struct signature_record {
    uint64_t slot, function, action, flags;
    uint64_t scope; /* a slot, or 0 for none */
    int64_t peer;   /* the partner, root or target; what was matched, if the call knows it */
    int64_t tag;
    uint64_t bytes;  /* 0 for a non-blocking receive, whose COMPLETION tells */
    uint64_t handle; /* as MPI gave it, so handles recur, and several requests may share one */
    struct call_stack stack;
    uint64_t position; /* of a COMPLETION's request in the array that a SOME call was given */
};

/*
 * What each later call costs besides its BEFORE and AFTER, in thousandths of a tick: before its
 * entry, inside its duration, and after its exit. Tallies have no inside unless they are timed.
 */
struct calibration_record {
    uint64_t before_milliticks, inside_milliticks, after_milliticks;
    uint64_t error_milliticks; /* half the spread of the blocks that gave the sum */
};

enum stall_cause {
    STALL_FLUSH = 1,
    STALL_CALIBRATION = 2,
};

/* Says what part of the next AFTER went on; it adds no time of its own. */
struct stall_record {
    uint64_t cause, ticks;
};

/* Updated in place while the program runs. The stream's detail says which fields were measured. */
struct tally_counters {
    uint64_t calls;
    uint64_t ticks;
    uint64_t bytes_sent, bytes_received; /* received: by blocking receives, gets and reads */
    uint64_t least_ticks, most_ticks;    /* these and the histogram include a weighed probe */
    uint64_t probe_ticks;                /* what BEFORE and AFTER would hold, summed */
    uint64_t samples;     /* calls that were timed, or timer ticks that found this one running */
    double squared_ticks; /* of the timed samples */
    uint64_t histogram[HISTOGRAM_BINS]; /* bin k: from 2^k ticks; 0 and the last take the rest */
};

/*
 * Rows with the same key add up. The function TALLY_OUTSIDE_MPI has no FUNCTION record, and holds
 * the timer ticks that found no call running. The counters end the record, aligned to 8 bytes.
 */
#define TALLY_OUTSIDE_MPI (FUNCTION_SLOTS - 1)
struct tally_record {
    uint64_t function, action;
    int64_t peer; /* a world rank, or PEER_* */
    struct call_stack stack;
    struct tally_counters counters;
};

/* With each share, what one probe adds to it, in thousandths of a count. */
struct event_record {
    struct text name;
    uint64_t place; /* in the rows' counts, from 1; 0 if the machine could not count it */
    uint64_t probe_milli[SHARE_COUNT], error_milli[SHARE_COUNT];
};

/* Laid out like a tally. TALLY_OUTSIDE_MPI holds the program's counts after its last call. */
struct counts_record {
    uint64_t function;
    struct event_counts counts;
};

/* The hooks since the last call that has such a record, up to the next call or the stream's end. */
struct step_record {
    uint64_t visits, ticks;
};

/* A path held about `count` times `ticks` of the net work that ends at the next call. */
struct slices_record {
    uint64_t thread, path; /* in a stream of DETAIL_REGIONS */
    uint64_t count, ticks;
};

/* Where a sample of the visits was timed, the sums are estimates, with these variances. */
struct region_counters {
    uint64_t visits;
    uint64_t mpi_calls;
    double inside_ticks; /* between its two hooks, so with all that it called */
    double mpi_ticks;    /* of that, the MPI calls that it made itself, with their probes */
    double tool_ticks, own_ticks; /* of its hooks: the tool's, and the monitor's */
    double inside_variance, tool_variance;
};

enum region_flags {
    REGION_MANUAL = 1 << 0,
    REGION_FURTHER = 1 << 1, /* all its caller's callees that came after REGIONS_MAX_PATHS */
};

/*
 * A call path, laid out like a tally. A stream's paths are numbered from 1, and 0 is the top. In a
 * recursion `home` is the earlier path that holds this one's callees; otherwise it is this path.
 */
struct region_record {
    uint64_t parent, home, flags;
    uint64_t address; /* in its function, if it has no name */
    struct text name, file;
    uint64_t line;
    struct region_counters counters;
};

struct record {
    uint64_t type;
    union {
        struct process_record process;
        struct rate_record rate;
        struct clock_sync_record clock_sync;
        struct module_record module;
        struct lifecycle_record lifecycle;
        struct cores_record cores;
        struct text outsiders;
        struct gauge_record gauge;
        struct sampling_record sampling;
        struct sample_record sample;
        struct begin_record begin;
        struct function_record function;
        struct scope_record scope;
        struct members_record members;
        struct signature_record signature;
        struct calibration_record calibration;
        struct stall_record stall;
        struct tally_record tally;
        struct text outcomes;
        struct event_record event;
        struct counts_record counts;
        struct hooks_record hooks;
        struct text unweighed;
        struct step_record step;
        struct slices_record slices;
        struct region_record region;
    };
};

struct text text_of(const char *string);

/* Writes a whole record, tag last, into zeroed or unshared memory. Long texts are cut. */
uint8_t *record_encode(uint8_t at[RECORD_MAX_BYTES], const struct record *record);

/* Reads the body of a record whose `type` is set; false if it is damaged. Ranges are checked. */
bool record_decode(const uint8_t *bytes, size_t length, struct record *record);

/* Moves members from the front of `ranks` into a record, and returns how many. */
size_t members_fill(struct members_record *record, const int *ranks, size_t count);

#endif
