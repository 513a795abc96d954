/* From the index of chunks to one run's ranks and streams. */
#include "analysis/recording/conditions.h"
#include "analysis/recording/native/stream.h"
#include "analysis/recording/sharing.h"
#include "core/base/array.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

struct survey {
    struct recording *recording;
    struct native *native;
    size_t stream_capacity, list_capacity, sample_capacity, sample_list_capacity;
    struct cursor cursor;
    struct record record;
    struct error *error;
};

static bool opens_process(const struct extent *extent)
{
    return extent->thread == PROCESS_STREAM && extent->sequence == 0;
}

static void adopt_run(struct recording *recording, const struct process_record *process)
{
    recording->run_id = process->run_id;
    recording->unix_time_s = process->unix_time_s;
    recording->rank_count = process->world_size;
    recording->flags = (uint32_t)process->flags;
    recording->monitor = catalog_text(recording->catalog, process->monitor);
    recording->label = catalog_text(recording->catalog, process->label);
    recording->mpi_library = catalog_text(recording->catalog, process->mpi_library);
    recording->command = catalog_text(recording->catalog, process->command);
}

/* `chosen` is the rank whose run has been adopted. */
static int consider_run(struct survey *survey, const struct extent *extent, uint32_t *chosen)
{
    const struct process_record *process = &survey->record.process;
    struct file *file = &survey->native->files[extent->file];
    file->has_run = true;
    file->run_id = process->run_id;
    if (process->world_size > RECORDING_MAX_RANKS)
        return error_set(survey->error, "%s: the run has %" PRIu64 " ranks; the limit is %d",
                         file->path, process->world_size, RECORDING_MAX_RANKS);
    if (run_is_preferred(extent->rank, process->unix_time_s, *chosen,
                         survey->recording->unix_time_s)) {
        *chosen = extent->rank;
        adopt_run(survey->recording, process);
    }
    return 0;
}

static int choose_run(struct survey *survey)
{
    struct recording *recording = survey->recording;
    struct native *native = survey->native;
    uint32_t chosen = NO_RUN;
    for (size_t index = 0; index < native->extent_count; index++) {
        const struct extent *extent = &native->extents[index];
        if (!opens_process(extent))
            continue;
        cursor_start(&survey->cursor, native, (struct extent_list){extent, 1});
        int found;
        while ((found = cursor_read_typed(&survey->cursor, &survey->record, survey->error)) > 0 &&
               survey->record.type != RECORD_PROCESS)
            ;
        if (found > 0)
            found = consider_run(survey, extent, &chosen);
        cursor_stop(&survey->cursor);
        if (found < 0)
            return -1;
    }
    if (recording->workers && shares_choose_run(recording, &chosen, survey->error))
        return -1;
    if (chosen != NO_RUN && recording->rank_count)
        return 0;
    const char *why = native->file_count ? native->files[0].fault : NULL;
    why = recording->warning_count ? recording->warnings[0] : why;
    return error_set(survey->error, "%s: no rank left a record of its start: %s", recording->path,
                     why ? why : "the program ended before MPI_Init returned, or never called it");
}

static int compare_extents(const void *left, const void *right)
{
    const struct extent *a = left, *b = right;
    /* Adding 1 brings a rank's process stream first. */
    const uint32_t keys[][2] = {{a->rank, b->rank},
                                {a->thread + 1, b->thread + 1},
                                {a->layer, b->layer},
                                {a->sequence, b->sequence}};
    for (size_t index = 0; index < sizeof keys / sizeof keys[0]; index++)
        if (keys[index][0] != keys[index][1])
            return keys[index][0] < keys[index][1] ? -1 : 1;
    return 0;
}

static bool is_leftover(const struct recording *recording, const struct file *file)
{
    return file->has_run && file->run_id != recording->run_id;
}

