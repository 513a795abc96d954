#include "analysis/weigh/weighing.h"

#include "core/files/document.h"

#include <stdarg.h>
#include <stdlib.h>

/* All are judged. Past the first five, switching would miss too much, and whole launches are used.
 */
#define LEAST_COMPARED_SHARE 0.25
#define MOST_POLLING_SHARE 0.1
#define MOST_STRAY_SHARE 0.2
#define MOST_ERROR_SHARE 0.12 /* of the monitored time: two whole launches differ by less */
#define MOST_THREADS_SHARE 0.01
#define TELLING_WAITED_SHARE 0.05

struct weighing *weighing_create(void)
{
    struct weighing *weighing = calloc(1, sizeof *weighing);
    if (weighing)
        weighing->calls = NAN;
    return weighing;
}

void weighing_destroy(struct weighing *weighing)
{
    for (size_t index = 0; weighing && index < weighing->switched_count; index++)
        json_decref(weighing->functions[index]);
    free(weighing);
}

void weighing_give_up(struct weighing *weighing, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(weighing->reason, sizeof weighing->reason, format, arguments);
    va_end(arguments);
    weighing->is_switched = false;
}

static const char *spell_bar(enum switch_bar bar)
{
    switch (bar) {
    case BAR_SESSIONS:
        return "the program has no MPI_COMM_WORLD on which to agree on a clock";
    case BAR_GOTCHA:
        return "it rewrites the program's calls with GOTCHA";
    case BAR_STATIC:
        return "the program has MPI's functions linked into it";
    case BAR_ALTERS_MESSAGES:
        return "it changes the program's messages or ranks";
    default:
        return "the program has too many requests to follow";
    }
}

void weighing_plan(struct weighing *weighing, const struct windows *pilot,
                   const struct whole_launch *bare)
{
    const struct whole_launch *whole = &pilot->whole;
    weighing->is_switched = true;
    weighing->launch_s = whole->elapsed_s;
    weighing->window_ns = contrast_choose_window_ns(pilot);
    for (size_t index = 0; index < pilot->thread_count; index++)
        weighing->calls = fmax(weighing->calls, (double)pilot->threads[index].totals.calls);
    if (pilot->bar)
        weighing_give_up(weighing, "%s", spell_bar(pilot->bar));
    else if (whole->timers > bare->timers)
        weighing_give_up(weighing, "its timer would slow both arms");
    else if (!weighing->pauses && whole->threads > bare->threads &&
             whole->other_threads_s - bare->other_threads_s > MOST_THREADS_SHARE * whole->run_s)
        weighing_give_up(weighing, "its thread would slow both arms");
}

static void note_cores(struct weighing *weighing, const struct whole_launch *whole)
{
    weighing->waited_s += whole->waited_s;
    weighing->ran_s += whole->run_s;
    weighing->launch_s = whole->elapsed_s;
}

static bool is_vague(const struct contrast *contrast)
{
    return contrast->percent.standard_error > MOST_ERROR_SHARE * (100 + contrast->percent.mean);
}

void weighing_add_switched(struct weighing *weighing, const struct windows *windows,
                           double probes_s)
{
    weighing->probes_s[weighing->switched_count] = probes_s;
    json_t *functions = json_object();
    struct contrast contrast =
        contrast_arms(windows, weighing->window_ns, weighing->pauses, functions);
    weighing->functions[weighing->switched_count] = functions;
    weighing->switched[weighing->switched_count++] = contrast;
    note_cores(weighing, &windows->whole);
    /* The first launches decide, so that no later one is left out for what it shows. */
    bool is_first = weighing->switched_count == 1;
    if (windows->bar)
        weighing_give_up(weighing, "%s", spell_bar(windows->bar));
    else if (!isfinite(contrast.percent.mean) ||
             (is_first && contrast.compared_share < LEAST_COMPARED_SHARE))
        weighing_give_up(weighing, "too few of the program's steps are short and recur");
    else if (is_first && contrast.polling_share > MOST_POLLING_SHARE)
        weighing_give_up(weighing, "the program polls for longer than a window lasts");
    else if (is_first && contrast.stray_share > MOST_STRAY_SHARE)
        weighing_give_up(weighing, "it must see too many of this program's calls in both arms");
    else if (weighing->switched_count == 2 && is_vague(&contrast) && is_vague(weighing->switched))
        weighing_give_up(weighing, "the program's steps are too unlike to compare");
}

void weighing_add_pair(struct weighing *weighing, const struct whole_launch *bare,
                       const struct whole_launch *monitored)
{
    struct whole_launch *pair = weighing->pairs[weighing->pair_count++];
    pair[ARM_BARE] = *bare;
    pair[ARM_MONITORED] = *monitored;
    for (enum arm arm = 0; arm < ARM_COUNT && !(bare->has_run && monitored->has_run); arm++) {
        pair[arm].run_s = pair[arm].elapsed_s;
        pair[arm].startup_s = NAN;
    }
    weighing->spent_s += bare->elapsed_s + monitored->elapsed_s;
    note_cores(weighing, monitored);
}

