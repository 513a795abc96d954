/* The batch script, with a stand-in for mpitare. */
#include "tests/support/run.h"

TestSuite(slurm_job, .init = scratch_enter, .fini = scratch_leave);

Test(slurm_job, counts_its_ranks_with_or_without_slurm_ntasks)
{
    static const char *const cases[][2] = {
        {"SLURM_NTASKS=6 SLURM_TASKS_PER_NODE='2(x3)'", " -n 2..6 "},
        {"SLURM_TASKS_PER_NODE='2(x3)'", " -n 2..6 "},
        {"SLURM_TASKS_PER_NODE='48(x10),7,2(x2)'", " -n 2..491 "},
    };
    for (size_t index = 0; index < sizeof cases / sizeof *cases; index++)
        assert_contains(
            run_ok("env -u SLURM_NTASKS MPITARE=echo SLURM_JOB_NUM_NODES=3 %s sh " SRCDIR
                   "/data/slurm-job.sh",
                   cases[index][0])
                .out,
            cases[index][1]);
}

Test(slurm_job, corrects_a_recording_with_a_worker_for_each_task)
{
#define JOB "MPITARE=echo SLURM_JOB_NUM_NODES=3 SLURM_NTASKS=6 sh " SRCDIR "/data/slurm-job.sh"
    assert_contains(run_ok("MPITARE_RECORDING=run " JOB).out,
                    "correct run --table mpitare-results/table.json --workers 6\n");
    cr_assert_null(strstr(run_ok(JOB).out, "correct"));
}
