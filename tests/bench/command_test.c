#include "tests/bench/bench.h"

#include <unistd.h>

TestSuite(bench, .init = scratch_enter, .fini = scratch_leave);

Test(bench, bad_input_is_named_before_anything_is_written)
{
    static const struct {
        const char *options;
        int status;
        const char *cause;
    } cases[] = {
        {"-m trice", 2, "profile"},
        {"-m trace:too=end", 2, "buffer"},
        {"-m preload:./absent.so", 2, "absent.so"},
        {"--ops pingpang", 2, "pingpong"},
        {"--bytes 2g", 2, "not between"},
        {"-n 0", 2, "not between"},
        {"--time soon", 2, "is not a time"},
        {"--suite quack", 2, "choose from quick"},
        {"--mpiexec no-such-launcher", 3, "not on PATH"},
        {"--mpiexec 'a | b'", 3, "no shell"},
    };
    for (size_t index = 0; index < sizeof cases / sizeof *cases; index++) {
        struct run result = run(BENCH " -o r %s", cases[index].options);
        cr_assert(result.status == cases[index].status, "%s", cases[index].options);
        assert_contains(result.err, cases[index].cause);
        cr_assert(access("r", F_OK) != 0);
    }
    cr_assert(run("touch file && " BENCH " -o file/r").status == 2);
    cr_assert(run("mkdir mine && touch mine/notes && " BENCH " -o mine").status == 2);
    cr_assert_str_eq(run_ok("ls mine").out, "notes\n");
}

Test(bench, a_launcher_that_only_claims_success_has_failed)
{
    struct run result = run(BENCH " --mpiexec true -o r");
    cr_assert(result.status == 3);
    assert_contains(result.err, "the driver did not finish");
    cr_assert(run(MPITARE " compare r").status == 2);
}

Test(bench, a_dry_run_prints_launches_for_the_launcher_at_hand)
{
    run_ok("printf '#!/bin/sh\\n' > srun && chmod +x srun");
    const char *text = run_ok("env -u MPITARE_MPIEXEC SLURM_JOB_ID=1 PATH=\"$PWD:$PATH\" " BENCH
                              " --dry-run -n 2,4 -m count --launches 5 --time 100 -o r")
                           .out;
    assert_contains(text, "srun -n 4 env -C r/");
    assert_contains(text, "# 20 launches, in about 100 s");
    assert_contains(run_ok(BENCH " --dry-run --mpiexec 'true -np {ranks} \"a b\"'").out,
                    "true -np 2 'a b' env");
    cr_assert(access("r", F_OK) != 0);
}

Test(bench, resume_repeats_no_finished_launch)
{
    struct run stopped = run(BENCH " -m count --ops probe --launches 4 --time 2 -o 'r r' & "
                                   "until [ -f 'r r/launch-0-1-0.json' ]; do sleep 0.02; done; "
                                   "sleep 0.05; kill $!; wait $!");
    cr_assert(stopped.status != 0);
    run_ok("cp 'r r/launch-0-1-0.json' kept.json");
    assert_contains(run_ok(MPITARE " compare 'r r'").out, "of its launches");
    cr_assert(run(BENCH " -o 'r r'").status == 2);
    assert_contains(run(BENCH " --resume --ops bcast -o 'r r'").err, "begun with other ops");
    run_ok(BENCH " --resume -o 'r r' && cmp 'r r/launch-0-1-0.json' kept.json");
    cr_assert_str_eq(run_ok("ls 'r r' | wc -l").out, "9\n");
    run_ok(BENCH " --force -m none --ops probe --launches 1 --time 0.1 -o 'r r'");
    cr_assert_str_eq(run_ok("ls 'r r' | wc -l").out, "2\n");
}

Test(bench, too_few_cores_and_unbound_ranks_are_warned_of_in_the_results)
{
    /* Open MPI's launcher sets a binding of its own. */
    if (run(DEFAULT_MPIEXEC " --version | grep -q HYDRA && [ $(nproc) -gt 1 ]").status)
        cr_skip_test("it takes Hydra and two cores");
    run_ok("taskset -c \"$(taskset -cp $$ | sed 's/.*[ ,-]//')\" " BENCH
           " -m none --ops probe --launches 1 --time 0.1 -o crowded");
    assert_contains(run_ok(MPITARE " compare crowded").out, "more ranks than cores");
    run_ok(BENCH " -m none --ops probe --launches 1 --time 0.1 --bind none -o loose");
    assert_contains(run_ok(MPITARE " compare loose").out, "ranks are unbound");
}
