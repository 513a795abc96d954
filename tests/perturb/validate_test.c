#include "tests/support/run.h"

#include "core/files/document.h"

#define VALIDATE MPITARE " validate "
#define QUICK VALIDATE "--launches 2 --launch-ms 20 "
#define SCENARIOS TEST_BIN "/scenarios"

TestSuite(validate, .init = scratch_enter, .fini = scratch_leave);

static const json_t *item(const json_t *object, const char *key, size_t index)
{
    const json_t *found = json_array_get(json_object_get(object, key), index);
    cr_assert(found != NULL, "%s has no item %zu", key, index);
    return found;
}

static void expect_no_files(void)
{
    const char *files = run_ok("ls -A").out;
    cr_assert(!*files, "left behind: %s", files);
}

static void expect_consistent(const json_t *launch)
{
    double bare_s = document_number(launch, "bare_s"), gross_s = document_number(launch, "gross_s");
    struct estimate net_s = document_estimate(launch, "net_s");
    double removed = 100 * (gross_s - net_s.value) / (gross_s - bare_s);
    cr_assert(fabs(document_number(launch, "removed_percent") / removed - 1) < 1e-4);
    cr_assert(bare_s > 0 && net_s.value < gross_s && document_count(launch, "calls") > 0);
    cr_assert(document_number(launch, "unmatched") == 0);
    if (!json_is_null(json_object_get(launch, "held")))
        cr_assert(json_object_get(launch, "held") ==
                  json_boolean(net_s.low <= bare_s && bare_s <= net_s.high));
}

Test(validate, every_twin_is_corrected_with_no_unmatched_message)
{
    json_t *document =
        run_json(VALIDATE "--launches 1 --launch-ms 30 -m slow=trace+delay:ns=1000 --format json");
    cr_assert(json_array_size(json_object_get(document, "results")) == 9);
    for (size_t index = 0; index < 9; index++) {
        const json_t *result = item(document, "results", index);
        cr_assert(!strcmp(document_text(result, "monitor"), "slow"));
        expect_consistent(item(result, "launches", 0));
    }
    json_decref(document);
    expect_no_files();
}

Test(validate, text_and_csv_have_a_row_for_each_monitor_and_workload)
{
    const char *text = run_ok(QUICK "--workloads Halo,halo").out;
    assert_contains(text, "Correcting trace on 2 ranks, over 2 launches");
    assert_contains(text, "\nhalo ");
    assert_contains(text, " taken off  in interval\n");
    assert_contains(run_ok(QUICK "--workloads halo --all").out, " by subtracting  in interval\n");
    const char *csv =
        run_ok(VALIDATE "--launches 1 --launch-ms 5 --workloads 'farm, large' -m trace "
                        "-m profile --format csv | cut -d, -f1-4")
            .out;
    cr_assert(!strcmp(csv, "monitor,workload,ranks,launch_count\ntrace,farm,2,1\ntrace,large,2,1\n"
                           "profile,farm,2,1\nprofile,large,2,1\n"),
              "%s", csv);
}

Test(validate, a_foreign_tool_may_have_a_relative_path_and_launches_can_be_kept)
{
    json_t *document =
        run_json("cp " TEST_BIN "/.libs/stall_tool.so . && " QUICK
                 "--workloads halo -m preload:./stall_tool.so --keep kept --format json");
    expect_consistent(item(item(document, "results", 0), "launches", 1));
    json_decref(document);
    run_ok(MPITARE " correct kept/result1-halo-2/recording");
    struct run again = run(QUICK "--keep kept");
    cr_assert(again.status == 2);
    assert_contains(again.err, "kept");
    run_ok("test -e kept/result1-halo-2/truth.json");
}

Test(validate, a_tool_that_defines_pmpi_too_sees_only_the_monitored_twin)
{
    run_ok("printf '#!/bin/sh\\nLD_PRELOAD=%%s exec \"$@\" 2>>%%s/seen\\n' " TEST_BIN
           "/.libs/libdeep_tool.so \"$PWD\" >launch && chmod +x launch");
    json_t *document = run_json(
        VALIDATE "--launches 1 --launch-ms 20 --workloads pingpong --format json -m wrap:./launch");
    const json_t *result = item(document, "results", 0), *launch = item(result, "launches", 0);
    expect_consistent(launch);
    cr_assert(document_number(launch, "gauge_s") > 0);
    cr_assert_float_eq(document_number(result, "tool_percent") +
                           document_number(result, "gauge_percent"),
                       document_number(result, "overhead_percent"), 1e-3);
    cr_assert_eq(
        strtoul(run_ok("awk '/the tool saw/ { sum += $4 } END { print sum }' seen").out, NULL, 10),
        document_count(launch, "messages"));
    json_decref(document);
}

Test(validate, a_linked_tool_is_off_in_the_bare_launches_and_shown_apart_from_the_gauge)
{
    const char *text =
        run_ok("touch log && " VALIDATE "--launches 1 --time 0.01 -m linked -- sh -c '" TEST_BIN
               "/subject_deep 300 2>>log'")
            .out;
    assert_contains(text, "The tool alone adds ");
    assert_contains(text, ", and the gauge that timed it ");
    /* Only the recorded launch and the pilot have every send go through it. */
    cr_assert_str_eq(run_ok("head -n 4 log | uniq").out, "the tool saw 300 sends\n");
    assert_contains(run(VALIDATE "-m linked").err, "name your program");
    assert_contains(run(VALIDATE "-m linked -m trace -- true").err, "apart from other monitors");
}

