#include "analysis/report/distributions.h"

#include "analysis/overhead/ledger.h"
#include "core/files/document.h"
#include "core/files/results.h"

#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics.h>
#include <stdlib.h>

static const double percentiles[] = {0.01, 0.03, 0.1, 0.3, 1,    3,    10,    25,   50,
                                     75,   90,   97,  99,  99.7, 99.9, 99.97, 99.99};

enum {
    PERCENTILE_COUNT = sizeof percentiles / sizeof *percentiles,
};

static void add_blocks(json_t *account, const json_t *cell)
{
    const json_t *monitored = json_object_get(cell, "monitored_ns"), *bare;
    const json_t *preempted = json_object_get(cell, "preempted");
    double operations =
        fmax(document_number(cell, "repetitions"), 1) * fmax(document_number(cell, "units"), 1);
    size_t index, skipped = 0;
    json_array_foreach (json_object_get(cell, "bare_ns"), index, bare) {
        const json_t *next = json_array_get(preempted, skipped);
        double block_ns =
            json_number_value(json_array_get(monitored, index)) - json_number_value(bare);
        if (next && json_integer_value(next) == (json_int_t)index)
            skipped++;
        else
            account_add(account, "overhead_ns", block_ns / operations);
    }
}

static int add_launch(json_t *ledger, const char *folder, const json_t *manifest,
                      struct launch_id id, struct error *error)
{
    json_t *launch, *cell;
    int result = results_read_launch(folder, id, &launch, error);
    if (!launch)
        return result;
    const json_t *monitor = json_array_get(results_monitors(manifest), id.monitor);
    const json_t *group = json_array_get(json_object_get(manifest, "groups"), id.group);
    size_t index;
    if (json_is_true(json_object_get(launch, "paired")))
        json_array_foreach (json_object_get(launch, "cells"), index, cell) {
            json_t *identity = json_pack(
                "{ss ss sI sI ss}", "monitor", document_text(monitor, "monitor"), "op",
                document_text(cell, "op"), "ranks", (json_int_t)document_count(group, "ranks"),
                "bytes", (json_int_t)document_count(cell, "bytes"), "placement",
                document_text(cell, "placement"));
            add_blocks(ledger_open(ledger, identity), cell);
        }
    json_decref(launch);
    return 0;
}

/* A percentile needs a block beyond it. */
static json_t *list_percentiles(double *values, size_t count)
{
    json_t *list = json_array();
    gsl_sort(values, 1, count);
    for (size_t index = 0; index < PERCENTILE_COUNT; index++) {
        double fraction = percentiles[index] / 100;
        double value = gsl_stats_quantile_from_sorted_data(values, 1, count, fraction);
        bool known = (double)count * fmin(fraction, 1 - fraction) >= 1;
        json_array_append_new(list, known ? json_real(round(value * 100) / 100) : json_null());
    }
    return list;
}

static int add_row(json_t *rows, const json_t *account, struct error *error)
{
    const json_t *blocks = json_object_get(account, "overhead_ns");
    size_t count = json_array_size(blocks);
    if (!count)
        return 0;
    double *values = calloc(count, sizeof *values);
    if (!values)
        return error_set(error, "out of memory");
    for (size_t index = 0; index < count; index++)
        values[index] = json_number_value(json_array_get(blocks, index));
    json_t *row = json_deep_copy(account_identity(account));
    document_set_count(row, "blocks", count);
    json_object_set_new(row, "overhead_ns", list_percentiles(values, count));
    json_array_append_new(rows, row);
    free(values);
    return 0;
}

/* One monitor in one group at a time, which bounds the memory. */
static int add_rounds(json_t *rows, const char *folder, const json_t *manifest, struct launch_id id,
                      struct error *error)
{
    const char *key;
    json_t *ledger = json_object(), *account;
    int result = 0;
    for (id.round = 0; result == 0 && id.round < document_count(manifest, "launches"); id.round++)
        result = add_launch(ledger, folder, manifest, id, error);
    json_object_foreach (ledger, key, account)
        if (result == 0)
            result = add_row(rows, account, error);
    json_decref(ledger);
    return result;
}

int distributions_add(json_t *part, const char *folder, struct error *error)
{
    json_t *manifest = results_read_manifest(folder, error);
    if (!manifest)
        return -1;
    json_t *list = json_array(), *rows = json_array();
    for (size_t index = 0; index < PERCENTILE_COUNT; index++)
        json_array_append_new(list, json_real(percentiles[index]));
    size_t groups = json_array_size(json_object_get(manifest, "groups"));
    size_t monitors = json_array_size(results_monitors(manifest));
    int result = 0;
    for (size_t index = 0; result == 0 && index < groups * monitors; index++) {
        struct launch_id id = {.group = index % groups, .monitor = index / groups};
        result = add_rounds(rows, folder, manifest, id, error);
    }
    json_object_set_new(part, "percentiles", list);
    json_object_set_new(part, "distributions", rows);
    json_decref(manifest);
    return result;
}
