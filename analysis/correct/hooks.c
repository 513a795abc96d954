#include "analysis/correct/hooks.h"

#include "core/base/quantity.h"

#include <stdio.h>
#include <string.h>

struct estimate hooks_net_ns(const struct region_sums *sums)
{
    double net_ns = region_net_ns(sums);
    double error_ns = sums->gross_error_ns + sums->tare_error_ns +
                      REGION_BLUR_SHARE * (fabs(sums->tare_ns) + fabs(sums->inner_tare_ns));
    return (struct estimate){net_ns, net_ns - error_ns, net_ns + error_ns};
}

void hooks_add_to_profile(const struct regions *regions, struct profile *profile)
{
    for (size_t index = 0; index < regions->share_count; index++) {
        const struct region_share *share = &regions->shares[index];
        if (share->aside || isnan(share->sums.tare_ns))
            continue;
        struct profile_rank *rank = &profile->ranks[share->rank];
        rank->probes_ns += share->sums.tare_ns;
        rank->hooks_ns += share->sums.tare_ns;
        rank->error_ns += share->sums.tare_error_ns + MOST_SLOWING_SHARE * share->sums.tare_ns;
    }
}

/* The most of any one thread. A thread's shares follow one another. */
static double tare_aside_ns(const struct regions *regions)
{
    double most_ns = 0, thread_ns = 0;
    for (size_t index = 0; index < regions->share_count; index++) {
        const struct region_share *share = &regions->shares[index];
        if (index && (share[-1].rank != share->rank || share[-1].thread != share->thread))
            thread_ns = 0;
        thread_ns += share->aside ? share->sums.tare_ns : 0;
        most_ns = fmax(most_ns, thread_ns);
    }
    return most_ns;
}

static void doubt_unweighed(struct doubts *doubts, const struct recording *recording)
{
    char kinds[260] = "";
    for (size_t index = 0; index < recording->unweighed_count; index++)
        snprintf(kinds + strlen(kinds), sizeof kinds - strlen(kinds), "%s%s", index ? "; " : "",
                 recording->unweighed[index]);
    if (*kinds)
        doubts_add(doubts, "unweighed",
                   "The run has probes that were not weighed: %s. Their cost is still in the net "
                   "time; 'mpitare weigh --bare' measures it.",
                   kinds);
}

void hooks_doubt(struct correction *correction, const struct recording *recording)
{
    doubt_unweighed(&correction->doubts, recording);
    double aside_ns = tare_aside_ns(correction->regions);
    correction->net_low_s = later(0, correction->net_low_s - aside_ns * SECONDS);
    if (aside_ns * SECONDS > TELLING_ASIDE_SHARE * correction->net_s)
        doubts_add(&correction->doubts, "workers",
                   "Threads that make no MPI call spent up to %s each in hooks. That is taken off "
                   "their regions, but the run loses only the hooks of threads that call MPI. The "
                   "interval allows for the rest.",
                   quantity_spell_time(aside_ns).text);
}
