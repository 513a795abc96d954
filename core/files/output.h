/* A file or folder that appears whole or not at all. */
#ifndef MPITARE_CORE_FILES_OUTPUT_H
#define MPITARE_CORE_FILES_OUTPUT_H

#include "core/files/folder.h"

#include <stdbool.h>
#include <stdio.h>

struct output {
    const char *path;
    const char *input; /* is never replaced; may be NULL */
    bool replace;
    /* NULL for a file. A folder is replaced only if this holds for every entry. */
    bool (*belongs)(const char *folder, const char *name);

    char scratch[PATH_MAX]; /* for the writer's own use too */
    char staged[PATH_MAX];  /* write here; a folder is already made */
};

/* The caller fills in the first four fields, and zeroes the rest. output_end always follows. */
int output_begin(struct output *output, struct error *error);

/* Puts the output in place if `result` is 0, and clears up. Returns the result of both. */
int output_end(struct output *output, int result, struct error *error);

/* Removes what every output under way has written, for a process that cannot return to them. */
void output_abandon_all(void);

/* A process that may be killed lists them in a file, from which another then removes them. */
void output_keep_journal(const char *path);
void output_clear_journal(const char *path);

/* Closes a file that was written for the output, and fails if any write did. */
int output_close(const struct output *output, FILE *file, struct error *error);

/* For an output that is one text: what can be refused before the work, and then the writing. */
int output_check_text(const char *path, bool replace, struct error *error);
int output_write_text(const char *text, const char *path, bool replace, struct error *error);

#endif
