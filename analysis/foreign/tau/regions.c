#include "analysis/foreign/tau/tau.h"

#include <string.h>

int tau_add_regions(const struct tau_file *file, struct recording *recording, size_t stream,
                    struct regions *regions, struct error *error)
{
    struct foreign *foreign = recording->source;
    for (const struct timer *timer = file->timers; timer < file->timers + file->timer_count;
         timer++) {
        regions->paths_unknown &= timer->kind != TIMER_PATH;
        if (timer->kind != TIMER_REGION)
            continue;
        struct region region = foreign_region(recording, timer->name, NULL);
        /* TAU cuts a long signature short, and its file with it. */
        region.manual = !region.file && !strpbrk(region.symbol, "(<");
        if (region.fixed)
            foreign->fixed_region = region.name;
        struct region_share share = {
            .rank = recording->streams[stream].rank,
            .thread = recording->streams[stream].thread,
            .sums = {(uint64_t)timer->calls, .gross_ns = timer->exclusive_ns}};
        foreign_set_tare(recording, &share.sums, timer->exclusive_tare_ns);
        uint32_t number;
        if (regions_define(regions, &region, &number, error) ||
            regions_define_path(regions, PATH_TOP, number, &share.path, error) ||
            regions_add(regions, &share, error))
            return -1;
        regions->paths[share.path].calls_mpi |= timer->leads_to_mpi;
    }
    return 0;
}
