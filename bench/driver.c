/* One launch: mpitare-driver FOLDER follows FOLDER/plan.json, and writes FOLDER/launch.json. */
#include "bench/passes.h"
#include "core/files/folder.h"
#include "core/files/results.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static bool planned(const struct session *session, const char *key)
{
    return json_is_true(json_object_get(session->plan, key));
}

static double seconds_since(uint64_t start_ns)
{
    return (double)(clock_monotonic_ns() - start_ns) * 1e-9;
}

static void note_over_ranks(struct session *session, const char *key, double value, MPI_Op how)
{
    PMPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, how, session->world);
    document_set_number(session->output, key, value);
}

static void start_mpi(struct session *session, int *argc, char ***argv)
{
    int level;
    uint64_t start_ns = clock_monotonic_ns();
    if (planned(session, "threaded"))
        MPI_Init_thread(argc, argv, MPI_THREAD_MULTIPLE, &level);
    else
        MPI_Init(argc, argv);
    double init_s = seconds_since(start_ns);
    PMPI_Comm_dup(MPI_COMM_WORLD, &session->world);
    PMPI_Comm_rank(session->world, &session->rank);
    PMPI_Comm_size(session->world, &session->size);
    if ((size_t)session->size != document_count(session->plan, "ranks"))
        session_abort("%zu ranks were asked for, and MPI sees %d: the launcher does not belong to "
                      "the MPI that mpitare was built with (srun may need --mpi=pmi2 or pmix)",
                      document_count(session->plan, "ranks"), session->size);
    note_over_ranks(session, "init_s", init_s, MPI_MAX);
}

static void inspect_monitor(struct session *session)
{
    struct error error;
    if (api_fill(session->arms, document_text(session->plan, "floor"), &error) < 0)
        session_abort("%s", error.text);
    unsigned wrapped = api_wrapped_count(session->arms);
    if (planned(session, "monitored") && !wrapped && !regions_are_watched())
        session_abort("the monitor wraps no MPI function, and has no hooks for regions: it failed "
                      "to load, or is not a PMPI tool");
    if (!planned(session, "monitored") && wrapped)
        session_warn(session, "the control 'none' is not bare: something wraps MPI in every "
                              "launch (see LD_PRELOAD)");
    json_object_set_new(session->output, "paired", json_true());
    json_object_set_new(session->output, "defines_pmpi",
                        json_boolean(api_profiling_names_are_taken(session->arms)));
}

/* The counter should keep one rate against the monotonic clock. */
static void check_clock(struct session *session, struct clock_mark since)
{
    double change = fabs(clock_ticks_per_ns(session->source, since) / session->ticks_per_ns - 1);
    PMPI_Allreduce(MPI_IN_PLACE, &change, 1, MPI_DOUBLE, MPI_MAX, session->world);
    if (change > 0.002)
        session_warn(session, "the clock is unstable: its rate changed by over 0.2%% in a launch");
}

/* The same few calls at the start and the end show a cost that changes, as by throttling. */
static void glance_at_probe(struct session *session, const char *key)
{
    struct task task;
    json_t *glance = json_object();
    task_open(&task, session, &catalogue[CATALOGUE_probe], 0, 0);
    blocks_measure(&task, (struct pace){.repetitions = 32}, ARM_COUNT,
                   (struct quota){5e6, .least = 4, .most = 48}, glance);
    task_close(&task);
    json_object_set_new(session->output, key, glance);
}

static double other_threads_s(void)
{
    struct timespec process, thread;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &thread);
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &process);
    return (double)(process.tv_sec - thread.tv_sec) +
           (double)(process.tv_nsec - thread.tv_nsec) * 1e-9;
}

/* Not getrusage, whose peak survives exec. */
static double peak_memory_bytes(void)
{
    static const char key[] = "VmHWM:";
    double size_bytes = NAN;
    char line[256];
    FILE *status = fopen("/proc/self/status", "re");
    while (status && fgets(line, sizeof line, status))
        if (!strncmp(line, key, strlen(key)))
            size_bytes = 1024 * strtod(line + strlen(key), NULL);
    if (status)
        fclose(status);
    return size_bytes;
}

