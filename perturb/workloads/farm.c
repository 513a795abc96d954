/* Rank 0 deals tasks of uneven size, one a step, to whichever worker answers first. */
#include "core/base/random.h"
#include "perturb/workloads/workload.h"

enum {
    MASTER = 0,
    TASKS_AHEAD = 2, /* with each worker, so that it need not wait for the next */
    TASK_MOST_ROUNDS = 1200,
    COLLECT_ROUNDS = 200,
};

enum tag {
    TAG_TASK,
    TAG_ANSWER,
    TAG_STOP,
};

static void deal(struct arm *arm, uint64_t first_task, uint64_t end_task)
{
    uint64_t next = first_task, answers = 0, expected = 0;
    for (int ahead = 0; ahead < TASKS_AHEAD; ahead++)
        for (int worker = 1; worker < arm->ranks && next < end_task; worker++, next++)
            arm->Send(&next, 1, MPI_UINT64_T, worker, TAG_TASK, MPI_COMM_WORLD);
    for (uint64_t task = first_task; task < end_task; task++) {
        uint64_t answer = 0;
        MPI_Status status;
        arm->Recv(&answer, 1, MPI_UINT64_T, MPI_ANY_SOURCE, TAG_ANSWER, MPI_COMM_WORLD, &status);
        if (next < end_task) {
            arm->Send(&next, 1, MPI_UINT64_T, status.MPI_SOURCE, TAG_TASK, MPI_COMM_WORLD);
            next++;
        }
        workload_compute(COLLECT_ROUNDS);
        answers += answer;
        expected += random_mix(task);
    }
    for (int worker = 1; worker < arm->ranks; worker++)
        arm->Send(&next, 0, MPI_UINT64_T, worker, TAG_STOP, MPI_COMM_WORLD);
    workload_check(arm, answers, expected);
}

static void serve(const struct arm *arm)
{
    for (;;) {
        uint64_t task = 0;
        MPI_Status status;
        arm->Recv(&task, 1, MPI_UINT64_T, MASTER, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
        if (status.MPI_TAG == TAG_STOP)
            return;
        uint64_t answer = random_mix(task);
        workload_compute(answer % TASK_MOST_ROUNDS);
        arm->Send(&answer, 1, MPI_UINT64_T, MASTER, TAG_ANSWER, MPI_COMM_WORLD);
    }
}

static void run(struct arm *arm, uint64_t first_step, uint64_t end_step)
{
    if (arm->rank == MASTER)
        deal(arm, first_step, end_step);
    else
        serve(arm);
}

const struct workload farm_workload = {.run = run};
