#include "tests/workers/agreement.h"

#include "core/files/document.h"

#include <glob.h>
#include <limits.h>
#include <stdio.h>

#define STORED SRCDIR "/tests/stored/1"
#define TABLE " --table " STORED "/table.json"
#define TWO_HOSTS "--mpiexec '" SRCDIR "/tests/bench/two-hosts.sh " DEFAULT_MPIEXEC "'"
#define ALONE "one worker reads"

TestSuite(workers, .init = scratch_enter, .fini = stage_forget);

static const char *const several[] = {"--workers 2", "--workers 3", "--workers 7", NULL};
static const char *const three[] = {"--workers 3", NULL};

/* Each of the options must give one worker's answer, and share the work or say that it did not. */
static void assert_same_answers(const char *command, const char *const *options, bool is_shared)
{
    struct run alone = run(MPITARE " %s --format json --workers 1", command);
    json_t *expected = json_loads(alone.out, 0, NULL);
    for (; *options; options++) {
        char what[300];
        snprintf(what, sizeof what, "%s %s", command, *options);
        struct run shared = run(MPITARE " %s --format json", what);
        cr_assert_eq(shared.status, alone.status, "%s: %s", what, shared.err);
        if (is_shared)
            cr_assert_str_eq(shared.err, alone.err, "%s: %s", what, shared.err);
        else
            assert_contains(shared.err, ALONE);
        json_t *answer = json_loads(shared.out, 0, NULL);
        if (is_shared || expected)
            assert_agree(expected, answer, what);
        json_decref(answer);
    }
    json_decref(expected);
}

static void compare_stored(const char *const *options, bool with_sums)
{
    glob_t found;
    cr_assert_eq(glob(STORED "/recordings/*", 0, NULL, &found), 0);
    for (char **path = found.gl_pathv; *path; path++) {
        char command[PATH_MAX];
        const char *name = strrchr(*path, '/') + 1;
        bool is_trace = strstr(name, "trace") || !strcmp(name, "net") || !strcmp(name, "gauged");
        snprintf(command, sizeof command, "correct %s", *path);
#ifndef HAVE_ZSTD
        if (strstr(name, "zstd"))
            continue;
#endif
        /* That one locks windows exclusively. */
        if (is_trace || with_sums)
            assert_same_answers(command, options, is_trace && strcmp(name, "trace-epochs") != 0);
    }
    globfree(&found);
}

Test(workers, any_number_corrects_every_stored_recording_alike)
{
    compare_stored(several, true);
}

Test(workers, any_number_corrects_seeded_programs_alike)
{
    for (uint64_t seed = 1; seed <= 3; seed++) {
        simulated("run", varied_simulation(seed, 13, 300));
        assert_same_answers("correct run", several, true);
    }
}

Test(workers, two_hosts_give_the_answers_of_one)
{
    if (run("unshare --net --mount sh -c 'mount -t sysfs none /sys && ip link add type veth' "
            "&& " DEFAULT_MPIEXEC " --version | grep -q HYDRA")
            .status)
        cr_skip_test("it takes Hydra, iproute2, and the right to make network namespaces");
    const char *const options[] = {"--workers 2 " TWO_HOSTS, NULL};
    compare_stored(options, false);
    simulated("run", varied_simulation(2, 13, 300));
    assert_same_answers("correct run", options, true);
    assert_same_answers("explain run", options, true);
}

Test(workers, explain_and_predict_as_one_does)
{
    for (uint64_t seed = 1; seed <= 3; seed++) {
        simulated("run", varied_simulation(seed, 13, 300));
        assert_same_answers("explain run --all", seed == 1 ? several : three, true);
    }
    assert_same_answers("explain run --faster 11:2 --without-wait MPI_Recv --latency 2us", three,
                        true);
    assert_same_answers("explain " STORED "/recordings/trace-collectives", three, true);
    assert_same_answers("predict run --budget 1%" TABLE, several, true);
}

/* Long enough that every worker drops paths, and gives back those that it had borrowed. */
Test(workers, the_critical_path_of_a_long_run_is_that_of_one)
{
    simulated("run", varied_simulation(1, 40, 1500));
    assert_same_answers("explain run --all --quick", three, true);
}

Test(workers, write_the_files_that_one_does)
{
    simulated("run", varied_simulation(2, 13, 200));
    for (int count = 1; count <= 3; count += 2)
        cr_assert_null(strstr(run_ok("for command in 'correct -o net' 'report -o page' "
                                     "'export --to csv -o rows' 'export --to perfetto -o events'; "
                                     "do " MPITARE " ${command}%d run --workers %d || exit; done",
                                     count, count)
                                  .err,
                              ALONE));
    run_ok("for n in 1 3; do " MPITARE " export net$n --to csv -o net$n.csv || exit; done");
    run_ok("cmp net1.csv net3.csv && cmp page1 page3 && head -n 1 rows3 | grep ^rank, && "
           "sort rows1 >sorted && sort rows3 | cmp - sorted");
    /* Only the order of the events, and the numbers of the arrows, may differ. */
    json_decref(run_json("cat events3"));
    run_ok("for n in 1 3; do sed 's/\"id\":[0-9]*//; s/,$//' events$n | sort >plain$n; done; "
           "cmp plain1 plain3 && "
           "! grep -o '\"id\":[0-9]*' events3 | sort | uniq -c | grep -v '^ *2 '");
}

