#include "analysis/overhead/gate.h"

#include "analysis/overhead/ledger.h"
#include "core/base/quantity.h"

#include <stdlib.h>
#include <string.h>

/* Of the standard error. Choosing whichever is a little smaller would only pick the lucky one. */
#define CLEARLY_SHARPER 0.6

/* Of the adjustment, as a standard error: a cost does not follow the floor in a straight line. */
#define CURVATURE_SHARE 0.33

#define LEAST_T_VALUE 1.9 /* no 95% interval is narrower, in standard errors */

int limit_parse(const char *text, struct limit *limit, struct error *error)
{
    static const struct quantity_unit percent[] = {{"%", 1}, {0}};
    static const struct quantity_unit times[] = {
        {"ns", 1}, {"us", 1e3}, {"µs", 1e3}, {"ms", 1e6}, {0}};
    bool in_percent = strchr(text, '%');
    double value = quantity_measure(text, in_percent ? percent : times);
    if (value >= 0) {
        *limit = (struct limit){value, .in_percent = in_percent};
        return 0;
    }
    return error_set(error, "'%s' is not a limit such as 5%%, 50ns or 1.5us", text);
}

static struct stats_summary smaller_change(struct stats_summary older, struct stats_summary newer,
                                           double speed_ratio)
{
    struct stats_summary plain = stats_difference(newer, older);
    older.mean *= speed_ratio;
    older.standard_error *= speed_ratio;
    struct stats_summary scaled = stats_difference(newer, older);
    struct stats_summary smaller =
        speed_ratio > 0 && fabs(scaled.mean) < fabs(plain.mean) ? scaled : plain;
    /* A cost that only partly follows the floor lies between the two, and may be unchanged. */
    if (speed_ratio > 0 && plain.mean * scaled.mean < 0)
        smaller.standard_error = hypot(smaller.standard_error, smaller.mean / LEAST_T_VALUE);
    return smaller;
}

static void allow_for_floors(const struct cell *older, const struct cell *newer, const char *name,
                             struct stats_summary *change)
{
    struct stats_summary adjusted =
        account_adjusted_difference(newer->account, older->account, name, "launch_floor_ns");
    double plain_ns = account_mean(newer->account, name) - account_mean(older->account, name);
    bool is_sharper = adjusted.standard_error < CLEARLY_SHARPER * change->standard_error;
    adjusted.standard_error =
        hypot(adjusted.standard_error, CURVATURE_SHARE * (adjusted.mean - plain_ns));
    if (is_sharper)
        *change = adjusted;
}

struct cell gate_change(const struct cell *older, const struct cell *newer)
{
    double speed_ratio = newer->floor_ns / older->floor_ns;
    struct cell change = *newer;
    change.paired = older->paired && newer->paired;
    change.typical_ns = smaller_change(older->typical_ns, newer->typical_ns, speed_ratio);
    change.amortized_ns = smaller_change(older->amortized_ns, newer->amortized_ns, speed_ratio);
    allow_for_floors(older, newer, "typical_ns", &change.typical_ns);
    allow_for_floors(older, newer, "amortized_ns", &change.amortized_ns);
    return change;
}

static bool is_tested(const struct cell *cell, struct stats_summary figure)
{
    return strcmp(cell->monitor, SURVEY_CONTROL) != 0 && isfinite(figure.standard_error);
}

struct gate gate_create(const struct cell *cells, size_t count, struct limit limit)
{
    struct gate gate = {.limit = limit};
    for (const struct cell *cell = cells; cell < cells + count; cell++)
        gate.tested +=
            (size_t)is_tested(cell, cell->typical_ns) + (size_t)is_tested(cell, cell->amortized_ns);
    /* Bonferroni. Only the lower end counts, so each test has half its share to spare. */
    gate.confidence = 1 - (1 - STATS_CONFIDENCE) / fmax((double)gate.tested, 1);
    return gate;
}

static bool is_above(const struct gate *gate, const struct cell *cell, struct stats_summary figure)
{
    double limit_ns = gate->limit.value * (gate->limit.in_percent ? cell->bare_ns / 100 : 1);
    return is_tested(cell, figure) && stats_interval(figure, gate->confidence).low > limit_ns;
}

const char *gate_breach(const struct gate *gate, const struct cell *cell)
{
    if (is_above(gate, cell, cell->typical_ns))
        return "typical";
    return is_above(gate, cell, cell->amortized_ns) ? "amortized" : NULL;
}
