#include "analysis/foreign/speed.h"
#include "tests/foreign/forge.h"
#include "tests/foreign/support.h"

#include <signal.h>

/* Each half of a round trip is 2 us of work, 400 ns of flight and 100 ns in the receive. */
#define TRIPS 50
#define BARE_NS (TRIPS * 5000)

static void set_up(void)
{
    scratch_enter();
    write_table("table", "none libscorep", 1000, NAN);
    write_table("zeros", "none", 0, NAN);
}

TestSuite(otf2, .init = set_up, .fini = support_forget);

static void forged(const char *folder, struct forgery forgery)
{
    struct error error;
    run_ok("rm -rf %s", folder);
    forgery.round_trips = forgery.round_trips ? forgery.round_trips : TRIPS;
    cr_assert(!forge(folder, forgery, &error), "%s", error.text);
}

static void assert_same_content(const char *first, const char *second)
{
    if (run("command -v otf2-print").status)
        cr_skip_test("otf2-print is not installed");
    struct run result =
        run("list() { otf2-print -G $1/*.otf2 && otf2-print $1/*.otf2; }; "
            "list %s >first 2>log && list %s >second 2>log && grep -q ^LEAVE first && "
            "diff first second",
            first, second);
    cr_assert(!result.status, "%.2000s", result.out);
}

Test(otf2, the_corrected_archive_is_the_one_that_no_probe_would_have_left)
{
    const struct forgery forgeries[] = {
        {0},
        {.ticks_per_ns = 3, .offset_ticks = UINT64_C(1) << 62},
        {.worker = true},
        {.mapped = true, .round_trips = 1000}, /* so long that only its ends are surveyed */
        {.bridged = true},
        {.asks_outside = true},
        {.nonblocking = true},
    };
    for (size_t index = 0; index < sizeof forgeries / sizeof *forgeries; index++) {
        struct forgery forgery = forgeries[index];
        forged("bare", forgery);
        forgery.cost_ns = 1000;
        forged("gross", forgery);
        const json_t *correction = correct_json("gross --table table -o net --force");
        double trips = forgery.round_trips ? (double)forgery.round_trips : TRIPS;
        assert_ns(field(correction, "net_s"), trips * BARE_NS / TRIPS);
        cr_assert(field(correction, "messages") == 2 * trips &&
                  field(correction, "unmatched") == 0);
        assert_same_content("bare", "net");
    }
    const json_t *again = correct_json("net/traces.otf2 --table table");
    cr_assert(doubts(again, "already_net") && field(again, "tare_s") == 0);
}

Test(otf2, a_rank_may_receive_on_another_thread_than_it_sends_on)
{
    forged("gross", (struct forgery){.cost_ns = 1000, .relayed = true});
    const json_t *correction = correct_json("gross --table table -o net");
    cr_assert(field(correction, "messages") == 2 * TRIPS && field(correction, "unmatched") == 0);
    cr_assert_eq(field(json_array_get(json_object_get(correction, "ranks"), 0), "threads"), 2);
    double net_s = field(correction, "net_s");
    /* That the first thread waited for the second is not in the archive. */
    cr_assert(doubts(correction, "threads") && net_s < field(correction, "gross_s"));
    cr_assert(field(correction, "net_low_s") * 1e9 <= BARE_NS && BARE_NS <= net_s * 1e9);
    correction = correct_json("net");
    cr_assert(field(correction, "clock_repairs") == 0 && field(correction, "unmatched") == 0);
    assert_ns(field(correction, "gross_s"), net_s * 1e9);
}

Test(otf2, an_archive_with_no_init_runs_from_its_first_region_to_its_last)
{
    forged("gross", (struct forgery){.cost_ns = 1000, .unbracketed = true, .round_trips = 1000});
    const json_t *correction = correct_json("gross --table table");
    cr_assert(json_is_true(json_object_get(correction, "complete")));
    assert_near(field(correction, "net_s") * 1e9, 1000 * 5000 + 2000, 500);
}

/* A forged tracer's record takes 30% of its cost. */
Test(otf2, an_old_table_is_scaled_to_the_speed_that_the_archive_shows)
{
    write_text("table", "{\"format\":\"mpitare-table\",\"version\":1,\"monitors\":[{"
                        "\"monitor\":\"scorep\",\"costs\":[{\"function\":\"MPI_Send\",\"ranks\":2,"
                        "\"bytes\":8,\"cost_ns\":1000,\"record_ns\":300}]}]}");
    for (uint64_t cost_ns = 600; cost_ns <= 1800; cost_ns += 400) {
        forged("gross", (struct forgery){.cost_ns = cost_ns, .round_trips = 2000});
        const json_t *correction = correct_json("gross --table table");
        assert_near(field(correction, "net_s") * 1e9, 2000 * 5000, 2000 * 10);
        cr_assert_eq(doubts(correction, "speed"), cost_ns != 1000);
    }
}

