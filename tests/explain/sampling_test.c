/* `hotspots` on a real program. Samples follow processor time, so a loaded machine changes none. */
#include "core/files/document.h"
#include "tests/support/run.h"

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#define RECORD_HOT                                                                                 \
    DEFAULT_MPIEXEC " -n %d " MPITARE " record --force -m %s -o out -- " TEST_BIN "/hot "

static json_t *printed, *document;

static void forget(void)
{
    json_decref(printed);
    json_decref(document);
    scratch_leave();
}

TestSuite(sampling, .init = scratch_enter, .fini = forget);

static void need_samples(void)
{
#ifndef HAVE_LIBDW
    cr_skip_test("built without libdw");
#endif
    struct perf_event_attr event = {PERF_TYPE_SOFTWARE, sizeof event, PERF_COUNT_SW_TASK_CLOCK,
                                    .exclude_kernel = true};
    long descriptor = syscall(SYS_perf_event_open, &event, 0, -1, -1, 0);
    if (descriptor < 0)
        cr_skip_test("this kernel allows no perf_event_open");
    close((int)descriptor);
}

static void explain(int ranks, const char *monitor, const char *mode)
{
    need_samples();
    json_decref(printed);
    json_decref(document);
    printed = run_json(RECORD_HOT "%s", ranks, monitor, mode);
    document = run_json(MPITARE " explain out --quick --format json");
}

static const json_t *hotspot_of(const json_t *holder, const char *name)
{
    const json_t *hotspot;
    size_t index;
    json_array_foreach (json_object_get(holder, "hotspots"), index, hotspot)
        if (!strcmp(document_text(hotspot, "name"), name))
            return hotspot;
    return NULL;
}

/* A host that takes the processor away unseen adds samples, so only the lower bound is close. */
static void assert_spent(const char *name, double expected_s)
{
    double net_s = document_number(hotspot_of(document, name), "net_s");
    cr_assert(net_s > expected_s / 2 && net_s < 4 * expected_s, "%s took %g s", name, net_s);
}

Test(sampling, functions_and_lines_are_named_alone_and_beside_other_strategies)
{
    static const char *const monitors[] = {"hotspots:hz=997", "hotspots:hz=997+profile",
                                           "trace:to=online,clock=monotonic+hotspots:hz=997"};
    for (size_t index = 0; index < sizeof monitors / sizeof *monitors; index++) {
        explain(2, monitors[index], "uneven 5");
        assert_spent("common", 0.1);
        assert_spent("extra", 0.1);
        const json_t *extra = hotspot_of(document, "extra");
        assert_contains(document_text(extra, "file"), "hot.c");
        cr_assert_eq(document_count(extra, "line"), document_count(printed, "extra_line"));
        cr_assert_eq(json_object_get(document, "waits") != NULL, index == 2);
    }
    cr_assert(hotspot_of(json_array_get(json_object_get(document, "waits"), 0), "extra"));
    cr_assert_null(hotspot_of(document, "ucp_worker_progress"));
}

Test(sampling, its_cost_is_tare)
{
    explain(1, "hotspots:hz=5000", "uneven 2");
    cr_assert_lt(document_number(document, "net_s"), document_number(document, "gross_s"));
}

Test(sampling, a_thread_that_is_made_later_and_calls_no_mpi_is_sampled)
{
    explain(1, "trace+hotspots:hz=997", "threads");
    assert_spent("helping", 0.4);
    assert_spent("common", 0.1);
}

Test(sampling, pcontrol_stops_it_in_all_threads_and_starts_it_again)
{
    explain(1, "hotspots:hz=997", "pause 5");
    cr_assert_null(hotspot_of(document, "paused"));
    assert_spent("common", 0.05);
}

Test(sampling, a_forked_child_is_left_alone)
{
    explain(1, "trace+hotspots:hz=997", "fork 5");
    cr_assert_null(hotspot_of(document, "paused"));
    assert_spent("common", 0.05);
}

Test(sampling, no_system_call_is_interrupted)
{
    explain(1, "hotspots:hz=10000", "sleep");
    cr_assert_gt(document_count(document, "samples"), 100);
    cr_assert_eq(json_integer_value(json_object_get(printed, "interrupted")), 0);
}

Test(sampling, an_aborted_run_keeps_its_samples)
{
    need_samples();
    cr_assert_neq(run(RECORD_HOT "abort 5", 1, "trace+hotspots:hz=997").status, 0);
    document = run_json(MPITARE " explain out --format json");
    assert_spent("extra", 0.1);
}

Test(sampling, a_launch_with_no_samples_is_not_weighed_as_free)
{
    struct run answer =
        run("REFUSE=1 " MPITARE " weigh -n 1 --launches 2 -m trace+hotspots -- " TEST_BIN
            "/hot uneven 1 2>&1");
    cr_assert_neq(answer.status, 0);
    assert_contains(answer.out, "could take no samples");
}

Test(sampling, where_the_kernel_refuses_it_says_so_once_and_the_trace_is_whole)
{
    const char *warning = "hotspots can take no samples";
    struct run launch = run_ok("REFUSE=1 " RECORD_HOT "uneven 1", 2, "trace+hotspots");
    assert_contains(launch.err, warning);
    cr_assert_null(strstr(strstr(launch.err, warning) + 1, warning));
    struct run answer = run_ok(MPITARE " explain out");
    assert_contains(answer.err, "no samples on ranks 0-1");
    assert_contains(answer.out, "The kernel gave no samples");
    cr_assert_null(strstr(answer.out, "incomplete"));

    assert_contains(run_ok("REFUSE=1 " RECORD_HOT "uneven 1", 2, "hotspots").err, warning);
    answer = run(MPITARE " explain out");
    cr_assert_eq(answer.status, 2);
    assert_contains(answer.err, "no calls and no samples");
}
