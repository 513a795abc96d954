/* What slows both arms, or the program's own work between calls. */
#include "bench/passes.h"

#include "core/base/random.h"

#include <stdlib.h>

/*
 * The share of a computing thread's time that goes to timers and to other threads of its process:
 * the gaps in a loop that only reads the clock, less what the system gave to other processes.
 * Unlike the loop's speed, this does not move with the machine's, so launches can be compared.
 */
static double interrupted_share(struct task *task, double window_ns)
{
    const struct session *session = task->session;
    const uint64_t gap_ticks = (uint64_t)(300 * session->ticks_per_ns);
    const uint64_t stretch_ticks = (uint64_t)(10e3 * session->ticks_per_ns);
    uint64_t computed = 0, interrupted = 0;
    struct cpu_usage usage = cpu_usage_now();
    for (uint64_t start = session_ticks(session); session_ns_since(session, start) < window_ns;) {
        task_repeat(task, 1);
        uint64_t from = session_ticks(session), last = from;
        for (uint64_t now; last - from < stretch_ticks; last = now) {
            now = session_ticks(session);
            interrupted += now - last > gap_ticks ? now - last : 0;
        }
        computed += last - from;
    }
    double lost = cpu_usage_lost_ns(usage, cpu_usage_now()) * session->ticks_per_ns;
    lost = fmin(lost, (double)interrupted);
    return ((double)interrupted - lost) / ((double)computed - lost);
}

struct line {
    struct line *next;
    char rest[64 - sizeof(struct line *)];
};

/* One cycle through all lines in random order (Sattolo's shuffle), which defeats prefetching. */
static struct line *make_cycle(size_t count, uint64_t random)
{
    struct line *lines = aligned_alloc(sizeof *lines, count * sizeof *lines);
    if (!lines)
        session_abort("out of memory");
    for (size_t index = 0; index < count; index++)
        lines[index].next = &lines[index];
    for (size_t index = count - 1; index > 0; index--) {
        struct line *other = &lines[random_below(&random, index)], *next = other->next;
        other->next = lines[index].next;
        lines[index].next = next;
    }
    return lines;
}

enum {
    WALKS = 8,
};

/* Only the walks are timed, not the calls between them. */
static double time_walks_ns(struct task *task, struct line *lines, size_t count)
{
    uint64_t ticks = 0;
    for (int walk = 0; walk <= WALKS; walk++) {
        task_repeat(task, 1);
        uint64_t start = session_settled_ticks(task->session);
        const volatile struct line *line = lines;
        for (size_t step = 0; step < count; step++)
            line = line->next;
        ticks += walk ? session_settled_ticks(task->session) - start : 0;
    }
    return (double)ticks / task->session->ticks_per_ns;
}

static json_t *measure_eviction(struct task *task, double budget_ns)
{
    struct session *session = task->session;
    size_t count =
        topology_cache_bytes(session->topology, session->thread, 1, 32 << 10) / sizeof(struct line);
    struct line *lines = make_cycle(count, task->random);
    json_t *times[] = {json_array(), json_array()};
    struct quota quota = {budget_ns, .least = 4, .most = 200};
    for (unsigned batch; (batch = quota_next(&quota, task));)
        for (; batch; batch--)
            for (uint64_t turn = 0, first = random_below(&task->random, 2); turn < 2; turn++) {
                task->api = &session->arms[turn ^ first];
                json_array_append_new(times[turn ^ first],
                                      json_integer(llround(time_walks_ns(task, lines, count))));
            }
    free(lines);
    return json_pack("{si si so so}", "repetitions", WALKS, "units", 1, "bare_ns", times[ARM_BARE],
                     "monitored_ns", times[ARM_MONITORED]);
}

void background_measure(struct session *session, double budget_ns)
{
    const double window_ns = 10e6; /* one period of a timer at 100 Hz */
    struct task task;
    task_open(&task, session, &catalogue[CATALOGUE_probe], 0, 0);
    json_t *shares = json_array();
    struct quota quota = {budget_ns * 0.8, .least = 2, .most = 50};
    for (unsigned batch; (batch = quota_next(&quota, &task));)
        for (; batch; batch--)
            json_array_append_new(shares, json_real(interrupted_share(&task, window_ns)));
    json_object_set_new(session->output, "interrupted_shares", shares);
    json_object_set_new(session->output, "eviction", measure_eviction(&task, budget_ns * 0.2));
    task_close(&task);
}
