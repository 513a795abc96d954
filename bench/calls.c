/*
 * Probe costs by pairing. Rank 0 pauses before each call until whatever it would wait for has
 * come, so that no part of a probe hides in a wait, and times the call by itself.
 */
#include "bench/passes.h"

#include "core/base/random.h"
#include "core/files/results.h"

#include <stdlib.h>

enum {
    MOST_PAIRS = 64,
};

struct stopwatch {
    struct session *session;
    double pause_ns;
    bool cold;
    enum function last;
    uint64_t start_ticks;
    struct lap {
        uint64_t ticks;
        unsigned calls;
    } laps[FUNCTION_COUNT];
};

/* Only the first of a run of like calls pauses; the others follow at once, as in a program. */
void stopwatch_start(struct stopwatch *stopwatch, enum function function)
{
    if (function != stopwatch->last) {
        session_spin(stopwatch->session, stopwatch->pause_ns);
        if (stopwatch->cold)
            session_empty_caches(stopwatch->session);
        stopwatch->last = function;
    }
    stopwatch->start_ticks = session_settled_ticks(stopwatch->session);
}

void stopwatch_stop(struct stopwatch *stopwatch, enum function function)
{
    stopwatch->laps[function].ticks +=
        session_settled_ticks(stopwatch->session) - stopwatch->start_ticks;
    stopwatch->laps[function].calls++;
}

static struct stopwatch stopwatch_create(const struct task *task, struct pace pace, bool cold)
{
    return (struct stopwatch){
        .session = task->session,
        .pause_ns =
            2 * fmax(pace.monitored_ns - pace.bare_ns, 0) + fmin(2 * pace.bare_ns, 100e3) + 500,
        .cold = cold,
    };
}

static void time_block(struct task *task, struct stopwatch *stopwatch, struct pace pace,
                       enum arm arm)
{
    unsigned repetitions = stopwatch->cold || pace.repetitions < 4 ? 1 : 4;
    task->api = &task->session->arms[arm];
    task->stopwatch = task->session->rank ? NULL : stopwatch;
    /* The first repetition only wakes this arm's code: warm or cold, it is not counted. */
    for (unsigned repetition = 0; repetition <= repetitions; repetition++) {
        if (repetition == 1)
            memset(stopwatch->laps, 0, sizeof stopwatch->laps);
        stopwatch->last = FUNCTION_COUNT;
        task_repeat(task, 1);
    }
    task->stopwatch = NULL;
}

static void add_pair(json_t *functions, struct lap laps[2][FUNCTION_COUNT], double ticks_per_ns)
{
    static const char *const keys[] = {[ARM_BARE] = "bare_ns", [ARM_MONITORED] = "monitored_ns"};
    for (enum function function = 0; function < FUNCTION_COUNT; function++) {
        const char *name = api_function_names[function];
        if (!laps[ARM_BARE][function].calls || !laps[ARM_MONITORED][function].calls)
            continue;
        if (!json_object_get(functions, name))
            json_object_set_new(functions, name, json_pack("{s[] s[]}", keys[0], keys[1]));
        for (enum arm arm = ARM_BARE; arm <= ARM_MONITORED; arm++) {
            const struct lap *lap = &laps[arm][function];
            json_array_append_new(
                json_object_get(json_object_get(functions, name), keys[arm]),
                json_integer(llround((double)lap->ticks / lap->calls / ticks_per_ns)));
        }
    }
}

json_t *calls_measure(struct task *task, struct pace pace, bool cold, double budget_ns)
{
    struct stopwatch stopwatch = stopwatch_create(task, pace, cold);
    struct quota quota = {budget_ns, .least = pace.repetitions > 1 ? 7 : 3, .most = MOST_PAIRS};
    json_t *functions = json_object();
    for (unsigned batch; (batch = quota_next(&quota, task));)
        for (; batch; batch--) {
            struct lap laps[2][FUNCTION_COUNT];
            uint64_t first = random_below(&task->random, 2);
            for (uint64_t turn = 0; turn < 2; turn++) {
                time_block(task, &stopwatch, pace, (enum arm)(turn ^ first));
                memcpy(laps[turn ^ first], stopwatch.laps, sizeof stopwatch.laps);
            }
            add_pair(functions, laps, task->session->ticks_per_ns);
        }
    return functions;
}

static void mark(struct task *task, int tag)
{
    task->api = &task->session->arms[ARM_MONITORED];
    CALL(task, Send, NULL, 0, MPI_BYTE, MPI_PROC_NULL, tag, MPI_COMM_WORLD);
}

void calls_demonstrate(struct task *task, struct pace pace, bool cold, double budget_ns,
                       int segment)
{
    struct stopwatch stopwatch = stopwatch_create(task, pace, cold);
    struct quota quota = {budget_ns, .least = 2, .most = MOST_PAIRS / 2};
    time_block(task, &stopwatch, pace, ARM_MONITORED);
    mark(task, RESULTS_FIRST_SEGMENT_TAG + segment);
    for (unsigned batch; (batch = quota_next(&quota, task));)
        for (; batch; batch--)
            time_block(task, &stopwatch, pace, ARM_MONITORED);
    mark(task, RESULTS_SEGMENT_END_TAG);
}
