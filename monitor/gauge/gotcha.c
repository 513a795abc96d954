#include "monitor/gauge/gotcha.h"

#include "core/base/loaded.h"
#include "monitor/engine/dispatch.h"
#include "monitor/engine/loader.h"

/* GOTCHA's gotcha_binding_t. It keeps pointers to these. */
struct binding {
    const char *name;
    void *wrapper;
    void **handle;
};

/* A tool that sets no priority has -1, and the highest is called first. */
enum {
    FIRST_PRIORITY = 1 << 30,
    LAST_PRIORITY = -FIRST_PRIORITY,
};

static struct binding first[FUNCTION_COUNT], last[FUNCTION_COUNT];
static enum function bound[FUNCTION_COUNT];
static int bound_count;

const void *gotcha_find(uintptr_t site)
{
    return loader_find("gotcha_wrap", site);
}

bool gotcha_enclose(struct gauge_inner *inner, uintptr_t site)
{
    static void *first_handles[FUNCTION_COUNT], *last_handles[FUNCTION_COUNT];
    int (*wrap)(struct binding *, int, const char *) = loader_find("gotcha_wrap", site);
    int (*set_priority)(const char *, int) = loader_find("gotcha_set_priority", site);
    void *(*get_wrappee)(void *) = loader_find("gotcha_get_wrappee", site);
    if (!wrap || !set_priority || !get_wrappee || set_priority("mpitare", FIRST_PRIORITY) != 0 ||
        set_priority("mpitare-inner", LAST_PRIORITY) != 0)
        return false;
    for (enum function function = 0; function < FUNCTION_COUNT; function++) {
        if (!loaded_next(function_name(function)))
            continue;
        last[bound_count] = (struct binding){
            function_name(function), (void *)dispatch_next[function], &last_handles[function]};
        bound[bound_count++] = function;
    }
    if (wrap(last, bound_count, "mpitare-inner") != 0)
        return false;

    /* Beneath the last of its tools, GOTCHA has the first definition: the monitor's own. */
    for (int index = 0; index < bound_count; index++) {
        enum function function = bound[index];
        first[index] = (struct binding){last[index].name, get_wrappee(last_handles[function]),
                                        &(inner ? inner->handles : first_handles)[function]};
    }
    if (wrap(first, bound_count, "mpitare") != 0)
        return false;
    if (inner) {
        inner->get_wrappee = get_wrappee;
        for (int index = 0; index < bound_count; index++)
            dispatch_next[bound[index]] = inner->relays[bound[index]];
    }
    return true;
}

bool gotcha_encloses_tool(const struct gauge_inner *inner)
{
    for (int index = 0; index < bound_count; index++)
        if (inner->get_wrappee(inner->handles[bound[index]]) != last[index].wrapper)
            return true;
    return false;
}
