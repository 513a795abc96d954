/* Working through the plan's cells: an operation at one size and placement. */
#include "bench/jumps.h"
#include "bench/passes.h"
#include "core/files/results.h"

enum {
    MOST_PAIRS = 2000,
    MOST_PROBE_PAIRS = 8000, /* a million calls, to meet a trace's flushes */
    LARGEST_COLD_BYTES = 64 << 10,
};

struct cell {
    const struct catalogue_entry *entry;
    int size_bytes;
    double weight;
    enum placement placement;
    int partner;
};

static struct cell read_cell(const struct session *session, const json_t *planned)
{
    struct cell cell = {
        .entry = catalogue_find(document_text(planned, "op")),
        .size_bytes = (int)document_count(planned, "bytes"),
        .weight = (double)document_count(planned, "weight"),
        .placement = session->widest,
    };
    if (!cell.entry)
        session_abort("this driver has no operation '%s': build it from the same version of "
                      "mpitare as the command",
                      document_text(planned, "op"));
    if (cell.entry->who == WHO_FIRST || cell.entry->who == WHO_EACH)
        cell.placement = PLACEMENT_SELF;
    return cell;
}

/* A pair has a partner for each placement; other cells are met once. Start from PLACEMENT_COUNT. */
static bool next_placement(const struct session *session, struct cell *cell, enum placement *last)
{
    bool first = *last == PLACEMENT_COUNT;
    *last = first ? PLACEMENT_SELF : *last;
    if (cell->entry->who != WHO_PAIR || session->size == 1)
        return first;
    while (++*last < PLACEMENT_COUNT)
        if (session->partners[*last]) {
            cell->placement = *last;
            cell->partner = session->partners[*last];
            return true;
        }
    return false;
}

static json_t *describe(const struct cell *cell)
{
    return json_pack("{ss si ss}", "op", cell->entry->name, "bytes", cell->size_bytes, "placement",
                     placement_names[cell->placement]);
}

static bool wants_costs(const struct task *task)
{
    return task->entry->traits & COSTED && session_is(task->session, "costs", "yes");
}

static void measure_overlap(struct task *task, struct pace pace, double budget_ns, json_t *result)
{
    json_t *overlap = json_object();
    task->work_ns = blocks_bare_ns(task, budget_ns / 4);
    if (task->work_ns > 0) {
        document_set_number(overlap, "work_ns", task->work_ns);
        blocks_measure(task, pace, 2, (struct quota){budget_ns * 3 / 4, .least = 3, .most = 100},
                       overlap);
    }
    task->work_ns = 0;
    json_object_set_new(result, "overlap", overlap);
}

static void measure(struct task *task, double budget_ns, json_t *result)
{
    uint64_t start = session_ticks(task->session);
    bool is_probe = task->entry->traits & FLOORED;
    struct pace pace = blocks_find_pace(task, budget_ns);
    json_object_set_new(result, "singles",
                        singles_measure(task, pace, budget_ns / (is_probe ? 4 : 10)));
    if (wants_costs(task)) {
        json_object_set_new(result, "warm_calls", calls_measure(task, pace, false, budget_ns / 8));
        if (task->bytes <= LARGEST_COLD_BYTES)
            json_object_set_new(result, "cold_calls",
                                calls_measure(task, pace, true, budget_ns / 6));
    }
    if (task->entry->traits & OVERLAPS)
        measure_overlap(task, pace, budget_ns / 5, result);

    struct quota quota = {.least = 4, .most = is_probe ? MOST_PROBE_PAIRS : MOST_PAIRS};
    double precision = document_number(task->session->suite, "precision");
    if (precision > 0 && !is_probe)
        quota.most = blocks_count_needed(task, pace, precision / 100, budget_ns / 10);
    quota.budget_ns = fmax(budget_ns - session_ns_since(task->session, start), budget_ns / 3);
    blocks_measure(task, pace, is_probe ? 3 : 2, quota, result);
}

