/* What an export tells a format. Times are whole nanoseconds from the first entry into MPI_Init. */
#ifndef MPITARE_ANALYSIS_EXPORT_FORMAT_H
#define MPITARE_ANALYSIS_EXPORT_FORMAT_H

#include "analysis/recording/source_lines.h"
#include "core/base/map.h"
#include "core/files/output.h"

/* A thread. Number `rank` is that rank's first, and the others follow all of those. */
struct timeline {
    uint32_t rank, thread;
    uint64_t end_ns;
    double shift_ns; /* what clock repairs had added to its last call */
};

/* One call, or `count` polls that found nothing. A timeline's come in order and do not overlap. */
struct slice {
    size_t timeline;
    uint64_t count, begin_ns, end_ns;
    const struct operation *operations;
    size_t operation_count;
};

/* It comes after the slice that received it. */
struct arrow {
    size_t from, to; /* timelines */
    uint64_t sent_ns, received_ns;
    const struct slice *receive;
};

struct export
{
    struct recording *recording;
    struct output output;
    bool net;
    struct timeline *timelines;
    size_t timeline_count;
    bool leads;  /* else another worker writes what comes before and after the slices */
    FILE *file;  /* open, unless the format is a folder; the workers' are joined at the end */
    void *state; /* the format's own */
    bool out_of_memory;

    struct source_lines *lines;
    struct map texts;
};

struct export_format {
    const char *name;
    bool (*belongs)(const char *folder, const char *name); /* as in struct output */
    int (*begin)(struct export *export, struct error *error);
    void (*enter)(struct export *export, uint32_t rank, const struct call *call); /* optional */
    void (*slice)(struct export *export, const struct slice *slice);
    void (*arrow)(struct export *export, const struct arrow *arrow); /* optional */
    /* Optional. Follows every `begin`, and returns `result` unless it fails itself. */
    int (*end)(struct export *export, int result, struct error *error);
};

extern const struct export_format csv_export, otf2_export, perfetto_export;

/* A function's name and a call site's place, as `quote` spells them. Each is worked out once. */
typedef char *export_quote(const char *text);
const char *export_function(struct export *export, uint32_t function, export_quote *quote);
const char *export_site(struct export *export, const struct operation *call, export_quote *quote);

struct traffic {
    uint64_t sent_bytes, received_bytes;
};

struct traffic slice_traffic(const struct slice *slice);

#endif
