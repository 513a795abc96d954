#include "analysis/recording/native/native.h"
#include "analysis/recording/sharing.h"
#include "core/base/array.h"
#include "core/base/map.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Other streams' chunks are stepped over for this far; past it, a new extent starts. */
#define EXTENT_GAP_BYTES (64U << 10)

static int descriptor_of(struct native *native, uint32_t file)
{
    struct descriptor *slot = &native->descriptors[file % OPEN_FILES];
    if (slot->open && slot->file == file)
        return slot->number;
    if (slot->open)
        close(slot->number);
    int number = open(native->files[file].path, O_RDONLY | O_CLOEXEC);
    *slot = (struct descriptor){number >= 0, file, number};
    return number;
}

const uint8_t *files_read(struct native *native, struct file_view *view, uint32_t file,
                          uint64_t offset, size_t size, bool ahead, struct error *error)
{
    if (view->file == file && offset >= view->offset &&
        offset + size <= view->offset + view->length)
        return view->bytes + (offset - view->offset);
    int descriptor = descriptor_of(native, file);
    view->file = file;
    view->offset = offset;
    for (view->length = 0; view->length < size;) {
        ssize_t got = descriptor < 0 ? -1
                                     : pread(descriptor, view->bytes + view->length,
                                             (ahead ? WINDOW_BYTES : size) - view->length,
                                             (off_t)(offset + view->length));
        if (got <= 0) {
            error_format(error, "%s: cannot read at offset %" PRIu64 ": %s",
                         native->files[file].path, offset,
                         got ? strerror(errno) : "the file has shrunk");
            return NULL;
        }
        view->length += (size_t)got;
    }
    return view->bytes;
}

void files_close(struct native *native)
{
    for (size_t slot = 0; slot < OPEN_FILES; slot++)
        if (native->descriptors[slot].open)
            close(native->descriptors[slot].number);
    for (size_t file = 0; file < native->file_count; file++)
        free(native->files[file].path);
    free(native->files);
    free(native->extents);
}

/* `open` maps each stream to its latest extent in this file, counted from 1. */
static bool note_chunk(struct native *native, struct map *open, const struct chunk_header *chunk,
                       uint64_t offset)
{
    struct map_entry *entry =
        map_place(open, (struct map_key){chunk->rank, chunk->thread, chunk->layer});
    if (!entry || !array_reserve(&native->extents, &native->extent_capacity, native->extent_count,
                                 sizeof *native->extents))
        return false;
    struct extent *extent = entry->value ? &native->extents[(uintptr_t)entry->value - 1] : NULL;
    if (!extent || extent->sequence + (uint64_t)extent->chunk_count != chunk->sequence ||
        offset - extent->end > EXTENT_GAP_BYTES) {
        extent = &native->extents[native->extent_count++];
        *extent = (struct extent){.rank = chunk->rank,
                                  .thread = chunk->thread,
                                  .layer = chunk->layer,
                                  .file = (uint32_t)native->file_count - 1,
                                  .sequence = chunk->sequence,
                                  .offset = offset};
        map_fill(open, entry, (void *)(uintptr_t)native->extent_count);
    }
    extent->chunk_count++;
    extent->ring |= (chunk->flags & CHUNK_RING) != 0;
    extent->end = offset + sizeof *chunk + chunk->span_bytes;
    extent->size_bytes += chunk->flags & CHUNK_SEALED ? chunk->stored_bytes : chunk->span_bytes;
    return true;
}

static void note_cut(struct recording *recording, struct file *file)
{
    char text[PATH_MAX + 64];
    snprintf(text, sizeof text, "%s is cut short at offset %" PRIu64, file->path, file->size_bytes);
    if (!file->fault)
        file->fault = catalog_text(recording->catalog, text_of(text));
}

static int index_chunks(struct recording *recording, struct native *native, struct map *open,
                        struct file_view *view, uint64_t offset, struct error *error)
{
    uint32_t number = (uint32_t)native->file_count - 1;
    struct file *file = &native->files[number];
    for (struct chunk_header chunk = {0}; offset < file->size_bytes;
         offset += sizeof chunk + chunk.span_bytes) {
        uint64_t left = file->size_bytes - offset;
        size_t size = left < sizeof chunk ? left : sizeof chunk;
        const uint8_t *bytes =
            files_read(native, view, number, offset, size, chunk.span_bytes < 4096, error);
        if (!bytes)
            return -1;
        chunk = (struct chunk_header){0};
        memcpy(&chunk, bytes, size);
        if (!chunk.magic)
            break;
        bool sealed = chunk.flags & CHUNK_SEALED;
        if (size == sizeof chunk &&
            (chunk.magic != CHUNK_MAGIC || (sealed && chunk.stored_bytes > chunk.span_bytes)))
            return error_set(error, "%s: damaged at offset %" PRIu64 ": no chunk starts there",
                             file->path, offset);
        if (left < sizeof chunk + (uint64_t)(sealed ? chunk.stored_bytes : chunk.span_bytes))
            note_cut(recording, file);
        if (size == sizeof chunk && !note_chunk(native, open, &chunk, offset))
            return error_set(error, "out of memory");
    }
    return 0;
}

