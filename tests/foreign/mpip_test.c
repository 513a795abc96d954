#include "tests/foreign/support.h"

/* Both tasks make 1,000 calls; with stack walks, 95% of a probe lies inside the reported times. */
static const char report[] =
    "@ mpiP\n"
    "@ Command : ./solver \n"
    "@ Version                  : 3.5.0\n"
    "@ MPI Task Assignment      : 0 left\n"
    "@ MPI Task Assignment      : 1 right\n"
    "\n"
    "@--- MPI Time (seconds) ---\n"
    "Task    AppTime    MPITime     MPI%\n"
    "   0       0.05       0.02    40.00\n"
    "   1       0.05       0.04    80.00\n"
    "   *        0.1       0.06    60.00\n"
    "@--- Callsites: 2 ---\n"
    " ID Lev File/Address        Line Parent_Funct             MPI_Call\n"
    "  1   0 =a,b.c                51 main                     Send\n"
    "  2   0 0x7f343ea23076           [unknown]                Recv\n"
    "@--- Aggregate Time (top twenty, descending, milliseconds) ---\n"
    "Call                 Site       Time    App%    MPI%      Count    COV\n"
    "Recv                    2         40   40.00   66.67       1000   0.00\n"
    "Send                    1         20   20.00   33.33       1000   0.00\n"
    "@--- Callsite Time statistics (all, milliseconds): 2 ---\n"
    "Name              Site Rank  Count      Max     Mean      Min   App%   MPI%\n"
    "Recv                 2    1   1000      0.5     0.04     0.03  80.00 100.00\n"
    "Recv                 2    *   1000      0.5     0.04     0.03  40.00  66.67\n"
    "\n"
    "Send                 1    0   1000     0.03     0.02    0.009  40.00 100.00\n"
    "Send                 1    *   1000     0.03     0.02    0.009  20.00  33.33\n"
    "@--- Callsite Message Sent statistics (all, sent bytes) ---\n"
    "Name              Site Rank   Count       Max      Mean       Min       Sum\n"
    "Send                 1    0    1000        64        64        64   6.4e+04\n"
    "@--- End of Report ---\n";

static void set_up(void)
{
    scratch_enter();
    write_text("report", report);
    write_table("table", "none trace libmpip", 10000, NAN);
}

TestSuite(mpip, .init = set_up, .fini = support_forget);

Test(mpip, a_report_is_known_by_its_content_and_shown_by_site)
{
    const char *out = run_ok(MPITARE " show report --by site --format csv").out;
    assert_contains(out, "\n0,MPI_Send,1000,64000,0.02,");
    assert_contains(out, ",\"'=a,b.c:51\",\"'=a,b.c\",51,");
    assert_contains(out, "\n1,MPI_Recv,1000,0,0.04,");
    cr_assert(!strstr(out, "MPI_Finalize"));
}

Test(mpip, the_bounds_are_as_wide_as_the_summed_probes)
{
    const json_t *correction = correct_json("report --table table");
    assert_near(field(correction, "net_low_s"), 0.03, 1e-9);
    assert_near(field(correction, "net_s"), 0.04, 1e-9);
    assert_near(field(correction, "net_high_s"), 0.05, 1e-9);
    assert_near(function_field(correction, "MPI_Send", "gross_s"), 0.02, 1e-9);
    assert_near(function_field(correction, "MPI_Send", "net_s"), 0.0105, 1e-9);
    cr_assert_eq(field(correction, "calls"), 2000);
}

