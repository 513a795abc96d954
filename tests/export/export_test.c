#include "tests/foreign/support.h"

TestSuite(export, .init = scratch_enter, .fini = support_forget);

/* MPI_Init takes 1 ms. The send's probe of 4 us delays it, and with it the receive's end. */
static void stage_message(const char *send_name)
{
    stage_begin(2);
    stage_call(0, 4 * US, 10 * US, 11 * US,
               with(staged(send_name, ACTION_SEND, 1, 64), OPERATION_SENDS, 0));
    stage_call(1, 0, 1 * US, 12 * US,
               with(staged("MPI_Recv", ACTION_RECEIVE, 0, 64), OPERATION_RECEIVES, 0));
    stage_end();
}

Test(export, csv_is_net_unless_gross_is_asked_for_and_names_stay_text)
{
    stage_message("=Send, \"x\"");
    const char *out = run_ok(MPITARE " export " STAGED " --to CSV -o calls && cat calls").out;
    assert_contains(out, "rank,thread,function,calls,start_s,end_s,peer,tag,bytes_sent,");
    assert_contains(out, "\n0,0,\"'=Send, \"\"x\"\"\",1,0.001006000,0.001007000,1,0,64,0,\n");
    assert_contains(out, "\n1,0,MPI_Recv,1,0.001001000,0.001008000,0,0,0,64,\n");
    assert_refused("export " STAGED " --to csv --gross -o calls", "--force");
    out = run_ok(MPITARE " export " STAGED " --to csv --gross -o calls --force && cat calls").out;
    assert_contains(out, ",1,0.001006000,0.001011000,1,0,64,0,\n");
    assert_contains(out, "\n1,0,MPI_Recv,1,0.001001000,0.001012000,");
}

Test(export, perfetto_has_an_arrow_from_inside_the_send_to_inside_the_receive)
{
    stage_message("<script>\"\xff");
    json_t *trace = run_json(MPITARE " export " STAGED " --to perfetto -o trace && cat trace"),
           *event;
    size_t index, slices = 0, ends = 0;
    json_array_foreach (json_object_get(trace, "traceEvents"), index, event) {
        char phase = *json_string_value(json_object_get(event, "ph"));
        slices += phase == 'X';
        if (phase != 's' && phase != 'f')
            continue;
        ends++;
        cr_assert_eq(field(event, "pid"), phase == 's' ? 1 : 2);
        assert_near(field(event, "ts"), phase == 's' ? 1006 : 1007.999, 1e-6);
    }
    json_decref(trace);
    cr_assert(slices == 7 && ends == 2);
    assert_contains(run_ok("cat trace").out, "\"name\":\"<script>\\\"?\"");
}

Test(export, bad_usage_names_the_choices)
{
    stage_message("MPI_Send");
    assert_refused("export " STAGED " --to paje -o out", "otf2, perfetto, csv");
    assert_refused("export " STAGED " --to csv", "-o");
    assert_refused("export " STAGED " --to csv -o " STAGED " --force", "replace the input");
    assert_refused("export " STAGED " --to csv -o absent/out", "absent");
}

#ifdef HAVE_OTF2
static void assert_round_trip(const char *options)
{
    const json_t *correction = correct_json("run");
    double messages = field(correction, "messages");
    double time_s = field(correction, *options ? "gross_s" : "net_s");
    run_ok(MPITARE " export run --to otf2 -o out --force %s", options);
    run_ok("! command -v otf2-print || otf2-print -Werror -A out/traces.otf2 > listing");
    /* The simulator's collectives have no bytes, which an archive cannot tell from unknown ones. */
    struct run rows = run("rows() { " MPITARE " show $1 --format csv | cut -d, -f1-4 | "
                          "sed 's/,$/,0/' | sort; }; "
                          "rows run > first && rows out > second && diff first second");
    cr_assert(!rows.status, "%s", rows.out);
    write_table("zeros", "none", 0, NAN);
    correction = correct_json("out --table zeros");
    cr_assert_eq(field(correction, "messages"), messages);
    cr_assert_eq(field(correction, "unmatched_collectives"), 0);
    cr_assert_eq(field(correction, "clock_repairs"), 0);
    cr_assert_eq(doubts(correction, "already_net"), !*options);
    assert_near(field(correction, "gross_s"), time_s, 1e-8);
}

Test(export, otf2_gives_back_the_same_calls_and_messages)
{
    for (uint64_t seed = 1; seed <= 4; seed++) {
        simulated("run", (struct simulation){seed, (uint32_t)(1 + 2 * seed), 2000, WAITING_PATTERNS,
                                             .work_ns = 3000, .before_ns = 300, .after_ns = 200});
        assert_round_trip(seed % 2 ? "" : "--gross");
        cr_assert_eq(field(correct_json("out --table zeros"), "unmatched"), 0);
    }
}

Test(export, otf2_loses_the_wildcards_so_races_refuses_it)
{
    run_ok("cp -r " SRCDIR "/tests/stored/1/recordings/trace-race run");
    run_ok(MPITARE " export run --to otf2 -o out");
    assert_refused("races out", "another tool's file");
    assert_refused("races run out", "another tool's file");
}

Test(export, otf2_replaces_only_an_archive)
{
    stage_message("MPI_Send");
    run_ok(MPITARE " export " STAGED " --to otf2 -o out && touch out/notes");
    assert_refused("export " STAGED " --to otf2 -o out --force", "holds notes");
}
#endif
