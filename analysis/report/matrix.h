/* The messages and bytes that each rank sent to each other. Many ranks are taken in groups. */
#ifndef MPITARE_ANALYSIS_REPORT_MATRIX_H
#define MPITARE_ANALYSIS_REPORT_MATRIX_H

#include "analysis/replay/replay.h"
#include "analysis/report/selection.h"

#include <jansson.h>

enum {
    MATRIX_MAX_GROUPS = 64,
};

struct matrix;

/* NULL if memory ran out. The selection must outlive it. */
struct matrix *matrix_create(size_t rank_count, const struct selection *selection);
void matrix_destroy(struct matrix *matrix);

/* It counts if both ends are chosen, and it was on its way in the chosen time. */
void matrix_add(struct matrix *matrix, const struct replayed_call *event,
                const struct message *message);

/* The first worker gets the sums of all. */
int matrix_gather(struct matrix *matrix, struct workers *workers, struct error *error);

json_t *matrix_json(const struct matrix *matrix);

#endif
