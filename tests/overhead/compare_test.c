#include "analysis/overhead/gate.h"
#include "core/files/document.h"
#include "core/files/folder.h"
#include "core/files/results.h"
#include "tests/overhead/simulated.h"
#include "tests/support/run.h"

#include <unistd.h>

TestSuite(compare, .init = scratch_enter, .fini = scratch_leave);

static void assert_refused(struct run result, const char *cause)
{
    cr_assert(result.status == 2, "status %d: %s", result.status, result.err);
    assert_contains(result.err, cause);
}

Test(compare, the_answer_comes_first_and_the_fields_keep_their_names)
{
    simulated_results("r", (struct simulated){.cost_ns = 500}, 1);
    cr_assert(!strncmp(run_ok(MPITARE " compare r").out, "m adds ", 7));
    assert_contains(run_ok(MPITARE " compare r --format csv").out,
                    "monitor,op,ranks,bytes,bare_ns,overhead_ns,low_ns,high_ns,amortized_ns,");
    assert_contains(run_ok(MPITARE " table r --format csv").out,
                    "monitor,function,ranks,bytes,cost_ns,low_ns,high_ns,");
    json_t *document = run_json(MPITARE " compare r --format json --ops pingpong --bytes 1k");
    const json_t *rows = json_object_get(document, "overheads");
    cr_assert(json_array_size(rows) == 2);
    cr_assert_float_eq(document_number(json_array_get(rows, 0), "overhead_ns"), 0, 1);
    cr_assert_float_eq(document_number(json_array_get(rows, 1), "overhead_ns"), 500, 50);
    const json_t *fit = json_array_get(json_object_get(document, "fits"), 1);
    cr_assert_float_eq(document_number(fit, "fixed_ns"), 500, 50);
    cr_assert_float_eq(document_number(fit, "per_byte_ns"), 0, 0.03);
    json_decref(document);
}

/* The control is interrupted for 1% of the time. */
Test(compare, a_timer_counts_in_the_ranking_though_pairing_cannot_see_it)
{
    simulated_results_of("a", "hotspots", (struct simulated){.interrupted_share = 0.11}, 1);
    const char *text = run_ok(MPITARE " compare a").out;
    assert_contains(text, "with its timer");
    cr_assert_float_eq(strtod(text + strlen("hotspots adds "), NULL), 10, 0.5, "%s", text);
}

Test(compare, monitors_are_ranked_by_real_operations_and_null_is_never_the_cheapest)
{
    simulated_results_of("a", "lean=count",
                         (struct simulated){.cost_ns = 100, .real_cost_ns = 1200}, 1);
    simulated_results_of("b", "even=profile", (struct simulated){.cost_ns = 300}, 2);
    simulated_results_of("c", "idle=null", (struct simulated){0}, 3);
    /* One folder of all three: each has its monitor as number 1. */
    json_t *manifest = json_load_file("a/results.json", 0, NULL);
    for (int number = 2; number <= 3; number++) {
        json_t *other = json_load_file(number == 2 ? "b/results.json" : "c/results.json", 0, NULL);
        json_array_append((json_t *)results_monitors(manifest),
                          json_array_get(results_monitors(other), 1));
        json_decref(other);
        run_ok("for n in 0 1 2 3 4 5; do cp %c/launch-0-1-$n.json a/launch-0-%d-$n.json; done",
               'a' + number - 1, number);
    }
    cr_assert(json_dump_file(manifest, "a/results.json", 0) == 0);
    json_decref(manifest);

    const char *text = run_ok(MPITARE " compare a").out;
    cr_assert(strstr(text, "Cheapest: even adds ") == text, "%s", text);
    assert_contains(text, "\nDearest:  lean adds ");
    cr_assert_str_eq(
        run_ok(MPITARE " compare a | awk 'NR > 6 && NR < 11 { print $1 }' | xargs").out,
        "none idle even lean\n");
    assert_contains(run_ok(MPITARE " compare a --ops probe").out, "Cheapest: lean adds ");
}

Test(compare, the_gate_fails_on_typical_or_amortized_overhead)
{
    simulated_results("r", (struct simulated){.cost_ns = 20, .stall_ns = 400}, 2);
    assert_contains(run_ok(MPITARE " compare r --max-overhead 0.5us").out, "Gate passed");
    cr_assert(run(MPITARE " compare r --max-overhead 50ns").status == 1);
    cr_assert(run(MPITARE " compare r --max-overhead 2%% --format csv").status == 1);
    run_ok(MPITARE " compare r --max-overhead 500%%");
    assert_refused(run(MPITARE " compare r --max-overhead 5"), "such as 5%, 50ns");
}

