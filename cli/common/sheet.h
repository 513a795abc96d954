/* The one table writer: rows are JSON objects, and print as text, CSV or JSON. */
#ifndef MPITARE_CLI_COMMON_SHEET_H
#define MPITARE_CLI_COMMON_SHEET_H

#include "core/base/error.h"

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

enum {
    SHEET_COLUMNS = 100,
};

enum sheet_format {
    SHEET_TEXT,
    SHEET_CSV,
    SHEET_JSON,
};

/* How a value reads in text. CSV and JSON always hold the plain value. */
enum sheet_unit {
    UNIT_TEXT,    /* a string, aligned left */
    UNIT_PROSE,   /* ... and broken into lines, so that the table fits SHEET_COLUMNS; one at most */
    UNIT_FIGURE,  /* a string, aligned right */
    UNIT_COUNT,   /* 1,234,567 */
    UNIT_BYTES,   /* 4 KiB */
    UNIT_NS,      /* nanoseconds, shown as 18.2 ns or 3.41 ms */
    UNIT_SECONDS, /* seconds, shown likewise */
    UNIT_PERCENT, /* 12.5% from 12.5 */
};

/* A list of columns ends with a NULL key. */
struct sheet_column {
    const char *key;   /* the field in each row, and the CSV header */
    const char *title; /* the text header; NULL leaves the column out of text */
    enum sheet_unit unit;
};

/* A missing or null field was not measured: "-" in text, and empty in CSV. */
void sheet_print(FILE *out, enum sheet_format format, const struct sheet_column *columns,
                 const json_t *rows);
void sheet_print_json(FILE *out, const json_t *document);
int sheet_save_json(const json_t *document, const char *path, bool replace, struct error *error);

/* Breaks text between words: the first line after `lead`, and the rest indented alike. */
void sheet_wrap(FILE *out, const char *lead, const char *text);
void sheet_paragraph(const char *lead, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* A JSON number, or null for NaN. */
json_t *sheet_number(double value);

/* A JSON string; bytes that are not UTF-8 become '?'. */
json_t *sheet_string(const char *text);

/* One value as text shows it, for use in a sentence: sheet_spell(UNIT_NS, 18.2).text. */
struct sheet_words {
    char text[40];
};
struct sheet_words sheet_spell(enum sheet_unit unit, double value);

/* 0 for what rounds to it at that step, since "-0.0" would only puzzle. */
double sheet_unsigned_zero(double value, double step);

#endif