static void keep_own_extents(struct recording *recording, struct native *native)
{
    size_t kept = 0, leftovers = 0;
    const char *example = NULL;
    for (size_t index = native->file_count; index--;)
        if (is_leftover(recording, &native->files[index])) {
            leftovers++;
            example = native->files[index].path;
        }
    if (leftovers)
        recording_warn(recording, "%zu %s from another run and left out, such as %s", leftovers,
                       leftovers == 1 ? "file is" : "files are", example);
    for (size_t index = 0; index < native->extent_count; index++)
        if (!is_leftover(recording, &native->files[native->extents[index].file]))
            native->extents[kept++] = native->extents[index];
    native->extent_count = kept;
    if (kept)
        qsort(native->extents, kept, sizeof *native->extents, compare_extents);
}

static int note_lifecycle(struct survey *survey, struct lifecycle *lifecycle,
                          struct lifecycle_record *ticks)
{
    *ticks = survey->record.lifecycle;
    lifecycle->entered = true;
    lifecycle->left = survey->record.type != RECORD_STOPPING;
    return catalog_function(survey->recording->catalog, ticks->function, CLASS_OTHER,
                            &lifecycle->function, survey->error);
}

static int note_module(struct survey *survey, struct process *process)
{
    const struct module_record *module = &survey->record.module;
    if (process->mapping_count == RECORDING_MAX_MODULES)
        return cursor_refuse(&survey->cursor, survey->error, "a rank may load %d libraries",
                             RECORDING_MAX_MODULES);
    if (!array_reserve(&process->mappings, &process->mapping_capacity, process->mapping_count,
                       sizeof *process->mappings))
        return error_set(survey->error, "out of memory");
    struct mapping *mapping = &process->mappings[process->mapping_count++];
    *mapping = (struct mapping){module->start, module->end, module->bias, 0};
    return catalog_module(survey->recording->catalog, module->path, module->build_id,
                          &mapping->module, survey->error);
}

static void note_hooks(const struct recording *recording, struct rank_info *info,
                       const struct hooks_record *sums)
{
    double ticks = sums->tool_ticks + sums->own_ticks;
    if (!(ticks > 0 && isfinite(ticks) && sums->tool_variance >= 0))
        return;
    info->hooks_error_share =
        fmin(paths_tare_error(recording, sums->own_ticks, sums->tool_variance) / ticks, 1);
    if (recording->flags & PROCESS_GAUGED)
        info->hooks_gauge_share = fmin(fmax(sums->own_ticks / ticks, 0), 1);
}

static int note_process_record(struct survey *survey, uint32_t rank)
{
    struct catalog *catalog = survey->recording->catalog;
    struct rank_info *info = &survey->recording->ranks[rank];
    struct process *process = &survey->native->processes[rank];
    const struct record *record = &survey->record;
    switch (record->type) {
    case RECORD_PROCESS:
        info->host = catalog_text(catalog, record->process.host);
        info->processor = catalog_text(catalog, record->process.processor);
        info->monitor = catalog_text(catalog, record->process.monitor);
        info->boot_id = process->boot_id = catalog_text(catalog, record->process.boot_id);
        process->clock_name = catalog_text(catalog, record->process.clock);
        if ((record->process.flags & (PROCESS_GAUGED | PROCESS_NET)) == PROCESS_GAUGED)
            info->gauge_ns = NAN;
        return 0;
    case RECORD_GAUGE:
        info->gauge_ns = stream_gauge_ns(&record->gauge, process->ticks_per_s);
        return 0;
    case RECORD_HOOKS:
        note_hooks(survey->recording, info, &record->hooks);
        return 0;
    case RECORD_RATE:
        process->ticks_per_s = record->rate.ticks_per_s;
        return 0;
    case RECORD_CLOCK_SYNC:
        process->syncs[process->sync_count ? 1 : 0] = record->clock_sync;
        process->sync_count = process->sync_count ? 2 : 1;
        return 0;
    case RECORD_MODULE:
        return note_module(survey, process);
    case RECORD_STARTED:
        return note_lifecycle(survey, &info->start, &process->start);
    case RECORD_STOPPING:
    case RECORD_STOPPED:
        return note_lifecycle(survey, &info->stop, &process->stop);
    default:
        conditions_take(survey->recording, info, record);
        return 0;
    }
}

