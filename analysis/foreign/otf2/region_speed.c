/*
 * Somewhere in nearly every program one hook follows another with next to nothing between them. So
 * the quickest common pair of events shows how long the tool took over a record in this run.
 */
#include "analysis/foreign/otf2/regions.h"
#include "analysis/foreign/speed.h"
#include "analysis/workers/total.h"

#include <stdlib.h>

#define STALL_FACTOR 2 /* of a pair's running median: no gap counts for more */

/* The gaps between one event, such as leaving f, and another that follows it. */
struct event_pair {
    struct total sum;
    double count;

    /* Each location has its own, so that none turns on which were read before it. */
    const struct location *location;
    double own_count, median_ns;
};

struct timing {
    struct archive *archive;
    const struct location *location;
    struct map pairs;
    uint64_t last_event, last_ticks; /* the first is 0 unless it was a user region's */
    double count;
};

static OTF2_CallbackCode add_event(struct timing *timing, OTF2_RegionRef ref, bool leaves,
                                   uint64_t ticks)
{
    uint64_t event =
        archive_region(timing->archive, ref)->is_user ? 2 * (uint64_t)ref + leaves + 1 : 0;
    if (event && timing->last_event && ticks >= timing->last_ticks) {
        struct event_pair *pair = map_obtain(
            &timing->pairs, (struct map_key){timing->last_event, event, 0}, sizeof *pair);
        if (!pair)
            return OTF2_CALLBACK_INTERRUPT;
        double gap_ns = (double)(ticks - timing->last_ticks) * timing->archive->tick_ns;
        pair->own_count = pair->location == timing->location ? pair->own_count : 0;
        pair->location = timing->location;
        /* The first visits are slow, so the median starts by falling quickly. */
        pair->median_ns = pair->own_count == 0 ? later(gap_ns, 1)
                                               : earlier(speed_follow(pair->median_ns, gap_ns),
                                                         pair->own_count < TELLING_CALLS
                                                             ? STALL_FACTOR * later(gap_ns, 1)
                                                             : INFINITY);
        total_add(&pair->sum, earlier(gap_ns, STALL_FACTOR * pair->median_ns));
        pair->own_count++;
        pair->count++;
        timing->count++;
    }
    timing->last_event = event;
    timing->last_ticks = ticks;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_enter(EVENT_PARAMETERS, OTF2_RegionRef ref)
{
    return add_event(context, ref, false, time);
}

static OTF2_CallbackCode on_leave(EVENT_PARAMETERS, OTF2_RegionRef ref)
{
    return add_event(context, ref, true, time);
}

static bool time_location(struct timing *timing, const struct location *location,
                          const OTF2_EvtReaderCallbacks *callbacks)
{
    struct error ignored;
    uint64_t count;
    OTF2_Reader *archive_reader = walk_reader(timing->archive, &ignored);
    OTF2_EvtReader *reader =
        archive_reader ? definitions_open_events(archive_reader, location) : NULL;
    timing->last_event = 0;
    timing->location = location;
    bool done = reader && !OTF2_EvtReader_SetCallbacks(reader, callbacks, timing) &&
                !OTF2_EvtReader_ReadEvents(reader, location->events, &count);
    if (reader)
        OTF2_Reader_CloseEvtReader(archive_reader, reader);
    archive_forget_failure();
    return done;
}

static bool time_locations(struct timing *timing)
{
    struct archive *archive = timing->archive;
    OTF2_EvtReaderCallbacks *callbacks = OTF2_EvtReaderCallbacks_New();
    if (!callbacks)
        return false;
    OTF2_EvtReaderCallbacks_SetEnterCallback(callbacks, on_enter);
    OTF2_EvtReaderCallbacks_SetLeaveCallback(callbacks, on_leave);
    bool done = true;
    for (const struct location *location = archive->locations;
         done && location < archive->locations + archive->location_count; location++)
        done = !location->events || !shares_owns(archive, location) ||
               time_location(timing, location, callbacks);
    OTF2_EvtReaderCallbacks_Delete(callbacks);
    return done;
}

static int share_pairs(struct timing *timing, bool *done, struct error *error)
{
    struct workers *workers = timing->archive->recording->workers;
    PARCEL_PUT(&workers->common, *done);
    for (size_t at = 0; at < timing->pairs.capacity; at++)
        if (timing->pairs.entries[at].value) {
            PARCEL_PUT(&workers->common, timing->pairs.entries[at].key);
            parcel_put(&workers->common, timing->pairs.entries[at].value,
                       sizeof(struct event_pair));
        }
    if (workers_share(workers, error))
        return -1;
    for (uint32_t worker = 0; worker < workers->count; worker++) {
        struct delivery *delivery = &workers->incoming[worker];
        bool other_done;
        DELIVERY_TAKE(delivery, other_done);
        *done &= other_done;
        while (worker != workers->own && delivery_has_more(delivery)) {
            struct map_key key;
            struct event_pair other, *pair;
            DELIVERY_TAKE(delivery, key);
            DELIVERY_TAKE(delivery, other);
            if (!(pair = map_obtain(&timing->pairs, key, sizeof *pair)))
                return error_set(error, "out of memory");
            total_merge(&pair->sum, &other.sum);
            pair->count += other.count;
            timing->count += other.count;
        }
    }
    return 0;
}

int speed_region_record_ns(struct archive *archive, double *record_ns, struct error *error)
{
    struct timing timing = {.archive = archive};
    bool done = archive->has_user_regions && time_locations(&timing);
    int result = archive->recording->workers ? share_pairs(&timing, &done, error) : 0;
    double least_ns = NAN;
    for (size_t at = 0; done && at < timing.pairs.capacity; at++) {
        const struct event_pair *pair = timing.pairs.entries[at].value;
        if (pair && pair->count >= later(TELLING_CALLS, COMMON_VISITS_SHARE * timing.count))
            least_ns = fmin(least_ns, total_ns(&pair->sum) / pair->count);
    }
    map_clear(&timing.pairs, free);
    *record_ns = least_ns >= SPEED_LEAST_TICKS * archive->tick_ns ? least_ns : NAN;
    return result;
}