/* Task 0's sends took 20 us, of which a bare send is 1; task 1's receives clearly waited. */
Test(mpip, a_heavy_probe_is_scaled_to_what_the_quickest_calls_took)
{
    write_text("table",
               "{\"format\":\"mpitare-table\",\"version\":1,"
               "\"network\":[{\"send_overhead_ns\":1000}],"
               "\"monitors\":[{\"monitor\":\"mpiP\",\"costs\":["
               "{\"function\":\"MPI_Send\",\"ranks\":2,\"bytes\":8,\"cost_ns\":15000},"
               "{\"function\":\"MPI_Recv\",\"ranks\":2,\"bytes\":8,\"cost_ns\":15000}]}]}");
    const json_t *ranks = json_object_get(correct_json("report --table table"), "ranks");
    assert_near(field(json_array_get(ranks, 0), "probes_s"), 0.020, 1e-9);
    assert_near(field(json_array_get(ranks, 1), "probes_s"), 0.015, 1e-9);
}

Test(mpip, the_output_has_net_times_in_the_same_columns_and_is_not_corrected_twice)
{
    run_ok(MPITARE " correct report --table table -o net");
    const char *out = run_ok("cat net").out;
    assert_contains(out, "\n@ Corrected                : ");
    assert_contains(out, "\n   0       0.04     0.0105    26.25\n");
    assert_contains(out,
                    "\nRecv                    2       30.5   38.12   74.39       1000   0.00\n");
    assert_contains(
        out, "\nSend                 1    0   1000   0.0205   0.0105        0  26.25 100.00\n");
    const json_t *again = correct_json("net --table table -o again");
    cr_assert(doubts(again, "already_net") && field(again, "tare_s") == 0);
    run_ok("cmp net again");
}

Test(mpip, a_table_of_zeros_adds_only_the_note)
{
    write_table("zeros", "none", 0, NAN);
    run_ok("sed 's/$/\\r/' report > windows && " MPITARE " correct windows --table zeros -o net");
    run_ok("grep -v '^@ Corrected' net | cmp - windows");
}

Test(mpip, costs_beyond_the_times_leave_nothing_negative)
{
    write_table("heavy", "mpiP", 1e6, NAN);
    const json_t *correction = correct_json("report --table heavy -o net");
    cr_assert(doubts(correction, "misfit") && field(correction, "net_low_s") >= 0);
    cr_assert_eq(function_field(correction, "MPI_Recv", "net_s"), 0);
    cr_assert_neq(run("grep ' -[0-9]' net").status, 0);
}

Test(mpip, the_tables_monitor_is_chosen_or_asked_for)
{
    assert_refused("correct report", "give --table");
    write_table("two", "mpiP mpiP-k0", 1, NAN);
    assert_refused("correct report --table two", "--monitor from 'mpiP', 'mpiP-k0'");
    assert_refused("correct report --table two --monitor tau", "no monitor 'tau'");
    cr_assert_gt(field(correct_json("report --table two --monitor mpiP-k0"), "tare_s"), 0);
    write_table("other", "none trace", 1, NAN);
    assert_contains(run_ok(MPITARE " correct report --table other").out, "those of 'trace'");
}

Test(mpip, damage_is_named_and_nothing_is_overwritten)
{
    run_ok(
        "head -n 22 report > cut; sed 's/0.04     0.03/0,04     0.03/' report > comma; "
        "sed 's/(all, milli/(all callsites, milli/' report > concise; cat report report > twice");
    assert_refused("show cut", "cut short");
    assert_refused("show comma", "comma:22: Mean is '0,04'");
    assert_refused("show concise", "without -c");
    assert_refused("show twice", "a second report");
    assert_refused("correct report --table table -o cut", "--force");
    assert_refused("correct report --table table -o ./report --force", "replace the input");
    run_ok(MPITARE " correct report --table table -o cut --force && grep -q Corrected cut");
}

static void edit_report(const char *script)
{
    run_ok("sed -i '%s' report", script);
}

#define WITH_OPTIONS(options) "s|^@ Version.*|@ MPIP env var : " options "|"