static int read_process(struct survey *survey, struct extent_list list)
{
    uint32_t rank = list.first->rank;
    int found;
    cursor_start(&survey->cursor, survey->native, list);
    while ((found = cursor_read_typed(&survey->cursor, &survey->record, survey->error)) > 0)
        if (note_process_record(survey, rank)) {
            found = -1;
            break;
        }
    cursor_stop(&survey->cursor);
    struct rank_info *info = &survey->recording->ranks[rank];
    info->present = info->host && survey->native->processes[rank].ticks_per_s;
    if (!info->present)
        info->start = info->stop = (struct lifecycle){0};
    return found;
}

/* It follows the other layers of its thread. */
static int add_sample_stream(struct survey *survey, struct extent_list list)
{
    struct recording *recording = survey->recording;
    struct stream_info info = {list.first->rank, list.first->thread, .detail = DETAIL_HOTSPOTS};
    size_t at = recording->sample_stream_count;
    if (!array_reserve(&recording->sample_streams, &survey->sample_capacity, at, sizeof info) ||
        !array_reserve(&survey->native->sample_lists, &survey->sample_list_capacity, at,
                       sizeof list))
        return error_set(survey->error, "out of memory");
    recording->sample_streams[recording->sample_stream_count++] = info;
    survey->native->sample_lists[at] = list;
    struct stream_info *calls =
        recording->stream_count ? &recording->streams[recording->stream_count - 1] : NULL;
    if (calls && calls->rank == info.rank && calls->thread == info.thread)
        calls->sample_stream = at + 1;
    return 0;
}

static int add_region_list(struct survey *survey, struct extent_list list)
{
    struct native *native = survey->native;
    if (!array_reserve(&native->region_lists, &native->region_list_capacity,
                       native->region_list_count, sizeof list))
        return error_set(survey->error, "out of memory");
    native->region_lists[native->region_list_count++] = list;
    return 0;
}

/* Streams come by rank, thread and layer, so a thread's layers follow one another. */
static int add_stream(struct survey *survey, struct extent_list list)
{
    struct recording *recording = survey->recording;
    int found;
    cursor_start(&survey->cursor, survey->native, list);
    while ((found = cursor_read_typed(&survey->cursor, &survey->record, survey->error)) > 0 &&
           survey->record.type != RECORD_BEGIN)
        ;
    cursor_stop(&survey->cursor);
    const struct begin_record *begin = &survey->record.begin;
    if (found > 0 && begin->detail == DETAIL_HOTSPOTS)
        return add_sample_stream(survey, list);
    if (found > 0 && begin->detail == DETAIL_REGIONS)
        return add_region_list(survey, list);
    if (found <= 0 ||
        (recording->wanted_detail ? begin->detail != recording->wanted_detail
                                  : begin->detail < DETAIL_COUNT || begin->detail > DETAIL_TRACE))
        return found < 0 ? -1 : 0;
    struct stream_info info = {.rank = list.first->rank,
                               .thread = list.first->thread,
                               .detail = (uint32_t)begin->detail,
                               .flags = (uint32_t)begin->flags,
                               .lost_start = list.first->sequence > 0};
    for (size_t index = 0; index < list.count; index++)
        info.size_bytes += list.first[index].size_bytes;
    if (info.detail > recording->detail) {
        recording->detail = info.detail;
        recording->stream_count = 0;
    }
    size_t at = recording->stream_count;
    if (info.detail < recording->detail || (at && recording->streams[at - 1].rank == info.rank &&
                                            recording->streams[at - 1].thread == info.thread))
        return 0;
    if (at == RECORDING_MAX_STREAMS)
        return error_set(survey->error, "%s: the limit is %d threads in all", recording->path,
                         RECORDING_MAX_STREAMS);
    if (!array_reserve(&recording->streams, &survey->stream_capacity, at, sizeof info) ||
        !array_reserve(&survey->native->stream_lists, &survey->list_capacity, at, sizeof list))
        return error_set(survey->error, "out of memory");
    recording->streams[recording->stream_count++] = info;
    survey->native->stream_lists[at] = list;
    return 0;
}

