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

#define ALLOCATOR(name, parameters, arguments)                                                     \
    EXPORTED void *name parameters                                                                 \
    {                                                                                              \
        static void *next;                                                                         \
        __typeof__(name) *allocate = pass_on(&next, #name);                                        \
        return allocate ? allocate arguments : NULL;                                               \
    }

ALLOCATOR(malloc, (size_t size), (size))
ALLOCATOR(calloc, (size_t items, size_t size), (items, size))
ALLOCATOR(realloc, (void *block, size_t size), (block, size))
ALLOCATOR(aligned_alloc, (size_t alignment, size_t size), (alignment, size))
