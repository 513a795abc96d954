/* Score-P's profile as a recording: each thread is a stream, and each path into MPI a row of it. */
#include "analysis/foreign/cube/cube.h"

#include "analysis/foreign/cube/file.h"
#include "analysis/model/visits.h"
#include "core/base/quantity.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define VIEW_ARRAYS 7

/* One thread's values, by path. */
struct view {
    double *visits, *inclusive_s, *exclusive_s;
    double *bytes[2]; /* sent and received, with all below the path */
    double *scratch[2];
};

/* The caller frees `visits`. */
static int view_create(const struct cube *cube, struct view *view, struct error *error)
{
    size_t count = cube->path_count + 1;
    double *all = calloc(count, VIEW_ARRAYS * sizeof *all);
    if (!all)
        return error_set(error, "out of memory");
    *view = (struct view){all,
                          all + count,
                          all + 2 * count,
                          {all + 3 * count, all + 4 * count},
                          {all + 5 * count, all + 6 * count}};
    return 0;
}

static void view_times(const struct cube *cube, const struct cube_location *thread,
                       const struct view *view)
{
    cube_split_values(cube, METRIC_VISITS, thread, view->scratch[0], view->visits);
    cube_split_values(cube, METRIC_TIME, thread, view->inclusive_s, view->exclusive_s);
}

static void view_bytes(const struct cube *cube, const struct cube_location *thread,
                       const struct view *view)
{
    for (size_t side = 0; side < 2; side++)
        memset(view->bytes[side], 0, cube->path_count * sizeof(double));
    for (enum cube_metric_kind kind = METRIC_SENT; kind < METRIC_COUNT; kind++) {
        if (!cube->metrics[kind].rows)
            continue;
        cube_split_values(cube, kind, thread, view->scratch[0], view->scratch[1]);
        for (size_t path = 0; path < cube->path_count; path++)
            view->bytes[kind >= METRIC_RECEIVED][path] += view->scratch[0][path];
    }
}

static uint64_t count_of(double value)
{
    return (uint64_t)fmin(fmax(value, 0), 1e18);
}

static const struct cube_region *region_of(const struct cube *cube, size_t path)
{
    return &cube->regions[cube->paths[path].region];
}

static double extreme_ns(const struct cube *cube, enum cube_metric_kind kind, size_t path,
                         const struct cube_location *thread)
{
    return cube->metrics[kind].rows ? cube_value(cube, kind, path, thread) / SECONDS : NAN;
}

static int add_call(struct cube *cube, const struct cube_location *thread, const struct view *view,
                    size_t path, struct error *error)
{
    struct sum row = {thread->rank,
                      thread->thread,
                      region_of(cube, path)->function,
                      .key = path,
                      .calls = count_of(view->visits[path]),
                      .bytes_sent = count_of(view->bytes[0][path]),
                      .bytes_received = count_of(view->bytes[1][path]),
                      .timed_ns = fmax(view->inclusive_s[path], 0) / SECONDS,
                      .least_ns = extreme_ns(cube, METRIC_LEAST_TIME, path, thread),
                      .most_ns = extreme_ns(cube, METRIC_MOST_TIME, path, thread)};
    /* Score-P counts the bytes of MPI's files only from its version 6. */
    bool on_file = recording_function(cube->recording, row.function)->function_class == CLASS_IO;
    if (cube->metrics[on_file ? METRIC_WRITTEN : METRIC_SENT].defined)
        row.known_bytes = OPERATION_SENDS | OPERATION_RECEIVES;
    return sums_add(&cube->sums, row, error) ? 0 : -1;
}

/* A path states the total of all below it, and some of Score-P's regions stand for what it lost. */
static void check_path(struct recording *recording, const struct cube_location *thread,
                       const struct view *view, size_t path)
{
    const char *name = region_of(recording->source, path)->region.name;
    double stated_s = view->inclusive_s[path], below_s = stated_s - view->exclusive_s[path];
    if (below_s > stated_s * (1 + TELLING_TOTALS_SHARE) + 1e-6)
        foreign_caution(
            recording, "totals",
            "on rank %u, %.100s took %s, and what it called %s, so some times are wrong",
            thread->rank, name, quantity_spell_time(stated_s / SECONDS).text,
            quantity_spell_time(below_s / SECONDS).text);
    if (!strcmp(name, "COLLAPSE"))
        foreign_caution(recording, "collapsed",
                        "the deepest calls are missing, and their time is in COLLAPSE; raise "
                        "SCOREP_PROFILING_MAX_CALLPATH_DEPTH");
    if (!strcmp(name, "MEASUREMENT OFF"))
        foreign_caution(recording, "paused",
                        "measurement was switched off for a while, so calls are missing");
}

/*
 * The innermost path around both MPI_Init and MPI_Finalize, which leaves out most of Score-P's own
 * start. With no such path, all that the thread did.
 */
