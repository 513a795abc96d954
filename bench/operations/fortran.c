/* Probe, ping-pong and exchange, called from Fortran in each of its bindings. */
#include "bench/fortran_arms.h"
#include "bench/task.h"

#include <stdio.h>

/* As bindings.F90 numbers them. */
enum pattern {
    SEND_ALONE,
    SERVE,
    ANSWER,
    EXCHANGE
};

struct binding {
    void (*repeat_once)(int pattern, uint8_t *sent, uint8_t *received, int bytes, int source,
                        int destination);
    struct fortran_arms arms;
};

/* An operation's name ends in its binding's. */
static const char *prepare(struct task *task)
{
    if (api_tool_is_in_driver(task->session->arms))
        return "the linker left the tool's Fortran wrappers out of the driver; preload the tool";
    char symbol[64];
    snprintf(symbol, sizeof symbol, "mpitare_repeat%s", strrchr(task->entry->name, '_'));
    struct binding *binding = task->state = session_allocate(1, sizeof *binding);
    binding->repeat_once = fortran_arms_open(&binding->arms, task->session, symbol);
    int is_ready = binding->repeat_once != NULL;
    PMPI_Allreduce(MPI_IN_PLACE, &is_ready, 1, MPI_INT, MPI_LAND, task->team);
    task->units = task->entry->who == WHO_PAIR ? 2 : 1;
    return is_ready ? NULL : "it takes a build with MPIFC, and this MPI's shared Fortran libraries";
}

static void release(struct task *task)
{
    fortran_arms_choose(&((struct binding *)task->state)->arms, task->api);
}

static inline void repeat_once(struct task *task, enum pattern pattern, uint8_t *sent, int source,
                               int destination)
{
    static const unsigned calls[] = {[SEND_ALONE] = 1, [SERVE] = 2, [ANSWER] = 2, [EXCHANGE] = 3};
    struct binding *binding = task->state;
    if (binding->arms.chosen != task->api)
        fortran_arms_choose(&binding->arms, task->api);
    task->api->calls += calls[pattern];
    binding->repeat_once((int)pattern, sent, task->receive, task->bytes, source, destination);
}

static void run_probe(struct task *task)
{
    repeat_once(task, SEND_ALONE, task->send, 0, 0);
}

static void run_pingpong(struct task *task)
{
    repeat_once(task, task->rank < task->peer ? SERVE : ANSWER,
                task->checking ? task->send : task->receive, task->peer, task->peer);
}

static void run_exchange(struct task *task)
{
    repeat_once(task, EXCHANGE, task->send, task->left, task->right);
}

#define IN_EACH_BINDING(name)                                                                      \
    static bool check_##name(struct task *task)                                                    \
    {                                                                                              \
        return operation_##name.check(task);                                                       \
    }                                                                                              \
    IN_BINDING(name, mpif);                                                                        \
    IN_BINDING(name, module);                                                                      \
    IN_BINDING(name, f08)
#define IN_BINDING(name, binding)                                                                  \
    const struct benchmark operation_##name##_##binding = {                                        \
        .prepare = prepare, .run = run_##name, .check = check_##name, .release = release}

IN_EACH_BINDING(probe);
IN_EACH_BINDING(pingpong);
IN_EACH_BINDING(exchange);
