/* What other tools' sources were read to need from an export, before they find a wait or an arrow.
 */
#include "tests/foreign/support.h"

#include <inttypes.h>
#include <stdio.h>

TestSuite(export_waits, .init = scratch_enter, .fini = support_forget);

static bool is_phase(const json_t *event, const char *phase)
{
    return !strcmp(json_string_value(json_object_get(event, "ph")), phase);
}

/* Perfetto binds each end of a flow to the innermost slice that is open on its thread. */
static const json_t *slice_around(const json_t *events, const json_t *end)
{
    const json_t *inner = NULL, *event;
    size_t index;
    double time = field(end, "ts");
    json_array_foreach (events, index, event)
        if (is_phase(event, "X") && field(event, "tid") == field(end, "tid") &&
            field(event, "ts") <= time && time < field(event, "ts") + field(event, "dur") &&
            (!inner || field(event, "ts") > field(inner, "ts")))
            inner = event;
    cr_assert(inner, "a flow at %.3f lies in no slice", time);
    return inner;
}

/* ... and turns the flow round if the slice at its start began after that at its end. */
Test(export_waits, perfetto_turns_no_arrow_round)
{
    struct simulated_truth truth =
        simulated("run", (struct simulation){3, 3, 200, WAITING_PATTERNS, .work_ns = 3000,
                                             .before_ns = 300, .after_ns = 200});
    for (int gross = 0; gross < 2; gross++) {
        json_t *trace = run_json(MPITARE " export run --to perfetto -o out --force %s && cat out",
                                 gross ? "--gross" : "");
        const json_t *events = json_object_get(trace, "traceEvents"), *event;
        size_t index, arrows = 0, late = 0;
        json_array_foreach (events, index, event) {
            if (!is_phase(event, "s"))
                continue;
            const json_t *to = slice_around(events, json_array_get(events, index + 1));
            cr_assert_leq(field(slice_around(events, event), "ts"), field(to, "ts"));
            late += !strcmp(json_string_value(json_object_get(to, "name")), "arrival");
            arrows++;
        }
        cr_assert(arrows == truth.messages && late > 0 && late < arrows);
        json_decref(trace);
    }
}

#ifdef HAVE_OTF2
static const char *list_export(const char *recording)
{
    if (run("command -v otf2-print").status)
        cr_skip_test("otf2-print is not installed");
    return run_ok(MPITARE " export %s --to otf2 -o out --force && otf2-print -Werror -A "
                          "out/traces.otf2 | tr -s ' ' | tee listing",
                  recording)
        .out;
}

static long count_lines(const char *pattern)
{
    return strtol(run("grep -Ec '%s' listing", pattern).out, NULL, 10);
}

/* Rank 1 is the root, and enters first. A broadcast's root leaves last. */
Test(export_waits, each_member_of_a_collective_has_the_bytes_that_it_received)
{
    static const struct {
        const char *function;
        enum action action;
        uint64_t sent[3], received[3];
    } cases[] = {
        {"MPI_Bcast", ACTION_ROOT_TO_ALL, {0, 8, 0}, {8, 0, 8}},
        {"MPI_Scatter", ACTION_ROOT_TO_ALL, {0, 24, 0}, {8, 8, 8}},
        {"MPI_Reduce", ACTION_ALL_TO_ROOT, {8, 8, 8}, {0, 8, 0}},
        {"MPI_Gatherv", ACTION_ALL_TO_ROOT, {8, 0, 4}, {0, 12, 0}},
        {"MPI_Allreduce", ACTION_ALL_TO_ALL, {8, 8, 8}, {8, 8, 8}},
        {"MPI_Allgatherv", ACTION_ALL_TO_ALL, {8, 0, 4}, {12, 12, 12}},
        {"MPI_Reduce_scatter_block", ACTION_ALL_TO_ALL, {24, 24, 24}, {8, 8, 8}},
        {"MPI_Exscan", ACTION_PREFIX, {8, 8, 8}, {0, 8, 8}},
        {"MPI_Bcast", ACTION_ROOT_TO_ALL, {0, 0, 0}, {0, 0, 0}},
    };
    const size_t count = sizeof cases / sizeof *cases;
    stage_begin(3);
    for (size_t index = 0; index < count; index++)
        for (uint32_t rank = 0; rank < 3; rank++) {
            enum action action = cases[index].action;
            bool rooted = action == ACTION_ROOT_TO_ALL || action == ACTION_ALL_TO_ROOT;
            uint64_t start_ns = 10 * US * index;
            stage_call(rank, 0, start_ns + (rank == 1 ? 1 : 2) * US,
                       start_ns + (rank == 1 ? 6 : 5) * US,
                       with(staged(cases[index].function, action, rooted ? 1 : PEER_NONE,
                                   cases[index].sent[rank]),
                            OPERATION_SENDS, 0));
        }
    stage_end();
    list_export(STAGED);
    for (size_t index = 0; index < count; index++)
        for (size_t rank = 0; rank < 3; rank++) {
            char expected[64];
            snprintf(expected, sizeof expected, "Sent: %" PRIu64 ", Received: %" PRIu64 "\n",
                     cases[index].sent[rank], cases[index].received[rank]);
            assert_contains(
                run_ok("grep '^MPI_COLLECTIVE_END %zu ' listing | sed -n %zup", rank, index + 1)
                    .out,
                expected);
        }
}

