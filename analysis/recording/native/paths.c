/* From each thread's rows, whose times hold all that a path called, to the regions of the run. */
#include "analysis/recording/demangle.h"
#include "analysis/recording/native/cursor.h"
#include "analysis/recording/native/definitions.h"
#include "analysis/recording/regions.h"
#include "analysis/recording/source_lines.h"
#include "core/base/array.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define ERRORS_IN_HALF_INTERVAL 2.0 /* standard errors, for 95% */

/* The monitor's own part of a hook is calibrated in a loop (docs/figures.md). */
#define OWN_ERROR_SHARE 0.25
#define GAUGE_OWN_ERROR_SHARE 0.5 /* beside a tool, which leaves it colder */

struct row {
    uint32_t path;
    size_t home;
    uint64_t visits;
    double net_ticks, tool_ticks, own_ticks, net_variance, tool_variance;
};

struct reading {
    struct recording *recording;
    struct regions *regions;
    struct source_lines *lines;
    struct map by_address; /* each value is a region's number + 1 */
    struct row *rows;      /* of one thread; the first stands for the top */
    size_t row_count, row_capacity;
    bool calls_mpi;
    struct cursor cursor;
    struct record record;
    struct error *error;
};

double paths_tare_error(const struct recording *recording, double own_ticks, double tool_variance)
{
    double share = recording->flags & PROCESS_GAUGED ? GAUGE_OWN_ERROR_SHARE : OWN_ERROR_SHARE;
    return ERRORS_IN_HALF_INTERVAL * sqrt(tool_variance) + share * fabs(own_ticks);
}

static const char *keep(const struct reading *reading, const char *text)
{
    return text ? catalog_text(reading->recording->catalog, text_of(text)) : NULL;
}

static int define_function(struct reading *reading, struct frame frame, uint32_t *number)
{
    struct map_key key = {frame.module, frame.offset, 0};
    uintptr_t known = (uintptr_t)map_get(&reading->by_address, key);
    if (known) {
        *number = (uint32_t)(known - 1);
        return 0;
    }
    const struct source_chain *chain = source_lines_at(reading->lines, frame.module, frame.offset);
    const struct source_place *place = &chain->places[chain->count - 1];
    char offset[320];
    snprintf(offset, sizeof offset, "%s+%#" PRIx64,
             basename(recording_module(reading->recording, frame.module)->path), frame.offset);
    const char *symbol = place->symbol ? place->symbol : offset;
    struct region region = {keep(reading, demangle(symbol).full), keep(reading, symbol),
                            keep(reading, place->file), .line = place->line};
    if (regions_define(reading->regions, &region, number, reading->error))
        return -1;
    return map_put(&reading->by_address, key, (void *)((uintptr_t)*number + 1))
               ? 0
               : error_set(reading->error, "out of memory");
}

static int define_region(struct reading *reading, const struct process *process, uint32_t *number)
{
    const struct region_record *record = &reading->record.region;
    struct catalog *catalog = reading->recording->catalog;
    if (!record->name.length && !(record->flags & REGION_FURTHER))
        return define_function(reading, process_locate(process, record->address), number);
    struct region region = {
        .symbol = catalog_text(catalog, record->name.length ? record->name : text_of("(others)")),
        .file = record->file.length ? catalog_text(catalog, record->file) : NULL,
        .line = record->line < INT32_MAX ? (int)record->line : 0,
        .manual = record->flags & REGION_MANUAL,
    };
    region.name = region.manual ? region.symbol : keep(reading, demangle(region.symbol).full);
    if (record->flags & REGION_FURTHER && !reading->regions->overflowed)
        recording_warn(
            reading->recording,
            "a thread had more than %d call paths; the later ones are summed as (others)",
            REGIONS_MAX_PATHS);
    reading->regions->overflowed |= (record->flags & REGION_FURTHER) != 0;
    return regions_define(reading->regions, &region, number, reading->error);
}

static bool is_sound(const struct region_record *record, size_t number)
{
    const struct region_counters *counters = &record->counters;
    const double values[] = {counters->inside_ticks,    counters->mpi_ticks,
                             counters->tool_ticks,      counters->own_ticks,
                             counters->inside_variance, counters->tool_variance};
    for (size_t index = 0; index < sizeof values / sizeof *values; index++)
        if (!(fabs(values[index]) < 1e100))
            return false;
    return record->parent < number && record->home && record->home <= number &&
           counters->inside_variance >= 0 && counters->tool_variance >= 0;
}