static double run_s(const struct whole_launch *whole)
{
    return whole->run_s;
}

static double startup_s(const struct whole_launch *whole)
{
    return whole->startup_s;
}

/* The launcher's own time is in it, and cancels in a pair. */
static double shutdown_s(const struct whole_launch *whole)
{
    return whole->elapsed_s - whole->startup_s - whole->run_s;
}

static struct stats_summary paired(const struct weighing *weighing,
                                   double (*part)(const struct whole_launch *))
{
    double differences[WEIGHING_MAX_LAUNCHES] = {0};
    for (size_t index = 0; index < weighing->pair_count; index++)
        differences[index] =
            part(&weighing->pairs[index][ARM_MONITORED]) - part(&weighing->pairs[index][ARM_BARE]);
    return stats_summarize(differences, weighing->pair_count);
}

static struct estimate bare_s(const struct weighing *weighing, bool of_switched)
{
    double values[WEIGHING_MAX_LAUNCHES] = {0};
    size_t count = of_switched ? weighing->switched_count : weighing->pair_count;
    for (size_t index = 0; index < count; index++)
        values[index] =
            of_switched ? weighing->switched[index].bare_s : weighing->pairs[index][ARM_BARE].run_s;
    return stats_over_launches(values, count);
}

static struct estimate scaled(struct estimate estimate, double factor)
{
    return (struct estimate){estimate.value * factor, estimate.low * factor,
                             estimate.high * factor};
}

static struct estimate whole_percent(const struct weighing *weighing, double confidence)
{
    return scaled(stats_interval(paired(weighing, run_s), confidence),
                  100 / bare_s(weighing, false).value);
}

static struct estimate switched_percent(const struct weighing *weighing, double confidence,
                                        bool of_probes)
{
    double percents[WEIGHING_MAX_LAUNCHES] = {0}, count = (double)weighing->switched_count;
    double variance = 0, freedom = 0, below = 0, above = 0, strays = 0;
    for (size_t index = 0; index < weighing->switched_count; index++) {
        const struct contrast *contrast = &weighing->switched[index];
        /* About half of the overhead is incurred, but a quotient of noise says nothing. */
        double share = fmax(fmin(contrast->incurred_s / contrast->overhead_s, 0.7), 0.3);
        double scale = of_probes ? share * contrast->bare_s / weighing->probes_s[index] : 1;
        percents[index] = of_probes ? 100 * contrast->incurred_s / weighing->probes_s[index]
                                    : contrast->percent.mean;
        variance += pow(scale * contrast->percent.standard_error / count, 2);
        freedom += contrast->percent.freedom;
        below += scale * contrast->points_below / count;
        above += scale * contrast->points_above / count;
        strays += contrast->stray_share / count;
    }
    struct stats_summary launches = stats_summarize(percents, weighing->switched_count);
    struct estimate between = stats_interval(launches, confidence);
    struct estimate within =
        stats_interval((struct stats_summary){launches.mean, sqrt(variance), freedom}, confidence);
    /* A stray call also slows the steps around it, which hides some of the difference. */
    return (struct estimate){launches.mean, fmin(between.low, within.low) - below,
                             fmax(between.high, within.high) + above +
                                 strays * fabs(launches.mean)};
}

struct estimate weighing_percent(const struct weighing *weighing, double confidence)
{
    return weighing->is_switched ? switched_percent(weighing, confidence, false)
                                 : whole_percent(weighing, confidence);
}

struct estimate weighing_percent_of_probes(const struct weighing *weighing)
{
    return switched_percent(weighing, STATS_CONFIDENCE, true);
}

struct estimate weighing_call_ns(const struct weighing *weighing, double confidence)
{
    return scaled(weighing_percent(weighing, confidence),
                  1e7 * bare_s(weighing, weighing->is_switched).value / weighing->calls);
}

bool weighing_is_precise(const struct weighing *weighing, double points, double share)
{
    struct estimate percent = weighing->is_switched && !isnan(*weighing->probes_s)
                                  ? weighing_percent_of_probes(weighing)
                                  : weighing_percent(weighing, STATS_CONFIDENCE);
    return (percent.high - percent.low) / 2 <= fmax(points, share * percent.value);
}

