/* What one or more folders of results say: each launch reduced, then summed up over launches. */
#ifndef MPITARE_ANALYSIS_OVERHEAD_SURVEY_H
#define MPITARE_ANALYSIS_OVERHEAD_SURVEY_H

#include "analysis/overhead/ledger.h"
#include "core/base/error.h"

#include <stdbool.h>

#define SURVEY_CONTROL "none"

/* Where the events that a counting probe causes are booked. */
#define SURVEY_SHARES                                                                              \
    (const char *const[])                                                                          \
    {                                                                                              \
        "program_count", "mpi_count", "probe_count", NULL                                          \
    }

/* One monitor's overhead on one operation. */
struct cell {
    const char *monitor, *op, *placement;
    size_t ranks, size_bytes;
    bool paired; /* else from separate launches */
    double bare_ns;
    double floor_ns; /* in the same launches */
    struct stats_summary typical_ns, amortized_ns;
    const json_t *account; /* for the other figures */
};

struct survey {
    json_t *conditions;
    json_t *sources;  /* of each folder: its seed, date and launcher */
    json_t *monitors; /* by name, as the suite defined them */
    json_t *warnings; /* the keys of an object, so that none repeats */
    json_t *failures; /* by monitor */
    json_t *skipped;  /* by "OP on N ranks" */

    /* Ledgers, and the fields of their identities. */
    json_t *overheads; /* monitor, op, ranks, bytes, placement */
    json_t *fits;      /* monitor, op, ranks, placement */
    json_t *costs;     /* monitor, function, ranks, bytes, placement, variant */
    json_t *burdens;   /* monitor, ranks */
    json_t *counts;    /* monitor, event */
    json_t *regions;   /* monitor */
    json_t *links;     /* placement */
    json_t *transfers; /* placement, bytes */

    size_t cell_count;
    struct cell *cells; /* in the order of the results */
};

struct survey *survey_create(void);
void survey_destroy(struct survey *survey);

/* Refuses folders that do not belong together. */
struct survey *survey_read(const char *const *folders, size_t count, struct error *error);

/* The cell of `monitor` for the same operation, ranks, size and placement, or NULL. */
const struct cell *survey_find(const struct survey *survey, const char *monitor,
                               const struct cell *like);

void survey_warn(struct survey *survey, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* The name of a condition in which two sets differ so that they cannot be mixed, or NULL. */
const char *survey_difference(const json_t *conditions, const json_t *other);

/* One of `burdens`' figures that is measured between launches, less the control's. */
struct stats_summary survey_burden(const struct survey *survey, const char *monitor, size_t ranks,
                                   const char *name);

/* Whether the 95% interval leaves out zero. */
bool survey_is_real(struct stats_summary summary);

/* The rest is for the files beside this one. */

struct launch_context {
    const char *monitor;
    size_t ranks;
    bool threaded;
};

int survey_add_launch(struct survey *survey, const json_t *launch,
                      const struct launch_context *context, struct error *error);
void survey_add_gauged(struct survey *survey, const json_t *launch,
                       const struct launch_context *context);

/* Whether the tool left out the functions that stand for filtered ones. Of `regions`. */
static inline bool survey_filters_regions(const json_t *account)
{
    return account_mean(account, "filtered") < account_mean(account, "warm") / 2;
}

/* Makes a cell of each account in `overheads`. */
int survey_make_cells(struct survey *survey, struct error *error);
void survey_judge(struct survey *survey);

#endif
