/* Another tool's profile: rows of sums for each thread, and what a table says of them. */
#ifndef MPITARE_ANALYSIS_FOREIGN_SUMS_H
#define MPITARE_ANALYSIS_FOREIGN_SUMS_H

#include "analysis/foreign/foreign.h"

struct sum {
    uint32_t rank, thread, function, site;
    uint64_t key; /* the format's own */
    uint64_t calls, bytes_sent, bytes_received;
    uint32_t known_bytes; /* OPERATION_SENDS and OPERATION_RECEIVES, where the file tells them */
    double timed_ns, least_ns, most_ns;
    double probes_ns, inside_ns; /* all its calls' cost, and the part of that in `timed_ns` */
};

/* Of one stream. */
struct sums_thread {
    size_t first_row, row_count;
    double wall_ns, mpi_ns;
    double cold_visits;         /* to user regions, where the format counts them */
    double probes_ns, error_ns; /* those of user regions too */
    double kept_share;          /* of the table's costs: less than 1 if the time cannot hold them */
};

/* The first member of a profile's `source`. */
struct sums {
    struct foreign foreign;
    struct sum *rows; /* after sums_settle, by rank, thread and key */
    size_t row_count, row_capacity;
    struct sums_thread *threads;
};

struct sum *sums_add(struct sums *sums, struct sum row, struct error *error);

/*
 * A profile has no timestamps. A rank's run is the timer around all of it, less MPI_Init and
 * MPI_Finalize, which are noted first.
 */
void sums_note_lifecycle(struct rank_info *info, enum mpi_role role, uint32_t function, double ns);
void sums_span_rank(struct rank_info *info, double whole_ns);

/* Sorts the rows into streams. The ranks' lifecycles must be known. */
int sums_settle(struct recording *recording, uint32_t begin_flags, struct error *error);
struct sum *sums_find(const struct sums *sums, uint32_t rank, uint32_t thread, uint64_t key);

/* `inside_share` serves where the table has none. `regions` is that stream's count of visits. */
void sums_price(struct recording *recording, size_t stream, double inside_share, uint64_t regions);

/* After every stream is priced. */
struct correction *sums_correct(struct recording *recording,
                                const struct correction_options *options, struct error *error);

/* For a struct recording_format. */
void sums_close(struct recording *recording);
struct stream *sums_open_stream(struct recording *recording, size_t index, struct error *error);
void sums_close_stream(struct stream *stream);
int sums_next_call(struct stream *stream, struct call *call, struct error *error);
int sums_next_tally(struct stream *stream, struct tally *tally, struct error *error);

#define SUMS_STREAM_OPERATIONS                                                                     \
    .open_stream = sums_open_stream, .close_stream = sums_close_stream,                            \
    .next_call = sums_next_call, .next_tally = sums_next_tally

#endif
