/* Two threads of a rank inside MPI at once. A repetition is a burst from each. */
#include "bench/task.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum {
    BURST = 32,
};

struct helper {
    pthread_t thread;
    struct task *task;
    atomic_uint asked, done;
    atomic_bool stopping;
};

/* Not through CALL, whose counter is the first thread's. */
static void burst(const struct task *task, int thread)
{
    for (int message = 0; message < BURST; message++)
        task->api->Sendrecv(task_block(task, task->send, thread), task->bytes, MPI_BYTE, task->peer,
                            thread, task_block(task, task->receive, thread), task->bytes, MPI_BYTE,
                            task->peer, thread, task->comm, MPI_STATUS_IGNORE);
}

static void *help(void *argument)
{
    struct helper *helper = argument;
    const struct session *session = helper->task->session;
    hwloc_cpuset_t others = hwloc_bitmap_dup(session->allowed);
    if (session->thread >= 0 && hwloc_bitmap_weight(others) > 1)
        hwloc_bitmap_clr(others, (unsigned)session->thread);
    hwloc_set_cpubind(session->topology, others, HWLOC_CPUBIND_THREAD);
    hwloc_bitmap_free(others);
    while (!helper->stopping)
        if (helper->done == helper->asked) {
            sched_yield();
        } else {
            burst(helper->task, 1);
            helper->done++;
        }
    return NULL;
}

static const char *start_helper(struct task *task)
{
    const struct session *session = task->session;
    int level;
    PMPI_Query_thread(&level);
    if (level < MPI_THREAD_MULTIPLE)
        return "this MPI does not offer MPI_THREAD_MULTIPLE";
    int cores = task->entry->who == WHO_FIRST ? hwloc_bitmap_weight(session->allowed)
                                              : session->threads_per_rank;
    if (cores < 2 && strcmp(document_text(session->plan, "mode"), "verify") != 0)
        return "its ranks need two cores each";
    struct helper *helper = task->state = session_allocate(1, sizeof *helper);
    helper->task = task;
    task->units = BURST;
    if (pthread_create(&helper->thread, NULL, help, helper) != 0)
        session_abort("cannot start a thread");
    return NULL;
}

static void run_threads(struct task *task)
{
    struct helper *helper = task->state;
    helper->asked++;
    burst(task, 0);
    while (helper->done != helper->asked)
        sched_yield();
    task->api->calls += 2 * BURST;
}

static bool both_arrived(struct task *task)
{
    return task_holds(task, task->receive, task->peer, 0) &&
           task_holds(task, task_block(task, task->receive, 1), task->peer, 1);
}

static void stop_helper(struct task *task)
{
    struct helper *helper = task->state;
    helper->stopping = true;
    pthread_join(helper->thread, NULL);
}

#define TWO_THREADS                                                                                \
    .blocks = task_two_blocks, .prepare = start_helper, .run = run_threads, .check = both_arrived, \
    .release = stop_helper

const struct benchmark operation_threads = {TWO_THREADS};
const struct benchmark operation_threads_exchange = {TWO_THREADS};