Test(otf2, a_tracer_shows_its_speed_unless_its_events_share_their_times)
{
    cr_assert_null(speed_list_records("."));
    run_ok("mkdir deep");
    forged("deep/gross", (struct forgery){.cost_ns = 500, .round_trips = 100, .flush_ns = 9000});
    json_t *rows = speed_list_records(".");
    cr_assert_eq(json_array_size(rows), 3);
    for (size_t index = 0; index < 3; index++)
        assert_near(field(json_array_get(rows, index), "record_ns"), index < 2 ? 150 : 2000, 1e-6);
    json_decref(rows);
    forged("deep/gross", (struct forgery){.round_trips = 100});
    rows = speed_list_records(".");
    cr_assert_eq(json_array_size(rows), 1, "only the region is left");
    json_decref(rows);
}

Test(otf2, a_table_of_zeros_changes_nothing)
{
    forged("gross", (struct forgery){.cost_ns = 70,
                                     .region_ns = 30,
                                     .ticks_per_ns = 7,
                                     .flush_ns = 900,
                                     .polling = true,
                                     .worker = true});
    run_ok(MPITARE " correct gross --table zeros -o net");
    assert_same_content("gross", "net");
}

Test(otf2, user_regions_lose_their_probes_only_if_the_table_has_their_cost)
{
    forged("gross", (struct forgery){.cost_ns = 1000, .region_ns = 300});
    const json_t *correction = correct_json("gross --table table");
    cr_assert(doubts(correction, "regions"));
    assert_ns(field(correction, "net_s"), BARE_NS + 2 * TRIPS * 300);
    write_table("table", "scorep", 1000, 300);
    correction = correct_json("gross --table table -o net");
    cr_assert(!doubts(correction, "regions"));
    assert_ns(field(correction, "net_s"), BARE_NS);
    assert_ns(field(correct_json("net"), "gross_s"), BARE_NS);
}

Test(otf2, regions_are_listed_with_the_tare_that_lies_in_them)
{
    forged("gross", (struct forgery){.cost_ns = 1000, .region_ns = 300});
    write_table("table", "scorep", 1000, 300);
    const json_t *correction = correct_json("gross --table table");
    cr_assert_eq(region_field(correction, "work", "visits"), 2 * TRIPS);
    assert_ns(region_field(correction, "work", "gross_s"), 2 * TRIPS * 2180);
    assert_ns(region_field(correction, "work", "net_s"), 2 * TRIPS * 2030);
    json_t *explanation = run_json(MPITARE " explain gross --table table --format json");
    assert_ns(field(json_array_get(json_object_get(explanation, "hotspots"), 0), "net_s"),
              2 * TRIPS * 2030);
    json_decref(explanation);
}

Test(otf2, the_quickest_visits_show_the_hooks_speed_unless_they_must_hold_work)
{
    forged("gross", (struct forgery){.cost_ns = 1000, .region_ns = 300});
    write_table("table", "scorep", 1000, 200);
    run_ok("sed 's/\"region_ns\"/\"region_record_ns\": 1453.3333333, &/' table >slower");
    const json_t *correction = correct_json("gross --table slower");
    cr_assert(doubts(correction, "speed"));
    assert_ns(field(correction, "net_s"), BARE_NS);
    run_ok("sed 's/\"region_ns\"/\"region_record_ns\": 100, &/' table >far");
    assert_ns(field(correct_json("gross --table far"), "net_s"), BARE_NS + 2 * TRIPS * 100);
}

Test(otf2, a_visit_after_long_work_costs_more_of_the_cold_figure)
{
    forged("gross", (struct forgery){.cost_ns = 1000, .region_ns = 300});
    write_table("table", "scorep", 1000, 100);
    run_ok("sed -i 's/\"region_ns\"/\"region_cold_ns\": 1100, &/' table");
    assert_ns(region_field(correct_json("gross --table table"), "work", "tare_s"),
              2 * TRIPS * (50 + 1000 * 2180 / 100e3));
}

Test(otf2, a_recorded_flush_is_taken_off)
{
    forged("gross", (struct forgery){.cost_ns = 1000, .flush_ns = 1000000});
    assert_ns(field(correct_json("gross --table table"), "net_s"), BARE_NS);
}

