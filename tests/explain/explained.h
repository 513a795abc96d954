/* The one explanation that a test has open. A suite's .fini is `finish`. */
#ifndef MPITARE_TESTS_EXPLAIN_EXPLAINED_H
#define MPITARE_TESTS_EXPLAIN_EXPLAINED_H

#include "tests/explain/model.h"
#include "tests/replay/stage.h"

static struct recording *recording;
static struct explanation *explanation;
static struct error error;

static inline void forget(void)
{
    explanation_destroy(explanation);
    recording_close(recording);
    explanation = NULL;
    recording = NULL;
}

static inline void finish(void)
{
    forget();
    stage_forget();
}

static inline void explain(const char *folder, struct explanation_options options)
{
    forget();
    cr_assert((recording = recording_open(folder, &error)), "%s", error.text);
    cr_assert((explanation = explanation_create(recording, &options, &error)), "%s", error.text);
}

#endif
