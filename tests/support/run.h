/* Running mpitare and MPI programs from tests, always under a time limit. */
#ifndef MPITARE_TESTS_SUPPORT_RUN_H
#define MPITARE_TESTS_SUPPORT_RUN_H

#include "config.h"

#include <criterion/criterion.h>
#include <jansson.h>
#include <string.h>

#define MPITARE BUILDDIR "/mpitare"
#define TEST_BIN BUILDDIR "/tests/bin"

/* A suite's .init and .fini: each test works in an empty folder of its own. */
void scratch_enter(void);
void scratch_leave(void);

/* The texts last until scratch_leave. */
struct run {
    int status; /* 128 + the signal, if one ended it */
    const char *out;
    const char *err;
};

/* Runs a shell command line. The test fails if it takes over two minutes. */
struct run run(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The same, and the test fails unless the status is 0. */
struct run run_ok(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The same, with the output parsed. The caller owns the result. */
json_t *run_json(const char *format, ...) __attribute__((format(printf, 1, 2)));

#define assert_contains(text, part)                                                                \
    cr_assert(strstr(text, part) != NULL, "'%s' is not in:\n%s", part, text)

#endif
