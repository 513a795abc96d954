/* Filters for a TAU profile whose overhead can be worked out by hand. */
#include "core/files/document.h"
#include "tests/foreign/support.h"

#include <stdio.h>

static json_t *answer;

#define PLACE " [{a.c} {3,0}]"
#define FILTER MPITARE " filter run --table table "

/*
 * In microseconds, at 100 ns a visit. Of 1 s net, hooks add 50% in tiny, 3% in each of kernel and
 * pack, and 1% in halo, which makes the MPI calls and takes next to no time itself.
 */
static const char profile[] =
    "9 templated_functions_MULTI_TIME\n# Name Calls Subrs Excl Incl ProfileCalls #\n"
    "\".TAU application\" 1 1 0 1570000 0 GROUP=\"TAU_DEFAULT\"\n"
    "\"main" PLACE "\" 1 700001 142000 1570000 0 GROUP=\"TAU_DEFAULT\"\n"
    "\"kernel(int)" PLACE "\" 300000 5000000 1112000 1312000 0 GROUP=\"TAU_DEFAULT\"\n"
    "\"tiny" PLACE "\" 5000000 0 200000 200000 0 GROUP=\"TAU_DEFAULT\"\n"
    "\"pack" PLACE "\" 300000 0 110000 110000 0 GROUP=\"TAU_DEFAULT\"\n"
    "\"halo" PLACE "\" 100000 10 5000 5010 0 GROUP=\"TAU_DEFAULT\"\n"
    "\"tiny_setup" PLACE "\" 1 0 990 990 0 GROUP=\"TAU_DEFAULT\"\n"
    "\"MPI_Send()  \" 10 0 10 10 0 GROUP=\"MPI\"\n"
    "\"halo" PLACE " => MPI_Send()  \" 10 0 10 10 0 GROUP=\"TAU_CALLPATH\"\n"
    "0 aggregates\n";

static void set_up(void)
{
    scratch_enter();
    run_ok("mkdir run");
    write_text("run/profile.0.0.0", profile);
    write_table("table", "TAU", 10, 100);
}

static void tear_down(void)
{
    json_decref(answer);
    support_forget();
}

TestSuite(filter, .init = set_up, .fini = tear_down);

static void price_filtered(double cost_ns)
{
    run_ok("sed -i 's/\"region_ns\"/\"region_filtered_ns\": %g, &/' table", cost_ns);
}

static int filter(const char *options)
{
    struct run result = run(FILTER "--format json %s", options);
    json_decref(answer);
    answer = json_loads(result.out, 0, NULL);
    cr_assert_not_null(answer, "%s", result.err);
    return result.status;
}

Test(filter, the_path_to_mpi_stays_first_and_then_what_holds_the_most_time)
{
    price_filtered(0.2);
    cr_assert_eq(filter("--budget 8% --for tau"), 0);
    cr_assert_str_eq(document_text(answer, "filter"),
                     "BEGIN_EXCLUDE_LIST\npack\ntiny\nEND_EXCLUDE_LIST\n");
    assert_near(field(answer, "unfiltered_percent"), 57, 0.01);
    assert_near(field(answer, "kept_percent"), 4, 0.01);
    assert_near(field(answer, "filtered_percent"), 0.106, 0.001);
    assert_near(field(answer, "overhead_percent"), 4.106, 0.01);
    cr_assert(field(answer, "overhead_low_percent") < 4 &&
              field(answer, "overhead_high_percent") <= 8);
    cr_assert_eq(filter("--budget 3% --for tau"), 0);
    cr_assert_str_eq(document_text(answer, "filter"),
                     "BEGIN_EXCLUDE_LIST\nkernel(int)\npack\ntiny\nEND_EXCLUDE_LIST\n");
    cr_assert_eq(filter("--budget 200% --for tau"), 0);
    cr_assert_str_eq(document_text(answer, "filter"), "BEGIN_EXCLUDE_LIST\nEND_EXCLUDE_LIST\n");
}