Test(compare, a_gate_on_one_monitor_that_failed_names_the_failure)
{
    simulated_results("r", (struct simulated){0}, 2);
    run_ok("rm r/launch-0-1-*; echo '{\"format\": \"mpitare-launch\", \"version\": 1,"
           "\"failure\": \"it crashed\"}' >r/launch-0-1-0.json");
    struct run result = run(MPITARE " compare r --max-overhead 50ns");
    cr_assert(result.status == 3, "status %d: %s", result.status, result.err);
    assert_contains(result.out, "failed: m: it crashed");
}

static bool increase_fails(struct simulated newer, uint64_t seed)
{
    struct error error;
    simulated_results("new", newer, seed);
    struct survey *first = survey_read((const char *[]){"old"}, 1, &error);
    struct survey *second = survey_read((const char *[]){"new"}, 1, &error);
    struct cell changes[8];
    if (!first || !second || second->cell_count != 8)
        abort();
    for (size_t index = 0; index < 8; index++)
        changes[index] = gate_change(&first->cells[index], &second->cells[index]);
    struct gate gate = gate_create(changes, 8, (struct limit){.value = 0});
    bool failed = false;
    for (size_t index = 0; index < 8; index++)
        failed = failed || gate_breach(&gate, &changes[index]);
    survey_destroy(first);
    survey_destroy(second);
    folder_remove("new");
    return failed;
}

Test(compare, an_increase_is_told_from_chance_and_from_a_slower_machine)
{
    int false_alarms = 0;
    simulated_results("old", (struct simulated){.cost_ns = 20}, 3);
    for (uint64_t seed = 100; seed < 120; seed++)
        false_alarms +=
            increase_fails((struct simulated){.cost_ns = 20, .speed = seed % 2 ? 1 : 1.8}, seed);
    cr_assert(false_alarms <= 1, "%d false alarms", false_alarms);
    cr_assert(increase_fails((struct simulated){.cost_ns = 70}, 4));
    simulated_results("new", (struct simulated){.cost_ns = 70}, 5);
    struct run result = run(MPITARE " compare old new --max-overhead 10ns");
    cr_assert(result.status == 1);
    assert_contains(result.out, "4 of 8 overheads changed");
    run_ok(MPITARE " compare new old --max-overhead 10ns");
}

Test(compare, what_only_one_of_two_results_has_is_named_and_so_is_a_changed_spec)
{
    simulated_results("old", (struct simulated){.cost_ns = 20}, 3);
    simulated_results("new", (struct simulated){.cost_ns = 20}, 4);
    run_ok("sed -i 's/\"spec\": *\"count\"/\"spec\":\"trace\"/' new/results.json");
    assert_contains(run_ok(MPITARE " compare old new").out, "spec of m: 'count', then 'trace'");
    run_ok("sed -i 's/\"m\"/\"renamed\"/; s/pingpong/exchange/g' new/*.json");
    const char *out = run_ok(MPITARE " compare old new").out;
    assert_contains(out, "warning: m is left out: only the older results have it");
    assert_contains(out, "warning: renamed is left out: only the newer results have it");
    assert_contains(out, "warning: pingpong is left out");
    assert_contains(out, "warning: exchange is left out");
    cr_assert_null(strstr(run_ok(MPITARE " compare old new --ops probe").out, "pingpong"));
}

Test(compare, a_single_launch_has_no_interval_and_not_one_that_holds_zero)
{
    simulated_results("r", (struct simulated){.cost_ns = 500}, 1);
    const char *out = run_ok("rm r/launch-*-[1-9].json; " MPITARE " compare r").out;
    assert_contains(out, " ns (no interval) to a call");
    assert_contains(out, " ns?\n");
    cr_assert_null(strstr(out, "< "), "%s", out);
}

Test(compare, an_overhead_within_the_noise_is_given_as_the_top_of_its_interval)
{
    simulated_results("r", (struct simulated){.cost_ns = 500}, 1);
    double shown_ns =
        strtod(run_ok(MPITARE " compare r | sed -n 's/^pingpong 1 KiB[^<]*<//p'").out, NULL);
    json_t *document = run_json(MPITARE " compare r --format json --ops pingpong --bytes 1k");
    const json_t *control = json_array_get(json_object_get(document, "overheads"), 0);
    cr_assert_float_eq(shown_ns, document_number(control, "high_ns"), 0.1);
    cr_assert_gt(shown_ns, 0);
    json_decref(document);
}

