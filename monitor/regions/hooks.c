/* The hooks that the library exports. */
#include "monitor/regions/hooks.h"

#include "monitor/regions/labels.h"
#include "monitor/regions/routes.h"
#include "monitor/regions/sampling.h"
#include "monitor/regions/trackers.h"

#include <errno.h>

struct hook_use {
    enum hook hook;
    enum hook_role role;
    enum hook_naming naming;
};

/* Each has a quick path of its own, which then saves no register that only another needs. */
enum pace {
    PACE_GAUGE,
    PACE_EXACT,
    PACE_LONE, /* exact, with the counter for its clock and no tool to call */
};

INLINE uint64_t now_at(enum pace pace)
{
    return pace == PACE_LONE ? clock_counter_ticks() : monitor_now();
}

/* A manual region may end in another function, so it takes the place of the visit around it. */
INLINE struct place place_for(const struct tracker *tracker, enum hook_naming naming,
                              const uintptr_t *words, struct place place)
{
    if (naming_is_manual(naming))
        return (struct place){tracker->top->place.stack, tracker->top->place.caller, 0};
    place.caller = naming == NAMING_ADDRESS ? words[1] : 0;
    return place;
}

/* A function that was inlined into itself. After a jump, the same call of the hook comes again. */
INLINE bool joins_frame(const struct visit *visit, struct place place)
{
    for (; visit->place.stack <= place.stack; visit--)
        if (visit->place.stack < place.stack || visit->place.caller != place.caller ||
            visit->place.hook == place.hook)
            return false;
    return true;
}

INLINE bool enter_quickly(struct tracker *tracker, enum pace pace, enum hook_naming naming,
                          const uintptr_t *words, struct place place)
{
    struct call_path *path = tracker_find(tracker, label_key(naming, words));
    place = place_for(tracker, naming, words, place);
    if (UNLIKELY(!path || tracker->top == tracker->last) ||
        (!naming_is_manual(naming) &&
         UNLIKELY(place.stack + path->is_recursive > tracker->top->place.stack) &&
         !(pace == PACE_EXACT && joins_frame(tracker->top, place))))
        return false;
    if (pace != PACE_GAUGE) {
        uint64_t now_ticks = tracker->top[1].begin_ticks = now_at(pace);
        if (UNLIKELY(now_ticks > atomic_load_explicit(&tracker->due_ticks, memory_order_relaxed)))
            return false;
    } else if (LIKELY(path->visits < path->next_timed)) {
        tracker->step_ticks += path->tool_ticks;
    } else {
        return false;
    }
    tracker_push(tracker, path, label_exit_key(naming, words), place);
    return true;
}

INLINE bool exit_quickly(struct tracker *tracker, enum pace pace, uintptr_t exit_key)
{
    struct visit *visit = tracker->top;
    if (UNLIKELY(visit->exit_key != exit_key))
        return false;
    if (pace != PACE_GAUGE)
        visit->path->exact_ticks += now_at(pace) - visit->begin_ticks;
    tracker->top = visit - 1;
    return true;
}

/* Returns the tool to call, with the tracker left busy; or NULL to take a slower path. */
INLINE routine begin_quickly(struct tracker *tracker, enum pace pace, struct hook_use use,
                             const uintptr_t *words, struct place place)
{
    if (use.role == ROLE_DEFINE || UNLIKELY(tracker->busy))
        return NULL;
    routine tool = atomic_load_explicit(&tracker->tools[use.hook], memory_order_relaxed);
    if (pace == PACE_LONE
            ? UNLIKELY(tool != routes_nothing) || UNLIKELY(monitor.clock != CLOCK_SOURCE_COUNTER)
            : UNLIKELY(!tool))
        return NULL;
    tracker->busy = place.stack;
    atomic_signal_fence(memory_order_seq_cst);
    if (use.role == ROLE_ENTER ? enter_quickly(tracker, pace, use.naming, words, place)
                               : exit_quickly(tracker, pace, label_exit_key(use.naming, words)))
        return tool;
    tracker->busy = 0;
    return NULL;
}

