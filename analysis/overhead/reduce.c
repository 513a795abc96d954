/* From one launch's raw samples to one figure of each kind in the survey's ledgers. */
#include "analysis/overhead/survey.h"

#include "analysis/foreign/speed.h"
#include "analysis/overhead/pairs.h"
#include "core/files/catalogue.h"
#include "core/files/document.h"
#include "core/files/suite.h"
#include "core/files/table.h"

#include <string.h>

/* Fewer blocks may all have met page faults; those that open and close the launch then serve. */
#define LEAST_FLOOR_BLOCKS 48

struct reduction {
    struct survey *survey;
    const struct launch_context *context;
    bool paired;
    double floor_ns;
    double probe_ns;
    double ignored_calls;  /* of local operations on which the tool spent next to nothing */
    double stalls_ns;      /* amortized less typical, on the probe */
    const json_t *records; /* what the tool's own trace showed of its speed */
    json_t *lines;         /* a ledger of this launch's points, for the fits */
    struct error *error;
};

static json_t *identify(const struct launch_context *context, const json_t *cell, const char *key,
                        const char *name)
{
    return json_pack("{ss ss sI sI ss}", "monitor", context->monitor, key, name, "ranks",
                     (json_int_t)context->ranks, "bytes", (json_int_t)document_count(cell, "bytes"),
                     "placement", document_text(cell, "placement"));
}

static const char *variant_of(const struct catalogue_entry *entry, const char *function)
{
    unsigned traits = entry ? entry->traits : 0;
    if (entry == &catalogue[CATALOGUE_probe])
        return "no_peer";
    if (traits & PERSISTENT && !strncmp(function, "MPI_Wait", strlen("MPI_Wait")))
        return traits & MANY ? "many_persistent_requests" : "persistent_requests";
    return traits & SPLIT ? "split_communicator" : traits & MANY ? "many_requests" : "";
}

/* NULL where another operation was the first to time this function at this size. */
static json_t *open_cost(struct survey *survey, const struct launch_context *context,
                         const json_t *cell, const char *function)
{
    const char *op = document_text(cell, "op");
    json_t *identity = identify(context, cell, "function", function);
    document_set_text(identity, "variant", variant_of(catalogue_find(op), function));
    json_t *account = ledger_open(survey->costs, identity);
    if (!json_object_get(account, "op"))
        document_set_text(account, "op", op);
    return strcmp(document_text(account, "op"), op) ? NULL : account;
}

/* At the nearest size: tools count a collective's differently, and a posted receive has none. */
static double record_ns_of(const json_t *records, const char *function, double size_bytes)
{
    double record_ns = NAN, nearest = INFINITY;
    const json_t *row;
    size_t index;
    json_array_foreach (records, index, row) {
        double distance = fabs(log((document_number(row, "bytes") + 1) / (size_bytes + 1)));
        if (distance < nearest && !strcmp(document_text(row, "function"), function)) {
            nearest = distance;
            record_ns = document_number(row, "record_ns");
        }
    }
    return record_ns;
}

static int add_calls(const struct reduction *reduction, const json_t *cell, bool cold)
{
    const char *function;
    json_t *samples;
    json_object_foreach (json_object_get(cell, cold ? "cold_calls" : "warm_calls"), function,
                         samples) {
        struct pairs pairs;
        if (pairs_reduce(samples, &pairs, reduction->error) < 0)
            return -1;
        json_t *account = open_cost(reduction->survey, reduction->context, cell, function);
        if (account)
            account_add(account, cold ? "cold_ns" : "warm_ns", pairs.midmean_ns);
        if (!account || cold)
            continue;
        account_add(account, "stalls_ns", reduction->stalls_ns);
        account_add(account, "record_ns",
                    record_ns_of(reduction->records, function, document_number(cell, "bytes")));
    }
    return 0;
}

static void add_singles(json_t *account, const json_t *singles)
{
    const json_t *bare = json_object_get(singles, "bare");
    const json_t *monitored = json_object_get(singles, "monitored");
    account_add(account, "tail_ns",
                document_number(monitored, "p99_ns") - document_number(bare, "p99_ns"));
    account_add(account, "longest_ns", document_number(monitored, "longest_ns"));
    account_add(account, "bare_longest_ns", document_number(bare, "longest_ns"));
}

