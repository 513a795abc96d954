/* What the tests of other tools' files share. */
#ifndef MPITARE_TESTS_FOREIGN_SUPPORT_H
#define MPITARE_TESTS_FOREIGN_SUPPORT_H

#include "tests/replay/stage.h"

/* Files that the tools themselves wrote. They are no part of the project. */
#define SAMPLES SRCDIR "/../shared/samples"
void skip_without_samples(void);

/* A table in which each of `monitors`, a list like "a b", costs this on every call. */
void write_table(const char *path, const char *monitors, double cost_ns, double region_ns);
void write_text(const char *path, const char *text);

/* What `mpitare correct ARGUMENTS --format json` gives. It lasts until the next is asked for. */
const json_t *correct_json(const char *arguments);
double field(const json_t *object, const char *key);
double function_field(const json_t *correction, const char *name, const char *key);
double region_field(const json_t *correction, const char *name, const char *key);
bool doubts(const json_t *correction, const char *kind);

/* `show`, `correct` and `explain` must all give this gross time. The last needs a trace. */
void assert_run_length(const char *path, const char *options, double gross_ns);

/* The command must fail with status 2, and say `part`. */
void assert_refused(const char *arguments, const char *part);

/* A suite's .fini. */
void support_forget(void);

#endif
