#include "launch/scale.h"

#include <string.h>

enum {
    LEAST_LAUNCHES = 3,
    LEAST_TO_TRUST = 5, /* fewer may agree by luck, which must not end the weighing */
    PAIRS_BESIDE = 3,   /* of whole launches, for what switching cannot see; 2 if time is short */
    HANG_FACTOR = 10,   /* times the pilot's length, after which a switched launch has hung */
    HANG_GRACE_S = 10,
};

#define ENDLESS_WINDOW_NS (UINT64_C(1) << 50)

static struct run plan_run(const struct runner *runner, const struct series *series,
                           enum switch_mode mode, size_t number)
{
    static const char *const kinds[] = {
        [SWITCH_WHOLE] = "whole", [SWITCH_PILOT] = "pilot", [SWITCH_WINDOWS] = "switched"};
    const struct campaign *campaign = runner->campaign;
    bool is_bare = series == campaign->bare;
    char *const *words =
        is_bare && campaign->bare_program ? campaign->bare_program : campaign->program;
    struct run run = {
        .subject = *words,
        .monitor = series->monitor,
        .words = (const char *const *)words,
        .variables = is_bare ? NULL : campaign->variables[series - campaign->series],
        .gauge = !campaign->weighs_only,
        .is_bare = is_bare,
        .mode = mode,
        .window_ns = mode == SWITCH_WINDOWS ? series->weighing->window_ns : ENDLESS_WINDOW_NS,
    };
    if (is_bare)
        snprintf(run.name, sizeof run.name, "bare-whole-%zu", number);
    else
        snprintf(run.name, sizeof run.name, "result%td-%s-%zu", series - campaign->series + 1,
                 kinds[mode], number);
    return run;
}

static struct windows *launch(struct runner *runner, struct run *run, struct error *error)
{
    int result = runner_launch(runner, run, error);
    struct error unread;
    struct windows *windows = windows_read(run->sandbox.windows, run->outcome.elapsed_s, &unread);
    /* A pilot that the layer itself ended has said why. */
    if (windows && (windows->is_finished ? result == 0 : windows->bar != BAR_NONE))
        return windows;
    if (result == 0)
        error_format(error, "%s", windows ? "it did not reach MPI_Finalize" : unread.text);
    windows_destroy(windows);
    return NULL;
}

static bool launch_whole(struct runner *runner, struct series *series, size_t number,
                         struct whole_launch *whole)
{
    struct run run = plan_run(runner, series, SWITCH_WHOLE, number);
    struct windows *windows = launch(runner, &run, &series->failure);
    runner_clear_up(runner, &run);
    if (!windows) {
        series->failed = runner_tell_failure(runner, &run, &series->failure);
        return false;
    }
    *whole = windows->whole;
    windows_destroy(windows);
    return true;
}

/* What a pilot would not show, or only by luck. NULL if there is no such reason. */
static const char *reason_not_to_switch(const struct campaign *campaign, const struct spec *monitor)
{
    if (campaign->bare_program)
        return "the bare program is another build";
    if (spec_has_strategy(monitor, STRATEGY_replay))
        return "it must steer every call";
    for (size_t index = 0; index < monitor->layer_count; index++)
        if (monitor->layers[index].strategy == STRATEGY_sample &&
            spec_number(&monitor->layers[index], "hz"))
            return "its timer would slow both arms";
    return NULL;
}

static void launch_pilot(struct runner *runner, struct series *series,
                         const struct whole_launch *bare)
{
    struct weighing *weighing = series->weighing;
    const struct spec *monitor = series->monitor;
    const char *reason = reason_not_to_switch(runner->campaign, monitor);
    if (reason) {
        weighing_give_up(weighing, "%s", reason);
        return;
    }
    struct run run = plan_run(runner, series, SWITCH_PILOT, 1);
    struct windows *pilot = launch(runner, &run, &series->failure);
    runner_clear_up(runner, &run);
    weighing->pauses = spec_has_strategy(monitor, STRATEGY_hotspots);
    weighing->spent_s = bare->elapsed_s + run.outcome.elapsed_s;
    if (!pilot && runner->campaign->weighs_only) {
        series->failed = runner_tell_failure(runner, &run, &series->failure);
    } else if (!pilot) {
        weighing_give_up(weighing, "its pilot launch failed");
    } else if (monitor->foreign && !pilot->has_tool && !pilot->bar) {
        error_format(
            &series->failure, "%s",
            monitor->foreign == SPEC_FOREIGN_LINKED
                ? "no library that it is linked with wraps an MPI function or has hooks"
                : "the tool wraps no MPI function, so it watches nothing or failed to load");
        series->failed = runner_tell_failure(runner, &run, &series->failure);
    } else if (pilot->bar == BAR_STATIC && monitor->foreign == SPEC_FOREIGN_LINKED) {
        error_format(&series->failure,
                     "its tool is linked statically, so no launch can go past it; name a build "
                     "without it with --bare");
        series->failed = runner_tell_failure(runner, &run, &series->failure);
    } else {
        weighing_plan(weighing, pilot, bare);
    }
    windows_destroy(pilot);
}

