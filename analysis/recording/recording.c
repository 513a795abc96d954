#include "analysis/recording/format.h"
#include "analysis/recording/interrupts.h"
#include "analysis/recording/sharing.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The registry of formats. The last takes whatever is left, and says what is wrong with it. */
static const struct recording_format *const formats[] = {
#define FORMAT(name) &name##_format,
#include "analysis/recording/formats.def"
#undef FORMAT
    &native_format};

static const struct recording_format *find_format(const char *path)
{
    size_t at = 0;
    while (at + 1 < sizeof formats / sizeof formats[0] && !formats[at]->claims(path))
        at++;
    return formats[at];
}

bool recording_measure(const char *path, struct recording_extent *extent)
{
    const struct recording_format *format = find_format(path);
    *extent = (struct recording_extent){0};
    if (format->measure)
        format->measure(path, extent);
    return format->measure;
}

static struct recording *create(const char *path, struct error *error)
{
    size_t path_bytes = strlen(path) + 1;
    struct recording *recording = calloc(1, sizeof *recording + path_bytes);
    if (!recording || !(recording->catalog = catalog_create())) {
        free(recording);
        error_format(error, "out of memory");
        return NULL;
    }
    recording->path = memcpy(recording + 1, path, path_bytes);
    recording->latency_ns = NAN;
    recording->format = find_format(path);
    return recording;
}

struct recording *recording_open(const char *path, struct error *error)
{
    return recording_open_detail(path, 0, error);
}

struct recording *recording_open_shared(const char *path, struct workers *workers,
                                        const char **needs_order, struct error *error)
{
    struct recording *recording = create(path, error);
    if (!recording)
        return NULL;
    recording->workers = workers;
    recording->runs_freely = true;
    if (!(recording->format->measure
              ? recording->format->open(recording, error)
              : recording_need_order(recording, RECORDING_IS_NO_TRACE, error)))
        return recording;
    *needs_order = recording->needs_order;
    recording_close(recording);
    return NULL;
}

struct recording *recording_open_detail(const char *path, enum detail detail, struct error *error)
{
    struct recording *recording = create(path, error);
    if (!recording)
        return NULL;
    recording->wanted_detail = detail;
    if (recording->format->open(recording, error)) {
        recording_close(recording);
        return NULL;
    }
    if (detail && recording->detail != detail) {
        recording->detail = 0;
        recording->stream_count = 0;
        for (size_t rank = 0; rank < recording->rank_count; rank++)
            recording->ranks[rank].stream_count = 0;
    }
    return recording;
}

void recording_close(struct recording *recording)
{
    if (!recording)
        return;
    recording->format->close(recording);
    catalog_destroy(recording->catalog);
    free(recording->ranks);
    free(recording->streams);
    free(recording->sample_streams);
    free(recording);
}

void recording_warn(struct recording *recording, const char *format, ...)
{
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (recording->warning_count < RECORDING_MAX_WARNINGS)
        recording->warnings[recording->warning_count] =
            catalog_text(recording->catalog, text_of(text));
    recording->warning_count++;
}

int recording_check_ranks(const struct recording *recording, size_t claimed, size_t found,
                          struct error *error)
{
    if (claimed <= RECORDING_FREE_RANKS || claimed <= found * RECORDING_RANKS_EACH)
        return 0;
    return error_set(error,
                     "%s: the run has %zu ranks, and only %zu left a file here; above %d ranks, at "
                     "least one in %d must. Gather the other nodes' files",
                     recording->path, claimed, found, RECORDING_FREE_RANKS, RECORDING_RANKS_EACH);
}

void recording_span_ns(const struct recording *recording, double *first_ns, double *last_ns)
{
    *first_ns = *last_ns = NAN;
    for (size_t rank = 0; rank < recording->rank_count; rank++) {
        const struct rank_info *info = &recording->ranks[rank];
        if (info->start.left)
            *first_ns = fmin(*first_ns, info->start.leave_ns);
        if (info->stop.entered)
            *last_ns = fmax(*last_ns, info->stop.enter_ns);
    }
}

void recording_describe_losses(const struct recording *recording, char *text, size_t size)
{
    size_t count = 0;
    const struct rank_info *first = NULL;
    for (size_t rank = 0; rank < recording->rank_count; rank++) {
        const struct rank_info *info = &recording->ranks[rank];
        count += !info->complete;
        if (!info->complete && (!first || (info->fault && !first->fault)))
            first = info;
    }
    *text = '\0';
    if (!first)
        return;
    const char *why = first->present ? "it never reached MPI_Finalize" : "it left no file";
    snprintf(text, size, "%zu of %zu ranks %s incomplete (rank %td: %s)", count,
             recording->rank_count, count == 1 ? "is" : "are", first - recording->ranks,
             first->fault ? first->fault : why);
}

struct stream *stream_open(struct recording *recording, size_t index, struct error *error)
{
    const struct stream_info *info = &recording->streams[index];
    struct stream *stream = recording->format->open_stream(recording, index, error);
    if (!stream)
        return NULL;
    bool is_sampled = info->sample_stream && info->detail == DETAIL_TRACE;
    stream->interrupts = is_sampled ? interrupts_open(recording, info, error) : NULL;
    if (stream->interrupts || !is_sampled)
        return stream;
    stream_close(stream);
    return NULL;
}

void stream_close(struct stream *stream)
{
    if (!stream)
        return;
    interrupts_close(stream->interrupts);
    stream->recording->format->close_stream(stream);
}

int stream_next_call(struct stream *stream, struct call *call, struct error *error)
{
    return stream->interrupts ? interrupts_next_call(stream, call, error)
                              : stream->recording->format->next_call(stream, call, error);
}

void stream_foresee(const struct recording *recording, const struct stream *stream,
                    enum foresight_depth depth)
{
    if (recording->format->foresee)
        recording->format->foresee(stream, depth);
}

int stream_next_tally(struct stream *stream, struct tally *tally, struct error *error)
{
    return stream->recording->format->next_tally(stream, tally, error);
}

int stream_next_record(struct stream *stream, uint64_t *type, const uint8_t **body, size_t *length,
                       struct error *error)
{
    const struct recording_format *format = stream->recording->format;
    return format->next_record ? format->next_record(stream, type, body, length, error) : 0;
}

struct hooks stream_last_hooks(const struct stream *stream)
{
    struct hooks hooks = stream->last_hooks;
    hooks.tare_ns += interrupts_last_tare_ns(stream->interrupts);
    return hooks;
}

int stream_next_activity(struct stream *stream, struct activity *activity, struct error *error)
{
    return stream->recording->format->next_activity(stream, activity, error);
}

uint64_t stream_position_bytes(const struct stream *stream)
{
    return stream->position_bytes;
}

bool recording_is_filtered(const struct recording *recording)
{
    for (size_t index = 0; index < recording->stream_count; index++)
        if (recording->streams[index].flags & BEGIN_FILTERED)
            return true;
    return false;
}

bool recording_lost_start(const struct recording *recording)
{
    for (size_t index = 0; index < recording->stream_count; index++)
        if (recording->streams[index].lost_start)
            return true;
    return false;
}
