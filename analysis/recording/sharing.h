/*
 * A recording that workers share. Each opens only the files of its own ranks, and reads only their
 * streams; what describes the run, its ranks and its streams is known to all.
 */
#ifndef MPITARE_ANALYSIS_RECORDING_SHARING_H
#define MPITARE_ANALYSIS_RECORDING_SHARING_H

#include "analysis/recording/recording.h"
#include "analysis/workers/workers.h"

/* From a look at the folder, and without opening the ranks' files. */
struct recording_extent {
    size_t file_count; /* that hold calls */
    uint64_t size_bytes;
};

/* False if workers cannot share a recording of its format. */
bool recording_measure(const char *path, struct recording_extent *extent);

/* By all workers together. If it fails, `needs_order` may get why one alone would not. */
struct recording *recording_open_shared(const char *path, struct workers *workers,
                                        const char **needs_order, struct error *error);

static inline bool recording_owns(const struct recording *recording, size_t rank)
{
    return !recording->workers || recording->ranks[rank].worker == recording->workers->own;
}

#define RECORDING_IS_NO_TRACE "it is no trace, and sums are quickly read"

/* Notes a literal reason why one worker must take the turns in order, and is -1. */
int recording_need_order(struct recording *recording, const char *reason, struct error *error);

/* Once every worker has closed its streams: all learn what reading them has shown. */
int recording_end_pass(struct recording *recording, struct error *error);

/* Of an array with an item for each rank, every worker gets the others' items. */
int recording_share_ranks(const struct recording *recording, void *items, size_t item_bytes,
                          struct error *error);

/* A text that lasts as long as the recording, or NULL. */
const char *recording_take_text(struct recording *recording, struct delivery *delivery);

/* Each worker numbers functions as it meets them, so they travel by name. */
void recording_put_function(const struct recording *recording, struct parcel *parcel,
                            uint32_t number);
int recording_take_function(struct recording *recording, struct delivery *delivery,
                            uint32_t *number, struct error *error);

/* For a format: of the files in the folder whose names end so. */
void sharing_measure(const char *folder, const char *suffix, struct recording_extent *extent);

/* Each worker has described the ranks that `owns` marks; all get the rest. */
int sharing_describe_ranks(struct recording *recording, const bool *owns, struct error *error);

/* Every worker gets all warnings, once each. */
int sharing_merge_warnings(struct recording *recording, struct error *error);

#endif