Test(compare, brief_ends_with_the_answer_and_all_adds_what_pairing_cannot_see)
{
    simulated_results("r", (struct simulated){.cost_ns = 100, .first_cost_ns = 900}, 1);
    assert_contains(run_ok(MPITARE " compare r --brief").out, "changes over time");
    cr_assert_str_eq(run_ok(MPITARE " compare r --brief | tail -n 1").out,
                     run_ok(MPITARE " compare r | sed 1q").out);
    const char *all = run_ok(MPITARE " compare r --all").out;
    assert_contains(all, " start-up  shutdown ");
    assert_contains(all, "pingpong 1 KiB");
}

Test(compare, an_increase_is_found_on_a_machine_that_changes_speed_between_launches)
{
    int false_alarms = 0, found = 0;
    for (uint64_t seed = 200; seed < 220; seed++) {
        folder_remove("old");
        simulated_results("old", (struct simulated){.cost_ns = 100, .slowed = 1.8}, seed);
        false_alarms +=
            increase_fails((struct simulated){.cost_ns = 100, .slowed = 1.8}, seed + 50);
        found += increase_fails((struct simulated){.cost_ns = 140, .slowed = 1.8}, seed + 100);
    }
    cr_assert(false_alarms <= 2, "%d false alarms", false_alarms);
    cr_assert(found >= 18, "%d found", found);
}

Test(compare, a_cost_that_partly_follows_the_floor_is_no_increase)
{
    /* 100 ns that stay, and 30 that double with the floor. */
    simulated_results("old", (struct simulated){.cost_ns = 130}, 3);
    cr_assert(!increase_fails((struct simulated){.cost_ns = 80, .speed = 2}, 4));
}

Test(compare, bytes_on_disk_are_shared_among_the_calls_that_the_tool_watched)
{
    struct error error;
    uint64_t random = 1;
    simulated_results("r", (struct simulated){.cost_ns = 200}, 1);
    json_t *launch;
    for (struct launch_id id = {.monitor = 1};
         !results_read_launch("r", id, &launch, &error) && launch; id.round++) {
        json_t *cells = json_object_get(launch, "cells");
        json_t *ignored = simulated_pairs((struct simulated){0}, 50, &random);
        json_object_update_new(ignored, json_pack("{ss si ss si}", "op", "wtime", "bytes", 0,
                                                  "placement", "self", "local_calls", 600));
        document_set_count(json_array_get(cells, 0), "local_calls", 300);
        json_array_append_new(cells, ignored);
        json_object_update_new(launch, json_pack("{si si}", "calls", 1000, "disk_bytes", 16000));
        cr_assert(!results_write_launch("r", id, launch, &error));
        json_decref(launch);
    }
    assert_contains(run_ok(MPITARE " compare r --format json").out,
                    "\"disk_per_call_bytes\": 40.0");
}

Test(compare, a_cost_that_falls_within_each_launch_is_flagged)
{
    simulated_results("steady", (struct simulated){.cost_ns = 100}, 1);
    simulated_results("throttled", (struct simulated){.cost_ns = 100, .first_cost_ns = 900}, 1);
    cr_assert(!strstr(run_ok(MPITARE " compare steady").out, "changes over time"));
    assert_contains(run_ok(MPITARE " compare throttled").out, "the cost of m changes over time");
}

Test(compare, table_merges_results_and_refuses_those_that_do_not_belong)
{
    simulated_results("a", (struct simulated){.cost_ns = 100}, 6);
    simulated_results("b", (struct simulated){.cost_ns = 200}, 7);
    simulated_results("c", (struct simulated){.mpi_library = "Other MPI"}, 8);
    json_t *table = run_json(MPITARE " table a b -o t.json && cat t.json");
    const json_t *monitor = json_array_get(json_object_get(table, "monitors"), 1);
    const json_t *cost = json_array_get(json_object_get(monitor, "costs"), 0);
    cr_assert_float_eq(document_number(cost, "cost_ns"), 150, 12);
    json_decref(table);
    assert_refused(run(MPITARE " table a -o t.json"), "already exists");
    assert_refused(run(MPITARE " table a c"), "its mpi_library is 'Other MPI'");
    assert_refused(run(MPITARE " table a a"), "given twice");
    run_ok("sed -i 's/\"count\"/\"null\"/' b/results.json");
    assert_refused(run(MPITARE " table a b"), "its monitor 'm' has another spec");
}

