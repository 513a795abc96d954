#include "tests/support/run.h"

#include <stdlib.h>

TestSuite(example, .init = scratch_enter, .fini = scratch_leave);

#define PROGRAM TEST_BIN "/example_program"

Test(example, the_profiler_takes_the_tables_costs_off)
{
    const char *out = run_ok("PROFILER_TABLE=" SRCDIR "/tests/library/table.json " DEFAULT_MPIEXEC
                             " -n 2 " PROGRAM)
                          .out;
    assert_contains(out, "rank 0: MPI_Send: 1000 calls");
    assert_contains(out, "0.000100 s of probes\n");
    assert_contains(out, "0.000010 s of probes (extrapolated)\n");
    const char *line = strstr(out, "rank 1: gross ");
    cr_assert_not_null(line, "%s", out);
    assert_contains(line, "tare 0.000160 s");
    double gross_s = strtod(line + strlen("rank 1: gross "), NULL);
    cr_assert_float_eq(strtod(strstr(line, "net ") + 4, NULL), gross_s - 160e-6, 2e-6);
}

Test(example, a_missing_table_is_told_and_the_program_ends_well)
{
    assert_contains(run_ok("PROFILER_TABLE=absent " DEFAULT_MPIEXEC " -n 2 " PROGRAM).err,
                    "profiler: cannot read absent");
}
