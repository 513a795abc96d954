/* The parts of a report, as data/report/content.d.ts describes them. */
#ifndef MPITARE_CLI_REPORT_PARTS_H
#define MPITARE_CLI_REPORT_PARTS_H

#include "analysis/recording/user_frame.h"
#include "analysis/report/selection.h"
#include "cli/recording/sharing.h"

#include <jansson.h>

/* A page has room for so many of each; it says what it leaves out. */
enum {
    PARTS_MOST_ROWS = 200,
    PARTS_MOST_RANKS = 1024,
};

struct parts {
    json_t *list;
    const char *last_results; /* or NULL */
    size_t last_results_place;
};

/* Also adds what changed since the last results. */
int parts_add_results(struct parts *parts, const char *folder, struct error *error);

/* Whether it is a file that only parts_add_weighing() could read: what `weigh -o` saves. */
bool parts_is_weighing(const char *path);
int parts_add_weighing(struct parts *parts, const char *path, struct error *error);

/* The pointers may be NULL. */
struct recording_request {
    struct selection selection;
    struct table *table;
    const char *table_path, *table_monitor;
    struct library_patterns libraries;
    struct sharing *sharing;
};

int parts_add_recording(struct parts *parts, const char *path,
                        const struct recording_request *request, struct error *error);

#endif
