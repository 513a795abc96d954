#include "cli/recording/heap.h"

#include <limits.h>
#include <malloc.h>
#include <stdint.h>
#include <sys/mman.h>

enum {
    MANY_STREAMS = 256,
    MOST_STREAMS = 8192,
    STREAM_BYTES = 160 << 10,
    HUGE_PAGE_BYTES = 2 << 20,
    DEFAULT_MMAP_MAX = 65536,
};

void heap_prepare(size_t stream_count)
{
    if (stream_count < MANY_STREAMS)
        return;
    size_t size_bytes = (stream_count < MOST_STREAMS ? stream_count : MOST_STREAMS) * STREAM_BYTES;
    /* Grow the heap proper, untouched, and keep it after the block is freed. */
    mallopt(M_TRIM_THRESHOLD, INT_MAX);
    mallopt(M_MMAP_MAX, 0);
    char *block = malloc(size_bytes + HUGE_PAGE_BYTES);
    mallopt(M_MMAP_MAX, DEFAULT_MMAP_MAX);
    if (block)
        madvise(block + -(uintptr_t)block % HUGE_PAGE_BYTES, size_bytes, MADV_HUGEPAGE);
    free(block);
}
