/* What changed between two surveys, and whether an overhead or an increase passes a limit. */
#ifndef MPITARE_ANALYSIS_OVERHEAD_GATE_H
#define MPITARE_ANALYSIS_OVERHEAD_GATE_H

#include "analysis/overhead/survey.h"

struct limit {
    double value;
    bool in_percent; /* of the bare time; else in ns */
};

/* Such as 5% or 50ns. */
int limit_parse(const char *text, struct limit *limit, struct error *error);

/*
 * `newer` less `older`, as a cell. The machine's speed moves some costs with the floor and leaves
 * others, so it is taken both ways, and the smaller change stands. Where the speed moved between
 * the launches of one survey, those show how the cost follows the floor, and that is used instead.
 */
struct cell gate_change(const struct cell *older, const struct cell *newer);

struct gate {
    size_t tested; /* figures: typical and amortized, in each cell that has their intervals */
    double confidence;
    struct limit limit;
};

/* Sets a confidence at which all tests together fail by chance once in 20 runs, or less. */
struct gate gate_create(const struct cell *cells, size_t count, struct limit limit);

/* The figure that is above the limit beyond doubt: "typical", "amortized" or NULL. */
const char *gate_breach(const struct gate *gate, const struct cell *cell);

#endif