Test(compare, damaged_and_unfinished_results_are_named)
{
    simulated_results("r", (struct simulated){0}, 9);
    assert_refused(run(MPITARE " compare nowhere"), "nowhere does not exist");
    assert_refused(run(MPITARE " compare ."), "no results.json");
    run_ok("truncate -s 500 r/launch-0-1-2.json");
    assert_refused(run(MPITARE " compare r"), "r/launch-0-1-2.json:1:");
    unlink("r/launch-0-1-2.json");
    assert_contains(run_ok(MPITARE " compare r").out, "lacks 1 of its launches");
    assert_contains(run_ok("mv r r\xe9; " MPITARE " compare r\xe9").out, "r? lacks 1 of its");
}

static void write_skampi(const char *path, const char *time, const char *line_end)
{
    run_ok("printf '# begin result \"P\"%sn= 1  8  %s  0.0  16  1.0 1.0%s"
           "n= 2  8  9.0  0.1  16  1.0 1.0%s# end result \"P\"%s' > %s",
           line_end, time, line_end, line_end, line_end, path);
}

Test(compare, two_skampi_files_are_subtracted_and_called_unpaired)
{
    write_skampi("bare.sko", "1.3", "\\n");
    write_skampi("tool.sko", "2.0", "\\r\\n");
    struct run result = run_ok(MPITARE " compare bare.sko tool.sko --format csv");
    assert_contains(result.out, "tool.sko,P n=1,2,8,1300.0,700.0,");
    assert_contains(result.out, "tool.sko,P n=2,2,8,9000.0,0.0,");
    assert_contains(result.err, "unpaired");
    write_skampi("tool.sko", "2,0", "\\n");
    assert_refused(run(MPITARE " compare bare.sko tool.sko"), "tool.sko:2: '2,0' is not a number");
    assert_refused(run(MPITARE " compare bare.sko"), "two SKaMPI files");
}

/* The rows that `compare` finds in a file of these lines, against itself. */
static struct run compare_skampi(const char *lines)
{
    return run("printf '%%s' '%s' >a.sko && " MPITARE " compare a.sko a.sko --format csv", lines);
}

#define SKAMPI_RESULT(rows) "# begin result \"B\"\n" rows "# end result \"B\"\n"
#define SIXTEEN_QUANTILES " 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16\n"

Test(compare, every_form_of_skampis_rows_is_read_or_refused_by_its_setting)
{
    static const char *const forms[][2] = {
        {SKAMPI_RESULT("4 0.7 0.1 5 0.7    ---   \n"), ",B,2,4,700.0,"},
        {"begin result \"B\"\n4 0.7 0.1 5 0.7 0.6\nend result \"B\"\n", ",B,2,4,700.0,"},
        {SKAMPI_RESULT("procs= 17 0 9.0 0.1 5" SIXTEEN_QUANTILES), ",B,17,0,9000.0,"},
        {SKAMPI_RESULT("procs= 17 0 9.0 0.1 5\n"), ",B,17,0,9000.0,"},
        {SKAMPI_RESULT("nodes= 8 0 9.0 0.1 5 1.0 2.0\n"), ",B,2,0,9000.0,"},
        {SKAMPI_RESULT("a= [1, 2] c= [0, 1]\n 4 0.7 0.1 5 0.7 0.6\n"), ",B,2,4,700.0,"},
        {"#> set_unit(1e3)\n" SKAMPI_RESULT("4 0.7 0.1 5 0.7 0.6\n"), ",B,2,4,700000.0,"},
    };
    for (size_t index = 0; index < sizeof forms / sizeof *forms; index++)
        assert_contains(compare_skampi(forms[index][0]).out, forms[index][1]);
    assert_contains(compare_skampi(SKAMPI_RESULT("0 9.0 0.1 5" SIXTEEN_QUANTILES)).err,
                    "16 ranks may have had more");
    assert_refused(compare_skampi(SKAMPI_RESULT("0 9.0 0.1 5\n")), "set_max_nr_node_times(0)");
    assert_refused(
        compare_skampi(SKAMPI_RESULT("0 90000.0 0.1 5 1.0 1.0\n") "# duration = 0.01 sec\n"),
        "set_unit");
}

Test(compare, real_skampi_files_are_read_whole)
{
#define SAMPLES SRCDIR "/../shared/samples/skampi"
    if (access(SAMPLES "/sweep.sko", R_OK) != 0)
        cr_skip_test("the SKaMPI samples are absent");
    json_t *document = run_json(MPITARE " compare " SAMPLES "/sweep.sko " SAMPLES
                                        "/sweep_mpip_k0.sko --format json");
    const json_t *rows = json_object_get(document, "overheads");
    cr_assert(json_array_size(rows) == 15);
    cr_assert_float_eq(document_number(json_array_get(rows, 0), "bare_ns"), 1400, 1e-6);
    json_decref(document);
}