/* The share of the work that was hidden, when it lasts as long as the bare operation. */
static int add_overlap(json_t *account, const json_t *overlap, const struct pairs *alone,
                       struct error *error)
{
    struct pairs busy;
    double work_ns = document_number(overlap, "work_ns");
    if (isnan(work_ns))
        return 0;
    if (pairs_reduce(overlap, &busy, error) < 0)
        return -1;
    account_add(account, "bare_overlap_percent",
                100 * (alone->bare_ns + work_ns - busy.bare_ns) / work_ns);
    account_add(account, "overlap_percent",
                100 * (alone->monitored_ns + work_ns - busy.monitored_ns) / work_ns);
    return 0;
}

static void add_probe(struct reduction *reduction, const json_t *cell, const struct pairs *pairs)
{
    reduction->stalls_ns = pairs->amortized_ns - pairs->typical_ns;
    json_t *cost = open_cost(reduction->survey, reduction->context, cell, "MPI_Send");
    account_add(cost, "warm_ns", pairs->typical_ns);
    account_add(cost, "stalls_ns", reduction->stalls_ns);
}

/* Noise grows with the bare time, so that sets the weights; the overheads themselves do not. */
static void add_point(const struct reduction *reduction, const json_t *account,
                      const struct pairs *pairs)
{
    json_t *identity = json_deep_copy(account_identity(account));
    double size_bytes = document_number(identity, "bytes");
    json_object_del(identity, "bytes");
    json_t *line = ledger_open(reduction->lines, identity);
    account_add(line, "x", size_bytes);
    account_add(line, "y", pairs->typical_ns);
    account_add(line, "weight", 1 / fmax(pairs->bare_ns * pairs->bare_ns, 1));
}

static struct stats_line fit_points(const json_t *points)
{
    static const char *const names[] = {"x", "y", "weight"};
    double columns[3][SUITE_MAX_NUMBERS];
    size_t count = account_count(points, "y");
    count = count < SUITE_MAX_NUMBERS ? count : SUITE_MAX_NUMBERS;
    for (size_t column = 0; column < 3; column++)
        for (size_t index = 0; index < count; index++)
            columns[column][index] =
                json_number_value(json_array_get(json_object_get(points, names[column]), index));
    return stats_fit_line(columns[0], columns[1], columns[2], count);
}

static void add_fits(const struct reduction *reduction)
{
    const char *key;
    json_t *points;
    json_object_foreach (reduction->lines, key, points) {
        struct stats_line line = fit_points(points);
        if (isnan(line.slope))
            continue;
        json_t *fit =
            ledger_open(reduction->survey->fits, json_deep_copy(account_identity(points)));
        account_add(fit, "fixed_ns", line.intercept);
        account_add(fit, "per_byte_ns", line.slope);
    }
}

static void note_skipped(const struct reduction *reduction, const json_t *cell, const char *reason)
{
    char key[160];
    size_t ranks = reduction->context->ranks;
    snprintf(key, sizeof key, "%.64s on %zu rank%s", document_text(cell, "op"), ranks,
             ranks == 1 ? "" : "s");
    document_set_text(reduction->survey->skipped, key, reason);
}

static int add_cell(struct reduction *reduction, const json_t *cell)
{
    struct pairs pairs;
    const char *op = document_text(cell, "op");
    if (json_object_get(cell, "skipped")) {
        note_skipped(reduction, cell, document_text(cell, "skipped"));
        return 0;
    }
    if (pairs_reduce(cell, &pairs, reduction->error) < 0)
        return -1;
    if (!pairs.count) {
        note_skipped(reduction, cell, "in some launch, ranks never met their starts");
        return 0;
    }
    json_t *account =
        ledger_open(reduction->survey->overheads, identify(reduction->context, cell, "op", op));
    account_add(account, "bare_ns", pairs.bare_ns);
    account_add(account, "monitored_ns", pairs.monitored_ns);
    account_add(account, "bare_mean_ns", pairs.bare_mean_ns);
    account_add(account, "monitored_mean_ns", pairs.monitored_mean_ns);
    account_add(account, "pairs", (double)pairs.count);
    account_add(account, "preempted", (double)pairs.preempted_count);
    account_add(account, "late_starts", document_number(cell, "late_starts"));
    if (!reduction->paired)
        return json_object_set_new(account, "unpaired", json_true());
    account_add(account, "typical_ns", pairs.typical_ns);
    account_add(account, "amortized_ns", pairs.amortized_ns);
    if (isnan(pairs.floor_ns) || pairs.count < LEAST_FLOOR_BLOCKS)
        pairs.floor_ns = reduction->floor_ns;
    account_add(account, "launch_floor_ns", pairs.floor_ns);
    if (reduction->probe_ns > reduction->floor_ns &&
        pairs.typical_ns < TABLE_WATCHING_SHARE * reduction->probe_ns)
        reduction->ignored_calls += (double)document_count(cell, "local_calls");
    add_singles(account, json_object_get(cell, "singles"));
    add_point(reduction, account, &pairs);
    const struct catalogue_entry *entry = catalogue_find(op);
    if (entry && entry->traits & FLOORED) {
        account_add(account, "floor_ratio", pairs.typical_ns / pairs.floor_ns);
        account_add(account, "amortized_floor_ratio", pairs.amortized_ns / pairs.floor_ns);
    }
    if (!strcmp(op, "probe"))
        add_probe(reduction, cell, &pairs);
    if (add_calls(reduction, cell, false) < 0 || add_calls(reduction, cell, true) < 0)
        return -1;
    return add_overlap(account, json_object_get(cell, "overlap"), &pairs, reduction->error);
}

