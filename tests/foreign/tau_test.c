#include "tests/foreign/support.h"

#include <stdio.h>

/* In microseconds. A run of 10 ms, in which `solve` makes all the calls. */
static const char timers[] =
    "\".TAU application\" 1 3 1000 13000 0 GROUP=\"TAU_DEFAULT\" \n"
    "\"MPI_Init()  \" 1 0 2000 2000 0 GROUP=\"MPI\" \n"
    "\"solve \"x\" \" 1 1000 4000 9000 0 GROUP=\"TAU_USER\" \n"
    "\"MPI_Allreduce()  \" 1000 1000 3000 5000 0 GROUP=\"MPI\" \n"
    "\"MPI Collective Sync  \" 1000 0 2000 2000 0 GROUP=\"MPI\" \n"
    "\"solve \"x\"  => MPI_Allreduce()  \" 1000 1000 3000 5000 0 GROUP=\"TAU_CALLPATH|MPI\" \n"
    "\"MPI_Finalize()  \" 1 0 1000 1000 0 GROUP=\"MPI\" \n"
    "0 aggregates\n1 userevents\n# eventname numevents max min mean sumsqr\n"
    "\"Message size for all-reduce\" 1000 8 8 8 64000\n";

static void write_profile(const char *path, const char *compensated)
{
    char text[2048];
    snprintf(text, sizeof text,
             "7 templated_functions_MULTI_TIME\n# Name Calls Subrs Excl Incl ProfileCalls # "
             "<metadata><attribute><name>TAU_COMPENSATE</name><value>%s</value></attribute>"
             "</metadata>\n%s",
             compensated, timers);
    write_text(path, text);
}

static void set_up(void)
{
    scratch_enter();
    run_ok("mkdir run");
    write_profile("run/profile.0.0.0", "off");
    write_profile("run/profile.1.0.0", "off");
    write_table("table", "TAU", 2500, NAN);
}

TestSuite(tau, .init = set_up, .fini = support_forget);

Test(tau, a_collective_holds_taus_barrier_and_paths_count_once)
{
    const json_t *correction = correct_json("run --table table");
    cr_assert_eq(field(correction, "calls"), 2004);
    assert_near(field(correction, "gross_s"), 0.010, 1e-9);
    assert_near(field(correction, "net_low_s"), 0.005, 1e-9);
    assert_near(function_field(correction, "MPI_Allreduce", "gross_s"), 0.010, 1e-9);
    assert_near(function_field(correction, "MPI_Allreduce", "net_s"), 0.008, 1e-9);
    cr_assert(doubts(correction, "regions"));
}

Test(tau, callers_lose_their_callees_probes)
{
    write_table("table", "TAU", 2500, 100000);
    cr_assert(!doubts(correct_json("run --table table -o net"), "regions"));
    const char *out = run_ok("cat net/profile.1.0.0").out;
    assert_contains(out, "\n\"MPI_Allreduce()  \" 1000 1000 2400 4000 0 GROUP=\"MPI\" \n");
    assert_contains(out, "\n\"MPI Collective Sync  \" 1000 0 1600 1600 0");
    assert_contains(out, " => MPI_Allreduce()  \" 1000 1000 2400 4000 0");
    assert_contains(out, "\n\"solve \"x\" \" 1 1000 2460 6460 0");
    assert_contains(out, "\n\"MPI_Init()  \" 1 0 2000 2000 0");
    assert_contains(out, "\"Message size for all-reduce\" 1000 8 8 8 64000\n");
    assert_near(field(correct_json("net"), "gross_s"), 0.0074, 1e-4);
}

Test(tau, regions_are_listed_as_the_corrected_profile_has_them)
{
    run_ok("sed -i 's/solve \"x\" /solve(int) [{a.cpp} {7,0}] [THROTTLED]/' run/*");
    write_table("table", "TAU", 2500, 100000);
    const json_t *correction = correct_json("run --table table");
    cr_assert_eq(region_field(correction, "solve(int)", "visits"), 2);
    cr_assert_eq(region_field(correction, "solve(int)", "line"), 7);
    assert_near(region_field(correction, "solve(int)", "gross_s"), 0.008, 1e-9);
    assert_near(region_field(correction, "solve(int)", "net_s"), 2 * 0.00246, 1e-9);
}

Test(tau, a_region_that_is_all_hooks_shows_their_speed)
{
    run_ok("sed -i 's/^7 /8 /; /^0 agg/i \"tiny\" 10000 0 240 240 0 GROUP=\"TAU_USER\"' run/*");
    write_table("table", "TAU", 0, 100);
    const json_t *correction = correct_json("run --table table");
    cr_assert(doubts(correction, "speed"));
    /* 24 ns lie inside each visit, which are 40% of its hooks. */
    assert_near(field(correction, "tare_s"), 10000 * 60e-9, 1e-6);
    /* That it is slower than the table may be its own work. */
    write_table("table", "TAU", 0, 40);
    assert_near(field(correct_json("run --table table"), "tare_s"), 10000 * 40e-9, 1e-6);
}

