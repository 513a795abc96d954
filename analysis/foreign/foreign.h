/* What the formats of other tools share. docs/other-tools.md gives the methods. */
#ifndef MPITARE_ANALYSIS_FOREIGN_FOREIGN_H
#define MPITARE_ANALYSIS_FOREIGN_FOREIGN_H

#include "analysis/correct/correct.h"
#include "analysis/foreign/costs.h"
#include "analysis/recording/format.h"
#include "analysis/recording/regions.h"

/* A file's own totals may differ by so much from what was read: its figures are rounded. */
#define TELLING_TOTALS_SHARE 0.01

/* The first member of every such recording's `source`. */
struct foreign {
    struct costs costs;
    struct doubts cautions;      /* that reading found */
    double wanted_ns, fitted_ns; /* the table's costs, and as much as the times could hold */
    double guessed_ns;           /* of the first, for functions that the table lacks */
    double tabled_ns, scaled_ns; /* calls' costs at the table's speed, and at this run's */
    uint64_t regions;            /* how often a user region was entered */
    double region_speed;         /* what the table's costs for those are multiplied by */
    double region_error_share;   /* half the interval of those costs */
    const char *fixed_region;    /* the name of one that is OpenMP's or the like, or NULL */
};

/* Names the tool, and makes room for ranks that are all absent. */
int foreign_describe(struct recording *recording, const char *tool, size_t rank_count,
                     struct error *error);

/* Warns of something in the file, once for each kind, and makes it a doubt of every correction. */
void foreign_caution(struct recording *recording, const char *kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Takes the tool's costs from the table. Times that are already net need none, and get none. */
int foreign_take_table(struct recording *recording, const struct correction_options *options,
                       struct error *error);

/* Adds what every format has to say of a correction. */
void foreign_conclude(const struct recording *recording, struct correction *correction);

/* The sentence that a corrected file carries. It holds no markup and no line break. */
struct note {
    char text[512];
};
struct note foreign_note(const struct recording *recording, const struct correction *correction);

/* From the tool's name for it, which may hold TAU's file and line. `symbol` may be NULL. */
struct region foreign_region(struct recording *recording, const char *name, const char *symbol);

/* `factor` is the quickest visits' time over the table's cost for them; NaN changes nothing. */
void foreign_scale_regions(struct foreign *foreign, double factor);

/* Finds that factor in a profile. */
int foreign_scale_profile(struct recording *recording, struct error *error);

/* By the table; 0 where it has no such cost. */
double foreign_visits_ns(const struct foreign *foreign, double visits, double cold_visits);

/*
 * Gives the tare to one thread's visits and exclusive time, as the file has them. That time holds
 * the inner part of the region's own hooks, the outer part of those of its `inner_visits` to other
 * regions, and `inner_calls_ns` of its MPI calls' probes.
 */
void foreign_price_region(const struct recording *recording, struct region_sums *sums,
                          uint64_t inner_visits, double inner_calls_ns);

/* The same, for a format that has shared the probes out itself. */
void foreign_set_tare(const struct recording *recording, struct region_sums *sums, double tare_ns);

enum mpi_role {
    ROLE_NOT_MPI,
    ROLE_CALL,
    ROLE_INIT,
    ROLE_FINALIZE,
};

/* Reads a name such as "MPI_Send()  " or Fortran's "mpi_send_", and catalogs it as MPI_Send. */
int foreign_function(struct recording *recording, const char *name, enum mpi_role *role,
                     uint32_t *number, struct error *error);

#endif
