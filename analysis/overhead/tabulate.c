/* The correction table: probe costs by function, and the network model. */
#include "analysis/overhead/rows.h"

#include "core/base/spec.h"
#include "core/files/document.h"
#include "core/files/table.h"

#include <string.h>

#define MOST_RECORD_SHARE 0.6

/* The names of one cache state's figures. */
struct state {
    const char *paired, *gauged, *before, *after;
};

static const struct state warm = {"warm_ns", "warm_gauged_ns", "warm_before_ns", "warm_after_ns"};
static const struct state cold = {"cold_ns", "cold_gauged_ns", "cold_before_ns", "cold_after_ns"};

struct source {
    const json_t *account;
    const json_t *control; /* the gauge around nothing, to take its own cost off */
    bool gauged;
};

static struct stats_summary less_control(const struct source *source, const char *name)
{
    return stats_difference(account_summary(source->account, name),
                            account_summary(source->control, name));
}

static struct stats_summary scaled(struct stats_summary summary, double factor)
{
    return (struct stats_summary){summary.mean * factor, summary.standard_error * fabs(factor),
                                  summary.freedom};
}

static void set_summary(json_t *row, const char *key, struct stats_summary summary)
{
    document_set_estimate(row, key, stats_interval(summary, STATS_CONFIDENCE));
}

/*
 * The gauge's timestamps disturb the tool a little. Pairing does not, but drowns in the noise of a
 * large transfer. So the gauge stands in where pairing is vague.
 */
static void set_costs(json_t *row, const struct source *source, const struct state *state)
{
    const json_t *account = source->account;
    struct stats_summary paired = account_summary(account, state->paired), total = paired;
    struct stats_summary gauged = less_control(source, state->gauged);
    double share = source->gauged ? less_control(source, state->before).mean / gauged.mean
                                  : account_mean(account, state->before) /
                                        account_mean(account, state->gauged);
    bool by_gauge = source->gauged && gauged.standard_error < paired.standard_error &&
                    paired.standard_error > 0.1 * gauged.mean;
    if (by_gauge)
        total = gauged;
    struct estimate cost = stats_interval(total, STATS_CONFIDENCE);
    document_set_text(row, "method", by_gauge ? "gauge" : "pairing");
    document_set_number(row, "cost_ns", cost.value);
    document_set_number(row, "low_ns", cost.low);
    document_set_number(row, "high_ns", cost.high);
    set_summary(row, "amortized_ns",
                stats_difference(total, scaled(account_summary(account, "stalls_ns"), -1)));
    /* For a function that the tool does not wrap, the share is one noise over another. */
    share = share < 0 ? 0 : share > 1 ? 1 : share;
    set_summary(row, "before_ns", scaled(total, share));
    set_summary(row, "after_ns", scaled(total, 1 - share));
    if (source->gauged) {
        set_summary(row, "paired_ns", paired);
        set_summary(row, "gauged_ns", gauged);
    }
}

static json_t *cost_row(const struct survey *survey, const json_t *account, bool foreign)
{
    json_t *row = json_deep_copy(account_identity(account)), *identity = json_deep_copy(row);
    document_set_text(identity, "monitor", SURVEY_CONTROL);
    struct source source = {.account = account, .control = ledger_find(survey->costs, identity)};
    source.gauged = foreign && account_count(account, warm.gauged) > 1 &&
                    account_count(source.control, warm.gauged) > 1;
    json_object_del(row, "monitor");
    document_set_text(row, "op", document_text(account, "op"));
    set_costs(row, &source, &warm);
    /* A gap that is much of the whole cost holds more than a record: perhaps the real call. */
    if (account_mean(account, "record_ns") < MOST_RECORD_SHARE * document_number(row, "cost_ns"))
        document_set_number(row, "record_ns", account_mean(account, "record_ns"));
    if (account_count(account, cold.paired)) {
        json_object_set_new(row, "cold", json_object());
        set_costs(json_object_get(row, "cold"), &source, &cold);
    }
    return row;
}

static bool is_foreign(const json_t *monitor)
{
    struct error unused;
    struct spec *spec = spec_create(document_text(monitor, "spec"), &unused);
    bool foreign = spec && spec->foreign != SPEC_FOREIGN_NONE;
    spec_destroy(spec);
    return foreign;
}

/* Moves a row into a list of its monitor's. */
static void file_row(json_t *monitors, const char *list, json_t *row)
{
    json_t *monitor = json_object_get(monitors, document_text(row, "monitor"));
    json_object_del(row, "monitor");
    json_array_append(json_object_get(monitor, list), row);
}

static void file_rows(json_t *monitors, const char *list, json_t *rows)
{
    size_t index;
    json_t *row;
    json_array_foreach (rows, index, row)
        file_row(monitors, list, row);
    json_decref(rows);
}

static json_t *list_counts(const struct survey *survey)
{
    const char *key;
    json_t *rows = json_array(), *account;
    json_object_foreach (survey->counts, key, account) {
        json_t *row = json_deep_copy(account_identity(account));
        for (const char *const *share = SURVEY_SHARES; *share; share++)
            document_set_estimate(row, *share, account_estimate(account, *share));
        json_array_append_new(rows, row);
    }
    return rows;
}

