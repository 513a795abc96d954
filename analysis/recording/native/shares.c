/* What workers tell one another of the files that each has opened. */
#include "analysis/recording/native/native.h"
#include "analysis/recording/sharing.h"

#include <stdlib.h>

static const char **run_text(struct recording *recording, size_t index)
{
    const char **texts[] = {&recording->monitor, &recording->label, &recording->mpi_library,
                            &recording->command, NULL};
    return texts[index];
}

struct run_notice {
    uint64_t run_id, unix_time_s;
    size_t rank_count;
    uint32_t flags, rank;
};

int shares_choose_run(struct recording *recording, uint32_t *rank, struct error *error)
{
    struct workers *workers = recording->workers;
    struct run_notice run = {recording->run_id, recording->unix_time_s, recording->rank_count,
                             recording->flags, *rank};
    PARCEL_PUT(&workers->common, run);
    for (size_t index = 0; run_text(recording, index); index++)
        parcel_put_text(&workers->common, *run_text(recording, index));
    if (workers_share(workers, error))
        return -1;
    *rank = NO_RUN;
    for (uint32_t worker = 0; worker < workers->count; worker++) {
        DELIVERY_TAKE(&workers->incoming[worker], run);
        if (!run_is_preferred(run.rank, run.unix_time_s, *rank, recording->unix_time_s))
            continue;
        *rank = run.rank;
        recording->run_id = run.run_id;
        recording->unix_time_s = run.unix_time_s;
        recording->rank_count = run.rank_count;
        recording->flags = run.flags;
        for (size_t index = 0; run_text(recording, index); index++)
            *run_text(recording, index) =
                recording_take_text(recording, &workers->incoming[worker]);
    }
    return 0;
}

/* The clocks are aligned by every worker alike. Load maps stay with their ranks. */
static int share_processes(struct recording *recording, struct native *native, struct error *error)
{
    struct workers *workers = recording->workers;
    for (size_t rank = 0; rank < recording->rank_count; rank++) {
        if (!recording_owns(recording, rank))
            continue;
        PARCEL_PUT(&workers->common, native->processes[rank]);
        parcel_put_text(&workers->common, native->processes[rank].clock_name);
    }
    if (workers_share(workers, error))
        return -1;
    for (size_t rank = 0; rank < recording->rank_count; rank++) {
        if (recording_owns(recording, rank))
            continue;
        struct delivery *delivery = &workers->incoming[recording->ranks[rank].worker];
        struct process *process = &native->processes[rank];
        DELIVERY_TAKE(delivery, *process);
        process->boot_id = recording->ranks[rank].boot_id;
        process->clock_name = recording_take_text(recording, delivery);
        process->mappings = NULL;
        process->mapping_count = process->mapping_capacity = 0;
    }
    return 0;
}

/* Each worker's streams come by rank, and a rank's all from one. */
static void interleave_streams(struct recording *recording, const struct extent_list *own_lists,
                               struct extent_list *lists)
{
    struct workers *workers = recording->workers;
    for (uint32_t rank = 0; rank < recording->rank_count; rank++) {
        struct delivery *delivery = &workers->incoming[recording->ranks[rank].worker];
        for (struct delivery ahead = *delivery; delivery_has_more(&ahead); *delivery = ahead) {
            struct stream_info info;
            DELIVERY_TAKE(&ahead, info);
            if (info.rank != rank)
                break;
            if (recording_owns(recording, rank))
                lists[recording->stream_count] = *own_lists++;
            recording->streams[recording->stream_count++] = info;
        }
    }
}

static int share_streams(struct recording *recording, struct native *native, struct error *error)
{
    struct workers *workers = recording->workers;
    bool is_trace = recording->detail == DETAIL_TRACE;
    uint64_t counts[] = {is_trace ? recording->stream_count : 0, native->region_list_count};
    if (workers_sum(workers, counts, 2, error))
        return -1;
    if (is_trace)
        parcel_put(&workers->common, recording->streams,
                   recording->stream_count * sizeof *recording->streams);
    if (workers_share(workers, error))
        return -1;
    if (!counts[0] || counts[0] > RECORDING_MAX_STREAMS)
        return recording_need_order(recording, RECORDING_IS_NO_TRACE, error);
    free(recording->streams);
    recording->streams = calloc(counts[0], sizeof *recording->streams);
    recording->stream_count = 0;
    recording->detail = DETAIL_TRACE;
    recording->has_regions_in_time = counts[1];
    struct extent_list *lists = calloc(counts[0], sizeof *lists);
    if (lists && recording->streams)
        interleave_streams(recording, native->stream_lists, lists);
    free(native->stream_lists);
    native->stream_lists = lists;
    return lists && recording->streams ? 0 : error_set(error, "out of memory");
}

int shares_describe_run(struct recording *recording, struct native *native, struct error *error)
{
    bool *owns = calloc(recording->rank_count, sizeof *owns);
    if (!owns)
        return error_set(error, "out of memory");
    for (size_t index = 0; index < native->extent_count; index++)
        owns[native->extents[index].rank] = true;
    int result = sharing_describe_ranks(recording, owns, error);
    free(owns);
    return result || share_processes(recording, native, error) ||
                   share_streams(recording, native, error)
               ? -1
               : sharing_merge_warnings(recording, error);
}