Test(export_waits, scalasca_finds_a_program_plain_names_and_no_kind_that_it_aborts_on)
{
    stage_begin(2);
    for (uint32_t rank = 0; rank < 2; rank++)
        stage_call(
            rank, 0, US, 2 * US,
            with(staged("MPI_Comm_dup", ACTION_ALL_TO_ALL, PEER_NONE, 0), OPERATION_LOOSE, 0));
    stage_call(0, 0, 5 * US, 6 * US, staged("MPI_Send_c", ACTION_SEND, 1, 8));
    stage_call(1, 0, 3 * US, 7 * US, RECEIVE(0));
    stage_end();
    list_export(STAGED);
    cr_assert_eq(count_lines("^REGION .*\"MPI_Send_c\".*Aka. \"MPI_Send\".*File: \"MPI\""), 1);
    cr_assert_eq(count_lines("^REGION .*ARTIFICIAL.*MEASUREMENT_SYSTEM"), 1);
    cr_assert_eq(count_lines("^PROGRAM_(BEGIN|END) "), 4);
    cr_assert_eq(count_lines("^MPI_COLLECTIVE"), 0);
}

Test(export_waits, every_access_is_completed_once_by_the_call_that_synchronises_it)
{
    stage_begin(2);
    struct operation put = with(staged("MPI_Put", ACTION_PUT, 1, 8), OPERATION_SENDS, 0);
    const struct operation calls[] = {
        with(staged("MPI_Win_lock", ACTION_LOCK, 1, 0), OPERATION_EXCLUSIVE, 0),
        put,
        put,
        staged("MPI_Win_flush", ACTION_FLUSH, 0, 0),
        staged("MPI_Win_flush", ACTION_FLUSH, 1, 0),
        with(staged("MPI_Rput", ACTION_PUT, 1, 8), OPERATION_SENDS | OPERATION_NONBLOCKING, 5),
        put,
        staged("MPI_Win_unlock", ACTION_UNLOCK, 1, 0),
    };
    for (size_t index = 0; index < sizeof calls / sizeof *calls; index++)
        stage_call(0, 0, 2 * US * index, 2 * US * index + US, calls[index]);
    stage_call(0, 0, 20 * US, 21 * US, WAIT(PEER_NONE, 0, 5));
    stage_end();
    list_export(STAGED);
    cr_assert_str_eq(
        run_ok("awk '/^RMA_[A-Z_]* 0 [0-9]/ { print $1, $3 %% 100000, $NF }' listing").out,
        "RMA_REQUEST_LOCK 0 EXCLUSIVE\nRMA_PUT 2000 1\nRMA_PUT 4000 2\n"
        "RMA_OP_COMPLETE_BLOCKING 9000 1\nRMA_OP_COMPLETE_BLOCKING 9000 2\n"
        "RMA_PUT 10000 3\nRMA_PUT 12000 4\nRMA_OP_COMPLETE_BLOCKING 15000 4\n"
        "RMA_RELEASE_LOCK 15000 0\nRMA_OP_COMPLETE_NON_BLOCKING 21000 3\n");
    simulated("run", (struct simulation){1, 4, 200, 1U << PATTERN_FENCE | 1U << PATTERN_EXPOSURE,
                                         .work_ns = 3000});
    list_export("run");
    cr_assert_gt(count_lines("^RMA_PUT "), 0);
    cr_assert_eq(count_lines("^RMA_OP_COMPLETE"), count_lines("^RMA_(PUT|GET|ATOMIC) "));
    cr_assert_gt(count_lines("^RMA_GROUP_SYNC "), 0);
    cr_assert_eq(count_lines("^RMA_GROUP_SYNC "),
                 count_lines("^ENTER .*MPI_Win_(post|start|complete|wait)"));
}
#endif