Test(tau, a_compensated_profile_is_not_corrected_twice)
{
    write_profile("run/profile.0.0.0", "on");
    assert_refused("correct run --table table", "only one is compensated");
    write_profile("run/profile.1.0.0", "on");
    const json_t *correction = correct_json("run --table table -o net");
    cr_assert(doubts(correction, "already_net") && field(correction, "tare_s") == 0);
    run_ok("diff -r run net");
}

Test(tau, other_ranks_share_what_only_rank_0_states)
{
    write_profile("run/profile.0.0.0", "on");
    run_ok("sed -i 's|<metadata>.*</metadata>|<metadata></metadata>|' run/profile.1.0.0");
    cr_assert(doubts(correct_json("run"), "already_net"));
    cr_assert(json_is_null(json_object_get(correct_json("run"), "hosts")));
    for (int rank = 0; rank < 2; rank++) {
        run_ok("sed -i 's|<metadata>|&<attribute><name>Hostname</name><value>node%d</value>"
               "</attribute>|' run/profile.%d.0.0",
               rank, rank);
        cr_assert_eq(field(correct_json("run"), "hosts"), rank + 1);
    }
}

Test(tau, timers_that_miss_their_own_total_and_filters_are_told)
{
    cr_assert(!doubts(correct_json("run --table table"), "totals"));
    run_ok("sed -i 's/ 4000 9000 / 3000 9000 /' run/profile.1.0.0");
    cr_assert(doubts(correct_json("run --table table"), "totals"));
    assert_contains(run_ok(MPITARE " show run").err, "profile.1.0.0 come to 12");
    run_ok("sed -i 's/TAU_COMPENSATE.*off/TAU_DEPTH_LIMIT<\\/name><value>3/' run/profile.0.0.0");
    cr_assert(doubts(correct_json("run --table table"), "filtered"));
}

Test(tau, its_other_outputs_are_refused_by_the_setting_that_made_them)
{
    static const char *const outputs[][2] = {
        {"tauprofile.xml", "TAU_PROFILE_FORMAT=merged"},
        {"snapshot.0.0.0", "TAU_PROFILE_FORMAT=snapshot"},
        {"tautrace.0.0.0.trc", "TAU_TRACE_FORMAT=otf2"},
        {"dump.0.0.0", "files of a dump"},
        {"MULTI__PAPI_TOT_INS", "MULTI__TIME"},
    };
    for (size_t index = 0; index < sizeof outputs / sizeof *outputs; index++) {
        run_ok("rm -rf other && mkdir other && echo x >other/%s", outputs[index][0]);
        assert_refused("show other", outputs[index][1]);
        assert_refused("show other/*", outputs[index][1]);
    }
    run_ok("sed -i s/MULTI_TIME/MULTI_LINUX_TIMERS/ run/* && " MPITARE " show run");
    run_ok("sed -i s/MULTI_LINUX_TIMERS/MULTI_CPU_TIME/ run/*");
    assert_refused("show run", "it measures CPU_TIME");
}

Test(tau, threads_are_summed_apart_from_wall_time_and_lost_ranks_are_told)
{
    run_ok("cd run && mv profile.1.0.0 profile.2.0.0 && cp profile.0.0.0 profile.0.0.1");
    struct run shown = run_ok(MPITARE " show run/profile.0.0.0");
    assert_contains(shown.out, "time in MPI, threads summed");
    assert_contains(shown.err, "rank 1: it left no file");
    cr_assert(json_is_false(json_object_get(correct_json("run --table table"), "complete")));
}

Test(tau, damage_is_named_and_only_profiles_are_replaced)
{
    run_ok("mkdir kept && touch kept/notes");
    assert_refused("correct run --table table -o kept --force", "holds notes");
    assert_refused("correct run --table table -o run --force", "replace the input");
    run_ok("sed -i 6,20d run/profile.1.0.0");
    assert_refused("show run", "profile.1.0.0:5: it is cut short, after 3 of 7");
    run_ok("sed -i s/MULTI_TIME/MULTI_PAPI_TOT_INS/ run/profile.0.0.0");
    assert_refused("show run", "it measures PAPI_TOT_INS");
}

Test(tau, real_profiles_come_back_the_same_from_a_table_of_zeros)
{
    skip_without_samples();
    write_table("zeros", "TAU", 0, 0);
    const json_t *correction = correct_json(SAMPLES "/tau-profile --table zeros -o net");
    cr_assert_eq(json_array_size(json_object_get(correction, "ranks")), 4);
    cr_assert_eq(function_field(correction, "MPI_Bcast", "calls"), 4);
    run_ok("sed 's|<attribute><name>mpitare<.*</attribute>||' net/profile.3.0.0 | cmp - " SAMPLES
           "/tau-profile/profile.3.0.0");
    cr_assert_eq(
        function_field(correct_json(SAMPLES "/halo/tau --table zeros"), "MPI_Irecv", "calls"),
        8000);
    cr_assert(doubts(correct_json(SAMPLES "/halo/tau-compensated --table table"), "already_net"));
}