INLINE void end_hook(struct tracker *tracker)
{
    atomic_signal_fence(memory_order_seq_cst);
    tracker->busy = 0;
}

/* For work that no calibration covers. NULL after a fault. */
static __attribute__((noinline)) struct call_path *
make_ready(struct tracker *tracker, struct hook_use use, const uintptr_t *words, struct place place)
{
    int former_errno = errno;
    uint64_t start_ticks = monitor_now();
    uintptr_t key = label_key(use.naming, words);
    if (!naming_is_manual(use.naming) && !tracker_find(tracker, key))
        tracker_unwind(tracker, place, true);
    struct call_path *path = trackers_make_ready(tracker, key, use.naming, words, place.hook);
    if (path)
        sampling_charge(tracker, path, (double)ticks_between(start_ticks, monitor_now()));
    errno = former_errno;
    return path;
}

static void enter_slowly(struct tracker *tracker, struct hook_use use, routine tool,
                         const uintptr_t *words, struct place place)
{
    uintptr_t site = place.hook;
    if (!naming_is_manual(use.naming))
        tracker_unwind(tracker, place = place_for(tracker, use.naming, words, place), false);
    struct call_path *path = tracker_find(tracker, label_key(use.naming, words));
    bool is_new = !path;
    if (!path || tracker->top == tracker->last ||
        (tracker->is_exact ? monitor_now() : tracker->latest_ticks) >= tracker->due_ticks)
        path = make_ready(tracker, use, words, place);
    if (!path) {
        routes_withdraw();
        hook_call(tool, words);
        return;
    }
    tracker->top[1].begin_ticks = tracker->is_exact ? monitor_now() : 0;
    tracker_push(tracker, path, label_exit_key(use.naming, words),
                 place_for(tracker, use.naming, words, place));
    if (!tracker->is_exact && path->visits > path->next_timed) {
        sampling_enter(tracker, tool, words);
    } else {
        tracker->step_ticks += path->tool_ticks;
        hook_call(tool, words);
    }
    if (is_new && (use.naming == NAMING_VARIABLE || use.naming == NAMING_FORTRAN_VARIABLE))
        label_keep_handle(use.naming, words, site);
}

/* An exit with no entry is that of a visit which began before the tracker did. */
static void exit_slowly(struct tracker *tracker, uintptr_t exit_key, routine tool,
                        const uintptr_t *words)
{
    const struct visit *visit = tracker->top;
    while (visit > tracker->visits && visit->exit_key != exit_key && visit->exit_key != ~exit_key)
        visit--;
    if (visit > tracker->visits && visit < tracker->top)
        tracker_abandon(tracker, visit);
    if (visit > tracker->visits &&
        !exit_quickly(tracker, tracker->is_exact ? PACE_EXACT : PACE_GAUGE, exit_key))
        sampling_exit(tracker, tool, words);
    else
        hook_call(tool, words);
}

/* A hook that is called inside another, or inside an MPI call, is part of that. */
static bool is_nested(const struct tracker *tracker, uintptr_t stack)
{
    stack_t other;
    return tracker->busy &&
           (stack < tracker->busy || (!sigaltstack(NULL, &other) && other.ss_flags & SS_ONSTACK));
}

static void go_slowly(struct hook_use use, const uintptr_t *words, struct place place)
{
    struct tracker *tracker = current_tracker;
    routine tool = tracker ? tracker->tools[use.hook] : NULL;
    bool is_tracked = tool;
    if (!tool)
        tool = routes_find(use.hook, place.hook, &is_tracked);
    if (is_tracked && !tracker)
        tracker = trackers_attach();
    if (!is_tracked || !tracker || is_nested(tracker, place.stack)) {
        hook_call(tool, words);
        return;
    }
    tracker->busy = place.stack;
    atomic_signal_fence(memory_order_seq_cst);
    if (use.role == ROLE_ENTER) {
        enter_slowly(tracker, use, tool, words, place);
    } else if (use.role == ROLE_EXIT) {
        exit_slowly(tracker, label_exit_key(use.naming, words), tool, words);
    } else {
        hook_call(tool, words);
        label_keep_handle(use.naming, words, place.hook);
    }
    end_hook(tracker);
}

