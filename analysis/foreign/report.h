/* A tool's text file, to be read by lines and words, and written again with some words changed. */
#ifndef MPITARE_ANALYSIS_FOREIGN_REPORT_H
#define MPITARE_ANALYSIS_FOREIGN_REPORT_H

#include "core/base/error.h"

#include <stdbool.h>
#include <stdio.h>

enum {
    REPORT_MAX_BYTES = 1 << 30,
    REPORT_MAX_WORDS = 12,
};

struct report {
    char *original, *copy; /* the copy is cut into lines and words */
    size_t size_bytes, read_bytes, written_bytes;
    size_t line; /* the number of the last one read */
    FILE *out;   /* the caller's, where it is rewritten */
};

struct words {
    size_t count; /* of the first REPORT_MAX_WORDS */
    char *word[REPORT_MAX_WORDS];
};

/* Whether the start of the file holds `mark`, in any letter case or width of character. */
bool report_begins_with(const char *path, const char *mark);

/* report_close follows even if it fails. */
int report_open(struct report *report, const char *path, struct error *error);
void report_close(struct report *report);

/* The next line that is not empty, less its outer blanks; NULL at the end. */
char *report_line(struct report *report);
struct words report_split(char *line);

/* A figure that is finite and not negative, or else a message that names `what`. */
int report_number(const char *word, const char *what, double *value, struct error *error);
int report_count(const char *word, const char *what, double *value, struct error *error);

/* These go forward through the file. A longer word takes up the blanks before it, but for one. */
void report_insert(struct report *report, const char *at, const char *text);
void report_replace(struct report *report, const char *word, const char *text, bool aligned);
void report_copy_rest(struct report *report);

/* The file's own line ending. */
const char *report_newline(const struct report *report);

#endif
