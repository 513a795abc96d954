#include "core/files/lines.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

int lines_open(struct lines *lines, const char *path, size_t most_bytes, struct error *error)
{
    *lines = (struct lines){.buffer = malloc(most_bytes + 1), .most_bytes = most_bytes};
    lines->file = lines->buffer ? fopen(path, "re") : NULL;
    if (lines->file)
        return 0;
    error_format(error, "cannot read %s: %s", path, strerror(errno));
    free(lines->buffer);
    return -1;
}

void lines_close(struct lines *lines)
{
    fclose(lines->file);
    free(lines->buffer);
}

int lines_next(struct lines *lines, char **line, struct error *error)
{
    size_t length = 0;
    int byte;
    lines->number++;
    while ((byte = getc(lines->file)) != EOF && byte != '\n' && byte != '\r') {
        if (!byte)
            return error_set(error, "this is not plain text; if it is UTF-16, save it as UTF-8");
        if (length == lines->most_bytes)
            return error_set(error, "the line is longer than %zu characters", lines->most_bytes);
        /* A no-break space, as pasted from a web page, is a blank. */
        if (byte == 0xa0 && length && lines->buffer[length - 1] == '\xc2')
            lines->buffer[length - 1] = ' ';
        else
            lines->buffer[length++] = (char)byte;
    }
    if (ferror(lines->file))
        return error_set(error, "%s", strerror(errno));
    if (byte == EOF && !length)
        return 0;
    if (byte == '\r' && (byte = getc(lines->file)) != '\n')
        ungetc(byte, lines->file);
    while (length && isspace((unsigned char)lines->buffer[length - 1]))
        length--;
    lines->buffer[length] = '\0';
    *line = lines->buffer + (strncmp(lines->buffer, "\xef\xbb\xbf", 3) ? 0 : 3);
    *line += strspn(*line, " \t");
    return 1;
}