#define WORDS(count) ((uintptr_t[HOOK_MAX_WORDS]){HOOK_ARGUMENTS_##count})
#define CALL(tool, count) ((void (*)(HOOK_PARAMETERS_##count))(tool))(HOOK_ARGUMENTS_##count)

#define APART static __attribute__((noinline)) void
#define PLACED(count) HOOK_PARAMETERS_##count, uintptr_t stack, uintptr_t site

#define DEFINE_PACE(kind, name, pace, use, count, otherwise)                                       \
    kind name(PLACED(count))                                                                       \
    {                                                                                              \
        struct tracker *tracker = current_tracker;                                                 \
        routine tool =                                                                             \
            begin_quickly(tracker, pace, use, WORDS(count), (struct place){stack, .hook = site});  \
        if (UNLIKELY(!tool)) {                                                                     \
            otherwise(HOOK_ARGUMENTS_##count, stack, site);                                        \
            return;                                                                                \
        }                                                                                          \
        if ((pace) == PACE_GAUGE || ((pace) == PACE_EXACT && tool != routes_nothing))              \
            CALL(tool, count);                                                                     \
        end_hook(tracker);                                                                         \
    }

/* Where a frame pointer would point, without the cost of keeping one. */
#define HOOK_STACK ((uintptr_t)__builtin_dwarf_cfa() - 2 * sizeof(void *))

#define DEFINE_HOOK(name, use, count, direct)                                                      \
    APART slow_##name(PLACED(count))                                                               \
    {                                                                                              \
        go_slowly(use, WORDS(count), (struct place){stack, .hook = site});                         \
    }                                                                                              \
    DEFINE_PACE(INLINE void, gauge_##name, PACE_GAUGE, use, count, slow_##name)                    \
    DEFINE_PACE(APART, exact_##name, PACE_EXACT, use, count, slow_##name)                          \
    DEFINE_PACE(APART, lone_##name, PACE_LONE, use, count, exact_##name)                           \
    void name(HOOK_PARAMETERS_##count)                                                             \
    {                                                                                              \
        routine tool = atomic_load_explicit(&(direct), memory_order_relaxed);                      \
        if (tool) {                                                                                \
            if (tool != routes_nothing)                                                            \
                CALL(tool, count);                                                                 \
            return;                                                                                \
        }                                                                                          \
        const struct tracker *tracker = current_tracker;                                           \
        if (UNLIKELY(!tracker))                                                                    \
            slow_##name(HOOK_ARGUMENTS_##count, HOOK_STACK, CALL_SITE);                            \
        else if (tracker->is_exact)                                                                \
            lone_##name(HOOK_ARGUMENTS_##count, HOOK_STACK, CALL_SITE);                            \
        else                                                                                       \
            gauge_##name(HOOK_ARGUMENTS_##count, HOOK_STACK, CALL_SITE);                           \
    }

#define USE(name, role, naming) ((struct hook_use){HOOK_##name, ROLE_##role, NAMING_##naming})

/*
 * The assembler gives the name, as compilers know two of them with other types. They are weak, so
 * that a program with hooks of its own can link the static library.
 */
#define HOOK(name, role, naming, count)                                                            \
    EXPORTED __attribute__((weak)) void hook_##name(HOOK_PARAMETERS_##count) __asm__(#name);       \
    DEFINE_HOOK(hook_##name, USE(name, role, naming), count, routes_direct[HOOK_##name])           \
    DEFINE_HOOK(hook_behind_##name, USE(name, role, naming), count, routes_behind[HOOK_##name])
#include "core/base/hooks.def"
#undef HOOK

static volatile _Atomic(routine) no_route;
DEFINE_HOOK(hooks_rehearse_enter, USE(__cyg_profile_func_enter, ENTER, ADDRESS), 2, no_route)
DEFINE_HOOK(hooks_rehearse_exit, USE(__cyg_profile_func_exit, EXIT, ADDRESS), 2, no_route)
