/* What a file format gives the reader, and what the reader lends it. */
#ifndef MPITARE_ANALYSIS_RECORDING_FORMAT_H
#define MPITARE_ANALYSIS_RECORDING_FORMAT_H

#include "analysis/recording/activity.h"

/* The first member of a format's own stream. */
struct stream {
    struct recording *recording;
    uint64_t position_bytes;
    struct hooks last_hooks;       /* after its last call; set once `next_call` has found the end */
    struct interrupts *interrupts; /* the reader's own */
};

struct regions;
struct recording_extent;

struct recording_format {
    /* Whether the content is of this format. Our own takes whatever no other claims. */
    bool (*claims)(const char *path);
    /* Fills in the recording. `close` follows even if it fails. */
    int (*open)(struct recording *recording, struct error *error);
    void (*close)(struct recording *recording);
    struct stream *(*open_stream)(struct recording *recording, size_t index, struct error *error);
    void (*close_stream)(struct stream *stream);
    int (*next_call)(struct stream *stream, struct call *call, struct error *error);
    void (*foresee)(const struct stream *stream, enum foresight_depth depth); /* optional */
    int (*next_tally)(struct stream *stream, struct tally *tally, struct error *error);
    /* NULL where the format has no typed records. */
    int (*next_record)(struct stream *stream, uint64_t *type, const uint8_t **body, size_t *length,
                       struct error *error);
    /* NULL where the format has no regions. See regions.h. */
    int (*read_regions)(struct recording *recording, struct regions *regions, struct error *error);
    /* Needed only where it sets `has_regions_in_time`. */
    int (*next_activity)(struct stream *stream, struct activity *activity, struct error *error);
    /* NULL unless `open` can share it among workers. See sharing.h. */
    void (*measure)(const char *path, struct recording_extent *extent);
    int (*end_pass)(struct recording *recording, struct error *error); /* optional */
};

extern const struct recording_format native_format;
#define FORMAT(name) extern const struct recording_format name##_format;
#include "analysis/recording/formats.def"
#undef FORMAT

void recording_warn(struct recording *recording, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Refuses a run that claims far more ranks than left anything. */
int recording_check_ranks(const struct recording *recording, size_t claimed, size_t found,
                          struct error *error);

/* The catalog keeps one copy of each name, site and group, until the recording is closed. */
struct catalog *catalog_create(void);
void catalog_destroy(struct catalog *catalog);

/* Control characters become '?'. Out of memory, the text is "". */
const char *catalog_text(struct catalog *catalog, struct text text);

int catalog_function(struct catalog *catalog, struct text name, uint32_t function_class,
                     uint32_t *number, struct error *error);
int catalog_module(struct catalog *catalog, struct text path, struct text build_id,
                   uint32_t *number, struct error *error);
int catalog_site(struct catalog *catalog, const struct frame *frames, size_t depth,
                 uint32_t *number, struct error *error);

/* Lowers the limit on the members of all groups to what files of this size could define. */
void catalog_limit_members(struct catalog *catalog, uint64_t files_bytes);

/* Members must be below `bound`. Negative ones become -1. */
const struct group *catalog_group(struct catalog *catalog, const struct member_run *runs,
                                  size_t run_count, size_t bound, struct error *error);

#endif