Test(mpip, the_calls_that_a_threshold_hides_are_counted_from_the_totals)
{
    edit_report("/^Send  *1  *0 .*100.00/d");
    const json_t *correction = correct_json("report --table table");
    cr_assert(doubts(correction, "totals") && field(correction, "calls") == 1000);
    assert_contains(run_ok(MPITARE " show report").err, "states 1000 calls at site 1");
    edit_report(WITH_OPTIONS("-n -t 10"));
    correction = correct_json("report --table table -o net");
    cr_assert(doubts(correction, "threshold") && !doubts(correction, "totals"));
    assert_near(field(correction, "net_low_s"), 0.03, 1e-9);
    assert_contains(run_ok(MPITARE " show report --format csv").out,
                    "\n0,MPI_Send,1000,64000,0.02,");
    assert_contains(run_ok("cat net").out, "\n   0       0.04     0.0105    26.25\n");
    edit_report("/^Send  *1  *0 /d");
    cr_assert_eq(field(correct_json("report --table table"), "calls"), 2000);
}

Test(mpip, sites_that_miss_their_tasks_time_are_told)
{
    cr_assert(!doubts(correct_json("report --table table"), "totals"));
    edit_report("s/0.05       0.02/0.05       0.03/");
    cr_assert(doubts(correct_json("report --table table"), "totals"));
}

Test(mpip, sizes_come_from_every_list_and_are_unknown_where_mpip_takes_none)
{
    static const char *const cases[][2] = {
        {"s/Send/Put/;s/Message Sent stat/RMA stat/", "\n0,MPI_Put,1000,64000,0.02,,,9e-6,3e-5,,"},
        {"s/Send/Get/;s/Message Sent stat/RMA stat/", "\n0,MPI_Get,1000,0,0.02,,,9e-6,3e-5,64000,"},
        {"s/Send/File_write_at/;s|Message Sent stat|I/O stat|",
         "\n0,MPI_File_write_at,1000,64000,"},
        {"s/Recv/Alltoallv/", "\n1,MPI_Alltoallv,1000,,"},
    };
    for (size_t index = 0; index < sizeof cases / sizeof *cases; index++)
        assert_contains(
            run_ok("sed '%s' report >case && " MPITARE " show case --format csv", cases[index][0])
                .out,
            cases[index][1]);
}

Test(mpip, options_are_read_as_mpip_reads_them)
{
    edit_report("s/0.03     0.02    0.009/0.03    0.000    0.000/");
    run_ok("cp report plain");
    edit_report(WITH_OPTIONS("-ne"));
    edit_report("s/   1000 / 100000 /");
    assert_near(function_field(correct_json("report --table table"), "MPI_Send", "gross_s"), 0.02,
                1e-9);
    run_ok("sed '" WITH_OPTIONS("-f -old") "' plain >report");
    cr_assert(!doubts(correct_json("report --table table"), "paused"));
    run_ok("sed '" WITH_OPTIONS("-k1,-o") "' plain >report");
    cr_assert(doubts(correct_json("report --table table"), "paused"));
}

Test(mpip, a_table_from_the_other_stack_setting_is_told)
{
    write_table("light", "mpiP", 165, NAN);
    cr_assert(doubts(correct_json("report --table light"), "settings"));
    cr_assert(!doubts(correct_json("report --table table"), "settings"));
    edit_report("/^@--- Callsites/,/unknown/d");
    cr_assert(!doubts(correct_json("report --table light"), "settings"));
    cr_assert(doubts(correct_json("report --table table"), "settings"));
}

Test(mpip, real_reports_hold_the_programs_calls)
{
    skip_without_samples();
    write_table("zeros", "mpiP", 0, NAN);
    static const char *const names[] = {"k0", "default", "noaslr"};
    for (size_t index = 0; index < 3; index++) {
        run_ok("cp " SAMPLES "/halo/mpip/halo.%s.mpiP real", names[index]);
        const json_t *correction = correct_json("real --table zeros -o net --force");
        cr_assert_eq(function_field(correction, "MPI_Isend", "calls"), 8000);
        cr_assert_eq(function_field(correction, "MPI_Bcast", "calls"), 82);
        run_ok("grep -v '^@ Corrected' net | cmp - real");
    }
}
