#include "tests/fuzz/targets.h"

#include "analysis/counters/counters.h"
#include "analysis/explain/explain.h"
#include "analysis/export/export.h"
#include "analysis/order/orders.h"
#include "analysis/order/plan.h"
#include "analysis/overhead/gate.h"
#include "analysis/overhead/rows.h"
#include "analysis/overhead/skampi.h"
#include "analysis/predict/loggopsim.h"
#include "analysis/predict/predict.h"
#include "analysis/races/races.h"
#include "analysis/recording/profile.h"
#include "analysis/recording/regions.h"
#include "analysis/report/distributions.h"
#include "config.h"
#include "core/base/container.h"
#include "core/files/document.h"
#include "core/files/results.h"
#include "core/files/suite.h"

#include <stdlib.h>
#include <string.h>

#define STORED SRCDIR "/tests/stored/1"

/* More would only slow the search; tests/robust has the large runs. */
#define MAX_RANKS 64

static struct error error;

static const struct table *stored_table(void)
{
    static struct table *table;
    if (!table && !(table = table_read(STORED "/table.json", &error)))
        abort();
    return table;
}

static FILE *open_sink(void)
{
    FILE *sink = fopen("/dev/null", "we");
    if (!sink)
        abort();
    return sink;
}

static void show(struct recording *recording)
{
    char losses[256];
    recording_describe_losses(recording, losses, sizeof losses);
    struct profile *profile =
        profile_create(recording, profile_keys_kept(recording), NULL, NULL, &error);
    struct profile *merged = profile ? profile_merge(profile, 0, &error) : NULL;
    for (size_t index = 0; merged && index < merged->row_count; index++)
        profile_gross_ns(merged, merged->rows[index]);
    profile_destroy(merged);
    profile_destroy(profile);
    struct counters counters;
    if (!counters_read(recording, &counters, &error))
        counters_characterise(&counters, 1e9, 1, 0.1, &(struct character){0});
}

static void correct(struct recording *recording)
{
    correction_destroy(correction_create(recording, NULL, &error));
}

static void correct_to_output(struct recording *recording)
{
    struct correction_options options = {stored_table(), "out", .monitor = "tool"};
    struct correction *correction = correction_create(recording, &options, &error);
    struct recording *net = correction ? recording_open("out", &error) : NULL;
    if (net)
        show(net);
    recording_close(net);
    correction_destroy(correction);
}

static void find_races(struct recording *recording)
{
    struct races *races = races_find(recording, NULL, &error);
    if (races)
        races_destroy(races);
}

static void plan_replay(struct recording *recording)
{
    struct order *order = order_read(recording->path, &(bool){0}, &error);
    if (order) {
        order_distance(order, order);
        order_destroy(order);
    }
    struct spec *spec = spec_create(
        recording->detail == DETAIL_TRACE ? "replay:from=in,flip=1" : "replay:from=in", &error);
    FILE *out = open_sink();
    if (!spec)
        abort();
    plan_write(spec->layers, out, &error);
    fclose(out);
    spec_destroy(spec);
}

static void predict_with(struct recording *recording, const struct table *table)
{
    struct prediction *prediction = prediction_create(recording, table, NULL, NULL, &error);
    if (!prediction)
        return;
    struct advice *advice = advice_create(prediction, 5, &error);
    if (advice)
        advice_destroy(advice);
    prediction_destroy(prediction);
}

static void predict(struct recording *recording)
{
    predict_with(recording, stored_table());
}

static void export_as(struct recording *recording, const char *name)
{
    const struct export_format *format = export_find_format(name, &error);
    struct correction_options options = {.output = "out"};
    if (format)
        correction_destroy(export_recording(recording, format, false, &options, &error));
}

static void export_text(struct recording *recording)
{
    export_as(recording, recording->run_id % 2 ? "csv" : "perfetto");
}

