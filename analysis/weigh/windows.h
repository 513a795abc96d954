/* What the switching layer saw in one launch. */
#ifndef MPITARE_ANALYSIS_WEIGH_WINDOWS_H
#define MPITARE_ANALYSIS_WEIGH_WINDOWS_H

#include "core/base/error.h"
#include "core/base/switching.h"

#include <stddef.h>

/* Each is the most on any rank. Where no call passed the layer, the run is the whole launch. */
struct whole_launch {
    double elapsed_s; /* as the launcher's parent saw it */
    double startup_s, run_s;
    double waited_s, other_threads_s;
    unsigned timers, threads;
    bool has_run;
};

struct thread_steps {
    struct switch_thread totals;
    struct switch_group *groups;
    struct switch_cell *cells; /* by group, and then by window */
    double tick_s, layer_s, visit_s;
};

struct windows {
    struct whole_launch whole;
    enum switch_bar bar;
    bool has_tool, is_finished;
    uint64_t seed;
    size_t thread_count;
    struct thread_steps *threads;
};

struct windows *windows_read(const char *folder, double elapsed_s, struct error *error);
void windows_destroy(struct windows *windows);

#endif
