/* Whether ranks shared a core: by where they were allowed to run, or by how long they waited. */
#include "analysis/recording/recording.h"
#include "core/base/ranges.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/*
 * Two spinning ranks on one core each wait for half of the run, and a rank alone on its core did
 * for under 2% in 8 runs of 10. A short run can lose a tenth to a single time slice of a daemon.
 */
#define LEAST_WAITED_SHARE 0.1
#define LEAST_WAITED_NS 10e6

#define CONSEQUENCE                                                                                \
    "Waiting for a core looks like a late sender or receiver, and is not tare: give each rank a "  \
    "core of its own, and record again."

/* More ranks than the cores that they were allowed. */
struct crowd {
    const struct recording *recording;
    const struct rank_info *member;
    bool is_whole_host; /* else only the ranks with this member's affinity */
    bool cores[CORES_MAX];
};

static int compare_texts(const char *first, const char *second)
{
    return first == second ? 0 : strcmp(first ? first : "", second ? second : "");
}

static int compare_hosts(const struct rank_info *first, const struct rank_info *second)
{
    int order = compare_texts(first->host, second->host);
    return order ? order : compare_texts(first->boot_id, second->boot_id);
}

static int compare_places(const void *left, const void *right)
{
    const struct rank_info *first = *(const struct rank_info *const *)left;
    const struct rank_info *second = *(const struct rank_info *const *)right;
    int order = compare_hosts(first, second);
    return order ? order : compare_texts(first->affinity, second->affinity);
}

static bool is_in_crowd(size_t rank, const void *context)
{
    const struct crowd *crowd = context;
    const struct rank_info *info = &crowd->recording->ranks[rank];
    return info->affinity && (crowd->is_whole_host ? !compare_hosts(info, crowd->member)
                                                   : !compare_places(&info, &crowd->member));
}

static bool is_crowded_core(size_t core, const void *context)
{
    return ((const struct crowd *)context)->cores[core];
}

static bool outnumber_their_cores(const struct rank_info **ranks, size_t count, struct crowd *crowd)
{
    if (count < 2)
        return false;
    memset(crowd->cores, false, sizeof crowd->cores);
    for (size_t index = 0; index < count; index++)
        if (!ranges_parse(ranks[index]->affinity, crowd->cores, CORES_MAX))
            return false;
    size_t core_count = 0;
    for (size_t core = 0; core < CORES_MAX && core_count < count; core++)
        core_count += crowd->cores[core];
    crowd->member = *ranks;
    return count > core_count;
}

/* Equal affinities alone prove nothing: unbound ranks have them too, with cores to spare. */
static bool find_crowd(const struct rank_info **sorted, size_t count, struct crowd *crowd)
{
    for (size_t first = 0, end; first < count; first = end) {
        crowd->member = sorted[first];
        for (end = first + 1; end < count;)
            if (is_in_crowd((size_t)(sorted[end] - crowd->recording->ranks), crowd))
                end++;
            else
                break;
        if (outnumber_their_cores(sorted + first, end - first, crowd))
            return true;
    }
    return false;
}

/* Out of memory, the ranks' waiting is left to tell. */
static bool is_crowded(const struct recording *recording, struct crowd *crowd)
{
    const struct rank_info **sorted = calloc(recording->rank_count + 1, sizeof(void *));
    if (!sorted)
        return false;
    size_t count = 0;
    for (size_t rank = 0; rank < recording->rank_count; rank++)
        if (recording->ranks[rank].affinity)
            sorted[count++] = &recording->ranks[rank];
    qsort(sorted, count, sizeof(void *), compare_places);
    *crowd = (struct crowd){.recording = recording, .is_whole_host = true};
    bool found = find_crowd(sorted, count, crowd);
    if (!found) {
        crowd->is_whole_host = false;
        found = find_crowd(sorted, count, crowd);
    }
    free(sorted);
    return found;
}

static double waited_share(const struct rank_info *info)
{
    return info->core_watched_ns > 0 ? info->core_wait_ns / info->core_watched_ns : 0;
}

static bool waited_long(size_t rank, const void *context)
{
    const struct rank_info *info = &((const struct recording *)context)->ranks[rank];
    return waited_share(info) >= LEAST_WAITED_SHARE && info->core_wait_ns >= LEAST_WAITED_NS;
}

static bool describe_waiting(const struct recording *recording, char *text, size_t size)
{
    char ranks[64];
    size_t count = ranges_spell(recording->rank_count, waited_long, recording, ranks, sizeof ranks);
    double most = 0;
    for (size_t rank = 0; rank < recording->rank_count; rank++)
        if (waited_long(rank, recording))
            most = later(most, waited_share(&recording->ranks[rank]));
    *text = '\0';
    if (count)
        snprintf(text, size, "%s %s waited for a core for %s%.0f%% of the run. ",
                 count > 1 ? "Ranks" : "Rank", ranks, count > 1 ? "up to " : "", 100 * most);
    return count > 0;
}

bool recording_describe_shared_cores(const struct recording *recording, char *text, size_t size)
{
    char waiting[160], ranks[64], cores[64];
    struct crowd crowd;
    bool waited = describe_waiting(recording, waiting, sizeof waiting);
    if (!is_crowded(recording, &crowd)) {
        snprintf(text, size, "%s%s", waiting,
                 waited ? "Other ranks, threads or processes had it. " CONSEQUENCE : "");
        return waited;
    }
    ranges_spell(recording->rank_count, is_in_crowd, &crowd, ranks, sizeof ranks);
    bool has_several = ranges_spell(CORES_MAX, is_crowded_core, &crowd, cores, sizeof cores) > 1;
    snprintf(text, size, "Ranks %s shared %s %s of %s. %s" CONSEQUENCE, ranks,
             has_several ? "cores" : "core", cores, crowd.member->host, waiting);
    return true;
}
