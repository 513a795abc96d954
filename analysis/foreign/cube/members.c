/* The files in a .cubex archive, through libarchive. */
#include "analysis/foreign/cube/cube.h"
#include "core/base/array.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Places in a tar header. */
enum {
    BLOCK_BYTES = 512,
    CHECKSUM_AT = 148,
    CHECKSUM_BYTES = 8,
    MAGIC_AT = 257,
};

struct source {
    FILE *file;
    char blocks[128][BLOCK_BYTES];
};

/* CubeW 4.8 writes a header with a version of its own and a wrong checksum, which tar refuses. */
static void mend_header(char *block)
{
    if (memcmp(block + MAGIC_AT,
               "ustar\0"
               "0",
               8) != 0)
        return;
    unsigned sum = 0;
    memset(block + CHECKSUM_AT, ' ', CHECKSUM_BYTES);
    for (size_t at = 0; at < BLOCK_BYTES; at++)
        sum += (unsigned char)block[at];
    snprintf(block + CHECKSUM_AT, CHECKSUM_BYTES, "%06o", sum);
}

static la_ssize_t read_blocks(struct archive *reader, void *context, const void **bytes)
{
    struct source *source = context;
    size_t size = fread(source->blocks, 1, sizeof source->blocks, source->file);
    if (ferror(source->file)) {
        archive_set_error(reader, errno, "%s", strerror(errno));
        return ARCHIVE_FATAL;
    }
    for (size_t block = 0; block < size / BLOCK_BYTES; block++)
        mend_header(source->blocks[block]);
    *bytes = source->blocks;
    return (la_ssize_t)size;
}

static int fail(struct archive *reader, struct error *error)
{
    const char *cause = reader ? archive_error_string(reader) : NULL;
    return !cause || archive_errno(reader) == ENOMEM
               ? error_set(error, "out of memory")
               : error_set(error, "it is damaged, cut short or no .cubex archive: %s", cause);
}

/* The size that a header states is not trusted. */
static int take_content(struct archive *reader, struct cube_member *member, uint64_t packed_bytes,
                        struct error *error)
{
    size_t capacity = 0;
    for (la_ssize_t got = 1; got; member->size += (size_t)got) {
        if (member->size >= CUBE_MAX_MEMBER_BYTES ||
            member->size > packed_bytes * RECORDING_MAX_EXPANSION)
            return error_set(error, "%s may have %d MiB, and %d times its packed size",
                             member->name, CUBE_MAX_MEMBER_BYTES >> 20, RECORDING_MAX_EXPANSION);
        if (!array_reserve(&member->bytes, &capacity, member->size, 1))
            return error_set(error, "out of memory");
        got = archive_read_data(reader, member->bytes + member->size, capacity - member->size);
        if (got < 0)
            return fail(reader, error);
    }
    return 0;
}

static int take_members(struct archive *reader, uint64_t file_bytes, struct cube_member *members,
                        size_t count, struct error *error)
{
    struct archive_entry *entry;
    int status;
    while ((status = archive_read_next_header(reader, &entry)) == ARCHIVE_OK) {
        const char *name = archive_entry_pathname(entry);
        if (!name)
            return fail(reader, error);
        name += strncmp(name, "./", 2) ? 0 : 2;
        for (struct cube_member *member = members; member < members + count; member++)
            if (!member->bytes && !strcmp(name, member->name) &&
                take_content(reader, member, file_bytes, error))
                return -1;
    }
    return status == ARCHIVE_EOF ? 0 : fail(reader, error);
}

int cube_read_members(const struct cube *cube, struct cube_member *members, size_t count,
                      struct error *error)
{
    struct source source = {.file = fopen(cube->file, "re")};
    if (!source.file)
        return error_set(error, "%s", strerror(errno));
    struct archive *reader = archive_read_new();
    int result = !reader || archive_read_support_format_tar(reader) ||
                         archive_read_support_filter_gzip(reader) ||
                         archive_read_open(reader, &source, NULL, read_blocks, NULL)
                     ? fail(reader, error)
                     : take_members(reader, cube->file_bytes, members, count, error);
    archive_read_free(reader);
    fclose(source.file);
    return result;
}

int cube_unpack_member(struct cube_member *member, struct error *error)
{
    if (member->size < 2 || memcmp(member->bytes, "\x1f\x8b", 2) != 0)
        return 0;
    struct cube_member packed = *member;
    member->bytes = NULL;
    member->size = 0;
    struct archive *reader = archive_read_new();
    struct archive_entry *entry;
    int result = !reader || archive_read_support_format_raw(reader) ||
                         archive_read_support_filter_gzip(reader) ||
                         archive_read_open_memory(reader, packed.bytes, packed.size) ||
                         archive_read_next_header(reader, &entry)
                     ? fail(reader, error)
                     : take_content(reader, member, packed.size, error);
    archive_read_free(reader);
    free(packed.bytes);
    return result;
}
