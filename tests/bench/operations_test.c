#include "tests/bench/bench.h"

#include "core/files/catalogue.h"

TestSuite(operations, .init = scratch_enter, .fini = scratch_leave);

#define YIELDING "LD_PRELOAD=\"$LD_PRELOAD " TEST_BIN "/.libs/yield.so\" "

Test(operations, all_move_the_right_data_on_1_2_3_and_8_ranks)
{
    struct run few = run_ok(BENCH " --verify -m none -n 1,2 --ops all --bytes 0,7,40000");
    struct run many = run_ok(YIELDING BENCH " --verify -m none -n 3,8 --ops all --bytes 7,40000");
    assert_contains(few.out, "-n 1: skipped pingpong at 7 bytes: it takes two ranks");
    cr_assert(!strstr(few.out, "-n 2: skipped ping") && !strstr(many.out, "skipped ping"));
    assert_contains(many.out, "-n 8: 4 cells moved the right data");
}

Test(operations, all_can_be_timed_under_a_trace)
{
    run_ok(BENCH " -m trace --ops all --bytes 64 --launches 1 --time 1 --buffers rotated -o r");
    json_t *document = run_json(MPITARE " compare r --format json");
    const json_t *rows = json_object_get(document, "overheads");
    size_t in_c = 0;
    for (size_t id = 0; id < CATALOGUE_COUNT; id++)
        in_c += strcmp(catalogue[id].family, "fortran") != 0;
    cr_assert(json_array_size(rows) >= 2 * (in_c - 4));
    const json_t *row = find_row(rows, json_pack("{ss ss}", "monitor", "trace", "op", "ibcast"));
    cr_assert(isfinite(document_number(row, "overlap_percent")));
    cr_assert(json_is_integer(json_object_get(row, "late_starts")));
    cr_assert(json_is_null(json_object_get(row, "low_ns")), "one launch has no interval");
    json_decref(document);
}

Test(operations, a_monitor_that_corrupts_messages_is_caught)
{
    struct run result = run("MOCK=corrupt " BENCH " --verify --ops pingpong -m " MOCK_TOOL);
    cr_assert(result.status == 3);
    assert_contains(result.err, "pingpong with 8 bytes moved wrong data");
}

Test(operations, refined_sizes_stay_in_order_between_the_given_ones)
{
    run_ok("printf 'ops = pingpong\\nbytes = 8, 1k, 64k\\nrefine = yes\\n' > s.ini");
    run_ok(BENCH " --suite s.ini --launches 1 --time 0.5 -o r");
    json_t *manifest = run_json("cat r/results.json"), *cell;
    const json_t *group = json_array_get(json_object_get(manifest, "groups"), 0);
    cr_assert(json_is_array(json_object_get(group, "refined")));
    size_t index, last = 0;
    json_array_foreach (json_object_get(group, "cells"), index, cell) {
        cr_assert(document_count(cell, "bytes") > last);
        last = document_count(cell, "bytes");
    }
    cr_assert(last == 65536 && index >= 3 + json_array_size(json_object_get(group, "refined")));
    json_decref(manifest);
}

Test(operations, the_quick_suite_passes_on_two_hosts_over_tcp)
{
#define TWO_HOSTS SRCDIR "/tests/bench/two-hosts.sh"
    if (run("unshare --net --mount sh -c 'mount -t sysfs none /sys && ip link add type veth' "
            "&& " DEFAULT_MPIEXEC " --version | grep -q HYDRA")
            .status)
        cr_skip_test("it takes Hydra, iproute2, and the right to make network namespaces");
    run_ok(BENCH " --mpiexec '" TWO_HOSTS " " DEFAULT_MPIEXEC
                 "' -m trace --launches 1 --time 1 -o r");
    json_t *table = run_json(MPITARE " table r");
    const json_t *link =
        find_row(json_object_get(table, "network"), json_pack("{ss}", "placement", "other_host"));
    cr_assert(isfinite(document_number(link, "byte_gap_ns")));
    cr_assert(json_array_size(json_object_get(json_object_get(table, "conditions"), "hosts")) == 2);
    json_decref(table);
    assert_contains(run_ok(MPITARE " compare r --format csv").out, "trace,alltoall,2,1048576,");
}
