#include "analysis/foreign/speed.h"

#include "analysis/foreign/otf2/anchor.h"
#include "analysis/foreign/otf2/regions.h"
#include "analysis/foreign/otf2/stream.h"

#include <fnmatch.h>
#include <fts.h>
#include <stdlib.h>

enum {
    SETTLING_CALLS = 64,
};

/* Where more records than this seem to take no time, the tool's clock is too coarse to tell. */
#define MOST_TIMELESS_SHARE 0.1

/* Of one function, at sizes within a factor of two. */
struct records {
    uint32_t function;
    uint64_t size_bytes, calls, timeless_calls;
    double median_ns, sum_ns; /* the running median, and its sum over the calls once settled */
};

static bool add_record(struct map *kinds, const struct event_stream *stream)
{
    const struct visit *visit = &stream->visit;
    double record_ns = visit_record_ns(visit);
    struct map_key key = {visit->region->function,
                          (uint64_t)__builtin_clzll(stream->size_bytes | 1), 0};
    struct records *records = map_obtain(kinds, key, sizeof *records);
    if (!records)
        return false;
    records->function = visit->region->function;
    records->size_bytes = stream->size_bytes;
    if (record_ns <= 0) {
        records->timeless_calls++;
        return true;
    }
    records->median_ns = records->calls ? speed_follow(records->median_ns, record_ns) : record_ns;
    if (records->calls++ < SETTLING_CALLS)
        records->median_ns = earlier(records->median_ns, 2 * record_ns);
    else
        records->sum_ns += records->median_ns;
    return true;
}

static json_t *list_kinds(const struct recording *recording, const struct map *kinds)
{
    double least_ns = SPEED_LEAST_TICKS * ((const struct archive *)recording->source)->tick_ns;
    json_t *rows = json_array();
    for (size_t at = 0; at < kinds->capacity; at++) {
        const struct records *records = kinds->entries[at].value;
        if (records && records->calls > SETTLING_CALLS && records->median_ns >= least_ns &&
            (double)records->timeless_calls <= MOST_TIMELESS_SHARE * (double)records->calls)
            json_array_append_new(
                rows, json_pack("{ss sI sf}", "function",
                                recording_function(recording, records->function)->name, "bytes",
                                (json_int_t)records->size_bytes, "record_ns",
                                records->sum_ns / (double)(records->calls - SETTLING_CALLS)));
    }
    return rows;
}

static json_t *list_archive(const char *anchor)
{
    struct error ignored;
    struct recording *recording = recording_open(anchor, &ignored);
    bool readable = recording && recording->format == &otf2_format && recording->stream_count;
    struct stream *stream = readable ? stream_open(recording, 0, &ignored) : NULL;
    const struct event_stream *events = (const struct event_stream *)stream;
    struct map kinds = {0};
    struct call call;
    int found = stream ? 1 : -1;
    while (found > 0 && (found = stream_next_call(stream, &call, &ignored)) > 0)
        if (!isnan(visit_record_ns(&events->visit)) && !add_record(&kinds, events))
            found = -1;
    json_t *rows = found ? NULL : list_kinds(recording, &kinds);
    double region_ns = NAN;
    if (rows && !speed_region_record_ns(recording->source, &region_ns, &ignored) &&
        !isnan(region_ns))
        json_array_append_new(rows, json_pack("{ss si sf}", "function", SPEED_REGION, "bytes", 0,
                                              "record_ns", region_ns));
    map_clear(&kinds, free);
    stream_close(stream);
    recording_close(recording);
    return rows;
}

json_t *speed_list_records(const char *folder)
{
    FTS *tree = fts_open((char *[]){(char *)folder, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    if (!tree)
        return NULL;
    json_t *rows = NULL;
    for (const FTSENT *entry; !rows && (entry = fts_read(tree));)
        if (entry->fts_info == FTS_F && !fnmatch("*" ANCHOR_SUFFIX, entry->fts_name, 0))
            rows = list_archive(entry->fts_path);
    fts_close(tree);
    return rows;
}
