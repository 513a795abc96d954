#include "analysis/recording/native/native.h"

#include <stdlib.h>

static int native_open(struct recording *recording, struct error *error)
{
    struct native *native = recording->source = calloc(1, sizeof *native);
    if (!native)
        return error_set(error, "out of memory");
    if (files_index(recording, native, error) || run_describe(recording, native, error))
        return -1;
    return clocks_align(recording, native, error);
}

static void native_close(struct recording *recording)
{
    struct native *native = recording->source;
    if (!native)
        return;
    files_close(native);
    for (size_t rank = 0; native->processes && rank < recording->rank_count; rank++)
        free(native->processes[rank].mappings);
    free(native->processes);
    free(native->stream_lists);
    free(native->sample_lists);
    free(native->region_lists);
    map_clear(&native->path_regions, NULL);
    free(native);
}

const struct recording_format native_format = {
    .open = native_open,
    .close = native_close,
    .open_stream = native_open_stream,
    .close_stream = native_close_stream,
    .next_call = native_next_call,
    .foresee = native_foresee,
    .next_tally = native_next_tally,
    .next_record = native_next_record,
    .next_activity = native_next_activity,
    .read_regions = native_read_regions,
    .measure = files_measure,
};