Test(validate, a_failing_monitor_is_reported_and_the_others_are_kept)
{
    struct run outcome = run(QUICK "--workloads halo -m wrap:false -m trace");
    cr_assert(outcome.status == 3);
    assert_contains(outcome.err, "halo, under wrap:false");
    assert_contains(outcome.out, "failed");
    assert_contains(outcome.out, " of 2\n");
    expect_no_files();
}

Test(validate, a_program_reads_its_inputs_and_writes_to_a_scratch_folder)
{
    json_t *document =
        run_json("echo 'echo $$ >> log; touch litter; exec " SCENARIOS
                 " plain' > job && touch log && " VALIDATE
                 "--launches 2 --time 0.01 -m trace+delay:ns=100000 --format json -- sh job");
    const json_t *result = item(document, "results", 0);
    expect_consistent(item(result, "launches", 1));
    cr_assert(document_count(item(result, "launches", 0), "messages") == 6);
    json_decref(document);
    run_ok("test ! -e litter && test $(wc -l < log) = 14");
    const char *text = run_ok(VALIDATE "--launches 1 --here -- sh job").out;
    assert_contains(text, "Too noisy");
    run_ok("test -e litter");
}

Test(validate, a_program_that_does_not_finish_fails_whatever_its_status)
{
    struct run outcome = run(VALIDATE "-n 1 -- true");
    cr_assert(outcome.status == 3 && !*outcome.out);
    assert_contains(outcome.err, "true, bare");
    outcome = run(VALIDATE "--limit 1 -- " SCENARIOS " hangs");
    cr_assert(outcome.status == 3 && !*outcome.out);
    assert_contains(outcome.err, "hung");
    expect_no_files();
}

Test(validate, an_interruption_leaves_no_scratch_folder)
{
    struct run outcome = run(VALIDATE "& while ! ls */*/recording > /dev/null 2>&1 && kill -0 $!; "
                                      "do sleep 0.02; done; kill $!; wait $!");
    cr_assert(outcome.status == 3);
    assert_contains(outcome.err, "interrupted");
    expect_no_files();
}

Test(validate, bad_usage_names_the_cause)
{
    static const char *const cases[][2] = {
        {"--workloads halo,nope", "'nope'; choose from pingpong halo"},
        {"--workloads ,", "choose from"},
        {"--launches 0", "--launches"},
        {"-n 1", "at least 2 ranks"},
        {"-m tracer", "choose from none, null"},
        {"-m none", "nothing to correct"},
        {"--workloads halo -- true", "not for a program"},
        {"--here", "is for a program"},
        {"--orders", "is for a program"},
        {"--orders --launches 3 -- true", "4 to 100 launches"},
        {"-- ./absent", "./absent"},
        {"--table absent.json", "absent.json"},
    };
    for (size_t index = 0; index < sizeof cases / sizeof *cases; index++) {
        struct run outcome = run(VALIDATE "%s", cases[index][0]);
        cr_assert(outcome.status == 2, "%s: status %d", cases[index][0], outcome.status);
        assert_contains(outcome.err, cases[index][1]);
    }
    expect_no_files();
}

Test(validate, a_missing_launcher_is_a_failed_launch)
{
    struct run outcome = run(VALIDATE "--mpiexec absent");
    cr_assert_eq(outcome.status, 3);
    assert_contains(outcome.err, "absent");
    expect_no_files();
}

Test(validate, sweep_measures_each_cost_and_draws_them_under_any_name)
{
    json_t *document = run_json("ln -s " SCENARIOS " 'a<b>&c' && " MPITARE
                                " sweep --launches 2 --costs 1000000,100000 "
                                "--format json -o curve.svg -- './a<b>&c' plain");
    for (size_t index = 0; index < 2; index++) {
        const json_t *point = item(document, "points", index);
        cr_assert(document_count(point, "delay_ns") == (index ? 1000000 : 100000));
        double cost_ns = document_number(point, "cost_ns");
        cr_assert(isfinite(cost_ns) && cost_ns != document_number(point, "delay_ns"),
                  "the cost was not measured");
    }
    json_decref(document);
    run_ok("grep -q 'a&#60;b&#62;&#38;c' curve.svg && test $(grep -c '<circle' curve.svg) = 2");
    static const char *const refusals[][2] = {{"-o curve.svg -- true", "--force"},
                                              {"-o absent/curve.svg -- true", "absent/curve.svg"},
                                              {"--costs 1,x -- true", "--costs"},
                                              {"", "name the program"}};
    for (size_t index = 0; index < sizeof refusals / sizeof *refusals; index++) {
        struct run outcome = run(MPITARE " sweep %s", refusals[index][0]);
        cr_assert(outcome.status == 2);
        assert_contains(outcome.err, refusals[index][1]);
    }
}
