/* With -t, mpiP drops a rank's line where a site has little of its time. The totals still hold it.
 */
#include "analysis/foreign/mpip/reading.h"
#include "core/base/quantity.h"

#include <inttypes.h>

enum {
    FREE_PLACES = 1 << 22, /* sites times ranks to look through, and one more for each byte */
};

/* The calls that no line lists, as if one rank had made them all. */
static struct sum rest_of(const struct site *site)
{
    struct sum rest = site->stated;
    rest.calls -= site->listed.calls;
    rest.timed_ns =
        fmax(site->stated.timed_ns - site->listed.timed_ns, (double)rest.calls * rest.least_ns);
    /* The extremes are those of all ranks. */
    if (site->listed.calls)
        rest.least_ns = rest.most_ns = NAN;
    return rest;
}

static int give_calls(struct reading *reading, struct sum *rest, uint32_t rank, uint64_t calls)
{
    struct sum row = *rest;
    row.rank = rank;
    row.calls = calls < rest->calls ? calls : rest->calls;
    if (!row.calls)
        return 0;
    row.timed_ns *= (double)row.calls / (double)rest->calls;
    rest->calls -= row.calls;
    rest->timed_ns -= row.timed_ns;
    reading->tasks[rank].rows_ns += row.timed_ns;
    return sums_add(&reading->mpip->sums, row, reading->error) ? 0 : -1;
}

static const struct site_on_rank *told_of(const struct reading *reading, const struct sum *rest,
                                          uint32_t rank)
{
    return map_get(&reading->sites_on_ranks, site_on_rank_key(rest->key, rank));
}

/* The lists of sizes tell some ranks' calls. */
static int give_told_calls(struct reading *reading, struct sum *rest)
{
    for (uint32_t rank = 0; rest->calls && rank < reading->task_count; rank++) {
        const struct site_on_rank *told = told_of(reading, rest, rank);
        if (told && !told->listed && give_calls(reading, rest, rank, told->calls))
            return -1;
    }
    return 0;
}

/* The other ranks share them evenly. Odd ones go first to the rank that lacks the most time. */
static int share_out(struct reading *reading, struct sum *rest)
{
    uint64_t untold = 0;
    size_t first = 0;
    double most_ns = -INFINITY;
    for (uint32_t rank = 0; rest->calls && rank < reading->task_count; rank++) {
        double lacking_ns = reading->tasks[rank].mpi_ns - reading->tasks[rank].rows_ns;
        if (told_of(reading, rest, rank))
            continue;
        untold++;
        first = lacking_ns > most_ns ? rank : first;
        most_ns = fmax(most_ns, lacking_ns);
    }
    for (size_t turn = 0; untold; turn++) {
        uint32_t rank = (uint32_t)((first + turn) % reading->task_count);
        if (told_of(reading, rest, rank))
            continue;
        if (give_calls(reading, rest, rank, (rest->calls + untold - 1) / untold))
            return -1;
        untold--;
    }
    return 0;
}

int totals_restore(struct reading *reading)
{
    uint64_t unlisted_calls = 0, places = 0;
    for (size_t at = 0; at < reading->sites.capacity; at++) {
        struct site *site = reading->sites.entries[at].value;
        if (!site || site->stated.calls == site->listed.calls || !site->stated.calls)
            continue;
        if (!reading->has_threshold || site->stated.calls < site->listed.calls) {
            foreign_caution(reading->recording, "totals",
                            "the report states %" PRIu64 " calls at site %" PRIu64
                            ", and its lines for each rank hold %" PRIu64,
                            site->stated.calls, site->stated.key, site->listed.calls);
            continue;
        }
        if ((places += reading->task_count) > FREE_PLACES + reading->report_bytes)
            return error_set(reading->error, "its threshold hides too many lines; run mpiP "
                                             "without -t");
        site->rest = rest_of(site);
        unlisted_calls += site->rest.calls;
        if (give_told_calls(reading, &site->rest))
            return -1;
    }
    for (size_t at = 0; at < reading->sites.capacity; at++) {
        struct site *site = reading->sites.entries[at].value;
        if (site && share_out(reading, &site->rest))
            return -1;
    }
    if (unlisted_calls)
        foreign_caution(reading->recording, "threshold",
                        "the threshold -t hides each rank's line for %" PRIu64
                        " calls. They are counted from the sums over all ranks, so how they fall "
                        "on the ranks is partly guessed",
                        unlisted_calls);
    return 0;
}

void totals_check(const struct reading *reading)
{
    struct recording *recording = reading->recording;
    /* Two figures of three digits each, or one in whole milliseconds. */
    double step_ns = reading->mpip->fixed_point ? MPIP_MILLISECOND_NS : 0;
    for (size_t rank = 0; rank < recording->rank_count; rank++) {
        const struct rank_info *info = &recording->ranks[rank];
        double stated_ns = reading->tasks[rank].mpi_ns, none_ns = 0;
        double *summed_ns =
            info->stream_count ? &reading->mpip->sums.threads[info->first_stream].mpi_ns : &none_ns;
        if (reading->has_threshold)
            *summed_ns = stated_ns;
        if (fabs(*summed_ns - stated_ns) > TELLING_TOTALS_SHARE * stated_ns + step_ns)
            foreign_caution(recording, "totals",
                            "the report states %s in MPI for task %zu, and its call sites hold %s",
                            quantity_spell_time(stated_ns).text, rank,
                            quantity_spell_time(*summed_ns).text);
    }
}
