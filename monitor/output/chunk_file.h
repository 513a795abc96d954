/* One file of a recording. Any thread may use it. Every failure is a monitor fault. */
#ifndef MPITARE_MONITOR_OUTPUT_CHUNK_FILE_H
#define MPITARE_MONITOR_OUTPUT_CHUNK_FILE_H

#include "core/base/container.h"

#include <limits.h>
#include <pthread.h>
#include <stdbool.h>
#include <sys/types.h>

struct chunk_file {
    pthread_mutex_t lock;
    bool is_open;
    bool is_broken; /* a write failed, so nothing more may follow it */
    int descriptor;
    off_t size_bytes;
    char path[PATH_MAX + 32];
    char staged_path[PATH_MAX + 32]; /* where it really is, or "" */
};

/* A chunk in the file, mapped into memory. */
struct window {
    struct chunk_header *chunk; /* NULL after a fault */
    off_t offset;
    size_t span_bytes;
};

/* Never replaces a file. With a `stage` folder, the path is a link until chunk_file_publish. */
void chunk_file_create(struct chunk_file *file, const char *folder, const char *kind, int rank,
                       const char *stage);

/* Writes the header, `stored_bytes` of data, and zeros up to the span. */
void chunk_file_append(struct chunk_file *file, const struct chunk_header *header,
                       const void *stored);

struct window chunk_file_map(struct chunk_file *file, struct chunk_header header,
                             size_t span_bytes);

/* Seals a window, and gives back the space past `used_bytes` where it can. */
void chunk_file_trim(struct chunk_file *file, const struct window *window, size_t used_bytes);

void window_unmap(const struct window *window);

/* Takes no lock. */
void chunk_file_note_fault(const struct chunk_file *file, const char *text);

void chunk_file_publish(struct chunk_file *file);

#endif
