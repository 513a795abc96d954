#include "tests/support/run.h"

#include "core/files/document.h"

#include <stdio.h>

#define WORKLOAD_PROGRAM BUILDDIR "/mpitare-workload"

TestSuite(twins, .init = scratch_enter, .fini = scratch_leave);

static const char *const workloads[] = {
#define WORKLOAD(name) #name,
#include "core/base/workloads.def"
#undef WORKLOAD
    NULL,
};

Test(twins, every_workload_gets_its_data_right_on_an_odd_number_of_ranks)
{
    for (const char *const *name = workloads; *name; name++) {
        json_t *truth =
            run_json(DEFAULT_MPIEXEC " -n 3 " WORKLOAD_PROGRAM " %s %s --milliseconds 1 && cat %s",
                     *name, *name, *name);
        cr_assert(document_count(truth, "ranks") == 3 && document_count(truth, "steps") > 0);
        json_decref(truth);
    }
}

Test(twins, the_monitor_sees_one_arm_and_its_barriers)
{
    json_t *truth =
        run_json(DEFAULT_MPIEXEC " -n 2 " MPITARE " record -m count -o out -- " WORKLOAD_PROGRAM
                                 " pingpong truth --milliseconds 20 && cat truth");
    size_t steps = document_count(truth, "steps"), pairs = document_count(truth, "pairs");
    char expected[256];
    snprintf(expected, sizeof expected,
             "MPI_Barrier,%zu\nMPI_Finalize,1\nMPI_Init,1\nMPI_Recv,%zu\nMPI_Send,%zu\n", pairs,
             steps, steps);
    const char *shown =
        run_ok(MPITARE " show --format csv out | grep ^1, | cut -d, -f2,3 | LC_ALL=C sort").out;
    cr_assert(!strcmp(shown, expected), "%s\nis not\n%s", shown, expected);
    cr_assert(pairs % 2 == 0);
    json_decref(truth);
}

Test(twins, a_monitor_that_changes_the_data_is_caught)
{
    struct run outcome =
        run(MPITARE " validate --workloads pingpong --launch-ms 10 -m preload:" TEST_BIN
                    "/.libs/faulty_tool.so");
    cr_assert(outcome.status == 3);
    assert_contains(outcome.err, "wrong values");
}

Test(twins, an_existing_result_is_not_overwritten)
{
    struct run outcome = run("echo mine > truth && " DEFAULT_MPIEXEC " -n 2 " WORKLOAD_PROGRAM
                             " halo truth --milliseconds 1");
    cr_assert(outcome.status != 0);
    assert_contains(outcome.err, "cannot write truth");
    run_ok("grep -qx mine truth");
}
