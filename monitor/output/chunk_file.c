#include "monitor/output/chunk_file.h"

#include "monitor/engine/monitor.h"
#include "monitor/output/mirror.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
    ZERO_PIECES = 64,
    MOVE_BYTES = 512 << 10, /* so that little is ever left to move at SIGTERM */
};

static char zeros[64 << 10];

static bool fail(struct chunk_file *file, int code)
{
    file->is_broken = true;
    monitor_fault("cannot write %s: %s", *file->staged_path ? file->staged_path : file->path,
                  code == EEXIST ? "it exists, and is not overwritten" : strerror(code));
    return false;
}

/* Going past the limit on file size would kill the program with SIGXFSZ. */
static bool may_grow(struct chunk_file *file, size_t more_bytes)
{
    struct rlimit limit;
    if (file->is_broken)
        return false;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 &&
        (rlim_t)file->size_bytes + more_bytes > limit.rlim_cur)
        return fail(file, EFBIG);
    return true;
}

static void write_at_end(struct chunk_file *file, const struct iovec *pieces, int count)
{
    size_t total = 0;
    for (int index = 0; index < count; index++)
        total += pieces[index].iov_len;
    if (!may_grow(file, total))
        return;
    ssize_t written;
    do
        written = pwritev(file->descriptor, pieces, count, file->size_bytes);
    while (written < 0 && errno == EINTR);
    if (written == (ssize_t)total) {
        file->size_bytes += written;
        return;
    }
    int code = written < 0 ? errno : ENOSPC;
    fail(file, ftruncate(file->descriptor, file->size_bytes) < 0 ? errno : code);
}

struct link_path {
    char text[PATH_MAX + 48];
};

static struct link_path link_path(const struct chunk_file *file)
{
    struct link_path path;
    snprintf(path.text, sizeof path.text, "%s" STAGED_SUFFIX, file->path);
    return path;
}

static void write_header(struct chunk_file *file)
{
    struct file_header header = file_header_make();
    file->size_bytes = 0;
    write_at_end(file, &(struct iovec){&header, sizeof header}, 1);
}

/* The link says where the rest is if the run is killed. Some file systems have no links. */
static void stage_in(struct chunk_file *file, const char *stage)
{
    snprintf(file->staged_path, sizeof file->staged_path, "%s/mpitare-XXXXXX", stage);
    int descriptor = mkostemp(file->staged_path, O_CLOEXEC);
    if (descriptor < 0) {
        if (monitor.rank == 0)
            monitor_say("warning: recording in place, which may be slow: cannot stage in %s: %s",
                        stage, strerror(errno));
        file->staged_path[0] = '\0';
        return;
    }
    file->copy_descriptor = file->descriptor;
    file->descriptor = descriptor;
    write_header(file);
    file->mirror = mirror_create(descriptor, file->copy_descriptor);
    if (symlink(file->staged_path, link_path(file).text) < 0)
        return;
}

void chunk_file_create(struct chunk_file *file, const char *folder, const char *kind, int rank,
                       const char *stage)
{
    snprintf(file->path, sizeof file->path, "%s/%s-%d" RECORDING_SUFFIX, folder, kind, rank);
    file->descriptor = open(file->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file->descriptor < 0) {
        fail(file, errno);
        return;
    }
    /* A reader would prefer an earlier run's staged file to this one. */
    unlink(link_path(file).text);
    write_header(file);
    file->is_open = !file->is_broken;
    if (stage && file->is_open)
        stage_in(file, stage);
}

static void warn_unmoved(struct chunk_file *file)
{
    if (!file->has_warned)
        monitor_say("warning: cannot move %s to %s: %s; unless a later try works, it stays where "
                    "it is",
                    file->staged_path, file->path, strerror(errno));
    file->has_warned = true;
}

/* With the lock held, as for the next. False if nothing was moved. */
static bool move(struct chunk_file *file, enum mirror_effort effort)
{
    file->unmoved_bytes = 0;
    if (!file->mirror)
        return false;
    bool moved = mirror_update(file->mirror, file->size_bytes, effort);
    if (!moved)
        warn_unmoved(file);
    return moved;
}

static void move_if_much(struct chunk_file *file, size_t sealed_bytes)
{
    file->unmoved_bytes += sealed_bytes;
    if (file->unmoved_bytes >= MOVE_BYTES)
        move(file, MIRROR_SEALED);
}

void chunk_file_append(struct chunk_file *file, const struct chunk_header *header,
                       const void *stored)
{
    const struct iovec pieces[] = {{(void *)header, sizeof *header},
                                   {(void *)stored, header->stored_bytes},
                                   {zeros, header->span_bytes - header->stored_bytes}};
    pthread_mutex_lock(&file->lock);
    write_at_end(file, pieces, 3);
    move_if_much(file, sizeof *header + header->span_bytes);
    pthread_mutex_unlock(&file->lock);
}

static size_t page_offset(off_t offset)
{
    return (size_t)(offset % sysconf(_SC_PAGESIZE));
}

/*
 * Writing reserves the space, so that a full disk is an error here and not a SIGBUS later. It also
 * fills the page cache in large pieces, which made a window half as dear as posix_fallocate did.
 */
static void write_empty_chunk(struct chunk_file *file, const struct chunk_header *header)
{
    struct iovec pieces[ZERO_PIECES + 1] = {{(void *)header, sizeof *header}};
    int count = 1;
    for (size_t left = header->span_bytes; left && !file->is_broken;) {
        size_t size_bytes = left < sizeof zeros ? left : sizeof zeros;
        pieces[count++] = (struct iovec){zeros, size_bytes};
        left -= size_bytes;
        if (!left || count > ZERO_PIECES) {
            write_at_end(file, pieces, count);
            count = 0;
        }
    }
}