Test(otf2, a_spin_is_corrected_as_a_wait_and_every_poll_survives)
{
    write_table("table", "scorep", 200, NAN);
    forged("gross", (struct forgery){.cost_ns = 200, .polling = true});
    const json_t *correction = correct_json("gross --table table -o net");
    double calls = field(correction, "calls"), net_s = field(correction, "net_s");
    assert_near(net_s * 1e9, BARE_NS, 0.05 * BARE_NS);
    correction = correct_json("net");
    cr_assert(field(correction, "calls") == calls && field(correction, "clock_repairs") == 0);
    assert_ns(field(correction, "gross_s"), net_s * 1e9);
}

Test(otf2, receives_that_never_complete_are_counted_and_widen_the_interval)
{
    forged("gross", (struct forgery){.cost_ns = 1000, .nonblocking = true, .uncompleted = true});
    const json_t *correction = correct_json("gross --table table");
    cr_assert(doubts(correction, "dependencies"));
    cr_assert_eq(field(correction, "unmatched"), 4 * TRIPS);
    cr_assert_leq(field(correction, "net_low_s") * 1e9, BARE_NS);
    cr_assert_geq(field(correction, "net_high_s"), field(correction, "gross_s"));
}

Test(otf2, a_receive_before_its_send_is_repaired)
{
    forged("gross", (struct forgery){.skew_ns = 20000});
    const json_t *correction = correct_json("gross --table zeros -o net");
    cr_assert(field(correction, "clock_repairs") >= 1 && field(correction, "unmatched") == 0);
    assert_near(field(correction, "largest_repair_s"), 20e-6, 1e-6);
    cr_assert(!doubts(correction, "clocks"));
    cr_assert_eq(field(correct_json("net"), "clock_repairs"), 0);
}

Test(otf2, clocks_that_drift_apart_after_the_start_are_told)
{
    forged("gross", (struct forgery){.skew_ns = 10, .drift_ns = 500});
    cr_assert(doubts(correct_json("gross --table zeros"), "clocks"));
}

Test(otf2, calls_outside_the_run_do_not_lengthen_it_in_any_command)
{
    for (uint64_t trips = 10; trips <= 1000; trips *= 100) {
        forged("gross", (struct forgery){.asks_outside = true, .round_trips = trips});
        assert_run_length("gross", "--table zeros", (double)trips * BARE_NS / TRIPS);
        struct run exported = run_ok(MPITARE " export gross --gross --to csv -o calls --force && "
                                             "! grep MPI_Initialized calls");
        assert_contains(exported.err, "are left out: 4, such as MPI_Initialized");
    }
}

Test(otf2, the_messages_bound_the_clocks_however_far_apart_ranks_leave_init)
{
    for (uint64_t skew_ns = 0; skew_ns <= 30000; skew_ns += 30000) {
        forged("gross", (struct forgery){.init_spread_ns = 100000, .skew_ns = skew_ns});
        const json_t *correction = correct_json("gross --table zeros");
        assert_ns(field(correction, "clock_error_s"), (double)skew_ns + 500);
        cr_assert(!doubts(correction, "clocks"));
        assert_run_length("gross", "--table zeros", field(correction, "gross_s") * 1e9);
    }
    forged("gross", (struct forgery){.init_spread_ns = 100000, .barriers = true});
    assert_ns(field(correct_json("gross --table zeros"), "clock_error_s"), 500);
}

Test(otf2, sizes_that_an_archive_lacks_are_not_zero)
{
    for (int uncompleted = 0; uncompleted < 2; uncompleted++) {
        forged("gross", (struct forgery){.nonblocking = true, .uncompleted = uncompleted});
        const char *out = run_ok(MPITARE " show gross --format csv | cut -d, -f1-4,10").out;
        assert_contains(out, uncompleted ? "\n0,MPI_Wait,50,0,\n" : "\n0,MPI_Wait,50,0,400\n");
        assert_contains(out, "\n0,MPI_Send,50,400,0\n");
    }
}

Test(otf2, no_wait_is_longer_than_all_ranks_run)
{
    forged("gross", (struct forgery){.skew_ns = 100000});
    json_t *explanation = run_json(MPITARE " explain gross --table zeros --format json");
    double run_s = field(correct_json("gross --table zeros"), "net_high_s");
    const json_t *waits = json_object_get(explanation, "waits");
    cr_assert_gt(json_array_size(waits), 0);
    for (size_t index = 0; index < json_array_size(waits); index++)
        cr_assert_leq(field(json_array_get(waits, index), "net_high_s"), 2 * run_s);
    json_decref(explanation);
}

