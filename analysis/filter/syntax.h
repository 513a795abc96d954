/* How one tool is told to leave regions out. */
#ifndef MPITARE_ANALYSIS_FILTER_SYNTAX_H
#define MPITARE_ANALYSIS_FILTER_SYNTAX_H

#include "analysis/recording/regions.h"

#include <stdio.h>

struct filter_syntax {
    const char *name;
    const char *tool;       /* that reads the file as the program runs; NULL if the compiler does */
    const char *applied_by; /* what the file's path is appended to */

    /* Prints the rule that leaves the region out, or nothing if there is none. */
    void (*spell_rule)(FILE *out, const struct region *region);

    /* If set, a rule takes out every region in whose subject it occurs, and not only its own. */
    void (*spell_subject)(FILE *out, const struct region *region);

    /* `names` are for comments: that of one region for each rule. */
    void (*write)(FILE *out, const char *const *rules, const char *const *names, size_t count);
};

extern const struct filter_syntax scorep_syntax, tau_syntax, gcc_syntax;

#endif
