/* JSON documents that name their format and version, written whole or not at all. */
#ifndef MPITARE_CORE_FILES_DOCUMENT_H
#define MPITARE_CORE_FILES_DOCUMENT_H

#include "core/base/error.h"
#include "core/base/estimate.h"

#include <jansson.h>
#include <stddef.h>

enum {
    DOCUMENT_VERSION = 1,
    DOCUMENT_MAX_BYTES = 256 << 20,
};

/* `format` is such as "mpitare-table". The caller owns both results. */
json_t *document_create(const char *format);
json_t *document_read(const char *path, const char *format, struct error *error);

/* Both replace `path` in one step. The second leaves the cause of a failure in errno. */
int document_write(const json_t *document, const char *path, size_t jansson_flags,
                   struct error *error);
int document_write_text(const char *text, const char *path, struct error *error);

/* A field, or else NaN, "" and 0. Whole numbers are never negative. */
double document_number(const json_t *object, const char *key);
const char *document_text(const json_t *object, const char *key);
size_t document_count(const json_t *object, const char *key);

/* NaN is stored as null, and bytes that are not UTF-8 as '?'. */
json_t *document_string(const char *text);
void document_set_number(json_t *object, const char *key, double value);
void document_set_text(json_t *object, const char *key, const char *text);
void document_set_count(json_t *object, const char *key, size_t count);

/* The estimate "cost_ns" is the fields cost_ns, cost_low_ns and cost_high_ns. */
struct estimate document_estimate(const json_t *object, const char *key);
void document_set_estimate(json_t *object, const char *key, struct estimate estimate);

#endif