Test(filter, no_budget_that_can_be_met_is_overdrawn)
{
    price_filtered(0.2);
    for (int step = 0; step < 12; step++) {
        double budget = 0.25 * pow(1.7, step);
        char options[64];
        snprintf(options, sizeof options, "--budget %.3f%% --for tau", budget);
        cr_assert_eq(filter(options), 0);
        cr_assert_leq(field(answer, "overhead_high_percent"), budget + 0.001);
    }
}

Test(filter, only_a_rebuild_helps_where_ignoring_regions_costs_too_much)
{
    price_filtered(20);
    cr_assert_eq(filter("--budget 5% --for tau"), 1);
    cr_assert_str_eq(document_text(answer, "verdict"), "needs_rebuild");
    cr_assert_gt(field(answer, "filtered_percent"), 10);
    assert_contains(run(FILTER "--budget 5%% --for tau -o f").out, "Only a rebuild");
    cr_assert_eq(filter("--budget 5% --for gcc"), 0);
    cr_assert_eq(field(answer, "filtered_percent"), 0);
    write_table("table", "TAU", 10e6, 100);
    cr_assert_eq(filter("--budget 5% --for gcc"), 1);
    cr_assert_str_eq(document_text(answer, "verdict"), "cannot_fit");
}

Test(filter, a_filter_that_must_miss_the_budget_keeps_the_region_that_holds_the_time)
{
    price_filtered(40);
    cr_assert_eq(filter("--budget 10% --for tau"), 1);
    cr_assert_str_eq(document_text(answer, "verdict"), "needs_rebuild");
    cr_assert_null(strstr(document_text(answer, "filter"), "kernel"));
    assert_contains(document_text(answer, "filter"), "\ntiny\n");
}

Test(filter, where_only_the_estimate_can_fit_it_gets_what_is_left_of_the_budget)
{
    price_filtered(30);
    cr_assert_eq(filter("--budget 21% --for tau"), 0);
    cr_assert_str_eq(document_text(answer, "verdict"), "probably_fits");
    cr_assert_null(strstr(document_text(answer, "filter"), "kernel"));
}

Test(filter, a_region_that_gcc_takes_with_another_is_said_to_go)
{
    filter("--budget 6% --for gcc --bare-time 1s");
    cr_assert_str_eq(document_text(answer, "filter"),
                     "-finstrument-functions-exclude-function-list=pack,tiny\n");
    assert_contains(run_ok(FILTER "--budget 6%% --for gcc --format csv").out, "true,false,tiny\n");
    cr_assert_eq(field(answer, "bare_low_s"), 1);
}

Test(filter, what_was_not_measured_is_told)
{
    filter("--budget 5% --for tau");
    cr_assert(doubts(answer, "filtered_cost") && !doubts(answer, "paths"));
    run_ok("sed -i 's/^9 /8 /; /=>/d' run/profile.0.0.0");
    filter("--budget 5% --for scorep");
    cr_assert(doubts(answer, "paths") && doubts(answer, "table"));
    write_table("table", "TAU", 10, NAN);
    assert_refused("filter run --table table --budget 5% --for tau", "no cost of a region");
    assert_refused("filter run --budget 5% --for tau", "--table");
    assert_refused("filter run --budget 5% --for vampir", "scorep, tau, gcc");
    assert_refused("filter run --for tau", "--budget");
    simulated(STAGED, (struct simulation){.ranks = 2, .calls = 10});
    assert_refused("filter " STAGED " --budget 5% --for gcc", "holds no regions");
}

Test(filter, the_file_is_the_same_on_standard_output_and_replaces_nothing)
{
    price_filtered(0.2);
    const char *text = run_ok(FILTER "--budget 8%% --for scorep -o 'my filter'").out;
    assert_contains(text, "export SCOREP_FILTERING_FILE='/");
    assert_contains(text, "/my filter'\n");
    assert_contains(text, "4 of 6 regions stay");
    cr_assert_str_eq(run_ok(FILTER "--budget 8%% --for scorep").out, run_ok("cat my*").out);
    assert_refused("filter run --table table --budget 3% --for tau -o 'my filter'", "--force");
    run_ok("grep -q SCOREP my*");
}