static void demonstrate(struct task *task, double budget_ns, json_t *result)
{
    /* Rank 0 takes part in every cell, and only its numbers are read. */
    int segment = 2 * (int)json_array_size(json_object_get(task->session->output, "cells"));
    if (!wants_costs(task) || segment >= RESULTS_MAX_SEGMENTS)
        return;
    struct pace pace = blocks_find_pace(task, budget_ns);
    calls_demonstrate(task, pace, false, budget_ns / 3, segment);
    if (task->bytes <= LARGEST_COLD_BYTES)
        calls_demonstrate(task, pace, true, budget_ns / 2, segment + 1);
    document_set_count(result, "segment", (size_t)segment);
}

static void run_cell(struct session *session, const struct cell *cell, double budget_ns)
{
    const char *mode = document_text(session->plan, "mode");
    json_t *result = describe(cell);
    struct task task;
    uint64_t calls = session->arms[ARM_MONITORED].calls;
    const char *reason = task_open(&task, session, cell->entry, cell->size_bytes, cell->partner);
    if (reason) {
        document_set_text(result, "skipped", reason);
    } else if (task.operation) {
        if (json_is_true(json_object_get(session->plan, "verify")) && !task_verify(&task))
            session_abort("%s with %d bytes moved wrong data", cell->entry->name, cell->size_bytes);
        if (!strcmp(mode, "measure"))
            measure(&task, budget_ns, result);
        else if (!strcmp(mode, "gauge"))
            demonstrate(&task, budget_ns, result);
    }
    task_close(&task);
    if (cell->entry->who == WHO_EACH) {
        calls = session->arms[ARM_MONITORED].calls - calls;
        PMPI_Allreduce(MPI_IN_PLACE, &calls, 1, MPI_UINT64_T, MPI_SUM, session->world);
        document_set_count(result, "local_calls", calls);
    }
    json_array_append_new(json_object_get(session->output, "cells"), result);
}

void cells_run(struct session *session, double budget_ns)
{
    const json_t *cells = json_object_get(session->plan, "cells"), *planned;
    uint64_t start = session_ticks(session);
    double weight_left = 0;
    size_t index;
    json_array_foreach (cells, index, planned) {
        struct cell cell = read_cell(session, planned);
        for (enum placement last = PLACEMENT_COUNT; next_placement(session, &cell, &last);)
            weight_left += cell.weight;
    }
    double least_ns = budget_ns / weight_left / 3;
    json_array_foreach (cells, index, planned) {
        struct cell cell = read_cell(session, planned);
        for (enum placement last = PLACEMENT_COUNT; next_placement(session, &cell, &last);) {
            double share_ns = (budget_ns - session_ns_since(session, start)) / weight_left;
            run_cell(session, &cell, cell.weight * fmax(share_ns, least_ns));
            weight_left -= cell.weight;
        }
    }
}

struct search {
    struct session *session;
    struct cell cell;
};

static double time_size_ns(int size_bytes, void *context)
{
    const struct search *search = context;
    struct task task;
    task_open(&task, search->session, search->cell.entry, size_bytes, search->cell.partner);
    double time_ns = task.operation ? blocks_bare_ns(&task, 1e6) : NAN;
    task_close(&task);
    PMPI_Bcast(&time_ns, 1, MPI_DOUBLE, 0, search->session->world);
    return time_ns;
}

void cells_refine(struct session *session)
{
    const json_t *cells = json_object_get(session->plan, "cells");
    for (size_t index = 1; index < json_array_size(cells); index++) {
        struct search search = {session, read_cell(session, json_array_get(cells, index - 1))};
        struct cell next = read_cell(session, json_array_get(cells, index));
        const struct catalogue_entry *entry = next.entry;
        if (entry != search.cell.entry ||
            (strcmp(entry->family, "p2p") != 0 && strcmp(entry->family, "collective") != 0))
            continue;
        for (enum placement last = PLACEMENT_COUNT; next_placement(session, &search.cell, &last);) {
            int below = search.cell.size_bytes, above = next.size_bytes;
            if (jumps_find(&below, &above, time_size_ns, &search))
                json_array_append_new(
                    json_object_get(session->output, "cells"),
                    json_pack("{ss s[ii]}", "op", entry->name, "jump_bytes", below, above));
        }
    }
}
