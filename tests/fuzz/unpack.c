/* From a fuzzer's one input to a folder of files. */
#include "config.h"
#include "core/base/container.h"
#include "core/files/folder.h"
#include "tests/fuzz/targets.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#ifdef HAVE_CUBEX
#include <archive.h>
#include <archive_entry.h>
#include <glob.h>
#include <unistd.h>
#endif

enum {
    MAX_FILES = 16,
    PADDING_BYTES = 1024,
    /* Flags that the format does not use, by which an input keeps its own damage. */
    KEEP_HEADER = 1 << 15,
    KEEP_LENGTH = 1 << 14,
};

static void start_afresh(void)
{
    folder_remove("in");
    folder_remove("out");
    if (mkdir("in", 0700))
        abort();
}

static FILE *create(const char *name, size_t length)
{
    char path[80];
    snprintf(path, sizeof path, "in/%.*s", (int)length, name);
    return strchr(path + strlen("in/"), '/') ? NULL : fopen(path, "we");
}

static const uint8_t *find(const uint8_t *at, const uint8_t *end, const void *mark, size_t length)
{
    const uint8_t *found = at < end ? memmem(at, (size_t)(end - at), mark, length) : NULL;
    return found ? found : end;
}

void fuzz_unpack_files(const uint8_t *bytes, size_t size, const char *first_name)
{
    start_afresh();
    const uint8_t *end = bytes + size;
    for (size_t count = 0; bytes < end && count < MAX_FILES; count++) {
        const uint8_t *next = find(bytes + 1, end, &(char){FUZZ_FILE_MARK}, 1), *text = bytes;
        FILE *file;
        if (*bytes == FUZZ_FILE_MARK) {
            text = find(bytes, next, "\n", 1);
            file = create((const char *)bytes + 1, (size_t)(text - bytes - 1));
            text += text < next;
        } else {
            file = create(first_name, strlen(first_name));
        }
        if (file) {
            fwrite(text, 1, (size_t)(next - text), file);
            fclose(file);
        }
        bytes = next;
    }
}

#ifdef HAVE_CUBEX
static void pack_file(struct archive *writer, const char *path)
{
    static char content[1 << 20];
    FILE *file = fopen(path, "re");
    size_t size = file ? fread(content, 1, sizeof content, file) : 0;
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_pathname(entry, path + strlen("in/"));
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_entry_set_size(entry, (la_int64_t)size);
    if (!archive_write_header(writer, entry))
        archive_write_data(writer, content, size);
    archive_entry_free(entry);
    if (file)
        fclose(file);
}

void fuzz_pack_files(const char *name)
{
    char path[80];
    glob_t files;
    snprintf(path, sizeof path, "in/%s", name);
    if (!access(path, F_OK) || glob("in/*", 0, NULL, &files))
        return;
    struct archive *writer = archive_write_new();
    if (archive_write_set_format_ustar(writer) || archive_write_open_filename(writer, path))
        abort();
    for (char **member = files.gl_pathv; *member; member++)
        pack_file(writer, *member);
    archive_write_free(writer);
    globfree(&files);
}
#endif

/* Gives the chunk the length and the checksum of what it now holds, so that it will be read. */
static void write_chunk(const uint8_t *bytes, size_t size, FILE *file)
{
    struct chunk_header header = {.flags = KEEP_HEADER};
    if (size >= sizeof header)
        memcpy(&header, bytes, sizeof header);
    if (header.flags & KEEP_HEADER) {
        fwrite(bytes, 1, size, file);
        return;
    }
    bool compressed = header.flags & CHUNK_ZSTD;
    size_t given = size - sizeof header;
    size_t span = given + (compressed || header.flags & KEEP_LENGTH ? 0 : PADDING_BYTES);
    uint8_t *body = calloc(1, span + 1);
    if (!body)
        abort();
    memcpy(body, bytes + sizeof header, given);
    header.span_bytes = (uint32_t)span;
    if (header.flags & CHUNK_SEALED)
        chunk_seal(&header, body,
                   compressed && header.stored_bytes < span ? header.stored_bytes : span,
                   compressed ? header.raw_bytes : span);
    fwrite(&header, sizeof header, 1, file);
    fwrite(body, 1, span, file);
    free(body);
}

/* Files and chunks start at their magic numbers, so bytes may be added and removed anywhere. */
void fuzz_unpack_recording(const uint8_t *bytes, size_t size)
{
    static const uint32_t magic = CHUNK_MAGIC;
    start_afresh();
    const uint8_t *end = bytes + size;
    for (size_t count = 0; bytes < end && count < MAX_FILES; count++) {
        const uint8_t *file_end = find(bytes + 1, end, RECORDING_MAGIC, strlen(RECORDING_MAGIC));
        const uint8_t *chunk = find(bytes, file_end, &magic, sizeof magic);
        char name[32];
        FILE *file = create(name, (size_t)sprintf(name, "rank-%zu" RECORDING_SUFFIX, count));
        if (!file)
            abort();
        fwrite(bytes, 1, (size_t)(chunk - bytes), file);
        for (const uint8_t *next; chunk < file_end; chunk = next) {
            next = find(chunk + 1, file_end, &magic, sizeof magic);
            write_chunk(chunk, (size_t)(next - chunk), file);
        }
        fclose(file);
        bytes = file_end;
    }
}
