/* What subject.c does, for the tests that record it. */
#ifndef MPITARE_TESTS_MONITOR_SUBJECT_H
#define MPITARE_TESTS_MONITOR_SUBJECT_H

#include "tests/cases/expect.h"

#define LAUNCH DEFAULT_MPIEXEC " -n 2 "
#define SUBJECT TEST_BIN "/subject"

/* A format that takes the monitor. */
#define RECORD_SUBJECT LAUNCH MPITARE " record --force -m '%s' -o out -- " SUBJECT

static inline void expect_rounds(long long rounds)
{
    expect_rows(2, ROWS(INIT_AND_FINALIZE, {EACH, "Comm_rank", 1, 0}, BOUNCES(rounds),
                        {EACH, "Allreduce", rounds / 100, rounds / 100 * 4}));
}

/* Some fields of the rows of `show`'s CSV that match a pattern, sorted. */
static inline const char *shown(const char *options, const char *pattern, const char *fields)
{
    return run_ok(MPITARE " show out --format csv %s >shown && grep -E '%s' shown | cut -d, -f%s | "
                          "LC_ALL=C sort",
                  options, pattern, fields)
        .out;
}

static inline long long recorded_bytes(void)
{
    return strtoll(run_ok("cat out/* | wc -c").out, NULL, 10);
}

#endif
