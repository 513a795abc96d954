/* Makes one list of the regions that each worker has read of its own ranks. */
#include "analysis/recording/regions.h"
#include "analysis/recording/sharing.h"

#include <stdlib.h>

struct regions_notice {
    size_t region_count, path_count;
    bool paths_unknown, overflowed;
};

static void put_regions(const struct regions *regions, struct parcel *parcel)
{
    struct regions_notice notice = {regions->region_count, regions->path_count,
                                    regions->paths_unknown, regions->overflowed};
    PARCEL_PUT(parcel, notice);
    for (size_t index = 0; index < regions->region_count; index++) {
        const struct region *region = &regions->regions[index];
        PARCEL_PUT(parcel, *region);
        parcel_put_text(parcel, region->name);
        parcel_put_text(parcel, region->symbol);
        parcel_put_text(parcel, region->file);
    }
    parcel_put(parcel, regions->paths, regions->path_count * sizeof *regions->paths);
    parcel_put(parcel, regions->shares, regions->share_count * sizeof *regions->shares);
}

/* `*numbers` gets this worker's number for each of the other's paths, and then for its regions. */
static int take_definitions(struct regions *regions, struct recording *recording,
                            struct delivery *delivery, uint32_t **numbers, struct error *error)
{
    struct regions_notice notice;
    DELIVERY_TAKE(delivery, notice);
    regions->paths_unknown |= notice.paths_unknown;
    regions->overflowed |= notice.overflowed;
    uint32_t *paths = *numbers = calloc(notice.path_count + notice.region_count + 1, sizeof *paths);
    if (!paths)
        return error_set(error, "out of memory");
    uint32_t *region_numbers = paths + notice.path_count;
    for (size_t index = 0; index < notice.region_count; index++) {
        struct region region;
        DELIVERY_TAKE(delivery, region);
        region.name = recording_take_text(recording, delivery);
        region.symbol = recording_take_text(recording, delivery);
        region.file = recording_take_text(recording, delivery);
        if (regions_define(regions, &region, &region_numbers[index], error))
            return -1;
    }
    for (size_t index = 0; index < notice.path_count; index++) {
        struct region_path path;
        DELIVERY_TAKE(delivery, path);
        if (regions_define_path(regions, path.parent == PATH_TOP ? PATH_TOP : paths[path.parent],
                                region_numbers[path.region], &paths[index], error))
            return -1;
        regions->paths[paths[index]].calls_mpi |= path.calls_mpi;
    }
    return 0;
}

static int take_shares(struct regions *regions, uint32_t rank, struct delivery *delivery,
                       const uint32_t *paths, struct error *error)
{
    for (struct delivery ahead = *delivery; delivery_has_more(&ahead); *delivery = ahead) {
        struct region_share share;
        DELIVERY_TAKE(&ahead, share);
        if (share.rank != rank)
            break;
        share.path = paths[share.path];
        if (regions_add(regions, &share, error))
            return -1;
    }
    return 0;
}

int regions_share(struct regions *regions, struct recording *recording, struct error *error)
{
    struct workers *workers = recording->workers;
    put_regions(regions, &workers->common);
    if (workers_share(workers, error))
        return -1;
    uint32_t **paths = calloc(workers->count, sizeof *paths);
    int result = paths ? 0 : error_set(error, "out of memory");
    for (uint32_t worker = 0; !result && worker < workers->count; worker++)
        result =
            take_definitions(regions, recording, &workers->incoming[worker], &paths[worker], error);
    regions->share_count = 0;
    for (uint32_t rank = 0; !result && rank < recording->rank_count; rank++) {
        uint32_t worker = recording->ranks[rank].worker;
        result = take_shares(regions, rank, &workers->incoming[worker], paths[worker], error);
    }
    for (uint32_t worker = 0; paths && worker < workers->count; worker++)
        free(paths[worker]);
    free(paths);
    return result;
}
