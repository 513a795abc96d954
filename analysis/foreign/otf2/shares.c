/* What workers tell one another of the locations that each has read. All read the definitions. */
#include "analysis/foreign/otf2/archive.h"

static uint32_t worker_of(const struct archive *archive, const struct location *location)
{
    return location->rank == NO_RANK ? 0 : archive->recording->ranks[location->rank].worker;
}

bool shares_owns(const struct archive *archive, const struct location *location)
{
    const struct workers *workers = archive->recording->workers;
    return !workers || worker_of(archive, location) == workers->own;
}

void shares_assign_ranks(struct recording *recording)
{
    for (size_t rank = 0; recording->workers && rank < recording->rank_count; rank++)
        recording->ranks[rank].worker =
            workers_block_of(recording->workers, rank, recording->rank_count);
}

static void take_pause(struct archive *archive, struct delivery *delivery)
{
    bool paused;
    DELIVERY_TAKE(delivery, paused);
    if (paused)
        survey_note_switch(archive, OTF2_MEASUREMENT_OFF);
}

int shares_locations(struct archive *archive, struct error *error)
{
    struct workers *workers = archive->recording->workers;
    struct location *end = archive->locations + archive->location_count;
    PARCEL_PUT(&workers->common, archive->paused);
    for (const struct location *location = archive->locations; location < end; location++)
        if (shares_owns(archive, location))
            PARCEL_PUT(&workers->common, *location);
    if (workers_share(workers, error))
        return -1;
    for (uint32_t worker = 0; worker < workers->count; worker++)
        take_pause(archive, &workers->incoming[worker]);
    for (struct location *location = archive->locations; location < end; location++)
        DELIVERY_TAKE(&workers->incoming[worker_of(archive, location)], *location);
    return 0;
}

int shares_end_pass(struct recording *recording, struct error *error)
{
    struct archive *archive = recording->source;
    struct workers *workers = recording->workers;
    PARCEL_PUT(&workers->common, archive->paused);
    parcel_put(&workers->common, archive->untold.bytes, archive->untold.size_bytes);
    workers->common.out_of_memory |= archive->untold.out_of_memory;
    archive->untold.size_bytes = 0;
    if (workers_share(workers, error))
        return -1;
    for (struct delivery *from = workers->incoming; from < workers->incoming + workers->count;
         from++) {
        take_pause(archive, from);
        while (delivery_has_more(from))
            calls_take_sums(archive, from);
    }
    return 0;
}
