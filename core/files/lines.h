/* Lines of a text file that a person may have saved, with any line ending. */
#ifndef MPITARE_CORE_FILES_LINES_H
#define MPITARE_CORE_FILES_LINES_H

#include "core/base/error.h"

#include <stdio.h>

struct lines {
    FILE *file;
    size_t number; /* of the last line read */
    char *buffer;
    size_t most_bytes;
};

int lines_open(struct lines *lines, const char *path, size_t most_bytes, struct error *error);
void lines_close(struct lines *lines);

/* 1, with the line less its byte-order mark and outer blanks; 0 at the end; -1 if it is no text. */
int lines_next(struct lines *lines, char **line, struct error *error);

#endif