static int add_glances(struct reduction *reduction, const json_t *launch, json_t *burden)
{
    struct pairs first, last;
    if (pairs_reduce(json_object_get(launch, "first_probe"), &first, reduction->error) < 0 ||
        pairs_reduce(json_object_get(launch, "last_probe"), &last, reduction->error) < 0)
        return error_prefix(reduction->error, "first_probe or last_probe");
    reduction->floor_ns = (first.floor_ns + last.floor_ns) / 2;
    reduction->probe_ns = fmin(first.typical_ns, last.typical_ns);
    if (!reduction->paired)
        return 0;
    account_add(burden, "floor_ns", reduction->floor_ns);
    account_add(burden, "first_ns", first.typical_ns);
    account_add(burden, "last_ns", last.typical_ns);
    account_add(burden, "change_ns", last.typical_ns - first.typical_ns);
    account_add(burden, "scaled_change_ns",
                last.typical_ns * first.floor_ns / last.floor_ns - first.typical_ns);
    return 0;
}

static int add_burden(struct reduction *reduction, const json_t *launch, json_t *burden)
{
    static const char *const plain[] = {"init_s",     "finalize_s", "memory_bytes",
                                        "disk_bytes", "calls",      NULL};
    for (const char *const *key = plain; *key; key++)
        account_add(burden, *key, document_number(launch, *key));
    double calls = document_number(launch, "calls");
    account_add(burden, "threads_ns", 1e9 * document_number(launch, "other_threads_s") / calls);
    account_add(burden, "interrupted_percent", 100 * account_mean(launch, "interrupted_shares"));
    const json_t *eviction = json_object_get(launch, "eviction");
    struct pairs pairs;
    if (eviction && reduction->paired) {
        if (pairs_reduce(eviction, &pairs, reduction->error) < 0)
            return error_prefix(reduction->error, "eviction");
        account_add(burden, "eviction_ns", pairs.midmean_ns);
    }
    return add_glances(reduction, launch, burden);
}

static int add_regions(const struct reduction *reduction, const json_t *regions)
{
    const char *state;
    json_t *samples;
    json_object_foreach ((json_t *)regions, state, samples) {
        struct pairs pairs;
        if (pairs_reduce(samples, &pairs, reduction->error) < 0)
            return error_prefix(reduction->error, "regions");
        json_t *account = ledger_open(reduction->survey->regions,
                                      json_pack("{ss}", "monitor", reduction->context->monitor));
        account_add(account, state, pairs.midmean_ns);
        if (!strcmp(state, "warm"))
            account_add(account, "record_share",
                        record_ns_of(reduction->records, SPEED_REGION, 0) / pairs.midmean_ns);
    }
    return 0;
}

static double bare_call_ns(const json_t *link, const char *function)
{
    struct pairs pairs;
    struct error unused;
    if (pairs_reduce(json_object_get(json_object_get(link, "calls"), function), &pairs, &unused) <
        0)
        return NAN;
    return pairs.bare_ns - document_number(link, "clock_ns");
}

