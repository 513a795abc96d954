#include "monitor/switch/switch.h"

#include "core/base/environment.h"
#include "core/timing/clock_sync.h"
#include "monitor/engine/cores.h"
#include "monitor/engine/monitor.h"
#include "monitor/gauge/gotcha.h"
#include "monitor/gauge/outer.h"
#include "monitor/regions/routes.h"
#include "monitor/switch/passage.h"
#include "monitor/switch/report.h"
#include "monitor/switch/trial.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

struct switching switching;

static uint64_t began_ns, start_ns;
static struct clock_mark first_mark;
static _Atomic int users; /* the world model and sessions */
static pid_t opener;
static struct switch_header header = {.magic = SWITCH_MAGIC};

/* A forked child is no rank. */
static void leave_child_alone(void)
{
    switching.is_running = false;
}

void switch_prepare(const struct spec *spec)
{
    const char *plan = getenv(ENVIRONMENT_SWITCH), *began = getenv(ENVIRONMENT_BEGAN);
    unsigned mode = 0;
    int is_foreign = 0, length = 0;
    /* NOLINTNEXTLINE(cert-err34-c): the command wrote it */
    if (!plan || !began ||
        sscanf(plan, SWITCH_PLAN_SCAN, &mode, &switching.window_ns, &switching.seed, &is_foreign,
               &length) != 4 ||
        !length)
        return;
    report_locate(plan + length);
    began_ns = strtoull(began, NULL, 10);
    switching.mode = mode;
    switching.is_foreign = is_foreign;
    switching.clock = clock_best_source();
    first_mark = clock_mark_now(switching.clock);
    switching.pauses_monitor = spec && spec_has_strategy(spec, STRATEGY_hotspots);
    switching.wraps_hooks =
        mode != SWITCH_WHOLE && (is_foreign || (spec && spec_has_strategy(spec, STRATEGY_regions)));
    pthread_atfork(NULL, NULL, leave_child_alone);
}

void switch_connect(bool has_joined, uintptr_t site)
{
    if (!has_joined)
        switching.mode = 0;
    if (!switching.mode)
        return;
    for (enum function function = 0; function < FUNCTION_COUNT; function++) {
        routine own = switching.is_foreign ? gauge_past_tools(function) : NULL;
        switching.routes[function][ARM_BARE] = own ? own : dispatch_next[function];
    }
    if (switching.is_foreign && gotcha_find(site))
        switching.bar = BAR_GOTCHA;
    if (!gauge_program_defines(FUNCTION_Init))
        return;
    /* No call will reach us, so the launch's own length is all that can be known. */
    header = (struct switch_header){.magic = SWITCH_MAGIC,
                                    .file_count = 1,
                                    .bar = BAR_STATIC,
                                    .has_tool = true,
                                    .is_finished = true,
                                    .waited_ns = NAN};
    if (environment_is_first_rank() && report_claim(0, 1))
        report_write(&header);
}

routine switch_route(enum function function, routine monitored)
{
    if (!switching.mode || function == FUNCTION_Calibration)
        return monitored;
    switching.routes[function][ARM_MONITORED] = monitored;
    return switch_wraps(function) ? switch_wrappers[function] : monitored;
}

/* The windows count from one instant on all hosts. Their clocks' drift stays within the margins. */
static void agree_on_origin(void)
{
    MPI_Comm comm;
    struct clock_offset offset;
    PMPI_Comm_dup(MPI_COMM_WORLD, &comm);
    clock_sync(comm, switching.clock, &offset);
    struct {
        uint64_t origin_ticks;
        double ticks_per_ns;
    } root = {clock_ticks(switching.clock), header.ticks_per_ns};
    PMPI_Bcast(&root, sizeof root, MPI_BYTE, 0, comm);
    PMPI_Comm_free(&comm);
    double ahead_ns = (double)(int64_t)(root.origin_ticks - offset.root_ticks) / root.ticks_per_ns;
    switching.origin_ticks =
        offset.local_ticks + (uint64_t)(int64_t)(ahead_ns * header.ticks_per_ns);
}

static bool is_spawned(void)
{
    MPI_Comm parent = MPI_COMM_NULL;
    PMPI_Comm_get_parent(&parent);
    return parent != MPI_COMM_NULL;
}

static void try_tool(void)
{
    header.bar = BAR_ALTERS_MESSAGES;
    report_write(&header);
    trial_require_plain_messages();
}

static void start(bool has_world)
{
    int rank = !environment_is_first_rank(), size = 1;
    header.seed = switching.seed;
    header.startup_ns = (double)(clock_monotonic_ns() - began_ns);
    /* An MPI program that this one starts is not the one to weigh. */
    unsetenv(ENVIRONMENT_SWITCH);
    if (has_world && is_spawned())
        return;
    if (has_world) {
        PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
        PMPI_Comm_size(MPI_COMM_WORLD, &size);
    } else {
        switching.bar = BAR_SESSIONS;
    }
    header.file_count = size < SWITCH_MAX_FILES ? (uint32_t)size : SWITCH_MAX_FILES;
    report_claim(rank, size);
    header.ticks_per_ns = clock_ticks_per_ns(switching.clock, first_mark);
    switching.window_ticks = (uint64_t)((double)switching.window_ns * header.ticks_per_ns);
    if (switching.mode == SWITCH_PILOT && switching.is_foreign && !switching.bar)
        try_tool();
    if (switching.mode == SWITCH_WINDOWS)
        passage_calibrate(&header);
    if (has_world)
        agree_on_origin();
    opener = getpid();
    cores_start_watch();
    header.other_threads_ns = -report_other_threads_ns();
    start_ns = clock_monotonic_ns();
    switching.is_running = switching.mode != SWITCH_WHOLE && has_world;
}

void switch_opened(bool has_world)
{
    static _Atomic bool has_started;
    users++;
    if (!atomic_exchange(&has_started, true))
        start(has_world);
}

void switch_closing(void)
{
    if (--users > 0 || opener != getpid())
        return;
    header.run_ns = (double)(clock_monotonic_ns() - start_ns);
    switching.is_running = false;
    opener = 0;
    steps_finish();
    header.waited_ns = cores_waited_ns();
    header.other_threads_ns += report_other_threads_ns();
    report_count_background(&header);
    header.has_tool = gauge_found_tool() || routes_weigh_tool() || routes_other_tool();
    header.bar = switching.bar;
    header.is_finished = true;
    report_write(&header);
}
