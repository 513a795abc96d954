/* Reasons to distrust a figure. Every command keeps them in this one kind of list. */
#ifndef MPITARE_ANALYSIS_CORRECT_DOUBTS_H
#define MPITARE_ANALYSIS_CORRECT_DOUBTS_H

#include <jansson.h>
#include <stdbool.h>
#include <stddef.h>

enum {
    DOUBTS_MAX = 32, /* more than there are kinds */
};

/* The gravest first. All zero is an empty list. */
struct doubts {
    size_t count;
    struct doubt {
        const char *kind; /* a word for scripts */
        char text[400];
    } items[DOUBTS_MAX];
};

void doubts_add(struct doubts *doubts, const char *kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void doubts_add_first(struct doubts *doubts, const char *kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void doubts_drop(struct doubts *doubts, const char *kind);
bool doubts_have(const struct doubts *doubts, const char *kind);

/* A new list of {kind, text}. */
json_t *doubts_json(const struct doubts *doubts);

#endif