static void add_link(struct survey *survey, const json_t *link)
{
    const double long_bytes = 32 << 10;
    const char *placement = document_text(link, "placement");
    const json_t *transfers = json_object_get(link, "transfers"), *transfer;
    json_t *points = json_object(), *seen = json_object();
    size_t index;
    json_array_foreach (transfers, index, transfer) {
        double size_bytes = document_number(transfer, "bytes");
        double time_ns = document_number(transfer, "time_ns");
        if (!(size_bytes >= 0 && time_ns > 0) || ledger_find(seen, json_pack("[f]", size_bytes)))
            continue;
        ledger_open(seen, json_pack("[f]", size_bytes));
        account_add(ledger_open(survey->transfers,
                                json_pack("{ss sI}", "placement", placement, "bytes",
                                          (json_int_t)document_count(transfer, "bytes"))),
                    "time_ns", time_ns);
        if (size_bytes >= long_bytes) {
            account_add(points, "x", size_bytes);
            account_add(points, "y", time_ns);
            account_add(points, "weight", 1);
        }
    }
    json_t *account = ledger_open(survey->links, json_pack("{ss}", "placement", placement));
    double send_ns = bare_call_ns(link, "MPI_Send"), receive_ns = bare_call_ns(link, "MPI_Recv");
    account_add(account, "send_overhead_ns", send_ns);
    account_add(account, "receive_overhead_ns", receive_ns);
    account_add(account, "latency_ns",
                document_number(json_array_get(transfers, 0), "time_ns") - send_ns - receive_ns);
    account_add(account, "gap_ns", document_number(link, "gap_ns"));
    account_add(account, "byte_gap_ns", fit_points(points).slope);
    account_add(account, "eager_limit_bytes", document_number(link, "eager_limit_bytes"));
    json_decref(points);
    json_decref(seen);
}

static int reduce(struct reduction *reduction, const json_t *launch)
{
    struct survey *survey = reduction->survey;
    const struct launch_context *context = reduction->context;
    const json_t *item;
    size_t index;
    json_array_foreach (json_object_get(launch, "warnings"), index, item)
        json_object_set_new(survey->warnings, json_string_value(item), json_true());
    if (json_is_true(json_object_get(launch, "defines_pmpi")))
        survey_warn(survey,
                    "%s defines PMPI_* too. Bare calls go past it, but what it wraps beneath MPI, "
                    "as Darshan does POSIX I/O, slows both arms and is not in its figures",
                    context->monitor);
    /* MPI_THREAD_MULTIPLE changes everything, so such launches give only their own cells. */
    json_t *burden =
        context->threaded
            ? NULL
            : ledger_open(survey->burdens, json_pack("{ss sI}", "monitor", context->monitor,
                                                     "ranks", (json_int_t)context->ranks));
    if (add_burden(reduction, launch, burden) < 0 ||
        add_regions(reduction, json_object_get(launch, "regions")) < 0)
        return -1;
    json_array_foreach (json_object_get(launch, "cells"), index, item)
        if (add_cell(reduction, item) < 0)
            return error_prefix(reduction->error, "cells[%zu]", index);
    double watched_calls = document_number(launch, "calls") - reduction->ignored_calls;
    account_add(burden, "disk_per_call_bytes",
                document_number(launch, "disk_bytes") / watched_calls);
    add_fits(reduction);
    json_array_foreach (json_object_get(launch, "network"), index, item)
        add_link(survey, item);
    return 0;
}

int survey_add_launch(struct survey *survey, const json_t *launch,
                      const struct launch_context *context, struct error *error)
{
    struct reduction reduction = {
        .survey = survey,
        .context = context,
        .paired = json_is_true(json_object_get(launch, "paired")),
        .stalls_ns = NAN,
        .records = json_object_get(launch, "records"),
        .lines = json_object(),
        .error = error,
    };
    int result = reduce(&reduction, launch);
    json_decref(reduction.lines);
    return result < 0 ? error_prefix(error, "damaged") : 0;
}

void survey_add_gauged(struct survey *survey, const json_t *launch,
                       const struct launch_context *context)
{
    const json_t *cell, *item;
    size_t cell_index, index;
    json_array_foreach (json_object_get(launch, "probe_counts"), index, item) {
        json_t *account =
            ledger_open(survey->counts, json_pack("{ss ss}", "monitor", context->monitor, "event",
                                                  document_text(item, "event")));
        for (const char *const *share = SURVEY_SHARES; *share; share++)
            account_add(account, *share, document_number(item, *share));
    }
    json_array_foreach (json_object_get(launch, "cells"), cell_index, cell)
        json_array_foreach (json_object_get(cell, "gauged"), index, item) {
            json_t *account = open_cost(survey, context, cell, document_text(item, "function"));
            bool cold = json_is_true(json_object_get(item, "cold"));
            double before_ns = document_number(item, "before_ns");
            double after_ns = document_number(item, "after_ns");
            account_add(account, cold ? "cold_before_ns" : "warm_before_ns", before_ns);
            account_add(account, cold ? "cold_after_ns" : "warm_after_ns", after_ns);
            account_add(account, cold ? "cold_gauged_ns" : "warm_gauged_ns", before_ns + after_ns);
        }
}