/* Largest first. */
static json_t *describe_functions(const struct weighing *weighing)
{
    json_t *names = json_object(), *rows = json_array(), *unused;
    for (size_t index = 0; weighing->is_switched && index < weighing->switched_count; index++)
        json_object_update(names, weighing->functions[index]);
    const char *name;
    json_object_foreach (names, name, unused) {
        double percents[WEIGHING_MAX_LAUNCHES] = {0};
        for (size_t index = 0; index < weighing->switched_count; index++)
            percents[index] = json_number_value(json_object_get(weighing->functions[index], name));
        struct estimate percent = stats_over_launches(percents, weighing->switched_count);
        json_t *row = json_pack("{ss}", "function", name);
        document_set_estimate(row, "overhead_percent", percent);
        size_t place = 0;
        while (document_number(json_array_get(rows, place), "overhead_percent") > percent.value)
            place++;
        json_array_insert_new(rows, place, row);
    }
    json_decref(names);
    return rows;
}

static json_t *describe_launches(const struct weighing *weighing)
{
    json_t *rows = json_array();
    for (size_t index = 0; weighing->is_switched && index < weighing->switched_count; index++) {
        const struct contrast *contrast = &weighing->switched[index];
        json_t *row = json_object();
        document_set_number(row, "bare_s", contrast->bare_s);
        document_set_estimate(row, "overhead_percent",
                              stats_interval(contrast->percent, STATS_CONFIDENCE));
        document_set_number(row, "compared_percent", 100 * contrast->compared_share);
        document_set_number(row, "stray_percent", 100 * contrast->stray_share);
        json_array_append_new(rows, row);
    }
    for (size_t index = 0; !weighing->is_switched && index < weighing->pair_count; index++)
        json_array_append_new(rows,
                              json_pack("{sf sf}", "bare_s", weighing->pairs[index][ARM_BARE].run_s,
                                        "gross_s", weighing->pairs[index][ARM_MONITORED].run_s));
    return rows;
}

static void find_doubts(const struct weighing *weighing, struct doubts *doubts)
{
    if (weighing->waited_s > TELLING_WAITED_SHARE * weighing->ran_s)
        doubts_add(doubts, "cores",
                   "A rank waited for a core for %.0f%% of the time, so the figures are partly the "
                   "scheduler's. Give each rank a core, on a quiet machine.",
                   100 * weighing->waited_s / weighing->ran_s);
    if (!weighing->is_switched)
        doubts_add(doubts, "launches", WEIGHING_NOT_SWITCHED, weighing->reason);
    if (weighing->pair_count && isnan(weighing->pairs[0][ARM_BARE].startup_s))
        doubts_add(doubts, "static",
                   "MPI_Init is linked into the program, so the times are of whole launches, with "
                   "their start-up and shutdown.");
    if (!weighing->is_switched)
        return;
    if (weighing->switched_count == 1)
        doubts_add(
            doubts, "one_launch",
            "The interval is about this one launch. A tool's cost differs between launches.");
    struct estimate switched = weighing_percent(weighing, STATS_CONFIDENCE);
    struct estimate whole = whole_percent(weighing, 0.99);
    if (whole.low > switched.high || whole.high < switched.low)
        doubts_add(doubts, "both_arms",
                   "Whole launches gave %.1f%% (%.1f to %.1f), which disagrees. The tool may do "
                   "more than wrap calls, or change as it runs: compare them with --bare and the "
                   "program itself.",
                   whole.value, whole.low, whole.high);
}

json_t *weighing_describe(const struct weighing *weighing, struct doubts *doubts)
{
    json_t *row = json_object();
    bool is_switched = weighing->is_switched;
    struct estimate bare = bare_s(weighing, is_switched);
    struct estimate percent = weighing_percent(weighing, STATS_CONFIDENCE);
    document_set_text(row, "method", is_switched ? "switched" : "launches");
    document_set_count(row, "launch_count",
                       is_switched ? weighing->switched_count : weighing->pair_count);
    document_set_estimate(row, "bare_s", bare);
    document_set_estimate(row, "overhead_s", scaled(percent, bare.value / 100));
    document_set_estimate(row, "overhead_percent", percent);
    document_set_estimate(row, "call_ns", weighing_call_ns(weighing, STATS_CONFIDENCE));
    document_set_estimate(row, "startup_s",
                          stats_interval(paired(weighing, startup_s), STATS_CONFIDENCE));
    document_set_estimate(row, "shutdown_s",
                          stats_interval(paired(weighing, shutdown_s), STATS_CONFIDENCE));
    document_set_estimate(row, "whole_percent", whole_percent(weighing, STATS_CONFIDENCE));
    document_set_number(row, "window_s", is_switched ? (double)weighing->window_ns * 1e-9 : NAN);
    document_set_number(row, "spent_s", weighing->spent_s);
    json_object_set_new(row, "functions", describe_functions(weighing));
    json_object_set_new(row, "launches", describe_launches(weighing));
    find_doubts(weighing, doubts);
    return row;
}