/* Faults taken here are timed as a stall; later they would hide in the program's time. */
static void touch_pages(const struct window *window)
{
    size_t lead = page_offset(window->offset), page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    size_t size_bytes = lead + sizeof *window->chunk + window->span_bytes;
    char *pages = (char *)window->chunk - lead;
#ifdef MADV_POPULATE_WRITE
    if (madvise(pages, size_bytes, MADV_POPULATE_WRITE) == 0)
        return;
#endif
    for (size_t at = 2 * page_bytes; at < size_bytes; at += page_bytes)
        ((volatile char *)pages)[at] = 0;
}

struct window chunk_file_map(struct chunk_file *file, struct chunk_header header, size_t span_bytes,
                             uint8_t *const *cursor)
{
    header.span_bytes = (uint32_t)span_bytes;
    pthread_mutex_lock(&file->lock);
    struct window window = {.offset = file->size_bytes, .span_bytes = span_bytes};
    write_empty_chunk(file, &header);
    size_t lead = page_offset(window.offset);
    char *pages = file->is_broken
                      ? MAP_FAILED
                      : mmap(NULL, lead + sizeof header + span_bytes, PROT_READ | PROT_WRITE,
                             MAP_SHARED, file->descriptor, window.offset - (off_t)lead);
    if (pages != MAP_FAILED)
        window.chunk = (struct chunk_header *)(pages + lead);
    else if (!file->is_broken)
        fail(file, errno);
    if (window.chunk && file->mirror &&
        !mirror_follow(file->mirror, window.offset, window.chunk, cursor))
        window.chunk = NULL;
    pthread_mutex_unlock(&file->lock);
    if (window.chunk)
        touch_pages(&window);
    return window;
}

void chunk_file_seal(struct chunk_file *file, struct chunk_header *chunk, size_t used_bytes)
{
    pthread_mutex_lock(&file->lock);
    chunk_seal(chunk, chunk + 1, used_bytes, used_bytes);
    pthread_mutex_unlock(&file->lock);
}

/* In this order, a kill at any moment leaves a chunk that is either whole or empty. */
void chunk_file_reuse(struct chunk_file *file, const struct window *window, uint32_t sequence)
{
    uint8_t *records = (uint8_t *)(window->chunk + 1);
    pthread_mutex_lock(&file->lock);
    window->chunk->flags = CHUNK_RING;
    atomic_signal_fence(memory_order_release);
    records[0] = 0;
    atomic_signal_fence(memory_order_release);
    window->chunk->sequence = sequence;
    memset(records, 0, window->span_bytes);
    pthread_mutex_unlock(&file->lock);
}

void chunk_file_trim(struct chunk_file *file, const struct window *window, size_t used_bytes)
{
    size_t kept_bytes = (used_bytes + 7) / 8 * 8;
    off_t records = window->offset + (off_t)sizeof *window->chunk;
    off_t cut = records + (off_t)kept_bytes, end = records + (off_t)window->span_bytes;
    pthread_mutex_lock(&file->lock);
    chunk_seal(window->chunk, window->chunk + 1, used_bytes, used_bytes);
    if (end == file->size_bytes) {
        window->chunk->span_bytes = (uint32_t)kept_bytes;
        if (ftruncate(file->descriptor, cut) < 0)
            fail(file, errno);
        file->size_bytes = cut;
    } else if (end - cut > 2 * sysconf(_SC_PAGESIZE)) {
        fallocate(file->descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, cut, end - cut);
    }
    if (file->mirror)
        mirror_note_sealed(file->mirror, window->offset, file->size_bytes);
    move_if_much(file, used_bytes);
    pthread_mutex_unlock(&file->lock);
}

void window_unmap(const struct window *window)
{
    size_t lead = page_offset(window->offset);
    munmap((char *)window->chunk - lead, lead + sizeof *window->chunk + window->span_bytes);
}

void chunk_file_note_fault(const struct chunk_file *file, const char *text)
{
    struct file_header header = file_header_make();
    snprintf(header.fault, sizeof header.fault, "%s", text);
    /* If even this fails, the missing end still marks the rank incomplete. */
    if (!file->is_open || pwrite(file->descriptor, &header, sizeof header, 0) < 0 ||
        (*file->staged_path && pwrite(file->copy_descriptor, &header, sizeof header, 0) < 0))
        return;
}

void chunk_file_move(struct chunk_file *file)
{
    pthread_mutex_lock(&file->lock);
    move(file, MIRROR_ALL);
    pthread_mutex_unlock(&file->lock);
}

/* NFS reports a failed write only when a descriptor is closed. */
static bool has_arrived(struct chunk_file *file)
{
    int twin = fcntl(file->copy_descriptor, F_DUPFD_CLOEXEC, 0);
    if (twin >= 0 && close(twin) == 0)
        return true;
    warn_unmoved(file);
    return false;
}

void chunk_file_publish(struct chunk_file *file)
{
    pthread_mutex_lock(&file->lock);
    if (move(file, MIRROR_ALL) && has_arrived(file)) {
        unlink(link_path(file).text);
        unlink(file->staged_path);
    }
    if (file->mirror)
        mirror_destroy(file->mirror);
    file->mirror = NULL;
    pthread_mutex_unlock(&file->lock);
}
