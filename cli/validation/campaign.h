/* The launches of one validation, interleaved so that a change in the machine reaches them all. */
#ifndef MPITARE_CLI_VALIDATION_CAMPAIGN_H
#define MPITARE_CLI_VALIDATION_CAMPAIGN_H

#include "analysis/validation/evidence.h"
#include "cli/common/command.h"
#include "cli/launch/launcher.h"
#include "core/base/spec.h"

/* One monitor on one workload, or on the program. */
struct series {
    const struct spec *monitor;
    const char *workload; /* NULL for the program */
    size_t trial_count;
    struct trial *trials; /* room for one from each round */
    struct doubts doubts;
    bool failed; /* then it was not launched again, and `failure` says why */
    struct error failure;
};

struct campaign {
    const struct launcher *launcher;
    const struct table *table; /* or NULL */
    char *const *program;      /* its words, ending with NULL; or NULL for the twins */
    const char *kept_folder;   /* a new folder that keeps each launch's files; or NULL */
    bool here;                 /* the program runs in the current folder */
    uint64_t ranks, rounds, twin_ms, limit_s;
    size_t series_count;
    struct series *series; /* by monitor, then workload */
};

/* Fills in the series, with progress and failures on standard error. Returns a status. */
int campaign_run(const struct campaign *campaign);

#endif
