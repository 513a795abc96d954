/* mpiP's report: a header, and then sections of columns. */
#ifndef MPITARE_ANALYSIS_FOREIGN_MPIP_MPIP_H
#define MPITARE_ANALYSIS_FOREIGN_MPIP_MPIP_H

#include "analysis/foreign/report.h"
#include "analysis/foreign/sums.h"

#define MPIP_NOTE_KEY "Corrected"
#define MPIP_MILLISECOND_NS 1e6

/* A call was measured to cost 100 to 190 ns with -k0, and 1,000 to 7,500 with a walk of the stack.
 */
#define MPIP_LEAST_WALK_NS 600

/* A row's key is its site's number in the report. */
struct mpip {
    struct sums sums;
    bool walks_stacks, fixed_point;
};

enum mpip_section {
    MPIP_PREAMBLE,
    MPIP_HEADER,
    MPIP_TASKS,      /* Task AppTime MPITime MPI% */
    MPIP_SITES,      /* ID Lev File [Line] Parent [Call] */
    MPIP_TOP_TIMES,  /* Call Site Time App% MPI% [Count] [COV] */
    MPIP_SITE_TIMES, /* Name Site Rank Count Max Mean Min App% MPI% */
    MPIP_SITE_SIZES, /* Name Site Rank Count Max Mean Min Sum */
    MPIP_OTHER,
    MPIP_END,
};

/* The next line of data, past rules, headings and the names of columns; NULL at the end. */
char *mpip_line(struct report *report, enum mpip_section *section);

int mpip_write(const struct recording *recording, const struct correction *correction,
               const struct correction_options *options, struct error *error);

#endif
