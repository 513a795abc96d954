/* Real programs, for what the model cannot show: source lines, and how an MPI really waits. */
#include "core/files/document.h"
#include "tests/replay/stage.h"

TestSuite(explain_real, .init = scratch_enter, .fini = stage_forget);

static void assert_found(const char *program, const char *monitor, const char *kind)
{
#ifndef HAVE_LIBDW
    cr_skip_test("built without libdw");
#endif
    json_t *planted = run_json(DEFAULT_MPIEXEC " -n 2 " MPITARE " record -m %s -o %s -- " TEST_BIN
                                               "/planted %s 100",
                               monitor, program, program);
    json_t *document = run_json(MPITARE " explain %s --quick --format json", program);
    const json_t *wait;
    size_t index, found = 0;
    json_array_foreach (json_object_get(document, "waits"), index, wait) {
        /* Not that it is first: a rank that loses its core makes a larger wait. */
        found += !strcmp(document_text(wait, "kind"), kind) && document_count(wait, "count") > 0 &&
                 strstr(document_text(wait, "cause_file"), "planted.c") &&
                 document_count(wait, "line") == document_count(planted, "line") &&
                 document_count(wait, "cause_line") == document_count(planted, "cause_line");
    }
    cr_assert_eq(found, 1, "%s", program);
    json_decref(planted);
    json_decref(document);
}

/* Not the polled one, whose polls count as a wait only while the rank keeps its core. */
Test(explain_real, each_planted_wait_is_found_with_both_its_lines)
{
    assert_found("sender", "trace", "late_sender");
    assert_found("jumping-sender", "trace", "late_sender");
    assert_found("receiver", "trace", "late_receiver");
    assert_found("collective", "trace", "collective");
    assert_found("fence", "trace", "one_sided");
    assert_found("exposure", "trace", "one_sided");
}

Test(explain_real, a_wait_that_a_heavy_monitor_hides_is_found)
{
    assert_found("misleading", "trace+delay:ns=1000", "late_sender");
    assert_contains(run_ok(MPITARE " explain misleading").out, "The monitor's doing");
}

/* Both names are this machine's. Hydra tells each process the one that it was started on. */
Test(explain_real, mpiexec_starts_each_rank_on_the_host_that_the_file_gives_it)
{
    if (run(DEFAULT_MPIEXEC " --version | grep -q HYDRA").status)
        cr_skip_test("it takes MPICH's launcher");
    simulated("run", (struct simulation){3, 4, 50, .work_ns = 100000});
    run_ok(MPITARE " explain run --hosts localhost:2:1,127.0.0.1:2:3 --host-file hosts");
    run_ok(DEFAULT_MPIEXEC " -launcher fork -localhost 127.0.0.1 -f hosts -n 4 sh -c "
                           "'echo $MPIR_CVAR_CH3_INTERFACE_HOSTNAME > host.$PMI_RANK'");
    cr_assert_str_eq(run_ok("cat host.0 host.1 host.2 host.3").out, run_ok("cat hosts").out);
}