#ifdef HAVE_OTF2
Test(workers, share_an_otf2_archive)
{
    for (uint64_t seed = 1; seed <= 2; seed++) {
        simulated("run", varied_simulation(seed, 13, 200));
        run_ok(MPITARE " export run --to otf2 --gross --force -o archive");
        assert_same_answers("correct archive --monitor tool" TABLE, seed == 2 ? several : three,
                            true);
    }
    assert_same_answers("explain archive --monitor tool" TABLE, three, true);
    assert_contains(run_ok(MPITARE " export run --to otf2 -o other --workers 2").err,
                    "not 2: one process writes an OTF2 archive");
}
#endif

Test(workers, end_on_input_that_is_cut_or_unmatched)
{
    struct simulation simulation = varied_simulation(1, 5, 60);
    simulation.chunk_bytes = 256;
    simulated("run", simulation);
    run_ok("truncate -s 1000 run/rank-3.mpitare");
    assert_same_answers("correct run", three, true);
    run_ok("rm run/rank-0.mpitare");
    assert_same_answers("correct run", three, true);
    cr_assert_gt(corrected("run")->unmatched, 0);
}

/* Each receives from the one before it, and only then sends. */
Test(workers, end_on_input_that_is_circular)
{
    stage_begin(3);
    for (uint32_t rank = 0; rank < 3; rank++) {
        stage_call(rank, 10, 1 * US, 2 * US, RECEIVE((int32_t)(rank + 2) % 3));
        stage_call(rank, 10, 5 * US, 6 * US, SEND((int32_t)(rank + 1) % 3));
    }
    stage_end();
    assert_same_answers("correct " STAGED, three, true);
    cr_assert_eq(corrected(STAGED)->unmatched, 6);
}

Test(workers, damage_that_one_meets_is_told_as_it_would_be_alone)
{
    simulated("run", varied_simulation(1, 5, 60));
    run_ok("printf 'xxxxxxxx' | dd of=run/rank-4.mpitare bs=1 seek=400 conv=notrunc");
    struct run alone = run(MPITARE " correct run -o net --workers 1");
    struct run shared = run(MPITARE " correct run -o net --workers 3");
    cr_assert_eq(shared.status, 2);
    cr_assert_str_eq(shared.err, alone.err);
    assert_contains(shared.err, "rank-4.mpitare");
    cr_assert_str_eq(run_ok("ls").out, "run\n");
}

Test(workers, one_that_dies_gives_status_3_and_leaves_nothing)
{
    static const char *const commands[] = {"correct run -o out", "export run --to csv -o out"};
    simulated("run", varied_simulation(1, 5, 60));
    for (size_t index = 0; index < sizeof commands / sizeof *commands; index++) {
        struct run result = run("MORTAL_FILES='mpitare-scratch-*/new' " MPITARE
                                " %s --workers 2 --mpiexec '" DEFAULT_MPIEXEC
                                " -n {ranks} env LD_PRELOAD=" TEST_BIN "/.libs/mortal.so'",
                                commands[index]);
        cr_assert_eq(result.status, 3, "%s", result.err);
        assert_contains(result.err, "a worker died");
        cr_assert_str_empty(result.out);
        cr_assert_str_eq(run_ok("ls").out, "run\n");
    }
}

Test(workers, a_launcher_that_starts_too_few_is_a_failed_launch)
{
    simulated("run", varied_simulation(1, 5, 60));
    struct run result = run(MPITARE " correct run --workers 2 --mpiexec 'env RANKS={ranks}'");
    cr_assert_eq(result.status, 3, "%s", result.err);
    assert_contains(result.err, "did not start as many");
}

/* The files are links through a descriptor, behind which each worker has only its own. */
Test(workers, each_opens_only_the_files_of_its_own_ranks)
{
    simulated("run", varied_simulation(1, 4, 60));
    run_ok("mkdir links 0 1 && cp run/rank-[01].* 0 && cp run/rank-[23].* 1 && "
           "for n in 0 1 2 3; do ln -s /proc/self/fd/9/rank-$n.mpitare links; done && "
           "echo 'exec \"$@\" 9<${PMI_RANK:-$PMIX_RANK}' >halve.sh");
    json_t *answer = run_json(MPITARE " correct links --format json --workers 2 --workers-log log "
                                      "--mpiexec '" DEFAULT_MPIEXEC " -n {ranks} sh halve.sh'");
    cr_assert(json_is_true(json_object_get(answer, "complete")));
    assert_near(document_number(answer, "net_s"), corrected("run")->net_s, 1e-12);
    json_decref(answer);
    json_t *log = run_json("cat log"), *list = json_object_get(log, "workers");
    cr_assert_eq(json_array_size(list), 2);
    cr_assert_gt(document_number(json_array_get(list, 1), "sent_bytes"), 0);
    json_decref(log);
}
