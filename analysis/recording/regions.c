#include "analysis/recording/regions.h"

#include "analysis/recording/format.h"
#include "core/base/array.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A key's number; `count` if it is new. A map's values cannot be 0, so they count from 1. */
static bool find_number(struct map *index, struct map_key key, size_t count, uint32_t *number)
{
    struct map_entry *entry = count < PATH_TOP ? map_place(index, key) : NULL;
    if (entry && !entry->value)
        map_fill(index, entry, (void *)(count + 1));
    if (entry)
        *number = (uint32_t)((uintptr_t)entry->value - 1);
    return entry;
}

int regions_define(struct regions *regions, const struct region *region, uint32_t *number,
                   struct error *error)
{
    struct map_key key = {(uintptr_t)region->symbol, (uintptr_t)region->file, region->manual};
    if (!array_reserve(&regions->regions, &regions->region_capacity, regions->region_count,
                       sizeof *region) ||
        !find_number(&regions->region_index, key, regions->region_count, number))
        return error_set(error, "out of memory");
    if (*number == regions->region_count)
        regions->regions[regions->region_count++] = *region;
    return 0;
}

int regions_define_path(struct regions *regions, uint32_t parent, uint32_t region, uint32_t *path,
                        struct error *error)
{
    if (!array_reserve(&regions->paths, &regions->path_capacity, regions->path_count,
                       sizeof *regions->paths) ||
        !find_number(&regions->path_index, (struct map_key){parent, region, 0}, regions->path_count,
                     path))
        return error_set(error, "out of memory");
    if (*path == regions->path_count)
        regions->paths[regions->path_count++] = (struct region_path){
            parent, region, .depth = parent == PATH_TOP ? 0 : regions->paths[parent].depth + 1};
    return 0;
}

int regions_add(struct regions *regions, const struct region_share *share, struct error *error)
{
    if (!array_reserve(&regions->shares, &regions->share_capacity, regions->share_count,
                       sizeof *share))
        return error_set(error, "out of memory");
    regions->shares[regions->share_count++] = *share;
    return 0;
}

static void add_sums(struct region_sums *sums, const struct region_sums *more)
{
    sums->visits += more->visits;
    sums->gross_ns += more->gross_ns;
    sums->tare_ns += more->tare_ns;
    sums->gauge_ns += more->gauge_ns;
    sums->tare_error_ns += more->tare_error_ns;
    sums->gross_error_ns += more->gross_error_ns;
    sums->inner_tare_ns += more->inner_tare_ns;
}

static void add_to_caller(struct region_path *caller, const struct region_path *path)
{
    caller->leads_to_mpi |= path->leads_to_mpi;
    caller->sums.inner_tare_ns += path->sums.tare_ns;
    caller->inclusive_visits += path->inclusive_visits;
    caller->inclusive_ns += path->inclusive_ns;
}

static void sum_up(struct regions *regions)
{
    for (size_t index = 0; index < regions->share_count; index++)
        add_sums(&regions->paths[regions->shares[index].path].sums, &regions->shares[index].sums);
    for (size_t index = regions->path_count; index--;) {
        struct region_path *path = &regions->paths[index];
        struct region *region = &regions->regions[path->region];
        path->leads_to_mpi |= path->calls_mpi;
        region->leads_to_mpi |= path->leads_to_mpi;
        path->inclusive_visits += path->sums.visits;
        path->inclusive_ns += path->sums.gross_ns;
        if (path->parent != PATH_TOP)
            add_to_caller(&regions->paths[path->parent], path);
        add_sums(&region->sums, &path->sums);
        add_sums(&regions->sums, &path->sums);
    }
}

struct regions *recording_regions(struct recording *recording, struct error *error)
{
    struct regions *regions = calloc(1, sizeof *regions);
    if (!regions) {
        error_format(error, "out of memory");
        return NULL;
    }
    if ((recording->format->read_regions &&
         recording->format->read_regions(recording, regions, error)) ||
        (recording->workers && regions_share(regions, recording, error))) {
        regions_destroy(regions);
        return NULL;
    }
    sum_up(regions);
    return regions;
}

void regions_destroy(struct regions *regions)
{
    if (!regions)
        return;
    map_clear(&regions->region_index, NULL);
    map_clear(&regions->path_index, NULL);
    free(regions->regions);
    free(regions->paths);
    free(regions->shares);
    free(regions);
}

static int compare_regions(const void *left, const void *right)
{
    const struct region *const *a = left, *const *b = right;
    double a_ns = fmax((*a)->sums.gross_ns, -INFINITY), b_ns = fmax((*b)->sums.gross_ns, -INFINITY);
    if (a_ns != b_ns)
        return a_ns > b_ns ? -1 : 1;
    int order = strcmp((*a)->name, (*b)->name);
    return order ? order : (*a > *b) - (*a < *b);
}

const struct region **regions_by_gross_time(const struct regions *regions)
{
    const struct region **sorted = calloc(regions->region_count + 1, sizeof(void *));
    if (!sorted)
        return NULL;
    for (size_t index = 0; index < regions->region_count; index++)
        sorted[index] = &regions->regions[index];
    qsort(sorted, regions->region_count, sizeof(void *), compare_regions);
    return sorted;
}

/* Callers come before their callees, and of one caller's the dearest first. */
static int compare_paths(const void *left, const void *right)
{
    const struct region_path *const *a = left, *const *b = right;
    double a_ns = fmax((*a)->inclusive_ns, -INFINITY), b_ns = fmax((*b)->inclusive_ns, -INFINITY);
    if ((*a)->depth != (*b)->depth)
        return (*a)->depth < (*b)->depth ? -1 : 1;
    return a_ns != b_ns ? (a_ns > b_ns ? -1 : 1) : (*a > *b) - (*a < *b);
}

const struct region_path **regions_in_tree_order(const struct regions *regions)
{
    size_t count = regions->path_count, top_place = 0;
    const struct region_path **sorted = calloc(2 * count + 1, sizeof(void *));
    struct {
        size_t below, next_place;
    } *trees = calloc(count + 1, sizeof *trees);
    if (!sorted || !trees) {
        free(sorted);
        free(trees);
        return NULL;
    }
    const struct region_path **queue = sorted + count;
    for (size_t index = count; index--;) {
        queue[index] = &regions->paths[index];
        if (queue[index]->parent != PATH_TOP)
            trees[queue[index]->parent].below += trees[index].below + 1;
    }
    qsort(queue, count, sizeof(void *), compare_paths);
    for (size_t index = 0; index < count; index++) {
        const struct region_path *path = queue[index];
        size_t *place = path->parent == PATH_TOP ? &top_place : &trees[path->parent].next_place;
        sorted[*place] = path;
        trees[path - regions->paths].next_place = *place + 1;
        *place += trees[path - regions->paths].below + 1;
    }
    free(trees);
    return sorted;
}
