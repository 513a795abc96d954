#include "monitor/output/chunk_file.h"

#include "monitor/engine/monitor.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
    ZERO_PIECES = 64,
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

/* The link claims the name, and says where the file is if the run dies. */
static int create_staged(struct chunk_file *file, const char *stage)
{
    snprintf(file->staged_path, sizeof file->staged_path, "%s/mpitare-XXXXXX", stage);
    int descriptor = mkostemp(file->staged_path, O_CLOEXEC);
    if (descriptor < 0 || symlink(file->staged_path, file->path) == 0)
        return descriptor;
    int code = errno;
    close(descriptor);
    unlink(file->staged_path);
    file->staged_path[0] = '\0';
    errno = code;
    return -1;
}

void chunk_file_create(struct chunk_file *file, const char *folder, const char *kind, int rank,
                       const char *stage)
{
    snprintf(file->path, sizeof file->path, "%s/%s-%d" RECORDING_SUFFIX, folder, kind, rank);
    file->descriptor = stage ? create_staged(file, stage)
                             : open(file->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file->descriptor < 0) {
        fail(file, errno);
        return;
    }
    struct file_header header = file_header_make();
    write_at_end(file, &(struct iovec){&header, sizeof header}, 1);
    file->is_open = !file->is_broken;
}

void chunk_file_append(struct chunk_file *file, const struct chunk_header *header,
                       const void *stored)
{
    const struct iovec pieces[] = {{(void *)header, sizeof *header},
                                   {(void *)stored, header->stored_bytes},
                                   {zeros, header->span_bytes - header->stored_bytes}};
    pthread_mutex_lock(&file->lock);
    write_at_end(file, pieces, 3);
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

struct window chunk_file_map(struct chunk_file *file, struct chunk_header header, size_t span_bytes)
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
    pthread_mutex_unlock(&file->lock);
    if (window.chunk)
        touch_pages(&window);
    return window;
}

void chunk_file_trim(struct chunk_file *file, const struct window *window, size_t used_bytes)
{
    size_t kept_bytes = (used_bytes + 7) / 8 * 8;
    off_t records = window->offset + (off_t)sizeof *window->chunk;
    off_t cut = records + (off_t)kept_bytes, end = records + (off_t)window->span_bytes;
    chunk_seal(window->chunk, window->chunk + 1, used_bytes, used_bytes);
    pthread_mutex_lock(&file->lock);
    if (end == file->size_bytes) {
        window->chunk->span_bytes = (uint32_t)kept_bytes;
        if (ftruncate(file->descriptor, cut) < 0)
            fail(file, errno);
        file->size_bytes = cut;
    } else if (end - cut > 2 * sysconf(_SC_PAGESIZE)) {
        fallocate(file->descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, cut, end - cut);
    }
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
    if (file->is_open && pwrite(file->descriptor, &header, sizeof header, 0) < 0)
        return;
}

static bool copy_whole(const struct chunk_file *file, int copy)
{
    for (off_t offset = 0; offset < file->size_bytes;)
        if (sendfile(copy, file->descriptor, &offset, (size_t)(file->size_bytes - offset)) <= 0)
            return false;
    return true;
}

void chunk_file_publish(struct chunk_file *file)
{
    if (!file->is_open || !*file->staged_path)
        return;
    char partial[sizeof file->path + 8];
    snprintf(partial, sizeof partial, "%s.part", file->path);
    pthread_mutex_lock(&file->lock);
    int copy = open(partial, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    bool copied = copy >= 0 && copy_whole(file, copy);
    if (copy >= 0 && close(copy) == 0 && copied && rename(partial, file->path) == 0) {
        unlink(file->staged_path);
    } else {
        monitor_say("warning: cannot move %s to %s: %s; it stays where it is", file->staged_path,
                    file->path, strerror(errno));
        if (copy >= 0)
            unlink(partial);
    }
    pthread_mutex_unlock(&file->lock);
}
