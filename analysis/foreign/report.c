#include "analysis/foreign/report.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define BLANKS " \t\f\v"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define LARGEST_FIGURE 1e18

bool report_begins_with(const char *path, const char *mark)
{
    struct stat status;
    FILE *file = !stat(path, &status) && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    if (!file)
        return false;
    char start[4096];
    size_t size = fread(start, 1, sizeof start - 1, file), kept = 0;
    fclose(file);
    for (size_t at = 0; at < size; at++)
        if (start[at])
            start[kept++] = start[at];
    start[kept] = '\0';
    return strcasestr(start, mark);
}

static int load(struct report *report, FILE *file, struct error *error)
{
    struct stat status;
    if (fstat(fileno(file), &status))
        return error_set(error, "%s", strerror(errno));
    if (status.st_size > REPORT_MAX_BYTES)
        return error_set(error, "it is larger than the limit of %d MiB", REPORT_MAX_BYTES >> 20);
    size_t size = (size_t)status.st_size;
    if (!(report->original = malloc(2 * (size + 1))))
        return error_set(error, "out of memory");
    report->size_bytes = size = fread(report->original, 1, size, file);
    if (ferror(file))
        return error_set(error, "%s", strerror(errno));
    if (memchr(report->original, 0, size))
        return error_set(error, "this is not plain text; if it is UTF-16, save it as UTF-8");
    report->original[size] = '\0';
    report->copy = memcpy(report->original + size + 1, report->original, size + 1);
    if (!strncmp(report->copy, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
        report->read_bytes = strlen(BYTE_ORDER_MARK);
    return 0;
}

int report_open(struct report *report, const char *path, struct error *error)
{
    *report = (struct report){0};
    struct stat status;
    if (!stat(path, &status) && !S_ISREG(status.st_mode))
        return error_set(error, "%s is not a plain file", path);
    FILE *file = fopen(path, "re");
    if (!file)
        return error_set(error, "cannot read %s: %s", path, strerror(errno));
    int result = load(report, file, error);
    fclose(file);
    return result ? error_prefix(error, "%s", path) : 0;
}

void report_close(struct report *report)
{
    free(report->original);
}

char *report_line(struct report *report)
{
    while (report->read_bytes < report->size_bytes) {
        char *line = report->copy + report->read_bytes;
        size_t length = strcspn(line, "\r\n");
        report->read_bytes += length + 1 + (line[length] == '\r' && line[length + 1] == '\n');
        report->line++;
        while (length && strchr(BLANKS, line[length - 1]))
            length--;
        line[length] = '\0';
        if (length)
            return line + strspn(line, BLANKS);
    }
    return NULL;
}

struct words report_split(char *line)
{
    struct words words = {0};
    char *rest = NULL;
    for (char *word = strtok_r(line, BLANKS, &rest); word && words.count < REPORT_MAX_WORDS;
         word = strtok_r(NULL, BLANKS, &rest))
        words.word[words.count++] = word;
    return words;
}

int report_number(const char *word, const char *what, double *value, struct error *error)
{
    char *end;
    *value = strtod(word, &end);
    if (end == word || *end || !(*value >= 0 && *value < LARGEST_FIGURE))
        return error_set(error, "%s is '%.40s', and should be a number from 0 up", what, word);
    return 0;
}

int report_count(const char *word, const char *what, double *value, struct error *error)
{
    if (report_number(word, what, value, error) || *value != floor(*value))
        return error_set(error, "%s is '%.40s', and should be a whole number", what, word);
    return 0;
}

static void copy_up_to(struct report *report, size_t offset)
{
    fwrite(report->original + report->written_bytes, 1, offset - report->written_bytes,
           report->out);
    report->written_bytes = offset;
}

void report_insert(struct report *report, const char *at, const char *text)
{
    copy_up_to(report, (size_t)(at - report->copy));
    fputs(text, report->out);
}

void report_replace(struct report *report, const char *word, const char *text, bool aligned)
{
    size_t start = (size_t)(word - report->copy), end = start + strlen(word);
    while (aligned && start >= report->written_bytes + 2 && report->original[start - 1] == ' ' &&
           report->original[start - 2] == ' ')
        start--;
    copy_up_to(report, start);
    fprintf(report->out, "%*s", aligned ? (int)(end - start) : 0, text);
    report->written_bytes = end;
}

void report_copy_rest(struct report *report)
{
    copy_up_to(report, report->size_bytes);
}

const char *report_newline(const struct report *report)
{
    const char *end = report->original + strcspn(report->original, "\r\n");
    return *end != '\r' ? "\n" : end[1] == '\n' ? "\r\n" : "\r";
}