static double whole_ns(const struct cube *cube, const struct view *view)
{
    double top_s = 0;
    uint32_t start = PATH_TOP, stop = PATH_TOP;
    for (uint32_t path = 0; path < cube->path_count; path++) {
        if (view->visits[path] < 1)
            continue;
        top_s += cube->paths[path].parent == PATH_TOP ? view->inclusive_s[path] : 0;
        start = region_of(cube, path)->role == ROLE_INIT ? path : start;
        stop = region_of(cube, path)->role == ROLE_FINALIZE ? path : stop;
    }
    while (start != stop && start != PATH_TOP && stop != PATH_TOP) {
        uint32_t *later = start > stop ? &start : &stop;
        *later = cube->paths[*later].parent;
    }
    return (start == stop && start != PATH_TOP ? view->inclusive_s[start] : top_s) / SECONDS;
}

static int take_thread(struct recording *recording, struct cube_location *thread,
                       const struct view *view, struct error *error)
{
    struct cube *cube = recording->source;
    struct rank_info *info = &recording->ranks[thread->rank];
    view_times(cube, thread, view);
    view_bytes(cube, thread, view);
    for (size_t path = 0; path < cube->path_count; path++) {
        const struct cube_region *region = region_of(cube, path);
        if (cube->paths[path].in_mpi || view->visits[path] < 1)
            continue;
        check_path(recording, thread, view, path);
        if (region->has_probe) {
            thread->visits += count_of(view->visits[path]);
            thread->cold_visits +=
                cold_visits(view->visits[path], view->exclusive_s[path] / SECONDS);
        }
        if (region->has_probe && region->region.fixed)
            cube->sums.foreign.fixed_region = region->region.name;
        if (region->role == ROLE_CALL && add_call(cube, thread, view, path, error))
            return -1;
        if (region->role == ROLE_INIT || region->role == ROLE_FINALIZE)
            sums_note_lifecycle(info, region->role, region->function,
                                view->inclusive_s[path] / SECONDS);
    }
    if (!info->present) {
        info->host = thread->host;
        sums_span_rank(info, whole_ns(cube, view));
    }
    /* A row of no calls makes a stream of a thread that never called MPI. */
    struct sum none = {thread->rank, thread->thread, .key = UINT64_MAX, .least_ns = NAN,
                       .most_ns = NAN};
    return sums_add(&cube->sums, none, error) ? 0 : -1;
}

static int compare_threads(const void *left, const void *right)
{
    const struct cube_location *a = left, *b = right;
    return a->rank != b->rank ? (a->rank > b->rank) - (a->rank < b->rank)
                              : (a->thread > b->thread) - (a->thread < b->thread);
}

static int order_threads(struct recording *recording, struct error *error)
{
    struct cube *cube = recording->source;
    if (!cube->thread_count || !cube->path_count)
        return error_set(error, "it defines no threads, or no call paths");
    qsort(cube->threads, cube->thread_count, sizeof *cube->threads, compare_threads);
    for (size_t index = 0; index < cube->thread_count; index++) {
        const struct cube_location *thread = &cube->threads[index];
        if (thread->column >= cube->column_count || (index && !compare_threads(thread - 1, thread)))
            return error_set(error, "location %u is out of range, or repeats another's thread",
                             thread->column);
    }
    size_t rank_count = cube->threads[cube->thread_count - 1].rank + 1;
    return recording_check_ranks(recording, rank_count, cube->thread_count, error) ||
                   foreign_describe(recording, "Score-P", rank_count, error)
               ? -1
               : 0;
}

static int read_profile(struct recording *recording, struct error *error)
{
    struct cube *cube = recording->source;
    struct stat status;
    struct view view;
    if (stat(cube->file, &status) || !S_ISREG(status.st_mode))
        return error_set(error, "it is not a plain file");
    cube->file_bytes = (uint64_t)status.st_size;
    if (cube_read_definitions(recording, error) || order_threads(recording, error) ||
        cube_read_values(cube, error) || view_create(cube, &view, error))
        return -1;
    int result = 0;
    for (size_t index = 0; !result && index < cube->thread_count; index++)
        result = take_thread(recording, &cube->threads[index], &view, error);
    free(view.visits);
    /* From its version 5, Score-P names the top of the tree for the program. */
    const struct cube_region *top = region_of(cube, 0);
    if (!top->has_probe && top->role == ROLE_NOT_MPI && strcmp(top->region.symbol, "PARALLEL") != 0)
        recording->command = top->region.symbol;
    return result ? -1 : sums_settle(recording, 0, error);
}