static void measure(struct session *session, double budget_ns)
{
    uint64_t start = session_ticks(session);
    double threads_s = other_threads_s();
    glance_at_probe(session, "first_probe");
    if (planned(session, "background"))
        background_measure(session, budget_ns * 0.06);
    double network_ns = planned(session, "network") ? budget_ns * 0.1 : 0;
    double regions_ns =
        regions_are_watched() && session_is(session, "costs", "yes") ? budget_ns * 0.1 : 0;
    cells_run(session, fmax(budget_ns - network_ns - regions_ns - session_ns_since(session, start),
                            budget_ns / 2));
    glance_at_probe(session, "last_probe");
    note_over_ranks(session, "other_threads_s", other_threads_s() - threads_s, MPI_SUM);
    note_over_ranks(session, "memory_bytes", peak_memory_bytes(), MPI_MAX);
    /* After the memory, which a program with no regions would not spend on its symbols. */
    if (regions_ns > 0)
        regions_measure(session, regions_ns);
    note_over_ranks(session, "calls", (double)session->arms[ARM_MONITORED].calls, MPI_SUM);
    /* Last, as only the control does it, and its buffers must not count in the memory. */
    if (network_ns > 0)
        network_measure(session, network_ns);
}

static void follow_plan(struct session *session)
{
    const char *mode = document_text(session->plan, "mode");
    double budget_ns = document_number(session->plan, "time_s") * 1e9;
    session->source = clock_best_source();
    struct clock_mark start = clock_mark_now(session->source);
    session_note_conditions(session);
    clock_sync(session->world, session->source, &session->first_offset);
    session->last_offset = session->first_offset;
    session->ticks_per_ns = clock_ticks_per_ns(session->source, start);
    struct clock_mark rated = clock_mark_now(session->source);
    if (!strcmp(mode, "measure"))
        measure(session, budget_ns);
    else if (!strcmp(mode, "refine"))
        cells_refine(session);
    else
        cells_run(session, budget_ns);
    check_clock(session, rated);
    document_set_number(session->output, "driver_s", seconds_since(rated.monotonic_ns));
}

static void write_output(const struct session *session, const char *folder)
{
    char path[PATH_MAX];
    struct error error;
    if (!session->rank && (folder_join(folder, RESULTS_DRIVER_OUTPUT, path, &error) < 0 ||
                           document_write(session->output, path, RESULTS_JSON_FLAGS, &error) < 0))
        session_abort("%s", error.text);
}

int main(int argc, char **argv)
{
    if (argc != 2)
        session_abort("this program is started by 'mpitare bench'");
    const char *folder = argv[1];
    char path[PATH_MAX];
    struct error error;
    json_t *plan = NULL;
    if (folder_join(folder, RESULTS_DRIVER_PLAN, path, &error) < 0 ||
        !(plan = document_read(path, RESULTS_PLAN_FORMAT, &error)))
        session_abort("%s; every host must see the results folder", error.text);
    struct session session = {
        .plan = plan,
        .suite = json_object_get(plan, "suite"),
        .output = document_create(RESULTS_LAUNCH_FORMAT),
        .heartbeat = -1,
        .random = document_count(plan, "seed"),
    };
    json_object_set_new(session.output, "warnings", json_array());
    json_object_set_new(session.output, "cells", json_array());

    start_mpi(&session, &argc, &argv);
    if (!session.rank && folder_join(folder, RESULTS_DRIVER_HEARTBEAT, path, &error) == 0)
        session.heartbeat = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    inspect_monitor(&session);
    session_place(&session);
    follow_plan(&session);

    /* Written first as well, since some libraries hang in MPI_Finalize. */
    write_output(&session, folder);
    PMPI_Barrier(session.world);
    PMPI_Comm_free(&session.world);
    uint64_t start_ns = clock_monotonic_ns();
    MPI_Finalize();
    document_set_number(session.output, "finalize_s", seconds_since(start_ns));
    write_output(&session, folder);

    hwloc_topology_destroy(session.topology);
    hwloc_bitmap_free(session.allowed);
    free(session.pool);
    free(session.ballast);
    json_decref(session.output);
    json_decref(plan);
    return EXIT_SUCCESS;
}
