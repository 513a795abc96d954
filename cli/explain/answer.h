/* An explanation in words, for someone who asks why the program is slow. */
#ifndef MPITARE_CLI_EXPLAIN_ANSWER_H
#define MPITARE_CLI_EXPLAIN_ANSWER_H

#include "analysis/explain/explain.h"

enum {
    ANSWER_SUGGESTIONS = 7, /* as in struct explanation_options */
};

/* Unless `all` is set, it leaves out what is small, and fits a screen or two. */
void answer_print(const struct explanation *explanation, const struct recording *recording,
                  bool all);

#endif
