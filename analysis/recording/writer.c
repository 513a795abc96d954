#include "analysis/recording/writer.h"

#include "config.h"
#include "core/base/array.h"
#include "core/base/container.h"
#include "core/base/encoding.h"
#include "core/base/random.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/uio.h>
#include <unistd.h>
#ifdef HAVE_ZSTD
#include <zstd.h>
#endif

enum {
    SLOTS = SHORT_CALL_SIGNATURES,
    SCOPES = 31,
    MODULE_SHIFT = 44, /* modules get made-up addresses, this many bits apart */
    BUFFER_BYTES = WRITER_CHUNK_BYTES + RECORD_MAX_BYTES,
};

struct writer {
    const struct writer_target *target;
    struct chunk_header chunk;
    int failure; /* an errno */
    uint64_t clock_ticks;
    uint8_t *at;
    uint16_t *functions; /* this stream's number for each, plus 1 */
    size_t function_count, function_capacity;
    uint64_t scopes[SCOPES];    /* the identities in the slots */
    uint64_t signatures[SLOTS]; /* hashes, wide enough to stand for the operations */
    int32_t tags[SLOTS];        /* which the hashes leave out */
    uint8_t slots[SLOTS],
        slot_count; /* in order of first use, which keeps a reader's table small */
    _Alignas(uint64_t) uint8_t buffer[BUFFER_BYTES];
};

static void path_of(const struct writer *writer, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s/rank-%u" RECORDING_SUFFIX, writer->target->folder,
             writer->chunk.rank);
}

static int append_chunk(const struct writer *writer, struct chunk_header *chunk, void *stored)
{
    char path[PATH_MAX];
    path_of(writer, path);
    int descriptor = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return errno;
    struct file_header header = file_header_make();
    struct iovec pieces[] = {{&header, lseek(descriptor, 0, SEEK_END) ? 0 : sizeof header},
                             {chunk, sizeof *chunk},
                             {stored, chunk->span_bytes}};
    ssize_t written = writev(descriptor, pieces, 3);
    int failure = written < 0 ? errno : 0;
    if (!failure && (size_t)written < pieces[0].iov_len + sizeof *chunk + chunk->span_bytes)
        failure = ENOSPC;
    return close(descriptor) && !failure ? errno : failure;
}

static void flush(struct writer *writer)
{
    size_t raw_bytes = (size_t)(writer->at - writer->buffer), stored_bytes = raw_bytes;
    uint8_t *stored = writer->at = writer->buffer;
    if (!raw_bytes || writer->failure)
        return;
    struct chunk_header chunk = writer->chunk;
    writer->chunk.sequence++;
#ifdef HAVE_ZSTD
    uint8_t packed[ZSTD_COMPRESSBOUND(BUFFER_BYTES)];
    size_t packed_bytes =
        writer->target->compressed ? ZSTD_compress(packed, sizeof packed, stored, raw_bytes, 1) : 0;
    if (packed_bytes && !ZSTD_isError(packed_bytes)) {
        stored = packed;
        stored_bytes = packed_bytes;
        chunk.flags |= CHUNK_ZSTD;
    }
#endif
    chunk.span_bytes = (uint32_t)stored_bytes;
    chunk_seal(&chunk, stored, stored_bytes, raw_bytes);
    writer->failure = append_chunk(writer, &chunk, stored);
}

/* After each record, so that the next always has room. */
static void advance(struct writer *writer, uint8_t *end)
{
    writer->at = end;
    if ((size_t)(end - writer->buffer) >= writer->target->chunk_bytes)
        flush(writer);
}

struct writer *writer_open(const struct writer_target *target, uint32_t rank, uint32_t thread,
                           bool lost_start)
{
    struct writer *writer = calloc(1, sizeof *writer);
    if (!writer)
        return NULL;
    writer->target = target;
    writer->chunk = (struct chunk_header){.magic = CHUNK_MAGIC,
                                          .rank = rank,
                                          .thread = thread,
                                          .flags = lost_start ? CHUNK_RING : 0,
                                          .sequence = lost_start};
    writer->at = writer->buffer;
    return writer;
}

int writer_close(struct writer *writer, struct error *error)
{
    if (!writer)
        return error_set(error, "out of memory");
    flush(writer);
    char path[PATH_MAX];
    path_of(writer, path);
    int failure = writer->failure;
    free(writer->functions);
    free(writer);
    return failure ? error_set(error, "cannot write %s: %s", path, strerror(failure)) : 0;
}

void writer_put(struct writer *writer, const struct record *record)
{
    if (!writer)
        return;
    if (record->type == RECORD_BEGIN)
        writer->clock_ticks = record->begin.ticks;
    advance(writer, record_encode(writer->at, record));
}

void writer_put_modules(struct writer *writer)
{
    size_t count = writer ? recording_module_count(writer->target->names) : 0;
    for (uint64_t number = 1; number <= count; number++) {
        const struct module_info *module = recording_module(writer->target->names, number);
        uint64_t start = (number + 8) << MODULE_SHIFT;
        struct text build_id = {(const char *)module->build_id, module->build_id_bytes};
        writer_put(writer, &(struct record){RECORD_MODULE,
                                            .module = {start, start, start + (1ULL << MODULE_SHIFT),
                                                       text_of(module->path), build_id}});
    }
}

