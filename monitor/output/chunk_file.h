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

    /* While it is staged, `descriptor` is the staged file, and the one at `path` is a copy. */
    char staged_path[PATH_MAX + 32]; /* or "" */
    struct mirror *mirror;
    int copy_descriptor;
    size_t unmoved_bytes;
    bool has_warned;
};

/* A chunk in the file, mapped into memory. */
struct window {
    struct chunk_header *chunk; /* NULL after a fault */
    off_t offset;
    size_t span_bytes;
};

/* Never replaces a file. It is written in place if there is no `stage` folder, or none of use. */
void chunk_file_create(struct chunk_file *file, const char *folder, const char *kind, int rank,
                       const char *stage);

/* Writes the header, `stored_bytes` of data, and zeros up to the span. */
void chunk_file_append(struct chunk_file *file, const struct chunk_header *header,
                       const void *stored);

/* `*cursor` is where the window's writer has got to. */
struct window chunk_file_map(struct chunk_file *file, struct chunk_header header, size_t span_bytes,
                             uint8_t *const *cursor);

/* For a ring, which keeps its windows. */
void chunk_file_seal(struct chunk_file *file, struct chunk_header *chunk, size_t used_bytes);
void chunk_file_reuse(struct chunk_file *file, const struct window *window, uint32_t sequence);

/* Seals a window, and gives back the space past `used_bytes` where it can. */
void chunk_file_trim(struct chunk_file *file, const struct window *window, size_t used_bytes);

void window_unmap(const struct window *window);

/* Takes no lock. */
void chunk_file_note_fault(const struct chunk_file *file, const char *text);

/* Bring a staged file's copy up to date. The second then removes the staged file. */
void chunk_file_move(struct chunk_file *file);
void chunk_file_publish(struct chunk_file *file);

#endif
