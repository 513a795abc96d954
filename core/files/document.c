#include "core/files/document.h"

#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

json_t *document_create(const char *format)
{
    return json_pack("{ss si}", "format", format, "version", DOCUMENT_VERSION);
}

static json_t *parse(FILE *file, const char *path, const char *format, struct error *error)
{
    struct stat status;
    if (fstat(fileno(file), &status) == 0 &&
        (S_ISDIR(status.st_mode) || status.st_size > DOCUMENT_MAX_BYTES)) {
        error_format(error, "%s is not an %s file: it is %s", path, format,
                     S_ISDIR(status.st_mode) ? "a folder" : "larger than 256 MiB");
        return NULL;
    }
    /* Editors on Windows add a byte-order mark, which jansson refuses. */
    if (fscanf(file, "\xef\xbb\xbf") == EOF)
        clearerr(file);
    json_error_t cause;
    json_t *document = json_loadf(file, JSON_REJECT_DUPLICATES, &cause);
    if (!document)
        error_format(error, "%s:%d:%d: damaged, or not an %s file in JSON: %s", path, cause.line,
                     cause.column, format, cause.text);
    return document;
}

json_t *document_read(const char *path, const char *format, struct error *error)
{
    FILE *file = fopen(path, "re");
    if (!file) {
        error_format(error, "cannot read %s: %s", path, strerror(errno));
        return NULL;
    }
    json_t *document = parse(file, path, format, error);
    fclose(file);
    if (!document)
        return NULL;
    if (strcmp(document_text(document, "format"), format) != 0)
        error_format(error, "%s is not an %s file: its \"format\" is '%.40s'", path, format,
                     document_text(document, "format"));
    else if (!json_is_number(json_object_get(document, "version")))
        error_format(error, "%s is damaged: its \"version\" must be a number, with no quotes",
                     path);
    else if (document_count(document, "version") != DOCUMENT_VERSION)
        error_format(error, "%s has version %zu of its format, and this mpitare reads version %d",
                     path, document_count(document, "version"), DOCUMENT_VERSION);
    else
        return document;
    json_decref(document);
    return NULL;
}

static bool write_file(const char *text, const char *path, const char *mode)
{
    FILE *file = fopen(path, mode);
    if (!file)
        return false;
    /* With no buffer to allocate, running out of memory cannot leave the file behind. */
    setbuf(file, NULL);
    size_t length = strlen(text);
    bool written =
        fputs(text, file) >= 0 && (!length || text[length - 1] == '\n' || fputc('\n', file) != EOF);
    return fclose(file) == 0 && written;
}

/* Through a link, such as /dev/stdout, it is the file that is replaced and not the link. */
static bool replace_file(const char *text, const char *path)
{
    char target[PATH_MAX], partial[PATH_MAX + 32];
    path = realpath(path, target) ? target : path;
    /* In a container, a killed run may have left one with the same process number. */
    snprintf(partial, sizeof partial, "%s.%d-%x.partial", path, (int)getpid(), (unsigned)clock());
    if (write_file(text, partial, "wxe") && rename(partial, path) == 0)
        return true;
    int cause = errno;
    unlink(partial);
    errno = cause;
    return false;
}

int document_write_text(const char *text, const char *path, struct error *error)
{
    struct stat status;
    /* Renaming would replace a device or a pipe, not write to it. */
    bool special = stat(path, &status) == 0 && !S_ISREG(status.st_mode);
    if (special ? write_file(text, path, "we") : replace_file(text, path))
        return 0;
    return error_set(error, "cannot write %s: %s", path, strerror(errno));
}

int document_write(const json_t *document, const char *path, size_t jansson_flags,
                   struct error *error)
{
    char *text = json_dumps(document, jansson_flags);
    if (!text)
        return error_set(error, "cannot write %s: out of memory", path);
    int result = document_write_text(text, path, error);
    free(text);
    return result;
}

double document_number(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

const char *document_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

size_t document_count(const json_t *object, const char *key)
{
    double number = document_number(object, key);
    return number > 0 && number < 0x1p63 ? (size_t)number : 0;
}

void document_set_number(json_t *object, const char *key, double value)
{
    json_object_set_new(object, key, isfinite(value) ? json_real(value) : json_null());
}

json_t *document_string(const char *text)
{
    json_t *string = json_string(text);
    char *copy = string ? NULL : strdup(text);
    if (!copy)
        return string;
    for (char *byte = copy; *byte; byte++)
        if (*byte & 0x80)
            *byte = '?';
    string = json_string(copy);
    free(copy);
    return string;
}

void document_set_text(json_t *object, const char *key, const char *text)
{
    json_object_set_new(object, key, document_string(text));
}

void document_set_count(json_t *object, const char *key, size_t count)
{
    json_object_set_new(object, key, json_integer((json_int_t)count));
}

struct key {
    char text[80];
};

static struct key bound_key(const char *key, const char *bound)
{
    struct key result;
    const char *unit = strrchr(key, '_');
    unit = unit ? unit : strchr(key, '\0');
    snprintf(result.text, sizeof result.text, "%.*s_%s%s", (int)(unit - key), key, bound, unit);
    return result;
}

struct estimate document_estimate(const json_t *object, const char *key)
{
    return (struct estimate){
        .value = document_number(object, key),
        .low = document_number(object, bound_key(key, "low").text),
        .high = document_number(object, bound_key(key, "high").text),
    };
}

void document_set_estimate(json_t *object, const char *key, struct estimate estimate)
{
    document_set_number(object, key, estimate.value);
    document_set_number(object, bound_key(key, "low").text, estimate.low);
    document_set_number(object, bound_key(key, "high").text, estimate.high);
}
