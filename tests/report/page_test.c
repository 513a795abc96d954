#include "analysis/report/distributions.h"
#include "analysis/report/page.h"
#include "tests/foreign/support.h"

#include <sys/resource.h>
#include <unistd.h>

#define STORED SRCDIR "/tests/stored/1"

enum {
    SKIPPED = 77, /* the browser test's status when it lacks something */
};

TestSuite(report, .init = scratch_enter, .fini = support_forget);

static void skip_without_plotting(void)
{
    if (access(SRCDIR "/data/report/plotting/plotting.js", F_OK) != 0)
        cr_skip_test("the plotting library is not installed");
}

static void check_page(const char *browser)
{
    skip_without_plotting();
    if (run("node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)'").status)
        cr_skip_test("there is no Node.js 20 or later");
    struct run tests = run("MPIEXEC='" DEFAULT_MPIEXEC "' MPITARE_BUILD=" BUILDDIR " node " SRCDIR
                           "/tests/report/page.test.js %s",
                           browser);
    if (tests.status == SKIPPED)
        cr_skip_test("%s", tests.err);
    cr_assert_eq(tests.status, 0, "%s%s", tests.out, tests.err);
}

Test(report, the_page_works_in_chromium)
{
    check_page("chromium");
}

Test(report, the_page_works_in_firefox)
{
    check_page("firefox");
}

Test(report, a_build_without_the_plotting_library_says_how_to_get_it)
{
    struct error error;
    run_ok("mkdir assets && cd " SRCDIR "/data/report && cp -R page.css start.js modules "
           "\"$OLDPWD/assets\" && chmod -R u+w \"$OLDPWD/assets\"");
    cr_assert_null(page_create("assets", &error));
    assert_contains(error.text, "'make plotting'");
}

Test(report, no_text_can_end_the_script_that_holds_it)
{
    struct error error;
    run_ok("mkdir -p modules plotting && echo x | tee page.css start.js modules/main.js "
           "plotting/plotting.js plotting/LICENSES.txt");
    struct page *page = page_create(".", &error);
    json_t *parts = json_pack("[s]", "</script><!--");
    cr_assert(page && page_write(page, parts, "page.html", true, &error) == 0, "%s", error.text);
    assert_contains(run_ok("cat page.html").out, "[\"\\u003c/script>\\u003c!--\"]");
    json_decref(parts);
    page_destroy(page);
}

Test(report, a_distribution_leaves_out_preempted_blocks_and_percentiles_that_few_blocks_lack)
{
    run_ok("cp " STORED "/results/results.json .");
    write_text("launch-0-1-0.json", "{\"format\":\"mpitare-launch\",\"version\":1,\"paired\":true,"
                                    "\"cells\":[{\"op\":\"probe\",\"repetitions\":2,"
                                    "\"preempted\":[1],\"bare_ns\":[10,10,10,10,10,10],\"monitored_"
                                    "ns\":[20,9000,12,18,14,16]}]}");
    struct error error;
    json_t *part = json_object();
    cr_assert_eq(distributions_add(part, ".", &error), 0, "%s", error.text);
    char *text = json_dumps(json_object_get(part, "distributions"), JSON_COMPACT);
    assert_contains(
        text, "\"blocks\":5,\"overhead_ns\":[null,null,null,null,null,null,null,2.0,3.0,4.0,null,");
    free(text);
    json_decref(part);
}

static long largest_child_kib(void)
{
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    return usage.ru_maxrss;
}

Test(report, many_call_sites_are_counted_in_memory_like_that_of_explain)
{
    skip_without_plotting();
    run_ok(TEST_BIN "/simulated-run run 2 32000 sites && " MPITARE " explain run");
    long explain_kib = largest_child_kib();
    run_ok(MPITARE " report run -o page.html");
    cr_assert_lt(largest_child_kib(), 2 * explain_kib);
    run_ok("grep -q '\"left_out\":31800},\"monitors_waits\"' page.html");
}

Test(report, an_output_is_replaced_only_by_force_and_only_by_a_whole_page)
{
    skip_without_plotting();
    write_text("page.html", "mine");
    assert_refused("report " STORED "/results -o page.html", "--force");
    assert_refused("report " STORED "/results missing -o page.html --force", "missing");
    cr_assert_str_eq(run_ok("cat page.html").out, "mine");
    assert_contains(
        run_ok(MPITARE " report " STORED "/results -o page.html --force && cat page.html").out,
        "Permission to use, copy");
}

Test(report, a_weighing_is_read_as_people_save_it_or_refused_with_the_cause)
{
    skip_without_plotting();
    run_ok("(printf '\\357\\273\\277\\r\\n'; cat " STORED "/weighing.json) >marked && " MPITARE
           " report marked " STORED
           "/results -o both.html && grep -q '\"kind\":\"weighing' both.html");
    run_ok("head -c 300 marked >cut");
    assert_refused("report cut -o page.html", "cut:");
    write_text("empty.json", "{\"format\":\"mpitare-weighing\",\"version\":1,\"results\":7}");
    assert_refused("report empty.json -o page.html", "at least one monitor");
    assert_refused("report " STORED "/table.json -o page.html", "'mpitare-table'");
    assert_refused("report marked --ranks 0 -o page.html", "are for recordings");
}

Test(report, an_overhead_below_zero_is_not_called_a_slowing)
{
    skip_without_plotting();
    write_text(
        "w.json",
        "{\"format\":\"mpitare-weighing\",\"version\":1,\"results\":[{\"monitor\":\"m\","
        "\"overhead_percent\":-5,\"overhead_low_percent\":-8,\"overhead_high_percent\":-2}]}");
    run_ok(MPITARE " report w.json -o page.html && "
                   "grep -qF 'm seems to shorten the run, by 5.0%% (2.0 to 8.0%%)' page.html");
}

Test(report, bad_usage_names_its_cause)
{
    skip_without_plotting();
    assert_refused("report " STORED "/results", "-o FILE.html");
    assert_refused("report " STORED "/results -o . --force", "is a folder");
    assert_refused("report " STORED "/results -o none/page.html", "cannot write none/page.html");
    assert_refused("report " STORED "/results --to 1 -o page.html", "are for recordings");
    assert_refused("report " STORED "/recordings/trace --from 2 --to 1 -o page.html", "earlier");
    assert_refused("report " STORED "/recordings/trace --from soon -o page.html", "250ms");
    assert_refused("report " STORED "/recordings/trace --ranks 0-99 -o page.html", "no rank 99");
    assert_refused("report " STORED "/recordings/profile --from 1 -o page.html", "need a trace");
    cr_assert_neq(access("page.html", F_OK), 0);
}
