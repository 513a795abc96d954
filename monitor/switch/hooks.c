#include "monitor/switch/hooks.h"

#include "monitor/engine/monitor.h"
#include "monitor/regions/labels.h"
#include "monitor/regions/routes.h"
#include "monitor/switch/passage.h"

enum {
    VISITS_A_STEP = 64, /* reading the clock at each would cost as much as a light tool */
    MOST_DEPTH = 512,   /* deeper regions go through the tool */
    CALIBRATION_VISITS = 10 * VISITS_A_STEP,
};

struct open_regions {
    size_t depth;
    bool is_bare[MOST_DEPTH];
};

/* The compiler's, and the manual ones, which need not nest with those. */
static THREAD_LOCAL struct open_regions open_regions[2];

static __attribute__((noinline)) void begin_step(uintptr_t region)
{
    visits_to_next_step = VISITS_A_STEP;
    if (!switching.is_running || open_call.frame || stepper.is_polling)
        return;
    steps_mark(0, region, STEP_OF_HOOKS);
}

/* Such an entry gives the program its handle, which only the tool can do. */
INLINE bool sets_handle(enum hook_naming naming, uintptr_t variable)
{
    if (naming != NAMING_VARIABLE && naming != NAMING_FORTRAN_VARIABLE)
        return false;
    intptr_t handle = *(const intptr_t *)variable;
    return handle == 0 || handle == -1;
}

INLINE bool goes_bare(enum hook_role role, enum hook_naming naming, uintptr_t first_word)
{
    struct open_regions *open = &open_regions[naming_is_manual(naming)];
    if (role == ROLE_DEFINE)
        return false;
    if (role == ROLE_EXIT)
        return open->depth && --open->depth < MOST_DEPTH && open->is_bare[open->depth];
    if (UNLIKELY(!visits_to_next_step))
        begin_step(naming == NAMING_PLUGIN_HANDLE ? (uint32_t)first_word : first_word);
    visits_to_next_step--;
    stepper.visits++;
    size_t depth = open->depth++;
    if (UNLIKELY(depth >= MOST_DEPTH))
        return false;
    atomic_signal_fence(memory_order_seq_cst);
    return open->is_bare[depth] = steps_arm() == ARM_BARE && !sets_handle(naming, first_word);
}

/* Where only our own `regions` is weighed, a tool that the program has keeps running. */
INLINE routine bare_route(enum hook hook)
{
    routine tool = switching.is_foreign
                       ? NULL
                       : atomic_load_explicit(&routes_tools[hook], memory_order_relaxed);
    return tool == routes_nothing ? NULL : tool;
}

#define HOOK(name, role, naming, count)                                                            \
    static void switch_##name(HOOK_PARAMETERS_##count)                                             \
    {                                                                                              \
        routine next = goes_bare(ROLE_##role, NAMING_##naming, w0) ? bare_route(HOOK_##name)       \
                                                                   : (routine)hook_behind_##name;  \
        if (next)                                                                                  \
            ((void (*)(HOOK_PARAMETERS_##count))next)(HOOK_ARGUMENTS_##count);                     \
    }
#include "core/base/hooks.def"
#undef HOOK

const routine switch_hooks[HOOK_COUNT] = {
#define HOOK(name, ...) (routine) switch_##name,
#include "core/base/hooks.def"
#undef HOOK
};

static void do_nothing(HOOK_PARAMETERS_2)
{
    (void)w0, (void)w1;
}

static uint64_t time_visits(void (*volatile enter)(HOOK_PARAMETERS_2),
                            void (*volatile leave)(HOOK_PARAMETERS_2))
{
    uint64_t least_ticks = UINT64_MAX;
    for (int round = 0; round < PASSAGE_CALIBRATION_ROUNDS; round++) {
        visits_to_next_step = CALIBRATION_VISITS;
        uint64_t start_ticks = clock_ticks(switching.clock);
        for (int visit = 0; visit < CALIBRATION_VISITS; visit++) {
            enter(1, 0);
            leave(1, 0);
        }
        uint64_t ticks = clock_ticks(switching.clock) - start_ticks;
        least_ticks = ticks < least_ticks ? ticks : least_ticks;
    }
    return least_ticks;
}

double switch_hooks_calibrate_ticks(void)
{
    if (!switching.wraps_hooks || bare_route(HOOK___cyg_profile_func_enter) ||
        open_regions[0].depth >= MOST_DEPTH)
        return 0;
    uint64_t ticks = time_visits(switch___cyg_profile_func_enter, switch___cyg_profile_func_exit);
    return (double)ticks_between(time_visits(do_nothing, do_nothing), ticks) / CALIBRATION_VISITS;
}
