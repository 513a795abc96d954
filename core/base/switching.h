/*
 * What the command asks of the switching layer, and the file that the layer leaves for it. Both
 * come from one build of mpitare, and the file never outlives the command.
 */
#ifndef MPITARE_CORE_BASE_SWITCHING_H
#define MPITARE_CORE_BASE_SWITCHING_H

#include "core/base/random.h"

#include <inttypes.h>
#include <stdbool.h>

enum arm {
    ARM_BARE,
    ARM_MONITORED,
    ARM_COUNT,
};

enum switch_mode {
    SWITCH_WHOLE = 1, /* times the run, and leaves its calls alone */
    SWITCH_PILOT,     /* also times its steps, and tries whether the tool can be switched */
    SWITCH_WINDOWS,
};

/* The plan: mode, window in ns, seed, whether the tool is another's, and the folder to write to. */
#define SWITCH_PLAN_PRINT "%u,%" PRIu64 ",%" PRIu64 ",%d,%s"
#define SWITCH_PLAN_SCAN "%u,%" SCNu64 ",%" SCNu64 ",%d,%n"

/* Each pair of windows has both arms, in an order that every rank draws alike. */
static inline enum arm switch_arm(uint64_t seed, uint64_t window)
{
    return (enum arm)((random_mix(random_mix(seed) + window / 2) ^ window) & 1);
}

/* Why a tool must see every call. */
enum switch_bar {
    BAR_NONE,
    BAR_SESSIONS,
    BAR_GOTCHA,
    BAR_STATIC,
    BAR_ALTERS_MESSAGES,
    BAR_TOO_MANY_REQUESTS,
};

enum {
    SWITCH_MAGIC = 0x68637773,
    SWITCH_MAX_FILES = 32,   /* from ranks that are spread evenly; each is named by its number */
    SWITCH_MAX_THREADS = 64, /* of a rank; later ones switch, but are not timed */
    SWITCH_MAX_GROUPS = 4096,
    SWITCH_NAME_BYTES = 48,
};

#define SWITCH_HOOKS_NAME "instrumented functions"

/* A file is this, and then for each thread a switch_thread, its groups and its cells. */
struct switch_header {
    uint32_t magic, file_count, thread_count;
    uint32_t bar;      /* enum switch_bar */
    uint32_t has_tool; /* some call or hook has another's wrapper */
    uint32_t timers, process_threads;
    uint32_t is_finished;
    uint64_t seed;
    double ticks_per_ns;
    double startup_ns;         /* from `record` to the return from MPI_Init */
    double run_ns;             /* from there to the entry into MPI_Finalize */
    double waited_ns;          /* for a core, during the run; NaN if the kernel does not say */
    double other_threads_ns;   /* their processor time */
    double layer_ns, visit_ns; /* what the layer adds to a step and to a visit, calibrated */
};

struct switch_thread {
    uint64_t group_count, cell_count;
    uint64_t calls, visits;
};

/*
 * A step runs from the entry of one call to that of the next. Steps between the same two places
 * are a group, which is named for the first call.
 */
struct switch_group {
    char function[SWITCH_NAME_BYTES];
};

enum step_kind {
    STEP_CLEAN,
    STEP_IN_MARGIN, /* at the start of its window, where the other arm's effects linger */
    STEP_STRAY,     /* its call could not go the window's way */
    STEP_KIND_COUNT,
};

/* A group's steps that began in one window. */
struct switch_cell {
    uint32_t group, window;
    uint64_t steps[STEP_KIND_COUNT], ticks[STEP_KIND_COUNT];
    uint64_t lost_ns; /* to other processes or machines, by the thread in that window */
};

#endif
