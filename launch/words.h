/* A command that the user typed, split as a shell would split it. No shell runs. */
#ifndef MPITARE_LAUNCH_WORDS_H
#define MPITARE_LAUNCH_WORDS_H

#include "core/base/error.h"

#include <stdio.h>
#include <wordexp.h>

/* Gives at least one word. After success, the caller calls wordfree. */
int words_split(const char *command, wordexp_t *words, struct error *error);

/* So that a shell would read it as that one word. */
void words_print_quoted(FILE *out, const char *word);

#endif