/* A recursion's rows go to the outermost of their region, where their callees are. */
static int add_row(struct reading *reading, const struct process *process)
{
    const struct region_record *record = &reading->record.region;
    const struct region_counters *counters = &record->counters;
    size_t number = reading->row_count++;
    if (!is_sound(record, number))
        return cursor_damaged(&reading->cursor, reading->error, "call path %zu is impossible",
                              number);
    if (!array_reserve(&reading->rows, &reading->row_capacity, number, sizeof *reading->rows))
        return error_set(reading->error, "out of memory");
    struct row *rows = reading->rows, *caller = &rows[rows[record->parent].home];
    rows[number] = (struct row){.home = record->home < number ? rows[record->home].home : number};
    struct row *row = &rows[rows[number].home];
    uint32_t region;
    if (row == &rows[number] &&
        (define_region(reading, process, &region) ||
         regions_define_path(reading->regions, caller->path, region, &row->path, reading->error)))
        return -1;
    reading->regions->paths[row->path].calls_mpi |= counters->mpi_calls > 0;
    row->visits += counters->visits;
    row->net_ticks += counters->inside_ticks - counters->mpi_ticks;
    row->tool_ticks += counters->tool_ticks;
    row->own_ticks += counters->own_ticks;
    row->tool_variance += counters->tool_variance;
    caller->net_ticks -= counters->inside_ticks + counters->tool_ticks + counters->own_ticks;
    row->net_variance += row == caller ? 0 : counters->inside_variance;
    caller->net_variance +=
        counters->tool_variance + (row == caller ? 0 : counters->inside_variance);
    return 0;
}

static int add_shares(struct reading *reading, const struct extent *first, double tick_ns)
{
    bool gauged = reading->recording->flags & PROCESS_GAUGED;
    for (size_t number = 1; number < reading->row_count; number++) {
        const struct row *row = &reading->rows[number];
        if (row->home != number || !row->visits)
            continue;
        double tare_ticks = row->tool_ticks + row->own_ticks;
        struct region_sums sums = {
            .visits = row->visits,
            .gross_ns = (row->net_ticks + tare_ticks) * tick_ns,
            .tare_ns = tare_ticks * tick_ns,
            .gauge_ns = gauged ? row->own_ticks * tick_ns : 0,
            .tare_error_ns =
                paths_tare_error(reading->recording, row->own_ticks, row->tool_variance) * tick_ns,
            .gross_error_ns = ERRORS_IN_HALF_INTERVAL * sqrt(row->net_variance) * tick_ns,
        };
        struct region_share share = {row->path, first->rank, first->thread, sums,
                                     !reading->calls_mpi};
        if (regions_add(reading->regions, &share, reading->error))
            return -1;
    }
    return 0;
}

static int keep_path_regions(struct reading *reading, const struct extent *first)
{
    struct native *native = reading->recording->source;
    for (size_t number = 1; native->wants_path_regions && number < reading->row_count; number++) {
        uint32_t path = reading->rows[reading->rows[number].home].path;
        uintptr_t region = reading->regions->paths[path].region;
        if (!map_put(&native->path_regions, (struct map_key){first->rank, first->thread, number},
                     (void *)(region + 1)))
            return error_set(reading->error, "out of memory");
    }
    return 0;
}

static int read_thread(struct reading *reading, struct extent_list list)
{
    struct native *native = reading->recording->source;
    const struct process *process = &native->processes[list.first->rank];
    if (!array_reserve(&reading->rows, &reading->row_capacity, 0, sizeof *reading->rows))
        return error_set(reading->error, "out of memory");
    reading->rows[0] = (struct row){.path = PATH_TOP};
    reading->row_count = 1;
    reading->calls_mpi = false;
    int found;
    cursor_start(&reading->cursor, native, list);
    while ((found = cursor_read_typed(&reading->cursor, &reading->record, reading->error)) > 0) {
        reading->calls_mpi |=
            reading->record.type == RECORD_BEGIN && reading->record.begin.flags & BEGIN_CALLS_MPI;
        if (reading->record.type == RECORD_REGION && add_row(reading, process)) {
            found = -1;
            break;
        }
    }
    cursor_stop(&reading->cursor);
    return found || keep_path_regions(reading, list.first)
               ? -1
               : add_shares(reading, list.first, process->timebase.tick_ns);
}

int native_read_regions(struct recording *recording, struct regions *regions, struct error *error)
{
    const struct native *native = recording->source;
    if (!native->region_list_count)
        return 0;
    struct reading *reading = &(struct reading){
        recording, regions, source_lines_create(recording, error), .error = error};
    int result = reading->lines ? 0 : -1;
    for (size_t index = 0; !result && index < native->region_list_count; index++)
        result = read_thread(reading, native->region_lists[index]);
    source_lines_destroy(reading->lines);
    map_clear(&reading->by_address, NULL);
    free(reading->rows);
    return result;
}
