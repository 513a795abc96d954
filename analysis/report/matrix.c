#include "analysis/report/matrix.h"

#include "analysis/workers/workers.h"

#include <stdlib.h>

enum {
    NO_GROUP = MATRIX_MAX_GROUPS,
};

struct matrix {
    const struct selection *selection;
    size_t group_count;
    struct rank_range groups[MATRIX_MAX_GROUPS];
    struct pair {
        uint64_t messages;
        double bytes;
    } pairs[MATRIX_MAX_GROUPS][MATRIX_MAX_GROUPS];
    uint8_t group_of[]; /* by rank */
};

struct matrix *matrix_create(size_t rank_count, const struct selection *selection)
{
    struct matrix *matrix = calloc(1, sizeof *matrix + rank_count);
    if (!matrix)
        return NULL;
    matrix->selection = selection;
    size_t chosen = 0, placed = 0;
    for (uint32_t rank = 0; rank < rank_count; rank++)
        chosen += selection_has_rank(selection, rank);
    size_t group_size = chosen ? (chosen - 1) / MATRIX_MAX_GROUPS + 1 : 1;
    for (uint32_t rank = 0; rank < rank_count; rank++) {
        matrix->group_of[rank] = NO_GROUP;
        if (!selection_has_rank(selection, rank))
            continue;
        if (placed++ % group_size == 0)
            matrix->groups[matrix->group_count++].first = rank;
        matrix->groups[matrix->group_count - 1].last = rank;
        matrix->group_of[rank] = (uint8_t)(matrix->group_count - 1);
    }
    return matrix;
}

void matrix_destroy(struct matrix *matrix)
{
    free(matrix);
}

void matrix_add(struct matrix *matrix, const struct replayed_call *event,
                const struct message *message)
{
    size_t from = matrix->group_of[message->sent->caller.rank];
    size_t to = matrix->group_of[event->step->rank];
    if (from == NO_GROUP || to == NO_GROUP ||
        !selection_meets(matrix->selection, message->sent->gross_ns, step_leave_ns(event->step)))
        return;
    matrix->pairs[from][to].messages++;
    matrix->pairs[from][to].bytes += (double)message->bytes;
}

int matrix_gather(struct matrix *matrix, struct workers *workers, struct error *error)
{
    PARCEL_PUT(&workers->common, matrix->pairs);
    if (workers_gather(workers, error))
        return -1;
    for (uint32_t worker = 1; workers_lead(workers) && worker < workers->count; worker++)
        for (size_t from = 0; from < MATRIX_MAX_GROUPS; from++)
            for (size_t to = 0; to < MATRIX_MAX_GROUPS; to++) {
                struct pair other;
                DELIVERY_TAKE(&workers->incoming[worker], other);
                matrix->pairs[from][to].messages += other.messages;
                matrix->pairs[from][to].bytes += other.bytes;
            }
    return 0;
}

json_t *matrix_json(const struct matrix *matrix)
{
    json_t *groups = json_array(), *pairs = json_array();
    for (size_t from = 0; from < matrix->group_count; from++) {
        const struct rank_range *group = &matrix->groups[from];
        json_array_append_new(groups, json_pack("[ii]", (int)group->first, (int)group->last));
        for (size_t to = 0; to < matrix->group_count; to++) {
            const struct pair *pair = &matrix->pairs[from][to];
            if (pair->messages)
                json_array_append_new(pairs, json_pack("[iiII]", (int)from, (int)to,
                                                       (json_int_t)pair->messages,
                                                       (json_int_t)fmin(pair->bytes, 0x1p62)));
        }
    }
    return json_pack("{so so}", "groups", groups, "pairs", pairs);
}
