/* A profile's one-sided calls, summed over ranks and functions. */
#ifndef MPITARE_ANALYSIS_RECORDING_ONE_SIDED_H
#define MPITARE_ANALYSIS_RECORDING_ONE_SIDED_H

#include "analysis/recording/profile.h"
#include "analysis/recording/source_lines.h"

/* By falling time of each one's largest part. */
struct one_sided {
    size_t count;
    struct one_sided_sums {
        const char *site; /* by line */
        int32_t target;   /* by target: a world rank, PEER_NULL, or PEER_ANY for all */
        uint64_t puts, gets, accumulates, bytes_sent, bytes_received, synchronisations;
        double access_ns, synchronisation_ns;
    } items[];
};

bool one_sided_is_used(const struct profile *profile);

/* The profile was made with PROFILE_ONE_SIDED. `key` is PROFILE_BY_SITE or PROFILE_BY_PEER. */
struct one_sided *one_sided_create(const struct profile *profile, enum profile_keys key,
                                   struct source_lines *lines, const struct recording *recording,
                                   struct error *error);
void one_sided_destroy(struct one_sided *one_sided);

#endif
