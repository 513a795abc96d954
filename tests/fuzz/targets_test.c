#include "tests/fuzz/targets.h"

#include "tests/support/run.h"

#include <glob.h>
#include <stdio.h>

TestSuite(fuzz, .init = scratch_enter, .fini = scratch_leave);

static bool accepts(const char *parser, const char *path)
{
    static uint8_t bytes[1 << 20];
    FILE *file = fopen(path, "r");
    cr_assert(file != NULL, "%s", path);
    size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    return fuzz_find_target(parser)->run(bytes, size);
}

/* A target that refused its seeds would search nothing but error paths. */
Test(fuzz, every_target_accepts_its_seeds)
{
#if !defined(HAVE_ZSTD) || !defined(HAVE_PAPI) || !defined(HAVE_CUBEX)
    cr_skip_test("some seeds need zstd, PAPI or libarchive");
#endif
    static const char *const parsers[] = {"recording", "results", "table", "spec",  "suite",
                                          "mpip",      "tau",     "cube",  "skampi"};
    for (size_t index = 0; index < sizeof parsers / sizeof *parsers; index++) {
        run_ok("rm -rf seeds; " SRCDIR "/tests/fuzz/seed.sh %s seeds", parsers[index]);
        glob_t seeds;
        cr_assert_eq(glob("seeds/*", 0, NULL, &seeds), 0);
        for (char **path = seeds.gl_pathv; *path; path++)
            cr_expect(accepts(parsers[index], *path), "%s refuses %s", parsers[index], *path);
        globfree(&seeds);
    }
}

/* Findings. Each stepped through an array that was still NULL, which clang's UBSan reports. */
Test(fuzz, an_mpip_report_with_no_calls_is_corrected)
{
    run_ok("grep -vE '^(Send|Recv) +[12] +[01] ' " SRCDIR "/tests/fuzz/seeds/report.mpiP >report");
    cr_assert(accepts("mpip", "report"));
    assert_contains(run_ok("cat out").out, "Corrected");
}

Test(fuzz, a_what_if_takes_a_rank_that_never_waits)
{
    run_ok(MPITARE " explain " SRCDIR "/tests/stored/1/recordings/trace-race --latency 1us");
}

Test(fuzz, a_tau_profile_with_no_timers_is_corrected)
{
    run_ok("printf '0 templated_functions\\n# Name\\n0 aggregates\\n' >profile");
    cr_assert(accepts("tau", "profile"));
    assert_contains(run_ok("cat out/profile.0.0.0").out, "corrected by mpitare");
}
