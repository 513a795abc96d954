/* The reader of our own format (core/base/container.h): what its parts share. */
#ifndef MPITARE_ANALYSIS_RECORDING_NATIVE_NATIVE_H
#define MPITARE_ANALYSIS_RECORDING_NATIVE_NATIVE_H

#include "analysis/recording/format.h"
#include "core/base/container.h"
#include "core/base/map.h"

enum {
    OPEN_FILES = 128,
    WINDOW_BYTES = 16 << 10,
};

struct file {
    char *path;
    uint64_t size_bytes;
    uint32_t version;
    const char *fault; /* from its header, or because it is cut short; else NULL */
    bool has_run;      /* it holds a process record, which gave `run_id` */
    uint64_t run_id;
};

/*
 * Chunks of one stream with consecutive numbers, in order and close together in one file. Keeping
 * these, and not each chunk, keeps the index small when every call is a chunk.
 */
struct extent {
    uint32_t rank, thread, layer, file;
    uint32_t sequence, chunk_count;
    bool ring;
    uint64_t offset, end; /* of the first chunk's header, and of the last chunk */
    uint64_t size_bytes;
};

struct extent_list {
    const struct extent *first;
    size_t count;
};

/* From a rank's ticks to the common clock. */
struct timebase {
    uint64_t anchor_ticks;
    double anchor_ns, tick_ns;
};

static inline double timebase_ns(const struct timebase *base, uint64_t ticks)
{
    return base->anchor_ns + (double)(int64_t)(ticks - base->anchor_ticks) * base->tick_ns;
}

/* A rank's process stream, in ticks. */
struct process {
    const char *boot_id, *clock_name;
    uint64_t ticks_per_s;
    size_t sync_count; /* the first and the last are kept */
    struct clock_sync_record syncs[2];
    struct lifecycle_record start, stop;
    struct mapping {
        uint64_t start, end, bias;
        uint32_t module;
    } * mappings;
    size_t mapping_count, mapping_capacity;
    struct timebase timebase;
};

/* The module and offset of an address. */
struct frame process_locate(const struct process *process, uint64_t address);

/* A piece of a file, kept so that small reads need no system call. */
struct file_view {
    uint32_t file;
    uint64_t offset;
    size_t length;
    uint8_t bytes[WINDOW_BYTES];
};

struct native {
    struct file *files;
    size_t file_count, file_capacity;
    bool lacks_staged; /* a link to a staged file leads nowhere */
    struct extent *extents;
    size_t extent_count, extent_capacity;
    struct process *processes;        /* by rank */
    struct extent_list *stream_lists; /* beside recording->streams */
    struct extent_list *sample_lists; /* ... and its sample_streams */
    struct extent_list *region_lists; /* the streams of DETAIL_REGIONS, by rank */
    size_t region_list_count, region_list_capacity;
    struct map path_regions; /* by rank, thread and path: a region's number + 1, for activities */
    bool wants_path_regions;
    struct descriptor {
        bool open;
        uint32_t file;
        int number;
    } descriptors[OPEN_FILES];
    struct file_view view; /* for whoever needs one only until it next returns */
};

/* files.c: lists the folder, and indexes the chunks of each file. */
int files_index(struct recording *recording, struct native *native, struct error *error);
void files_close(struct native *native);
void files_measure(const char *path, struct recording_extent *extent);

/* `size` bytes, at most WINDOW_BYTES, which must exist. With `ahead`, more are read for later. */
const uint8_t *files_read(struct native *native, struct file_view *view, uint32_t file,
                          uint64_t offset, size_t size, bool ahead, struct error *error);

/* run.c: picks the run, and describes its ranks and streams. */
int run_describe(struct recording *recording, struct native *native, struct error *error);

#define NO_RUN UINT32_MAX

/* The run is that of the lowest rank, and of two such the later. */
static inline bool run_is_preferred(uint32_t rank, uint64_t unix_time_s, uint32_t other_rank,
                                    uint64_t other_time_s)
{
    return rank < other_rank || (rank == other_rank && unix_time_s > other_time_s);
}

/* shares.c: `rank` is the one whose run this worker chose, and then that which all did. */
int shares_choose_run(struct recording *recording, uint32_t *rank, struct error *error);
int shares_describe_run(struct recording *recording, struct native *native, struct error *error);

/* clocks.c: gives every rank its timebase. */
int clocks_align(struct recording *recording, struct native *native, struct error *error);

/* paths.c: half the interval of what hooks cost, in ticks; and the regions. */
double paths_tare_error(const struct recording *recording, double own_ticks, double tool_variance);
int native_read_regions(struct recording *recording, struct regions *regions, struct error *error);

/* slices.c */
int native_next_activity(struct stream *stream, struct activity *activity, struct error *error);

/* stream.c and calls.c */
struct stream *native_open_stream(struct recording *recording, size_t index, struct error *error);
void native_close_stream(struct stream *stream);
int native_next_call(struct stream *stream, struct call *call, struct error *error);
void native_foresee(const struct stream *stream, enum foresight_depth depth);
int native_next_tally(struct stream *stream, struct tally *tally, struct error *error);
int native_next_record(struct stream *stream, uint64_t *type, const uint8_t **body, size_t *length,
                       struct error *error);

#endif
