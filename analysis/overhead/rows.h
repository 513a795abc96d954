/* A survey's figures as rows of JSON, with 95% intervals. The caller owns each result. */
#ifndef MPITARE_ANALYSIS_OVERHEAD_ROWS_H
#define MPITARE_ANALYSIS_OVERHEAD_ROWS_H

#include "analysis/overhead/survey.h"

json_t *rows_cell_identity(const struct cell *cell);
json_t *rows_overhead(const struct cell *cell);

/* Overhead as a fixed part and a part per byte. */
json_t *rows_fits(const struct survey *survey);

/* For each monitor and number of ranks, what pairing cannot see, less the control's. */
json_t *rows_burdens(const struct survey *survey);

/* The keys of an object. */
json_t *rows_keys(const json_t *object);

/* The correction table (data/table.schema.json). */
json_t *rows_table(const struct survey *survey);
json_t *rows_empty_table(void);

/* A row for each cost of each monitor in a table. */
json_t *rows_costs(const json_t *table);

#endif
