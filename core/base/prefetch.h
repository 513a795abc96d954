/* Hints that bring memory into the cache before it is used. No address can make one fault. */
#ifndef MPITARE_CORE_BASE_PREFETCH_H
#define MPITARE_CORE_BASE_PREFETCH_H

#include <stddef.h>

enum {
    CACHE_LINE_BYTES = 64,
};

/* GCC drops a call to a function that only prefetches, so such a function must be inlined. */
#define PREFETCHING static inline __attribute__((always_inline))

PREFETCHING void prefetch(const void *start, size_t size_bytes)
{
#pragma GCC unroll 8
    for (size_t offset = 0; offset < size_bytes; offset += CACHE_LINE_BYTES)
        __builtin_prefetch((const char *)start + offset);
    __builtin_prefetch((const char *)start + size_bytes - 1);
}

#endif
