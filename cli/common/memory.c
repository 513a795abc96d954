#include "cli/common/memory.h"

#include "cli/common/command.h"
#include "core/files/output.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    RESERVE_BYTES = 1 << 19,
};

static void *volatile reserve;

/* A stack that cannot grow is a crash, so it grows now, into room that was just seen to be free. */
static __attribute__((noinline)) void grow_stack(void)
{
    volatile char depth[RESERVE_BYTES];
    depth[0] = 0;
    (void)depth;
}

void memory_reserve(void)
{
    void *volatile room = malloc(2 * (size_t)RESERVE_BYTES);
    free(room);
    grow_stack();
    reserve = malloc(RESERVE_BYTES);
}

#if defined(__clang__) && defined(__has_feature)
#if __has_feature(address_sanitizer)
#define HAS_OWN_ALLOCATOR /* clang links the sanitizer's into the program itself */
#endif
#endif

#ifndef HAS_OWN_ALLOCATOR
/* They are called before a sanitizer is ready. */
#define EARLY __attribute__((no_sanitize("address", "undefined")))
#define EXPORTED __attribute__((visibility("default"))) EARLY

static void end_command(void)
{
    static bool ending;
    if (ending)
        return;
    ending = true;
    free(reserve);
    output_abandon_all();
    fputs("mpitare: out of memory, so there is no whole answer; allow more, as with ulimit -v\n",
          stderr);
    _exit(STATUS_BAD_INPUT);
}

static EARLY void *checked(void *block, bool wanted)
{
    if (!block && wanted)
        end_command();
    return block;
}

/* The allocator behind this one. NULL for a request that looking it up makes, which is optional. */
static EARLY void *find_next(void **next, const char *name)
{
    static bool searching;
    if (!*next && !searching) {
        searching = true;
        *next = dlsym(RTLD_NEXT, name);
        searching = false;
    }
    return *next;
}

EXPORTED void *malloc(size_t size)
{
    static void *next;
    void *(*allocate)(size_t) = find_next(&next, __func__);
    return allocate ? checked(allocate(size), size) : NULL;
}

EXPORTED void *calloc(size_t count, size_t size)
{
    static void *next;
    void *(*allocate)(size_t, size_t) = find_next(&next, __func__);
    return allocate ? checked(allocate(count, size), count && size) : NULL;
}

EXPORTED void *realloc(void *block, size_t size)
{
    static void *next;
    void *(*allocate)(void *, size_t) = find_next(&next, __func__);
    return allocate ? checked(allocate(block, size), size) : NULL;
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size)
{
    static void *next;
    void *(*allocate)(size_t, size_t) = find_next(&next, __func__);
    return allocate ? checked(allocate(alignment, size), size) : NULL;
}
#endif