static void explain(struct recording *recording)
{
    const struct supposition supposition = {
        (const char *[]){"MPI_Recv"}, &(struct faster_rank){0, 2}, 1, 1, 1e-6, 1e9, 5e-7};
    const struct host hosts[] = {{"a", 2, 1}, {"b", MAX_RANKS, 2}};
    bool supposes = recording->run_id % 2;
    struct explanation_options options = {
        .most_segments = 4,
        .suggestions = 1,
        .supposition = supposes ? &supposition : NULL,
        .hosts = hosts,
        .host_count = supposes && recording->rank_count < 4 ? 2 : 0,
        .graph = true,
        .graph_level = recording->unix_time_s % (GRAPH_LEVELS + 1),
    };
    struct explanation *explanation = explanation_create(recording, &options, &error);
    if (!explanation)
        return;
    FILE *out = open_sink();
    json_decref(explanation_json(explanation));
    explanation_write_graph(explanation, out, &options.graph_level, &error);
    fclose(out);
    explanation_destroy(explanation);
}

static bool analyse(const char *path, void (*analysis)(struct recording *recording))
{
    struct recording *recording = recording_open(path, &error);
    if (!recording)
        return false;
    if (recording->rank_count <= MAX_RANKS)
        analysis(recording);
    recording_close(recording);
    return true;
}

/* The last byte of the first file's header, which the reader never needs, chooses the analysis. */
static bool run_recording(const uint8_t *bytes, size_t size)
{
    static void (*const analyses[])(struct recording *) = {
        show, correct, correct_to_output, find_races, plan_replay, predict, export_text, explain};
    size_t choice = size < sizeof(struct file_header) ? 0 : bytes[sizeof(struct file_header) - 1];
    fuzz_unpack_recording(bytes, size);
    return analyse("in", analyses[choice % (sizeof analyses / sizeof *analyses)]);
}

static void show_and_correct(struct recording *recording)
{
    show(recording);
    correct_to_output(recording);
}

static bool run_mpip(const uint8_t *bytes, size_t size)
{
    fuzz_unpack_files(bytes, size, "report");
    return analyse("in/report", show_and_correct);
}

static bool run_tau(const uint8_t *bytes, size_t size)
{
    fuzz_unpack_files(bytes, size, "profile.0.0.0");
    return analyse("in", show_and_correct);
}

#ifdef HAVE_CUBEX
static void show_and_weigh(struct recording *recording)
{
    struct correction_options options = {stored_table(), .monitor = "tool"};
    show(recording);
    correction_destroy(correction_create(recording, &options, &error));
    regions_destroy(recording_regions(recording, &error));
}

static bool run_cube(const uint8_t *bytes, size_t size)
{
    fuzz_unpack_files(bytes, size, "profile.cubex");
    fuzz_pack_files("profile.cubex");
    return analyse("in/profile.cubex", show_and_weigh);
}
#endif

static void compare(const struct survey *survey)
{
    struct gate gate = gate_create(survey->cells, survey->cell_count, (struct limit){5, true});
    for (const struct cell *cell = survey->cells; cell < survey->cells + survey->cell_count;
         cell++) {
        json_decref(rows_overhead(cell));
        gate_breach(&gate, cell);
        gate_change(cell, cell);
    }
    json_decref(rows_fits(survey));
    json_decref(rows_burdens(survey));
}

static bool run_skampi(const uint8_t *bytes, size_t size)
{
    fuzz_unpack_files(bytes, size, "bare");
    struct survey *survey = skampi_read("in/bare", "in/monitored", &error);
    if (!survey)
        return false;
    compare(survey);
    survey_destroy(survey);
    return true;
}

static bool run_results(const uint8_t *bytes, size_t size)
{
    fuzz_unpack_files(bytes, size, "results.json");
    struct survey *survey = survey_read((const char *[]){"in"}, 1, &error);
    if (!survey)
        return false;
    compare(survey);
    json_t *part = json_object(), *table = rows_table(survey);
    distributions_add(part, "in", &error);
    json_decref(part);
    const json_t *link = json_array_get(json_object_get(table, "network"), 0);
    if (link)
        loggopsim_describe(link, 1, &(struct loggopsim_options){0}, &error);
    struct table *reread =
        document_write(table, "out", JSON_COMPACT, &error) ? NULL : table_read("out", &error);
    if (reread)
        table_destroy(reread);
    json_decref(table);
    survey_destroy(survey);
    return true;
}