static void set_region_costs(json_t *monitor, const json_t *account)
{
    document_set_estimate(monitor, "region_ns", account_estimate(account, "warm"));
    if (account_count(account, "record_share"))
        document_set_number(monitor, "region_record_ns",
                            account_midmean(account, "record_share") *
                                account_mean(account, "warm"));
    document_set_estimate(monitor, "region_cold_ns", account_estimate(account, "cold"));
    document_set_estimate(monitor, "region_filtered_ns",
                          survey_filters_regions(account) ? account_estimate(account, "filtered")
                                                          : ESTIMATE_UNKNOWN);
}

static json_t *list_monitors(const struct survey *survey)
{
    const char *key;
    json_t *monitors = json_deep_copy(survey->monitors), *list = json_array(), *item;
    json_object_foreach (monitors, key, item) {
        for (const char *const *name = (const char *const[]){"costs", "overheads", "fits",
                                                             "burdens", "probe_counts", NULL};
             *name; name++)
            json_object_set_new(item, *name, json_array());
        json_array_append(list, item);
    }
    json_object_foreach (survey->costs, key, item) {
        json_t *monitor =
            json_object_get(monitors, document_text(account_identity(item), "monitor"));
        json_t *row = cost_row(survey, item, is_foreign(monitor));
        if (isnan(document_number(row, "cost_ns")))
            json_decref(row);
        else
            json_array_append_new(json_object_get(monitor, "costs"), row);
    }
    json_object_foreach (survey->regions, key, item)
        set_region_costs(
            json_object_get(monitors, document_text(account_identity(item), "monitor")), item);
    json_t *overheads = json_array();
    for (size_t index = 0; index < survey->cell_count; index++)
        json_array_append_new(overheads, rows_overhead(&survey->cells[index]));
    file_rows(monitors, "overheads", overheads);
    file_rows(monitors, "fits", rows_fits(survey));
    file_rows(monitors, "burdens", rows_burdens(survey));
    file_rows(monitors, "probe_counts", list_counts(survey));
    json_decref(monitors);
    return list;
}

/* By size. A size next to an eager limit that only a few launches found is left out. */
static json_t *list_transfers(const struct survey *survey, const char *placement, size_t launches)
{
    const char *key;
    json_t *rows = json_array(), *account;
    json_object_foreach (survey->transfers, key, account) {
        const json_t *identity = account_identity(account);
        size_t size_bytes = document_count(identity, "bytes"), index = json_array_size(rows);
        if (strcmp(document_text(identity, "placement"), placement) != 0 ||
            2 * account_count(account, "time_ns") <= launches)
            continue;
        json_t *row = json_pack("{sI}", "bytes", (json_int_t)size_bytes);
        document_set_estimate(row, "time_ns", account_estimate(account, "time_ns"));
        while (index && document_count(json_array_get(rows, index - 1), "bytes") > size_bytes)
            index--;
        json_array_insert_new(rows, index, row);
    }
    return rows;
}

static json_t *list_links(const struct survey *survey)
{
    static const char *const parameters[] = {
        "latency_ns", "send_overhead_ns", "receive_overhead_ns", "gap_ns", "byte_gap_ns", NULL};
    const char *key, *limit = "eager_limit_bytes";
    json_t *rows = json_array(), *account;
    json_object_foreach (survey->links, key, account) {
        json_t *row = json_deep_copy(account_identity(account));
        for (const char *const *name = parameters; *name; name++)
            document_set_estimate(row, *name, account_estimate(account, *name));
        document_set_estimate(row, limit,
                              (struct estimate){floor(account_quantile(account, limit, 0.5)),
                                                account_quantile(account, limit, 0),
                                                account_quantile(account, limit, 1)});
        json_object_set_new(
            row, "transfers",
            list_transfers(survey, document_text(row, "placement"), account_count(account, limit)));
        json_array_append_new(rows, row);
    }
    return rows;
}

json_t *rows_empty_table(void)
{
    json_t *table = document_create(TABLE_FORMAT);
    json_object_update_new(table, json_pack("{s{ss ss ss s[] sn} s[] s[] s{} s[] s[]}",
                                            "conditions", "mpi_library", "", "processor", "",
                                            "timer", "", "hosts", "floor_ns", "sources", "warnings",
                                            "failures", "monitors", "network"));
    return table;
}

json_t *rows_table(const struct survey *survey)
{
    const char *key;
    json_t *table = document_create(TABLE_FORMAT), *sources = json_array(), *source;
    json_object_foreach (survey->sources, key, source)
        json_array_append(sources, source);
    json_object_set(table, "conditions", survey->conditions);
    json_object_set_new(table, "sources", sources);
    json_object_set_new(table, "warnings", rows_keys(survey->warnings));
    json_object_set(table, "failures", survey->failures);
    json_object_set_new(table, "monitors", list_monitors(survey));
    json_object_set_new(table, "network", list_links(survey));
    return table;
}