static void launch_switched(struct runner *runner, struct series *series)
{
    struct weighing *weighing = series->weighing;
    struct run run = plan_run(runner, series, SWITCH_WINDOWS, weighing->switched_count + 1);
    run.limit_s = HANG_GRACE_S + HANG_FACTOR * weighing->launch_s;
    struct error error;
    struct windows *windows = launch(runner, &run, &error);
    weighing->spent_s += run.outcome.elapsed_s;
    double probes_s = NAN;
    if (windows &&
        (!run.gauge || evidence_read_probes(run.sandbox.recording, &probes_s, &error) == 0))
        weighing_add_switched(weighing, windows, probes_s);
    else if (!runner_interruption())
        weighing_give_up(weighing, "a launch failed when it was (%.120s)", error.text);
    runner_clear_up(runner, &run);
    windows_destroy(windows);
}

static size_t count_of(const struct weighing *weighing)
{
    return weighing->is_switched ? weighing->switched_count : weighing->pair_count;
}

static bool wants_more(const struct campaign *campaign, const struct series *series)
{
    const struct weighing *weighing = series->weighing;
    size_t count = count_of(weighing);
    if (series->failed || count == WEIGHING_MAX_LAUNCHES ||
        (!campaign->weighs_only && !weighing->is_switched))
        return false;
    if (campaign->has_rounds && campaign->weighs_only)
        return count < campaign->rounds;
    double next_s = weighing->launch_s * (weighing->is_switched ? 1 : 2);
    if (count < LEAST_LAUNCHES)
        return true;
    if (weighing->spent_s + 1.2 * next_s > campaign->time_s)
        return false;
    return count < LEAST_TO_TRUST ||
           !weighing_is_precise(weighing, campaign->precision_percent, campaign->precision_share);
}

static bool wants_pair(const struct campaign *campaign, const struct series *series)
{
    const struct weighing *weighing = series->weighing;
    if (!weighing->is_switched)
        return wants_more(campaign, series);
    size_t count = PAIRS_BESIDE - (4 * PAIRS_BESIDE * weighing->launch_s > campaign->time_s / 2);
    if (campaign->has_rounds && campaign->rounds < count)
        count = campaign->rounds;
    return campaign->weighs_only && !series->failed && weighing->pair_count < count;
}

/* One bare launch serves all, and its place among them keeps moving. */
static bool launch_pairs(struct runner *runner, size_t round)
{
    struct campaign *campaign = runner->campaign;
    struct series *launched[CAMPAIGN_MAX_MONITORS + 1];
    struct whole_launch wholes[CAMPAIGN_MAX_MONITORS + 1] = {{0}};
    size_t count = 0;
    for (size_t index = 0; index < campaign->series_count; index++)
        if (wants_pair(campaign, &campaign->series[index]))
            launched[count++] = &campaign->series[index];
    if (!count)
        return false;
    launched[count] = campaign->bare;
    for (size_t turn = 0; turn <= count && !runner_interruption(); turn++) {
        size_t index = (turn + round) % (count + 1);
        launch_whole(runner, launched[index], round, &wholes[index]);
    }
    for (size_t index = 0; index < count && !campaign->bare->failed && !runner_interruption();
         index++)
        if (!launched[index]->failed)
            weighing_add_pair(launched[index]->weighing, &wholes[count], &wholes[index]);
    return true;
}

/* By the time allowed, so it may jump to its end. */
static void update_progress(struct runner *runner, double start)
{
    const struct campaign *campaign = runner->campaign;
    double done = 0;
    for (size_t index = 0; index < campaign->series_count; index++) {
        const struct series *series = &campaign->series[index];
        double count = (double)count_of(series->weighing);
        done += !wants_more(campaign, series) ? 1
                : campaign->has_rounds && campaign->weighs_only
                    ? count / (double)campaign->rounds
                    : fmin(series->weighing->spent_s / campaign->time_s, count / LEAST_LAUNCHES);
    }
    runner->done = start + (1 - start) * done / (double)campaign->series_count;
}

int scale_weigh(struct runner *runner)
{
    struct campaign *campaign = runner->campaign;
    struct series *first = campaign->series, *end = first + campaign->series_count;
    double start = runner->done;
    /* It also brings the program and its input into memory, for the launches that count. */
    struct whole_launch bare;
    if (campaign->bare->failed || !launch_whole(runner, campaign->bare, 0, &bare))
        return -1;
    for (struct series *series = first; series < end && !runner_interruption(); series++)
        if (!series->failed)
            launch_pilot(runner, series, &bare);
    bool has_launched = true, has_failed = false;
    for (size_t round = 1; has_launched && !campaign->bare->failed; round++) {
        has_launched = !runner_interruption() && launch_pairs(runner, round);
        for (struct series *series = first; series < end && !runner_interruption(); series++)
            if (series->weighing->is_switched && wants_more(campaign, series)) {
                launch_switched(runner, series);
                has_launched = true;
            }
        update_progress(runner, start);
    }
    for (struct series *series = first; series <= end; series++) {
        has_failed |= series->failed;
        campaign->measured |= series < end && campaign->weighs_only && count_of(series->weighing);
    }
    return has_failed ? -1 : 0;
}
