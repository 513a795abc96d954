/* Preloaded, it refuses allocation number FAIL_AT. It writes how many there were to COUNT_FILE. */
#include <dlfcn.h>
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

/* They are called before a sanitizer is ready. */
#define EARLY __attribute__((no_sanitize("address", "undefined")))
#define EXPORTED __attribute__((visibility("default"))) EARLY

static unsigned long count, fail_at;

static __attribute__((constructor)) void start(void)
{
    const char *number = getenv("FAIL_AT");
    fail_at = number ? strtoul(number, NULL, 10) : 0;
    count = 0;
}

static __attribute__((destructor)) void finish(void)
{
    unsigned long total = count;
    const char *path = getenv("COUNT_FILE");
    FILE *file = path ? fopen(path, "w") : NULL;
    if (file) {
        fprintf(file, "%lu\n", total);
        fclose(file);
    }
}

/* The real allocator, or NULL for the one to refuse. */
static EARLY void *pass_on(void **next, const char *name)
{
    if (++count == fail_at) {
        errno = ENOMEM;
        return NULL;
    }
    return *next ? *next : (*next = dlsym(RTLD_NEXT, name));
}

EXPORTED void *malloc(size_t size)
{
    static void *next;
    void *(*allocate)(size_t) = pass_on(&next, __func__);
    return allocate ? allocate(size) : NULL;
}

EXPORTED void *calloc(size_t items, size_t size)
{
    static void *next;
    void *(*allocate)(size_t, size_t) = pass_on(&next, __func__);
    return allocate ? allocate(items, size) : NULL;
}

EXPORTED void *realloc(void *block, size_t size)
{
    static void *next;
    void *(*allocate)(void *, size_t) = pass_on(&next, __func__);
    return allocate ? allocate(block, size) : NULL;
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size)
{
    static void *next;
    void *(*allocate)(size_t, size_t) = pass_on(&next, __func__);
    return allocate ? allocate(alignment, size) : NULL;
}
