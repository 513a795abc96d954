#include "monitor/regions/tracker.h"

#include <sys/mman.h>

enum {
    FIRST_SLOTS = 1 << 10,
    SLOTS_A_PATH = 4,
    FIRST_VISITS = 1 << 8,
    PATHS_A_BLOCK = 1 << 8,
    SEARCHED_STACK_BYTES = 64 << 10,
};

THREAD_LOCAL struct tracker *current_tracker;

static void *checked(void *mapping)
{
    if (mapping != MAP_FAILED)
        return mapping;
    monitor_fault("out of memory for a thread's regions");
    return NULL;
}

void *tracker_map(size_t size_bytes)
{
    return checked(
        mmap(NULL, size_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

struct tracker *tracker_create(void)
{
    struct tracker *tracker = tracker_map(sizeof *tracker);
    if (!tracker || !(tracker->table = tracker_map(FIRST_SLOTS * sizeof(void *))) ||
        !(tracker->visits = tracker_map(FIRST_VISITS * sizeof *tracker->visits)))
        return NULL;
    tracker->mask = FIRST_SLOTS - 1;
    tracker->top = tracker->visits;
    tracker->last = tracker->visits + FIRST_VISITS - 1;
    tracker->newest = tracker->root.home = &tracker->root;
    *tracker->top = (struct visit){&tracker->root, INTPTR_MAX, .place.stack = UINTPTR_MAX};
    tracker->due_ticks = UINT64_MAX;
    tracker->random = (uintptr_t)tracker;
    return tracker;
}

bool tracker_deepen(struct tracker *tracker)
{
    size_t count = (size_t)(tracker->last + 1 - tracker->visits),
           bytes = count * sizeof(struct visit);
    struct visit *visits = checked(mremap(tracker->visits, bytes, 2 * bytes, MREMAP_MAYMOVE));
    if (!visits)
        return false;
    tracker->visits = visits;
    tracker->top = visits + count - 1;
    tracker->last = visits + 2 * count - 1;
    return true;
}

static bool widen_table(struct tracker *tracker)
{
    size_t bytes = (tracker->mask + 1) * sizeof(void *);
    struct call_path **table = tracker_map(2 * bytes);
    if (!table)
        return false;
    munmap(tracker->table, bytes);
    tracker->table = table;
    tracker->mask = 2 * tracker->mask + 1;
    for (struct call_path *path = tracker->root.newer; path; path = path->newer)
        *tracker_slot(tracker, path->parent, path->key) = path;
    return true;
}

struct call_path *tracker_add_path(struct tracker *tracker, uintptr_t key)
{
    if (tracker->newest->number * SLOTS_A_PATH > tracker->mask && !widen_table(tracker))
        return NULL;
    if (!tracker->spare_count) {
        if (!(tracker->spare = tracker_map(PATHS_A_BLOCK * sizeof *tracker->spare)))
            return NULL;
        tracker->spare_count = PATHS_A_BLOCK;
    }
    struct call_path *path = &tracker->spare[--tracker->spare_count];
    path->key = key;
    path->parent = tracker->top->path->home;
    path->home = path;
    for (struct call_path *outer = path->parent; outer && !path->is_recursive;
         outer = outer->parent)
        if (outer->key == key) {
            path->home = outer;
            path->is_recursive = true;
        }
    path->number = tracker->newest->number + 1;
    tracker->newest = tracker->newest->newer = path;
    return *tracker_slot(tracker, path->parent, key) = path;
}

void tracker_abandon(struct tracker *tracker, const struct visit *kept)
{
    uint64_t now_ticks = tracker->top > kept ? monitor_now() : 0;
    for (; tracker->top > kept; tracker->top--)
        if (visit_is_timed(tracker, tracker->top))
            tracker->top->path->exact_ticks += ticks_between(tracker->top->begin_ticks, now_ticks);
}

/* An inlined function has its caller's frame, whatever was pushed when it called its hook. */
static struct place frame_of(const struct visit *visit)
{
    while (visit->place.caller && visit->place.caller == visit[-1].place.caller &&
           !visit->path->is_recursive)
        visit--;
    return visit->place;
}

/*
 * A large frame reaches below an abandoned one, and so seems to be its callee. But a callee's
 * return address lies below its caller's frame, which begins two words above its hook's.
 */
__attribute__((no_sanitize_address)) static bool was_called_from(struct place outer,
                                                                 struct place place)
{
#ifdef __x86_64__
    if (!place.caller || !outer.caller || place.caller == outer.caller ||
        outer.stack - place.stack > SEARCHED_STACK_BYTES)
        return true;
    for (const uintptr_t *word = (void *)place.stack; word < (uintptr_t *)outer.stack + 2; word++)
        if (*word == place.caller)
            return true;
    return false;
#else
    (void)outer, (void)place;
    return true;
#endif
}

void tracker_unwind(struct tracker *tracker, struct place place, bool searches_stack)
{
    const struct visit *kept = tracker->top, *visit = kept;
    /* Functions inlined in one frame have the same caller, and each its own call of the hook. */
    for (; frame_of(visit).stack <= place.stack; visit--)
        if (visit->place.caller != place.caller || visit->place.hook == place.hook ||
            (!place.caller && visit->place.stack < place.stack))
            kept = visit - 1;
    while (searches_stack && !was_called_from(frame_of(kept), place))
        kept--;
    tracker_abandon(tracker, kept);
}