static int open_profile(struct recording *recording, struct error *error)
{
    struct cube *cube = recording->source = calloc(1, sizeof *cube);
    if (!cube)
        return error_set(error, "out of memory");
    cube->recording = recording;
    if (cube_find(recording->path, cube->file, error))
        return -1;
    return read_profile(recording, error) ? error_prefix(error, "%s", cube->file) : 0;
}

static void close_profile(struct recording *recording)
{
    struct cube *cube = recording->source;
    if (!cube)
        return;
    for (size_t kind = 0; kind < METRIC_COUNT; kind++) {
        free(cube->metrics[kind].rows);
        free(cube->metrics[kind].values);
    }
    free(cube->regions);
    free(cube->paths);
    free(cube->threads);
    sums_close(recording);
}

/* `places` gets, for each path, the regions' path that it is or that it lies in. */
static int define_paths(const struct cube *cube, struct regions *regions, uint32_t *places,
                        struct error *error)
{
    for (size_t path = 0; path < cube->path_count; path++) {
        const struct cube_region *region = region_of(cube, path);
        uint32_t parent = cube->paths[path].parent, number;
        places[path] = parent == PATH_TOP ? PATH_TOP : places[parent];
        if (cube->paths[path].in_mpi)
            continue;
        if (region->role != ROLE_NOT_MPI && places[path] != PATH_TOP)
            regions->paths[places[path]].calls_mpi = true;
        if (region->has_probe &&
            (regions_define(regions, &region->region, &number, error) ||
             regions_define_path(regions, places[path], number, &places[path], error)))
            return -1;
    }
    return 0;
}

static int add_shares(struct recording *recording, const struct cube_location *thread,
                      const struct view *view, const uint32_t *places, struct regions *regions,
                      struct error *error)
{
    const struct cube *cube = recording->source;
    double *inner_visits = view->scratch[0], *inner_calls_ns = view->scratch[1];
    view_times(cube, thread, view);
    for (size_t path = 0; path < cube->path_count; path++)
        inner_visits[path] = inner_calls_ns[path] = 0;
    for (size_t path = 0; path < cube->path_count; path++) {
        uint32_t parent = cube->paths[path].parent;
        const struct sum *row = region_of(cube, path)->role == ROLE_CALL
                                    ? sums_find(&cube->sums, thread->rank, thread->thread, path)
                                    : NULL;
        if (parent != PATH_TOP && row)
            inner_calls_ns[parent] += row->probes_ns - row->inside_ns;
        else if (parent != PATH_TOP && region_of(cube, path)->has_probe)
            inner_visits[parent] += view->visits[path];
    }
    for (size_t path = 0; path < cube->path_count; path++) {
        if (cube->paths[path].in_mpi || !region_of(cube, path)->has_probe || view->visits[path] < 1)
            continue;
        struct region_share share = {
            places[path], thread->rank, thread->thread,
            .sums = {count_of(view->visits[path]), .gross_ns = view->exclusive_s[path] / SECONDS}};
        foreign_price_region(recording, &share.sums, count_of(inner_visits[path]),
                             inner_calls_ns[path]);
        if (regions_add(regions, &share, error))
            return -1;
    }
    return 0;
}

static int read_regions(struct recording *recording, struct regions *regions, struct error *error)
{
    const struct cube *cube = recording->source;
    struct view view;
    if (view_create(cube, &view, error))
        return -1;
    uint32_t *places = calloc(cube->path_count, sizeof *places);
    int result =
        places ? define_paths(cube, regions, places, error) : error_set(error, "out of memory");
    for (size_t index = 0; !result && index < cube->thread_count; index++)
        result = add_shares(recording, &cube->threads[index], &view, places, regions, error);
    free(places);
    free(view.visits);
    return result;
}

struct correction *cube_correct(struct recording *recording,
                                const struct correction_options *options, struct error *error)
{
    const struct cube *cube = recording->source;
    if (options->output) {
        error_format(error,
                     "%s: a .cubex profile cannot be written; --format csv or json gives its net "
                     "times",
                     cube->file);
        return NULL;
    }
    if (foreign_take_table(recording, options, error))
        return NULL;
    for (size_t index = 0; index < cube->thread_count; index++) {
        cube->sums.threads[index].cold_visits = cube->threads[index].cold_visits;
        sums_price(recording, index, OTF2_INSIDE_SHARE, cube->threads[index].visits);
    }
    struct correction *correction = sums_correct(recording, options, error);
    struct table_query send = {.function = "MPI_Send"};
    if (correction && costs_price(&cube->sums.foreign.costs, send).record_ns > 0)
        doubts_add_first(
            &correction->doubts, "settings",
            "The table was measured with Score-P's tracing on. Its costs hold for this "
            "profile only if the run was traced too.");
    return correction;
}

const struct recording_format cube_format = {
    .claims = cube_claims,
    .open = open_profile,
    .close = close_profile,
    .read_regions = read_regions,
    SUMS_STREAM_OPERATIONS,
};
