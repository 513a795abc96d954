/*
 * Keeps a copy of a file of chunks up to date with plain reads and writes, while the file grows and
 * its mapped chunks change. The writes are so ordered that a kill at any moment leaves a copy that
 * opens. The caller lets one thread at a time use a mirror, or change the layout of its file.
 */
#ifndef MPITARE_MONITOR_OUTPUT_MIRROR_H
#define MPITARE_MONITOR_OUTPUT_MIRROR_H

#include "core/base/container.h"

#include <stdbool.h>
#include <sys/types.h>

enum mirror_effort {
    MIRROR_SEALED, /* only the chunks that are finished */
    MIRROR_ALL,
};

struct mirror;

/* Both files hold the same header, and no chunk yet. NULL after a fault. */
struct mirror *mirror_create(int source, int copy);

/* Leaves both files open. */
void mirror_destroy(struct mirror *mirror);

/* A new mapped chunk, whose records end at `*cursor` while that is in it. False after a fault. */
bool mirror_follow(struct mirror *mirror, off_t offset, const struct chunk_header *chunk,
                   uint8_t *const *cursor);

/* The chunk has been sealed for good, which may have shortened the file. */
void mirror_note_sealed(struct mirror *mirror, off_t offset, off_t size_bytes);

/* False, with errno, if it failed. It may then be tried again. */
bool mirror_update(struct mirror *mirror, off_t size_bytes, enum mirror_effort effort);

#endif
