#include "analysis/recording/one_sided.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

bool one_sided_is_used(const struct profile *profile)
{
    for (size_t index = 0; profile->detail >= DETAIL_PROFILE && index < profile->row_count;
         index++) {
        const struct profile_row *row = profile->rows[index];
        if (row->puts || row->gets || row->accumulates || row->synchronises)
            return true;
    }
    return false;
}

static int compare_keys(const void *left, const void *right)
{
    const struct one_sided_sums *a = left, *b = right;
    return a->target != b->target ? (a->target > b->target) - (a->target < b->target)
                                  : strcmp(a->site, b->site);
}

static void keep(void *sums)
{
    (void)sums;
}

/* NULL when out of memory. */
static struct one_sided_sums *find_sums(struct one_sided *one_sided, void **tree, const char *site,
                                        int32_t target)
{
    struct one_sided_sums *fresh = &one_sided->items[one_sided->count];
    *fresh = (struct one_sided_sums){site, .target = target};
    struct one_sided_sums **found = tsearch(fresh, tree, compare_keys);
    if (!found || *found != fresh)
        return found ? *found : NULL;
    one_sided->count++;
    return (fresh->site = strdup(site)) ? fresh : NULL;
}

static void add_row(struct one_sided_sums *sums, const struct profile_row *row, double gross_ns)
{
    sums->puts += row->puts;
    sums->gets += row->gets;
    sums->accumulates += row->accumulates;
    sums->bytes_sent += row->bytes_sent;
    sums->bytes_received += row->bytes_received;
    sums->synchronisations += row->synchronises ? row->calls : 0;
    *(row->synchronises ? &sums->synchronisation_ns : &sums->access_ns) += gross_ns;
}

struct one_sided *one_sided_create(const struct profile *profile, enum profile_keys key,
                                   struct source_lines *lines, const struct recording *recording,
                                   struct error *error)
{
    struct profile *merged = profile_merge(profile, key, error);
    if (!merged)
        return NULL;
    struct one_sided *one_sided =
        calloc(1, sizeof *one_sided + merged->row_count * sizeof *one_sided->items);
    void *tree = NULL;
    bool whole = one_sided;
    for (size_t index = 0; whole && index < merged->row_count; index++) {
        const struct profile_row *row = merged->rows[index];
        char site[1024] = "";
        if (key == PROFILE_BY_SITE)
            source_lines_describe(lines, row->site,
                                  recording_function(recording, row->function)->name, site,
                                  sizeof site);
        bool all = key == PROFILE_BY_SITE || (row->partner < 0 && row->partner != PEER_NULL);
        struct one_sided_sums *sums =
            find_sums(one_sided, &tree, site, all ? PEER_ANY : row->partner);
        if ((whole = sums))
            add_row(sums, row, profile_gross_ns(merged, row).value);
    }
    tdestroy(tree, keep);
    profile_destroy(merged);
    if (whole)
        return one_sided;
    one_sided_destroy(one_sided);
    error_format(error, "out of memory");
    return NULL;
}

void one_sided_destroy(struct one_sided *one_sided)
{
    for (size_t index = 0; one_sided && index < one_sided->count; index++)
        free((void *)one_sided->items[index].site);
    free(one_sided);
}
