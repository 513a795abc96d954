#include "core/files/document.h"
#include "tests/explain/model.h"
#include "tests/replay/stage.h"

static void record_model(size_t rounds)
{
    static const struct statement steps[] = {
        {STEP_WORK, 0, .size = 50 * US}, {STEP_MESSAGE, 0, 2, 1, 8},
        {STEP_WORK, 1, .size = 10 * US}, {STEP_WORK, 2, .size = 45 * US},
        {STEP_CHATTER, 2, .line = 1},    {STEP_MESSAGE, 2, 4, 1, 8},
        {STEP_ALLREDUCE, .line = 10},
    };
    struct error error;
    struct program model = {3, steps, sizeof steps / sizeof *steps, rounds};
    cr_assert_eq(model_record(&model, 200000, "run", &error), 0, "%s", error.text);
}

static void start(void)
{
    scratch_enter();
    record_model(4);
}

TestSuite(explain_command, .init = start, .fini = stage_forget);

#define EXPLAIN MPITARE " explain run "

Test(explain_command, text_ranks_the_findings_and_names_sites_by_offset_without_debug_information)
{
    struct run result = run_ok(EXPLAIN "--faster 0:2 --without-wait mpi_allreduce --all");
    assert_contains(result.out, "  1.  Late sender: 202 us");
    assert_contains(result.out, "waiting  MPI_Recv at model+0x3, on rank 1, 4 times");
    assert_contains(result.out, "late     MPI_Send at model+0x2, on rank 0");
    assert_contains(result.out, "rank 0 computing 2 times as fast");
    assert_contains(result.out, "computing from model+0xa to model+0x2");
    assert_contains(result.out, "makes others wait");
    assert_contains(result.err, "shown as offsets");
    assert_contains(result.out, "Caution: The tare dwarfs the net time");
}

Test(explain_command, json_and_csv_have_the_fields_that_scripts_rely_on)
{
    json_t *document = run_json(EXPLAIN "--format json --latency 2us --bandwidth '8 Gbit/s'");
    const char *kind, *function;
    double net_s, bandwidth;
    cr_assert_eq(json_unpack(document, "{s[{ss ss sn sn sn sn sF}] s[{sF}]}", "waits", "kind",
                             &kind, "function", &function, "file", "line", "cause_file",
                             "cause_line", "net_s", &net_s, "what_if", "bandwidth_bytes_per_s",
                             &bandwidth),
                 0);
    cr_assert(!strcmp(kind, "late_sender") && !strcmp(function, "MPI_Recv"));
    assert_near(net_s, 202e-6, 1e-6);
    cr_assert_eq(bandwidth, 1e9);
    json_decref(document);
    const char *csv = run_ok(EXPLAIN "--format csv").out;
    assert_contains(csv, "kind,function,file,line,cause_file,cause_line,net_s,");
    assert_contains(csv, "\nlate_sender,MPI_Recv,,,,,0.000");
}

Test(explain_command, bad_options_are_named_with_their_cause)
{
    static const char *const cases[][2] = {
        {"--latency 2", "with its unit"},
        {"--latency -1us", "with its unit"},
        {"--latency 1us --send-overhead 2us", "a part of the latency"},
        {"--bandwidth 10G", "100Gbit/s"},
        {"--faster 1", "RANK:FACTOR"},
        {"--faster 1:0", "not a speed"},
        {"--faster 3:2", "its ranks are 0 to 2"},
        {"--without-wait nowhere.c:1", "MPI_Recv at model+0x3"},
        {"--hosts a:1,b:1", "2 slots for 3 ranks"},
        {"--hosts a:2,A:2", "named twice"},
        {"--hosts 'a;b:3'", "not a host's name"},
        {"--hosts a:1.5", "the slots of a"},
        {"--hosts ,", "at least one host"},
        {"--host-file hosts", "needs --hosts"},
        {"--graph g --graph-by thread", "call, rank or line"},
    };
    for (size_t index = 0; index < sizeof cases / sizeof *cases; index++) {
        struct run result = run(EXPLAIN "%s", cases[index][0]);
        cr_assert_eq(result.status, 2, "%s", cases[index][0]);
        assert_contains(result.err, cases[index][1]);
    }
}

Test(explain_command, sums_are_refused)
{
    stage_begin(1)->detail = DETAIL_COUNT;
    stage_record(0, (struct record){RECORD_CALIBRATION, .calibration = {0}});
    stage_end();
    struct run result = run(MPITARE " explain " STAGED);
    cr_assert_eq(result.status, 2);
    assert_contains(result.err, "-m trace");
}

Test(explain_command, the_graph_is_summed_as_it_grows_and_never_replaces_a_file_unasked)
{
    assert_contains(run_ok(EXPLAIN "--graph tasks.dot").err, "by call");
    cr_assert_str_eq(run_ok("grep -c 'label=\"8 B' tasks.dot").out, "8\n");
    cr_assert_str_eq(run_ok("grep -c '50.0 us, then.*fillcolor' tasks.dot").out, "4\n");
    assert_contains(run(EXPLAIN "--graph tasks.dot").err, "--force");
    record_model(1000);
    assert_contains(run_ok(EXPLAIN "--graph tasks.dot --force").err, "by rank");
    assert_contains(run_ok("cat tasks.dot").out, "1000 x 8 B\\nwaited 50.5 ms");
    assert_contains(run_ok(EXPLAIN "--graph lines.dot --graph-by line").err, "by line");
    assert_contains(run(EXPLAIN "--graph large.dot --graph-by call").err, "too much to draw");
    cr_assert_neq(run("test -e large.dot").status, 0);
    if (!run("command -v dot").status)
        cr_assert_str_eq(run_ok("dot -Tsvg -O tasks.dot lines.dot").err, "");
}

Test(explain_command, the_busiest_rank_gets_the_fast_host)
{
    struct run result = run_ok(EXPLAIN "--hosts 'slow:2:0.5,\r\nfast:1:4' --host-file hosts");
    assert_contains(result.out, "messages between hosts are taken to be as fast");
    assert_contains(result.out, "0.5  1-2\n");
    cr_assert_str_eq(run_ok("cat hosts").out, "fast\nslow\nslow\n");
    json_t *document = run_json(EXPLAIN "--hosts slow:2:0.5,fast:1:4 --format json");
    const json_t *allocation = json_object_get(document, "allocation");
    assert_near(document_number(allocation, "net_s"), 4 * 91e-6, 4e-6);
    assert_near(document_number(allocation, "in_order_s"), 4 * 121e-6, 4e-6);
    json_decref(document);
}

Test(explain_command, an_otf2_archive_gives_the_same_waits)
{
#ifndef HAVE_OTF2
    cr_skip_test("built without OTF2");
#endif
    run_ok(MPITARE " export run --to otf2 -o archive");
    json_t *document = run_json(MPITARE " explain archive --format json");
    const json_t *first = json_array_get(json_object_get(document, "waits"), 0);
    cr_assert_str_eq(document_text(first, "kind"), "late_sender");
    assert_near(document_number(first, "net_s"), 202e-6, 1e-6);
    json_decref(document);
}
