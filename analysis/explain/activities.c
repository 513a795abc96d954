#include "analysis/explain/activities.h"

#include "core/base/array.h"

#include <math.h>
#include <stdlib.h>

/* Either a thread's samples, or its stream for the regions. Both are NULL once it has ended. */
struct source {
    struct samples *samples;
    struct stream *stream;
    struct activity next;
    bool has_begun;
};

static void close_source(struct source *source)
{
    samples_close(source->samples);
    stream_close(source->stream);
    *source = (struct source){.has_begun = true};
}

static bool is_open(const struct source *source)
{
    return source->samples || source->stream;
}

static void advance(struct activities *activities, struct source *source)
{
    int found = activities->failed ? 0
                : source->samples ? samples_next(source->samples, &source->next, &activities->error)
                : source->stream
                    ? stream_next_activity(source->stream, &source->next, &activities->error)
                    : -1;
    activities->failed |= found < 0;
    if (found <= 0)
        close_source(source);
}

static bool check(struct activities *activities, bool has_memory)
{
    if (!has_memory && !activities->failed)
        activities->failed = error_set(&activities->error, "out of memory");
    return has_memory;
}

/* Not before the replay has begun, by when a foreign format knows its prices. */
static struct source *source_of(struct activities *activities, size_t stream)
{
    struct recording *recording = activities->codes.recording;
    struct source *source = &activities->sources[stream];
    size_t sample_stream = recording->streams[stream].sample_stream;
    if (source->has_begun || activities->failed)
        return source;
    source->has_begun = true;
    if (activities->source == HOTSPOTS_REGIONS)
        source->stream = stream_open(recording, stream, &activities->error);
    else if (sample_stream)
        source->samples = samples_open(recording, sample_stream - 1, &activities->error);
    else
        return source;
    advance(activities, source);
    return source;
}

struct activities *activities_create(struct recording *recording, struct source_lines *lines,
                                     struct error *error)
{
    struct activities *activities = calloc(1, sizeof *activities);
    if (activities) {
        bool is_sampled = recording_is_sampled(recording);
        activities->source = is_sampled ? HOTSPOTS_SAMPLES : HOTSPOTS_REGIONS;
        activities->in_steps =
            recording->detail == DETAIL_TRACE && (is_sampled || recording->has_regions_in_time);
        activities->codes = (struct codes){recording, .source_lines = lines};
        activities->delays.recording = recording;
        activities->sources = calloc(recording->stream_count + 1, sizeof *activities->sources);
    }
    if (activities && activities->sources && delays_open(&activities->delays))
        return activities;
    activities_destroy(activities);
    error_format(error, "out of memory");
    return NULL;
}

void activities_destroy(struct activities *activities)
{
    if (!activities)
        return;
    for (size_t index = 0; activities->sources && index < activities->codes.recording->stream_count;
         index++)
        close_source(&activities->sources[index]);
    free(activities->sources);
    free(activities->spots);
    map_clear(&activities->spot_map, free);
    delays_close(&activities->delays);
    codes_clear(&activities->codes);
    free(activities);
}

static struct code *find_code(struct activities *activities, const struct activity *activity)
{
    struct code *code = NULL;
    if (activities->source == HOTSPOTS_SAMPLES)
        check(activities, codes_add_sample(&activities->codes, activity, &code));
    else
        check(activities, (code = codes_find_region(&activities->codes, activity->region)));
    return activity->ns > 0 ? code : NULL;
}

static struct spot *find_spot(struct activities *activities, const struct work_totals *piece,
                              struct code *code)
{
    struct map_key key = {(uintptr_t)piece, code->number, 0};
    struct spot *spot = map_obtain(&activities->spot_map, key, sizeof *spot);
    if (!check(activities, spot && array_reserve(&activities->spots, &activities->spot_capacity,
                                                 activities->spot_count + 1, sizeof(void *))))
        return NULL;
    if (spot && !spot->code) {
        *spot = (struct spot){code, piece, .number = (uint32_t)++activities->spot_count};
        activities->spots[spot->number] = spot;
    }
    return spot;
}

static void take_rest(struct activities *activities, struct source *source, double until_ns)
{
    for (; is_open(source) && source->next.at_ns <= until_ns; advance(activities, source))
        if (find_code(activities, &source->next) && source->samples)
            activities->beside_ns += source->next.ns;
}

const struct spot *activities_take(struct activities *activities, uint32_t stream,
                                   const struct work_totals *piece, double until_ns,
                                   double resume_ns)
{
    struct source *source = source_of(activities, stream);
    for (; activities->fresh; activities->fresh = activities->fresh->next_fresh)
        activities->fresh->fresh = (struct amount){0};
    if (!piece)
        take_rest(activities, source, until_ns);
    for (; is_open(source) && source->next.at_ns <= until_ns; advance(activities, source)) {
        struct code *code = find_code(activities, &source->next);
        struct spot *spot = code ? find_spot(activities, piece, code) : NULL;
        if (!spot)
            continue;
        if (spot->fresh.ns == 0) {
            spot->next_fresh = activities->fresh;
            activities->fresh = spot;
        }
        amount_add(&spot->fresh, amount_of(&source->next), 1);
        amount_add(&spot->all, amount_of(&source->next), 1);
    }
    while (is_open(source) && source->next.at_ns < resume_ns)
        advance(activities, source);
    return activities->fresh;
}

static void take_other_samples(struct activities *activities, struct recording *recording)
{
    bool *is_taken = calloc(recording->sample_stream_count + 1, sizeof *is_taken);
    if (!is_taken) {
        check(activities, false);
        return;
    }
    for (size_t index = 0; activities->in_steps && index < recording->stream_count; index++) {
        take_rest(activities, source_of(activities, index), INFINITY);
        is_taken[recording->streams[index].sample_stream] = true;
    }
    for (size_t index = 0; !activities->failed && index < recording->sample_stream_count; index++) {
        if (is_taken[index + 1])
            continue;
        struct source source = {.samples = samples_open(recording, index, &activities->error)};
        advance(activities, &source);
        take_rest(activities, &source, INFINITY);
    }
    free(is_taken);
}

int activities_finish(struct activities *activities, const struct regions *regions,
                      struct error *error)
{
    struct recording *recording = activities->codes.recording;
    if (activities->source == HOTSPOTS_SAMPLES)
        take_other_samples(activities, recording);
    else if (regions && regions->region_count)
        check(activities, codes_describe_regions(&activities->codes, regions));
    else
        activities->source = HOTSPOTS_NONE;
    activities->regions = regions;
    activities->in_steps &= activities->source != HOTSPOTS_NONE;
    if (activities->failed)
        *error = activities->error;
    return activities->failed ? -1 : 0;
}