Test(otf2, an_archive_that_miscounts_its_events_is_read_whole)
{
    for (uint64_t trips = 10; trips <= 1000; trips *= 100)
        for (int64_t miscount = -20; miscount <= 20; miscount += 20) {
            forged("gross", (struct forgery){.miscount = miscount, .round_trips = trips});
            const json_t *correction = correct_json("gross --table zeros -o net --force");
            cr_assert_eq(field(correction, "messages"), 2 * (double)trips);
            cr_assert_eq(doubts(correction, "totals"), miscount > 0);
        }
    run_ok("truncate -s -100 gross/traces/0.evt");
    assert_refused("show gross", "damaged or cut short");
}

Test(otf2, a_pause_is_told)
{
    for (uint64_t trips = 10; trips <= 10000; trips *= 1000) {
        forged("gross", (struct forgery){.paused = true, .round_trips = trips});
        cr_assert(doubts(correct_json("gross --table zeros"), "paused"));
        assert_contains(run_ok(MPITARE " show gross").err, "switched off");
    }
}

Test(otf2, renaming_and_damage_are_named)
{
    forged("gross", (struct forgery){.round_trips = 40000});
    assert_refused("correct gross", "give --table");
    assert_refused("correct gross --table zeros -o gross --force", "replace the input");
    run_ok("cd gross && mv traces.otf2 new.otf2");
    assert_refused("show gross", "renamed");
    run_ok("cd gross && mv traces.def new.def && mv traces new && " MPITARE " show new.otf2");
    run_ok("cp -r gross torn && dd if=gross/new/0.evt of=torn/new/0.evt bs=1M count=1 seek=1 "
           "conv=notrunc");
    assert_refused("show torn", "location 0 is damaged");
    run_ok("truncate -s 2500000 gross/new/0.evt");
    assert_refused("correct gross --table zeros -o net", "0.evt is damaged or cut short");
    run_ok("rm gross/new/0.evt");
    assert_refused("show gross", "0.evt is missing");
    run_ok("truncate -s 60 gross/new.def");
    assert_refused("show gross", "definitions are damaged");
}

Test(otf2, an_output_that_cannot_be_written_whole_is_not_left)
{
    forged("gross", (struct forgery){.round_trips = 40000});
    signal(SIGXFSZ, SIG_IGN);
    struct run result =
        run("trap '' XFSZ; ulimit -f 100; " MPITARE " correct gross --table zeros -o net");
    cr_assert_eq(result.status, 2, "%d: %s", result.status, result.err);
    assert_contains(result.err, "cannot write net");
    cr_assert_neq(run("ls -d net || ls -d mpitare-scratch-*").status, 0);
}

Test(otf2, real_archives_hold_their_facts_and_survive)
{
    skip_without_samples();
    const json_t *correction = correct_json(SAMPLES "/scorep-otf2 --table zeros -o net");
    cr_assert(field(correction, "messages") == 16 && field(correction, "unmatched") == 0);
    assert_same_content(SAMPLES "/scorep-otf2", "net");
    correction = correct_json(SAMPLES "/halo/eztrace --table zeros -o net --force");
    cr_assert_eq(function_field(correction, "MPI_Irecv", "calls"), 1600);
    cr_assert(doubts(correction, "dependencies") && field(correction, "unmatched") == 3200);
    assert_same_content(SAMPLES "/halo/eztrace", "net");
}

#ifdef DEFAULT_MPIEXEC
Test(otf2, eztrace_leaves_dependencies_for_some_calls_only)
{
    if (run("command -v eztrace && ldd " BUILDDIR "/mpitare-workload | grep -q libmpich").status)
        cr_skip_test("EZTrace is not installed for this MPI");
    for (int onesided = 0; onesided < 2; onesided++) {
        run_ok("rm -rf run *_trace truth; EZTRACE_TRACE=mpich " DEFAULT_MPIEXEC " -n 2 " MPITARE
               " record --no-gauge -m preload:libeztrace-mpich.so -o run -- " BUILDDIR
               "/mpitare-workload --milliseconds 20 %s truth",
               onesided ? "onesided" : "pingpong");
        const json_t *correction = correct_json("*_trace --table zeros");
        cr_assert_eq(doubts(correction, "dependencies"), onesided);
        cr_assert_eq(field(correction, "messages") > 0, !onesided);
    }
}
#endif
