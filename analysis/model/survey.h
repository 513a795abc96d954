/*
 * One pass over a recording's first calls. What it keeps turns neither on the order in which they
 * are met nor on which worker meets them.
 */
#ifndef MPITARE_ANALYSIS_MODEL_SURVEY_H
#define MPITARE_ANALYSIS_MODEL_SURVEY_H

#include "analysis/model/model.h"

enum {
    SAMPLES = 1023, /* odd, so that every parent in the heap has two children */
};

/* Each time draws a lot, seeded by its call. The lowest are kept, as a heap. */
struct samples {
    size_t kept, capacity;
    struct sample {
        uint64_t lot;
        double ns;
        double lead_ns; /* by how much its call came after its cause */
    } * items;
};

struct observed_wait {
    uint64_t bytes; /* the least */
    double fastest_ns;
    struct samples transfers, durations;
};

struct observed_link {
    uint64_t unmet_bytes; /* the largest send that ended before its receive was posted */
    struct held_sends {
        uint64_t count, least_bytes;
    } held[SIZE_CLASSES];
    struct samples transfers[SIZE_CLASSES]; /* the first is of all that are small */
};

/* The caller sets the model, and zeroes the rest. */
struct survey {
    const struct model *model;
    struct observed_link links[2];
    struct map waits, hasty; /* by the model's keys */
    bool out_of_memory;
};

/* Every worker gets what all have seen. survey_clear always follows. */
int survey_run(struct survey *survey, struct recording *recording, double until_ns,
               struct error *error);
void survey_clear(struct survey *survey);

#endif
