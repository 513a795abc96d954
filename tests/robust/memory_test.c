/*
 * Short of memory, a command gives its whole answer or status 2, and leaves nothing half written.
 * `make check` refuses a few allocations of each command, and `make check-memory` each in turn.
 */
#include "core/base/random.h"
#include "core/files/folder.h"
#include "tests/foreign/support.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

#define STORED SRCDIR "/tests/stored/1"
#define TRACE STORED "/recordings/trace-race"
#define SEEDS SRCDIR "/tests/fuzz/seeds"
#define TABLE " --table " STORED "/table.json"
#define TOOL TABLE " --monitor tool"

/* One line for each command and each kind of file that it reads. An output is called `out`. */
static const char *const commands[] = {
    "monitors",
    "show " TRACE " --by site",
    "show " STORED "/recordings/profile --format json",
    "correct " TRACE " -o out",
    "explain " TRACE " --graph out",
    "predict " TRACE TABLE,
    "races " TRACE " " STORED "/recordings/order",
    "export " TRACE " --to perfetto -o out",
    "report " TRACE " -o out",
    "report results -o out --force",
    "report " STORED "/weighing.json -o out",
    "compare results --format csv",
    "report " STORED "/weighing.json -o out --force",
    "compare " SEEDS "/run.sko " SEEDS "/run.sko",
    "table results -o out",
    "correct " SEEDS "/report.mpiP -o out" TOOL,
    "correct " SEEDS "/profile.0.0.0 -o out" TOOL,
#ifdef HAVE_OTF2
    "export " STORED "/recordings/trace-epochs --to otf2 -o out",
    "correct archive -o out" TOOL,
#endif
#ifdef HAVE_MPI
    /* Its program is at hand, so libdw finds its source lines. */
    "show live --by site",
    "explain live",
    "report live -o out",
#endif
#ifdef HAVE_CUBEX
    "correct " SEEDS "/profile.cubex" TOOL,
    "filter " SEEDS "/profile.cubex --budget 0.1% --for scorep -o out --table regions.json",
#endif
};

static void set_up(void)
{
    scratch_enter();
    run_ok("mkdir results && cd " STORED
           "/results && cp results.json launch-0-1-1.json $OLDPWD/results");
#ifdef HAVE_MPI
    run_ok(MPITARE " record -m regions+trace+hotspots:hz=2000 -o live -- " TEST_BIN "/hooked");
#endif
    write_table("regions.json", "scorep", 100, 100);
#ifdef HAVE_OTF2
    run_ok(MPITARE " export " TRACE " --gross --to otf2 -o archive");
#endif
}

TestSuite(memory, .init = set_up, .fini = scratch_leave);

/* What it prints, and the size of what it writes: outputs hold dates and random numbers. */
struct answer {
    struct run run;
    uint64_t output_bytes;
};

static struct answer run_short(const char *shortage, const char *command)
{
    folder_remove("out");
    struct answer answer = {run("%s exec " MPITARE " %s", shortage, command),
                            folder_size_bytes("out")};
    glob_t left;
    cr_assert(glob("{mpitare-scratch-*,*.partial}", GLOB_BRACE, NULL, &left) == GLOB_NOMATCH,
              "%s mpitare %s left an unfinished output", shortage, command);
    return answer;
}

/* Returns whether it was the whole answer. */
static bool check(struct answer whole, const char *shortage, const char *command)
{
    struct answer answer = run_short(shortage, command);
    struct run result = answer.run;
    bool written = answer.output_bytes == whole.output_bytes;
    bool same = !result.status && written && !strcmp(result.out, whole.run.out) &&
                !strcmp(result.err, whole.run.err);
    cr_expect(same || (result.status == 2 && strcasestr(result.err, "memory") &&
                       (written || !answer.output_bytes)),
              "%s mpitare %s: status %d:\n%.1000s\n%.1000s", shortage, command, result.status,
              result.err, result.out);
    return same;
}

#define PRELOADED "LD_PRELOAD=" TEST_BIN "/.libs/failing_allocator.so"

Test(memory, a_refused_allocation_gives_the_whole_answer_or_status_2)
{
#if defined(__clang__) && defined(__has_feature)
#if __has_feature(address_sanitizer)
    cr_skip_test("clang's sanitizer keeps the allocator to itself");
#endif
#endif
    const char *asked = getenv("MPITARE_TRIALS");
    size_t most = asked ? strtoul(asked, NULL, 10) : 3;
    uint64_t random = random_mix(most);
    for (size_t index = 0; index < sizeof commands / sizeof *commands; index++) {
        struct answer whole = run_short("COUNT_FILE=count " PRELOADED, commands[index]);
        cr_assert_eq(whole.run.status, 0, "%s: %s", commands[index], whole.run.err);
        size_t count = strtoul(run_ok("cat count").out, NULL, 10), refusals = 0;
        size_t trials = count < most ? count : most;
        for (size_t trial = 0; trial < trials; trial++) {
            size_t first = trial * count / trials, end = (trial + 1) * count / trials;
            char shortage[PATH_MAX + 64];
            snprintf(shortage, sizeof shortage, "FAIL_AT=%zu " PRELOADED,
                     1 + first + (size_t)random_below(&random, end - first));
            refusals += !check(whole, shortage, commands[index]);
        }
        cr_expect_gt(refusals, 0, "no allocation of '%s' was refused", commands[index]);
        if (asked)
            fprintf(stderr, "%zu of %zu allocations: %s\n", trials, count, commands[index]);
    }
}

/* A limit also refuses mappings and the stack. Below some size, the loader itself gives up. */
Test(memory, a_limit_on_address_space_gives_the_whole_answer_or_status_2)
{
#ifdef __SANITIZE_ADDRESS__
    cr_skip_test("the sanitizer reserves terabytes");
#endif
    size_t least_kib = 0, step_kib = getenv("MPITARE_TRIALS") ? 16 : 512;
    for (size_t span_kib = 1 << 20; span_kib >= 16; span_kib /= 2)
        if (run("ulimit -v %zu; " MPITARE " --help", least_kib + span_kib).status > 2)
            least_kib += span_kib;
    for (size_t index = 0; index < sizeof commands / sizeof *commands; index++) {
        struct answer whole = run_short("", commands[index]);
        size_t limit_kib = least_kib + 64;
        for (char shortage[64];; limit_kib += step_kib) {
            snprintf(shortage, sizeof shortage, "ulimit -v %zu;", limit_kib);
            if (check(whole, shortage, commands[index]))
                break;
            cr_assert_lt(limit_kib, least_kib + 100000, "'%s' never has enough", commands[index]);
        }
        cr_expect_gt(limit_kib, least_kib + 64, "'%s' was never short", commands[index]);
    }
}
