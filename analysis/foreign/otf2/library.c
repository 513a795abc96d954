#include "analysis/foreign/otf2/library.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

/* The library has one handler for the whole process, and would otherwise print. */
static char first_failure[1024];

static __attribute__((format(printf, 6, 0))) OTF2_ErrorCode
keep_failure(void *context, const char *file, uint64_t line, const char *function,
             OTF2_ErrorCode code, const char *format, va_list arguments)
{
    (void)context, (void)file, (void)line, (void)function;
    if (*first_failure || code <= OTF2_SUCCESS)
        return code;
    char detail[768] = "";
    if (format)
        vsnprintf(detail, sizeof detail, format, arguments);
    snprintf(first_failure, sizeof first_failure, "%s (%s)", OTF2_Error_GetDescription(code),
             detail);
    return code;
}

void archive_forget_failure(void)
{
    *first_failure = '\0';
}

bool archive_has_failed(void)
{
    return *first_failure;
}

int archive_fail(struct error *error, const char *what, ...)
{
    va_list arguments;
    va_start(arguments, what);
    vsnprintf(error->text, sizeof error->text, what, arguments);
    va_end(arguments);
    error_append(error, ": %s", *first_failure ? first_failure : "the OTF2 library gave no cause");
    archive_forget_failure();
    return -1;
}

static void prepare_library(void)
{
    OTF2_Error_RegisterCallback(keep_failure, NULL);
    /* It keeps a file open for each location. */
    struct rlimit files;
    if (!getrlimit(RLIMIT_NOFILE, &files))
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
}

OTF2_Reader *archive_open_reader(const char *anchor, struct error *error)
{
    prepare_library();
    OTF2_Reader *reader = OTF2_Reader_Open(anchor);
    if (reader && !OTF2_Reader_SetSerialCollectiveCallbacks(reader))
        return reader;
    archive_fail(error, "cannot read %s as the anchor file of an OTF2 archive", anchor);
    return NULL;
}

static OTF2_FlushType always_flush(void *context, OTF2_FileType type, OTF2_LocationRef location,
                                   void *caller, bool final)
{
    (void)context, (void)type, (void)location, (void)caller, (void) final;
    return OTF2_FLUSH;
}

struct chunk {
    bool taken;
    max_align_t bytes[];
};

/* Refusing a second chunk makes the library flush the first. */
static void *take_chunk(void *context, OTF2_FileType type, OTF2_LocationRef location, void **slot,
                        uint64_t size_bytes)
{
    (void)context, (void)type, (void)location;
    struct chunk *chunk = *slot ? *slot : calloc(1, sizeof *chunk + size_bytes);
    *slot = chunk;
    if (!chunk || chunk->taken)
        return NULL;
    chunk->taken = true;
    return chunk->bytes;
}

static void give_chunk(void *context, OTF2_FileType type, OTF2_LocationRef location, void **slot,
                       bool final)
{
    (void)context, (void)type, (void)location;
    if (final) {
        free(*slot);
        *slot = NULL;
    } else if (*slot) {
        ((struct chunk *)*slot)->taken = false;
    }
}

OTF2_Archive *archive_create(const char *folder, const char *name, uint64_t event_chunk_bytes,
                             uint64_t definition_chunk_bytes, struct error *error)
{
    /* With no callback after a flush, the library writes no record of it. */
    static const OTF2_FlushCallbacks flushing = {always_flush, NULL};
    static const OTF2_MemoryCallbacks memory = {take_chunk, give_chunk};
    prepare_library();
    OTF2_Archive *archive =
        OTF2_Archive_Open(folder, name, OTF2_FILEMODE_WRITE, event_chunk_bytes,
                          definition_chunk_bytes, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    if (archive && !OTF2_Archive_SetFlushCallbacks(archive, &flushing, NULL) &&
        !OTF2_Archive_SetMemoryCallbacks(archive, &memory, NULL) &&
        !OTF2_Archive_SetSerialCollectiveCallbacks(archive) &&
        !OTF2_Archive_OpenEvtFiles(archive) && !OTF2_Archive_OpenDefFiles(archive))
        return archive;
    archive_fail(error, "cannot start an OTF2 archive");
    if (archive)
        OTF2_Archive_Close(archive);
    return NULL;
}

void archive_write_no_definitions(OTF2_Archive *archive, OTF2_LocationRef location)
{
    OTF2_DefWriter *writer = OTF2_Archive_GetDefWriter(archive, location);
    if (writer)
        OTF2_Archive_CloseDefWriter(archive, writer);
}

bool archive_owns(const char *folder, const char *name)
{
    char anchor[PATH_MAX];
    snprintf(anchor, sizeof anchor, "%s/%s.otf2", folder, name);
    return !fnmatch("*.@(otf2|def)", name, FNM_EXTMATCH) || !access(anchor, F_OK);
}
