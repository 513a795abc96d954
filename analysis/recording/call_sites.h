/* Each worker numbers functions and call sites as it meets them, so they travel by what they are.
 */
#ifndef MPITARE_ANALYSIS_RECORDING_CALL_SITES_H
#define MPITARE_ANALYSIS_RECORDING_CALL_SITES_H

#include "analysis/recording/sharing.h"
#include "core/base/map.h"

struct call_site {
    uint32_t function, site;
};

void call_site_put(const struct recording *recording, struct parcel *parcel, struct call_site call);

/* False when out of memory. */
bool call_site_take(struct recording *recording, struct delivery *delivery, struct call_site *call);

/* For many: each is spelled out only the first time that it goes to a worker. Zero the maps. */
struct call_sites {
    struct recording *recording;
    struct map told, heard;
};

void call_sites_put(struct call_sites *sites, uint32_t worker, struct parcel *parcel,
                    struct call_site call);
bool call_sites_take(struct call_sites *sites, uint32_t worker, struct delivery *delivery,
                     struct call_site *call);
void call_sites_clear(struct call_sites *sites);

#endif