/* Keeps a ring's last unbroken chunks, and any other stream's first. */
static int trim_to_unbroken(struct survey *survey, struct extent_list *list)
{
    struct rank_info *info = &survey->recording->ranks[list->first->rank];
    const struct extent *end = list->first + list->count;
    uint64_t expected = 0;
    for (const struct extent *extent = list->first; extent < end; extent++) {
        const struct file *file = &survey->native->files[extent->file];
        info->fault = info->fault ? info->fault : file->fault;
        if (extent->sequence < expected)
            return error_set(survey->error,
                             "%s: the chunk at offset %" PRIu64 " repeats another of rank %u: "
                             "is the file a copy, or damaged?",
                             file->path, extent->offset, extent->rank);
        if (extent->sequence > expected && extent->ring) {
            list->first = extent;
        } else if (extent->sequence > expected) {
            info->fault = info->fault ? info->fault : "some of its chunks are missing";
            end = extent;
        }
        expected = extent->sequence + (uint64_t)extent->chunk_count;
    }
    list->count = (size_t)(end - list->first);
    return 0;
}

static int read_streams(struct survey *survey)
{
    const struct extent *extent = survey->native->extents;
    for (const struct extent *end = extent + survey->native->extent_count; extent < end;) {
        struct extent_list list = {extent, 0};
        if (extent->rank >= survey->recording->rank_count)
            return error_set(survey->error,
                             "%s: damaged at offset %" PRIu64 ": rank %u in a run of %zu ranks",
                             survey->native->files[extent->file].path, extent->offset, extent->rank,
                             survey->recording->rank_count);
        for (; extent < end && extent->rank == list.first->rank &&
               extent->thread == list.first->thread && extent->layer == list.first->layer;
             extent++)
            list.count++;
        if (trim_to_unbroken(survey, &list))
            return -1;
        if (!list.count)
            continue;
        bool present = survey->recording->ranks[list.first->rank].present;
        if (list.first->thread == PROCESS_STREAM ? read_process(survey, list)
                                                 : present && add_stream(survey, list))
            return -1;
    }
    return 0;
}

int run_describe(struct recording *recording, struct native *native, struct error *error)
{
    struct survey *survey =
        &(struct survey){.recording = recording, .native = native, .error = error};
    if (choose_run(survey))
        return -1;
    keep_own_extents(recording, native);
    uint64_t found = 0;
    for (size_t index = 0; index < native->extent_count; index++)
        found += opens_process(&native->extents[index]);
    if (workers_sum(recording->workers, &found, 1, error) ||
        recording_check_ranks(recording, recording->rank_count, found, error))
        return -1;
    recording->ranks = calloc(recording->rank_count, sizeof *recording->ranks);
    native->processes = calloc(recording->rank_count, sizeof(struct process));
    if (!recording->ranks || !native->processes)
        return error_set(error, "out of memory");
    if (read_streams(survey))
        return -1;
    recording->has_regions_in_time = native->region_list_count && recording->detail == DETAIL_TRACE;
    if (recording->workers && shares_describe_run(recording, native, error))
        return -1;
    for (size_t index = recording->stream_count; index--;) {
        struct rank_info *info = &recording->ranks[recording->streams[index].rank];
        info->first_stream = index;
        info->stream_count++;
    }
    conditions_review(recording);
    recording->complete = true;
    for (size_t rank = 0; rank < recording->rank_count; rank++) {
        struct rank_info *info = &recording->ranks[rank];
        info->complete = info->present && info->stop.entered && !info->fault;
        recording->complete &= info->complete;
    }
    return 0;
}