static uint64_t define_function(struct writer *writer, uint32_t function)
{
    if (!array_reserve(&writer->functions, &writer->function_capacity, function,
                       sizeof *writer->functions)) {
        writer->failure = ENOMEM;
        return 0;
    }
    if (!writer->functions[function]) {
        const struct function_info *info = recording_function(writer->target->names, function);
        if (writer->function_count == TALLY_OUTSIDE_MPI)
            writer->failure = E2BIG;
        writer_put(writer, &(struct record){RECORD_FUNCTION, .function = {writer->function_count,
                                                                          info->function_class,
                                                                          text_of(info->name)}});
        writer->functions[function] = (uint16_t)++writer->function_count;
    }
    return writer->functions[function] - 1U;
}

static uint64_t size_of(const struct group *group)
{
    return group ? group->size : 0;
}

static uint64_t define_scope(struct writer *writer, const struct scope *scope)
{
    if (!scope->local)
        return 0;
    uint64_t slot = scope->identity % SCOPES;
    if (writer->scopes[slot] == scope->identity + 1)
        return slot + 1;
    writer->scopes[slot] = scope->identity + 1;
    struct record record = {RECORD_SCOPE,
                            .scope = {slot + 1, scope->identity, scope->rank, size_of(scope->local),
                                      size_of(scope->remote), size_of(scope->sources)}};
    writer_put(writer, &record);
    const struct group *groups[] = {scope->local, scope->remote, scope->sources};
    record.type = RECORD_MEMBERS;
    for (size_t list = 0; list <= MEMBERS_SOURCES; list++)
        for (size_t done = 0; done < size_of(groups[list]);) {
            record.members.list = list;
            done += members_fill(&record.members, groups[list]->members + done,
                                 groups[list]->size - done);
            writer_put(writer, &record);
        }
    return slot + 1;
}

static void put_signature(struct writer *writer, uint64_t slot, const struct operation *operation)
{
    struct record record;
    record.type = RECORD_SIGNATURE;
    record.signature = (struct signature_record){
        .slot = slot,
        .function = define_function(writer, operation->function),
        .action = operation->action,
        .flags = operation->flags,
        .scope = define_scope(writer, &operation->scope),
        .peer = operation->peer,
        .tag = operation->tag,
        .bytes = operation->bytes,
        .handle = operation->handle,
        .position = operation->position,
    };
    const struct site_info *site = recording_site(writer->target->names, operation->site);
    record.signature.stack.depth = site->depth;
    for (size_t index = 0; index < site->depth; index++) {
        const struct frame *frame = &site->frames[index];
        record.signature.stack.frames[index] =
            frame->offset + (frame->module ? (frame->module + 8) << MODULE_SHIFT : 0);
    }
    writer_put(writer, &record);
}

static uint64_t define_signature(struct writer *writer, const struct operation *operation)
{
    const uint64_t words[] = {(uint64_t)operation->function << 32 | operation->site,
                              (uint64_t)operation->action << 32 | operation->flags,
                              (uint32_t)operation->peer,
                              operation->bytes,
                              operation->handle,
                              operation->position,
                              operation->scope.identity};
    uint64_t hash = 1;
    for (size_t index = 0; index < sizeof words / sizeof *words; index++)
        hash = random_mix(hash + words[index]);
    /* Either of two places will do, so that two signatures of one loop seldom evict each other. */
    uint64_t place = hash % SLOTS, other = (hash >> 32) % SLOTS;
    if (writer->signatures[other] == hash ||
        (writer->signatures[place] && writer->signatures[place] != hash))
        place = other;
    if (!writer->signatures[place])
        writer->slots[place] = writer->slot_count++;
    if (writer->signatures[place] != hash)
        put_signature(writer, writer->slots[place], operation);
    else if (writer->tags[place] != operation->tag)
        advance(writer, encode_number(writer->at, TAG_RETAG,
                                      (uint32_t)(writer->tags[place] ^ operation->tag)));
    writer->signatures[place] = hash;
    writer->tags[place] = operation->tag;
    return writer->slots[place];
}

static void put_spin(struct writer *writer, const struct written_call *call, uint64_t enter_ticks,
                     uint64_t leave_ticks)
{
    uint64_t probe_ticks = call->before_ticks + call->after_ticks;
    uint64_t idle_ticks = probe_ticks + call->between_ticks, span = leave_ticks - enter_ticks;
    struct spin spin = {.signature = (uint16_t)define_signature(writer, call->operations),
                        .begin_ticks = enter_ticks,
                        .end_ticks = leave_ticks,
                        .inside_ticks = span > idle_ticks ? span - idle_ticks : 0,
                        .probe_ticks = probe_ticks,
                        .calls = call->count};
    *writer->at = TAG_SPIN;
    advance(writer, mempcpy(writer->at + 1, &spin, sizeof spin));
}

void writer_put_call(struct writer *writer, const struct written_call *call)
{
    if (!writer)
        return;
    uint64_t clock_ticks = writer->clock_ticks;
    uint64_t enter_ticks = call->enter_ticks > clock_ticks ? call->enter_ticks : clock_ticks;
    uint64_t leave_ticks = call->leave_ticks > enter_ticks ? call->leave_ticks : enter_ticks;
    writer->clock_ticks = leave_ticks;
    if (call->count > 1) {
        put_spin(writer, call, enter_ticks, leave_ticks);
        return;
    }
    for (size_t part = 1; part < call->operation_count; part++) {
        uint64_t slot = define_signature(writer, &call->operations[part]);
        advance(writer, encode_number(writer->at, TAG_PART, slot));
    }
    uint64_t slot = define_signature(writer, call->operations);
    uint8_t *at = writer->at;
    if (call->before_ticks)
        at = encode_number(at, TAG_BEFORE, call->before_ticks);
    at = encode_call(at, slot, enter_ticks - clock_ticks, leave_ticks - enter_ticks);
    if (call->after_ticks)
        at = encode_number(at, TAG_AFTER, call->after_ticks);
    advance(writer, at);
}
