/* What a tool takes to enter and leave one of the program's functions, against empty hooks. */
#include "bench/passes.h"
#include "bench/sample_regions.h"
#include "core/base/loaded.h"
#include "core/base/random.h"

#include <gnu/libc-version.h>

enum {
    BLOCK_TREES = 128, /* so that every block of a tracer has its share of page faults */
    MOST_PAIRS = 100,  /* which stays below the 100,000 calls at which TAU throttles a function */
};

/* NOLINTBEGIN(bugprone-reserved-identifier): the compiler's names, which libc defines as empty. */
void __cyg_profile_func_enter(void *function, void *site);
void __cyg_profile_func_exit(void *function, void *site);
/* NOLINTEND(bugprone-reserved-identifier) */

static void do_nothing(void *function, void *site)
{
    (void)function, (void)site;
}

bool regions_are_watched(void)
{
    return mpitare_instrumented_regions ||
           !loaded_together((void *)__cyg_profile_func_enter, (void *)gnu_get_libc_version);
}

static double time_block_ns(struct session *session, enum sample_kind kind, enum arm arm)
{
    const struct sample_hooks hooks[] = {
        [ARM_BARE] = {do_nothing, do_nothing},
        [ARM_MONITORED] = {__cyg_profile_func_enter, __cyg_profile_func_exit},
    };
    sample_hooks = hooks[arm];
    void (*visit)(void) = arm == ARM_MONITORED && mpitare_instrumented_regions
                              ? mpitare_instrumented_regions[kind]
                              : sample_regions[kind];
    visit();
    if (kind == SAMPLE_LONE)
        session_empty_caches(session);
    uint64_t start = session_settled_ticks(session);
    for (unsigned left = kind == SAMPLE_LONE ? 1 : BLOCK_TREES; left; left--)
        visit();
    return (double)(session_settled_ticks(session) - start) / session->ticks_per_ns;
}

static json_t *measure(struct task *task, enum sample_kind kind, double budget_ns)
{
    struct session *session = task->session;
    int visits = kind == SAMPLE_LONE ? 1 : BLOCK_TREES * SAMPLE_TREE_VISITS;
    json_t *times[] = {json_array(), json_array()};
    struct quota quota = {budget_ns, .least = 7, .most = MOST_PAIRS};
    /* At its first visit a tool may read the program's symbols. */
    time_block_ns(session, kind, ARM_MONITORED);
    for (unsigned batch; (batch = quota_next(&quota, task));)
        for (; batch; batch--)
            for (uint64_t turn = 0, first = random_below(&task->random, 2); turn < 2; turn++) {
                enum arm arm = (enum arm)(turn ^ first);
                json_array_append_new(times[arm],
                                      json_integer(llround(time_block_ns(session, kind, arm))));
            }
    /* To a tracer's file a visit is about as much as a call. */
    if (kind == SAMPLE_TREE)
        session->arms[ARM_MONITORED].calls += (uint64_t)visits * (quota.granted + 1);
    return json_pack("{si si so so}", "repetitions", visits, "units", 1, "bare_ns", times[ARM_BARE],
                     "monitored_ns", times[ARM_MONITORED]);
}

void regions_measure(struct session *session, double budget_ns)
{
    struct task task;
    task_open(&task, session, &catalogue[CATALOGUE_probe], 0, 0);
    json_t *regions = json_object();
    json_object_set_new(regions, "warm", measure(&task, SAMPLE_TREE, budget_ns * 0.6));
    json_object_set_new(regions, "filtered", measure(&task, SAMPLE_FILTERED_TREE, budget_ns * 0.1));
    json_object_set_new(regions, "cold", measure(&task, SAMPLE_LONE, budget_ns * 0.3));
    json_object_set_new(session->output, "regions", regions);
    task_close(&task);
}