static void look_up(const struct table_monitor *monitor)
{
    static const char *const functions[] = {"MPI_Send", "MPI_Waitall", "MPI_Unknown"};
    for (unsigned turn = 0; turn < 48; turn++) {
        struct table_query query = {functions[turn % 3], (uint64_t)1 << turn, 1 + turn % 7,
                                    turn / 3 % 2,        turn / 6 % 2,        turn / 12 % 2};
        table_look_up(monitor, &query, &(struct table_cost){0});
    }
    table_burden(monitor, 3);
    table_overhead(monitor, "pingpong", 3);
    table_request_ns(monitor, "MPI_Waitall", TABLE_PLAIN_CALL);
}

static bool run_table(const uint8_t *bytes, size_t size)
{
    fuzz_unpack_files(bytes, size, "table");
    struct table *table = table_read("in/table", &error);
    if (!table)
        return false;
    table_find_monitor(table, "absent", &error);
    table_has_host(table, "absent");
    for (size_t index = 0; table_monitor_at(table, index); index++)
        look_up(table_monitor_at(table, index));
    for (unsigned turn = 0; turn < 24; turn++)
        table_transfer_ns(table, turn % 2, (uint64_t)1 << turn);
    struct recording *recording = recording_open(STORED "/recordings/trace", &error);
    if (!recording)
        abort();
    predict_with(recording, table);
    recording_close(recording);
    table_destroy(table);
    return true;
}

static bool run_spec(const uint8_t *bytes, size_t size)
{
    char *typed = strndup((const char *)bytes, size);
    if (!typed)
        abort();
    struct spec *spec = spec_create(typed, &error);
    for (size_t index = 0; spec && index < spec->layer_count; index++) {
        const struct spec_layer *layer = &spec->layers[index];
        for (const struct strategy_option *option = strategy_infos[layer->strategy].options;
             option->key; option++) {
            spec_number(layer, option->key);
            spec_has(layer, option->key, "site");
        }
        spec_has_rank(layer, "ranks", 3);
    }
    bool accepted = spec;
    spec_destroy(spec);
    json_t *suite = json_pack("{s[]}", "monitors");
    accepted |= !suite_add_monitor(suite, typed, NULL, &error);
    json_decref(suite);
    free(typed);
    return accepted;
}

static bool run_suite(const uint8_t *bytes, size_t size)
{
    fuzz_unpack_files(bytes, size, "suite");
    json_t *suite = suite_read("in/suite", &error);
    if (!suite)
        return false;
    json_t *chosen = json_pack("[ss]", "count", "buffered[64k]");
    json_decref(results_plan(suite, "mpiexec", 1));
    suite_choose_monitors(suite, chosen, &error);
    json_decref(chosen);
    json_decref(suite);
    return true;
}

const struct fuzz_target *fuzz_find_target(const char *name)
{
    static const struct fuzz_target targets[] = {
        {"recording", FUZZ_BINARY, run_recording},
        {"results", FUZZ_JSON, run_results},
        {"table", FUZZ_JSON, run_table},
        {"spec", FUZZ_TEXT, run_spec},
        {"suite", FUZZ_TEXT, run_suite},
        {"mpip", FUZZ_TEXT, run_mpip},
        {"tau", FUZZ_TEXT, run_tau},
#ifdef HAVE_CUBEX
        {"cube", FUZZ_TEXT, run_cube},
#endif
        {"skampi", FUZZ_TEXT, run_skampi},
    };
    for (size_t index = 0; index < sizeof targets / sizeof *targets; index++)
        if (!strcmp(targets[index].name, name))
            return &targets[index];
    return NULL;
}