static int index_file(struct recording *recording, struct native *native, struct error *error)
{
    uint32_t number = (uint32_t)native->file_count - 1;
    struct file *file = &native->files[number];
    struct file_view view = {.file = UINT32_MAX};
    struct file_header header = file_header_make();
    size_t size = file->size_bytes < sizeof header ? file->size_bytes : sizeof header;
    const uint8_t *bytes = files_read(native, &view, number, 0, size, true, error);
    if (!bytes)
        return -1;
    memcpy(&header, bytes, size);
    if (memcmp(header.magic, RECORDING_MAGIC, sizeof header.magic) != 0)
        return error_set(error, "%s: damaged at offset 0: it does not start as a recording does",
                         file->path);
    if (header.version < RECORDING_PADDED_VERSION || header.version > RECORDING_VERSION)
        return error_set(
            error, "%s: the format's version at offset 8 is %u, and this mpitare reads %u to %u",
            file->path, header.version, RECORDING_PADDED_VERSION, RECORDING_VERSION);
    file->version = header.version;
    if (header.header_bytes < sizeof header)
        return error_set(error, "%s: damaged at offset 12: the header is too short", file->path);
    if (*header.fault)
        file->fault =
            catalog_text(recording->catalog,
                         (struct text){header.fault, strnlen(header.fault, sizeof header.fault)});
    if (file->size_bytes < header.header_bytes) {
        note_cut(recording, file);
        recording_warn(recording, "%s", file->fault);
    }
    struct map open = {0};
    int result = index_chunks(recording, native, &open, &view, header.header_bytes, error);
    map_clear(&open, NULL);
    return result;
}

/* A killed run leaves a link to each staged file, which is ahead of its copy if it is in reach. */
static void prefer_staged(struct recording *recording, struct native *native, char path[PATH_MAX])
{
    char link[PATH_MAX + sizeof STAGED_SUFFIX], target[PATH_MAX] = "";
    snprintf(link, sizeof link, "%s" STAGED_SUFFIX, path);
    if (readlink(link, target, sizeof target - 1) < 0)
        return;
    if (strlen(link) < PATH_MAX && access(link, R_OK) == 0) {
        memcpy(path, link, strlen(link) + 1);
        return;
    }
    if (!native->lacks_staged)
        recording_warn(recording,
                       "the run ended while it was staged, and the last seconds may not have been "
                       "moved. If the nodes still have the files that the *" STAGED_SUFFIX
                       " links name, copy them over: %s over %s, and so on",
                       target, path);
    native->lacks_staged = true;
}

static int add_file(struct recording *recording, struct native *native, const char *name,
                    struct error *error)
{
    char path[PATH_MAX], target[PATH_MAX] = "";
    struct stat status;
    if (snprintf(path, sizeof path, "%s/%s", recording->path, name) >= (int)sizeof path)
        return error_set(error, "%s: the path is too long", recording->path);
    prefer_staged(recording, native, path);
    if (stat(path, &status)) {
        int cause = errno;
        if (readlink(path, target, sizeof target - 1) < 0)
            return error_set(error, "%s: %s", path, strerror(cause));
        recording_warn(recording,
                       "%s was staged as %s on that rank's node, and the run ended before it was "
                       "moved: copy it from there",
                       path, target);
        return 0;
    }
    if (!S_ISREG(status.st_mode))
        return error_set(error, "%s: this is not a plain file", path);
    if (!array_reserve(&native->files, &native->file_capacity, native->file_count,
                       sizeof *native->files))
        return error_set(error, "out of memory");
    struct file *file = &native->files[native->file_count++];
    *file = (struct file){.path = strdup(path), .size_bytes = (uint64_t)status.st_size};
    return file->path ? index_file(recording, native, error) : error_set(error, "out of memory");
}

static int is_ours(const struct dirent *entry)
{
    const char *suffix = strrchr(entry->d_name, '.');
    return entry->d_name[0] != '.' && suffix && !strcmp(suffix, RECORDING_SUFFIX);
}

int files_index(struct recording *recording, struct native *native, struct error *error)
{
    struct dirent **entries;
    int count = scandir(recording->path, &entries, is_ours, versionsort), result = 0;
    if (count < 0)
        return error_set(error,
                         "%s: %s; a recording is the folder that 'mpitare record -o' wrote, an "
                         "OTF2 archive, an mpiP report or a folder of TAU profiles",
                         recording->path,
                         errno == ENOTDIR ? "this file is no recording" : strerror(errno));
    for (int index = 0; index < count; index++) {
        const struct workers *workers = recording->workers;
        if (!result &&
            (!workers || workers_block_of(workers, (size_t)index, (size_t)count) == workers->own))
            result = add_file(recording, native, entries[index]->d_name, error);
        free(entries[index]);
    }
    free(entries);
    uint64_t size_bytes = 0;
    for (size_t file = 0; file < native->file_count; file++)
        size_bytes += native->files[file].size_bytes;
    result = result ? result : workers_sum(recording->workers, &size_bytes, 1, error);
    catalog_limit_members(recording->catalog, size_bytes);
    if (!count)
        return error_set(error,
                         "%s: nothing was recorded: the folder has no " RECORDING_SUFFIX " file.\n"
                         "Likely causes: the program never called MPI_Init; it is linked "
                         "statically (link it with the monitor);\na script cleared LD_PRELOAD; the "
                         "monitor was 'none'; or the ranks' nodes do not share this folder.",
                         recording->path);
    return result;
}

void files_measure(const char *path, struct recording_extent *extent)
{
    sharing_measure(path, RECORDING_SUFFIX, extent);
}
