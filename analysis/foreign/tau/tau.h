/* One of TAU's profile.NODE.CONTEXT.THREAD files. */
#ifndef MPITARE_ANALYSIS_FOREIGN_TAU_TAU_H
#define MPITARE_ANALYSIS_FOREIGN_TAU_TAU_H

#include "analysis/foreign/report.h"
#include "analysis/foreign/sums.h"

#define TAU_NOTE_KEY "mpitare"
#define TAU_MICROSECOND_NS 1e3

enum timer_kind {
    TIMER_REGION,    /* the program's own */
    TIMER_MPI,       /* a call within the run */
    TIMER_LIFECYCLE, /* MPI_Init or MPI_Finalize */
    TIMER_SYNC,      /* TAU's barrier before a collective, whose cost is the collective's */
    TIMER_OWN,       /* TAU's, around the whole program */
    TIMER_PATH,      /* "a => b": some of b's calls over again */
    TIMER_DERIVED,   /* samples, call sites and parameters: time that other timers hold too */
};

struct timer {
    const char *name;
    const char *words[2]; /* where its exclusive and inclusive time stand in the file */
    enum timer_kind kind;
    enum mpi_role role;
    uint32_t function;
    double calls, children, exclusive_ns, inclusive_ns;
    double exclusive_tare_ns, inclusive_tare_ns;
    bool leads_to_mpi; /* as far as the paths tell */
};

struct tau_file {
    struct report report;
    char *legend; /* the second line, with the metadata */
    struct timer *timers;
    size_t timer_count, timer_capacity;
    bool throttled;
};

/* tau_file_close follows even if it fails. */
int tau_file_read(struct tau_file *file, struct recording *recording, const char *path,
                  struct error *error);
void tau_file_close(struct tau_file *file);

/* The value of an attribute in the metadata; empty if there is none. */
struct text tau_file_attribute(const struct tau_file *file, const char *name);

/* Copies it to `report.out`, less the timers' tares. `note` may be NULL. */
void tau_file_write(struct tau_file *file, const char *note);

/* Shares the probes of a priced stream out among its file's timers. A row's key is its timer. */
int tau_share_tare(struct tau_file *file, const struct recording *recording, size_t stream,
                   struct error *error);

/* Of such a file. TAU's paths hold only their last few names, so the regions come as a flat list.
 */
int tau_add_regions(const struct tau_file *file, struct recording *recording, size_t stream,
                    struct regions *regions, struct error *error);

#endif
