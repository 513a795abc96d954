#include "launch/schedule.h"

#include "core/base/clock.h"
#include "core/base/random.h"
#include "core/files/document.h"
#include "core/files/results.h"
#include "core/files/suite.h"
#include "launch/trial.h"

#include <stdlib.h>
#include <string.h>

enum {
    GAUGED_ROUNDS = 5,
};

/* A gauged launch's time, against that of an ordinary one. */
static const double gauged_share = 0.15;

struct schedule {
    json_t *manifest;
    const json_t *suite, *groups, *monitors;
    const char *folder;
    const struct launcher *launcher;
    const struct observer *observer;

    struct launch_id *jobs;
    size_t job_count, next;
    bool failed[SUITE_MAX_MONITORS][2]; /* by monitor, and whether gauged */

    double budget_s;
    double start_up_s; /* what a launch takes beyond the driver's budget, as seen so far */
    uint64_t start_ns;
    const char *label;
};

static struct schedule schedule_of(json_t *manifest, const char *folder,
                                   const struct launcher *launcher, const struct observer *observer)
{
    return (struct schedule){
        .manifest = manifest,
        .suite = json_object_get(manifest, "suite"),
        .groups = json_object_get(manifest, "groups"),
        .monitors = results_monitors(manifest),
        .folder = folder,
        .launcher = launcher,
        .observer = observer,
        .start_up_s = 0.1,
        .start_ns = clock_monotonic_ns(),
        .label = "",
    };
}

static bool wants(const struct schedule *schedule, const char *key)
{
    return !strcmp(document_text(schedule->suite, key), "yes");
}

static double elapsed_s(const struct schedule *schedule)
{
    return (double)(clock_monotonic_ns() - schedule->start_ns) * 1e-9;
}

/* The control is gauged too, if any tool is: that gives the gauge's own cost. */
static size_t gauged_rounds(const struct schedule *schedule, struct launch_id id)
{
    if (!wants(schedule, "costs") ||
        !results_group_is_costed(json_array_get(schedule->groups, id.group)))
        return 0;
    size_t index;
    const json_t *monitor;
    json_array_foreach (schedule->monitors, index, monitor)
        if ((index == id.monitor || !id.monitor) && trial_yield(monitor) == YIELD_GAUGED)
            return GAUGED_ROUNDS;
    enum trial_yield yield = trial_yield(json_array_get(schedule->monitors, id.monitor));
    return yield == YIELD_COUNTS ? GAUGED_ROUNDS : yield == YIELD_SHARES;
}

static bool is_done(const struct schedule *schedule, struct launch_id id)
{
    struct error unused;
    json_t *launch;
    results_read_launch(schedule->folder, id, &launch, &unused);
    bool done = launch && !json_object_get(launch, "failure");
    json_decref(launch);
    return done;
}

static double demand_s(const struct schedule *schedule, struct launch_id id)
{
    return results_group_demand_s(json_array_get(schedule->groups, id.group)) *
           (id.gauged ? gauged_share : 1);
}

/* The first round keeps its order, so that the control shows at once whether launches work. */
static void shuffle(size_t *order, size_t count, size_t round, uint64_t *random)
{
    for (size_t index = 0; index < count; index++) {
        size_t other = round ? random_below(random, index + 1) : index;
        order[index] = order[other];
        order[other] = index;
    }
}

/* Launches that were done before take their share of the time with them. */
static enum launch_status list_jobs(struct schedule *schedule, bool skip_done)
{
    size_t rounds = document_count(schedule->manifest, "launches"), order[SUITE_MAX_MONITORS] = {0};
    size_t groups = json_array_size(schedule->groups), count = json_array_size(schedule->monitors);
    uint64_t random = document_count(schedule->manifest, "seed");
    double all_s = 0, open_s = 0;
    schedule->jobs = calloc(2 * rounds * groups * count, sizeof *schedule->jobs);
    if (!schedule->jobs)
        return observer_fail(schedule->observer, LAUNCH_REFUSED, "out of memory");
    for (size_t turn = 0; turn < rounds * groups; turn++) {
        shuffle(order, count, turn / groups, &random);
        for (size_t place = 0; place < 2 * count; place++) {
            struct launch_id id = {turn % groups, order[place < count ? place : place - count],
                                   turn / groups, place >= count};
            if (id.gauged && id.round >= gauged_rounds(schedule, id))
                continue;
            all_s += demand_s(schedule, id) + schedule->start_up_s;
            if (skip_done && is_done(schedule, id))
                continue;
            open_s += demand_s(schedule, id) + schedule->start_up_s;
            schedule->jobs[schedule->job_count++] = id;
        }
    }
    schedule->budget_s = document_number(schedule->suite, "time") * open_s / all_s;
    return LAUNCH_DONE;
}

static bool is_abandoned(const struct schedule *schedule, struct launch_id id)
{
    return schedule->failed[id.monitor][false] || schedule->failed[id.monitor][id.gauged];
}

/* The next launch's part of the time that is left, once every launch has had its start-up. */
static double allot_s(const struct schedule *schedule)
{
    double left_s = schedule->budget_s - elapsed_s(schedule), all_s = 0;
    for (size_t index = schedule->next; index < schedule->job_count; index++)
        if (!is_abandoned(schedule, schedule->jobs[index])) {
            all_s += demand_s(schedule, schedule->jobs[index]);
            left_s -= schedule->start_up_s;
        }
    return demand_s(schedule, schedule->jobs[schedule->next]) * fmax(left_s / all_s, 0.1);
}

static json_t *make_plan(const struct schedule *schedule, struct launch_id id, const char *mode,
                         double time_s)
{
    const json_t *group = json_array_get(schedule->groups, id.group);
    bool bare = results_is_bare(json_array_get(schedule->monitors, id.monitor));
    bool plain = !json_is_true(json_object_get(group, "threaded"));
    uint64_t seed = document_count(schedule->manifest, "seed");
    json_t *plan = document_create(RESULTS_PLAN_FORMAT);
    json_object_update(plan, (json_t *)group);
    json_object_set(plan, "suite", (json_t *)schedule->suite);
    document_set_text(plan, "mode", mode);
    document_set_number(plan, "time_s", time_s);
    document_set_count(plan, "seed", random_mix(random_mix(seed + id.round) + id.monitor) >> 32);
    json_object_set_new(plan, "monitored", json_boolean(!bare || id.gauged));
    json_object_set_new(plan, "verify", json_boolean(!id.round && !id.gauged));
    json_object_set_new(plan, "background", json_boolean(plain && wants(schedule, "background")));
    json_object_set_new(plan, "network", json_boolean(plain && bare && wants(schedule, "network")));
    return plan;
}

static void show_progress(void *context)
{
    struct schedule *schedule = context;
    double by_time = elapsed_s(schedule) / schedule->budget_s;
    double count = (double)schedule->job_count, next = (double)schedule->next;
    schedule->observer->progress(schedule->observer->context,
                                 fmax(fmin(by_time, (next + 1) / count), next / count),
                                 schedule->label);
}

static struct trial trial_of(struct schedule *schedule, struct launch_id id, json_t *plan)
{
    const json_t *monitor = json_array_get(schedule->monitors, id.monitor);
    schedule->label = document_text(monitor, "monitor");
    return (struct trial){schedule->launcher,
                          schedule->folder,
                          monitor,
                          plan,
                          schedule->job_count ? show_progress : NULL,
                          schedule};
}

/* NULL on failure, which is reported; an interruption is left to the caller. */
static json_t *launch_one(struct schedule *schedule, struct launch_id id, const char *mode,
                          double time_s, struct launch_outcome *outcome, struct error *error)
{
    json_t *plan = make_plan(schedule, id, mode, time_s);
    struct trial trial = trial_of(schedule, id, plan);
    json_t *launch = trial_run(&trial, outcome, error);
    if (launch)
        json_object_set(launch, "seed", json_object_get(plan, "seed"));
    if (!launch && !outcome->interruption && !id.gauged)
        observer_tell(schedule->observer, NOTICE_FAILURE, "%s failed on %zu ranks: %s%s%s",
                      schedule->label, document_count(plan, "ranks"), error->text,
                      *outcome->output ? ". Its output ends:\n" : "", outcome->output);
    json_decref(plan);
    return launch;
}

static enum launch_status stop(const struct schedule *schedule)
{
    return observer_fail(schedule->observer, LAUNCH_FAILED,
                         "interrupted; the finished launches are kept, and 'mpitare bench --resume "
                         "-o %s' goes on",
                         schedule->folder);
}

/* Sizes are found once, with no monitor, so that all launches measure the same cells. */
static enum launch_status refine(struct schedule *schedule)
{
    struct launch_outcome outcome;
    struct error error;
    size_t group_index, index, side;
    json_t *group, *jump, *size;
    json_array_foreach (schedule->groups, group_index, group) {
        if (json_object_get(group, "refined") || json_is_true(json_object_get(group, "threaded")))
            continue;
        json_t *launch = launch_one(schedule, (struct launch_id){.group = group_index}, "refine", 0,
                                    &outcome, &error);
        if (!launch)
            return outcome.interruption ? stop(schedule) : LAUNCH_FAILED;
        json_array_foreach (json_object_get(launch, "cells"), index, jump)
            json_array_foreach (json_object_get(jump, "jump_bytes"), side, size)
                results_add_size(group, document_text(jump, "op"),
                                 (size_t)json_integer_value(size));
        json_object_set(group, "refined", json_object_get(launch, "cells"));
        json_decref(launch);
        if (results_write_manifest(schedule->folder, schedule->manifest, &error) < 0)
            return observer_fail(schedule->observer, LAUNCH_REFUSED, "%s", error.text);
    }
    return LAUNCH_DONE;
}

static enum launch_status run_next(struct schedule *schedule)
{
    struct launch_id id = schedule->jobs[schedule->next];
    struct launch_outcome outcome;
    struct error error;
    double time_s = allot_s(schedule), before_s = elapsed_s(schedule);
    json_t *launch =
        launch_one(schedule, id, id.gauged ? "gauge" : "measure", time_s, &outcome, &error);
    if (outcome.interruption)
        return stop(schedule);
    if (launch) {
        double start_up_s =
            elapsed_s(schedule) - before_s - fmin(document_number(launch, "driver_s"), time_s);
        schedule->start_up_s += (start_up_s - schedule->start_up_s) / (double)(schedule->next + 1);
    } else {
        schedule->failed[id.monitor][id.gauged] = true;
        launch = document_create(RESULTS_LAUNCH_FORMAT);
        document_set_text(launch, "failure", error.text);
        document_set_text(launch, "output", outcome.output);
    }
    document_set_text(launch, "monitor", schedule->label);
    document_set_text(launch, "launcher", launcher_text(schedule->launcher));
    int result = results_write_launch(schedule->folder, id, launch, &error);
    json_decref(launch);
    if (result < 0)
        return observer_fail(schedule->observer, LAUNCH_REFUSED, "%s", error.text);
    /* Where the control fails, so would every monitor. */
    return schedule->failed[0][false] ? LAUNCH_FAILED : LAUNCH_DONE;
}

static enum launch_status sum_up(const struct schedule *schedule)
{
    enum launch_status status = LAUNCH_DONE;
    size_t index;
    const json_t *monitor;
    json_array_foreach (schedule->monitors, index, monitor)
        if (schedule->failed[index][false])
            status = observer_fail(schedule->observer, LAUNCH_FAILED,
                                   "%s failed, as shown above; the other results are kept",
                                   document_text(monitor, "monitor"));
    if (elapsed_s(schedule) > 1.2 * schedule->budget_s + 1)
        observer_tell(schedule->observer, NOTICE_WARNING,
                      "that took %.0f s, not %.0f: %zu launches need more even with the fewest "
                      "samples",
                      elapsed_s(schedule), schedule->budget_s, schedule->job_count);
    return status;
}

enum launch_status schedule_run(json_t *manifest, const char *folder,
                                const struct launcher *launcher, const struct observer *observer)
{
    struct schedule schedule = schedule_of(manifest, folder, launcher, observer);
    enum launch_status status = wants(&schedule, "refine") ? refine(&schedule) : LAUNCH_DONE;
    if (status == LAUNCH_DONE)
        status = list_jobs(&schedule, true);
    for (; status == LAUNCH_DONE && schedule.next < schedule.job_count; schedule.next++)
        if (!is_abandoned(&schedule, schedule.jobs[schedule.next]))
            status = run_next(&schedule);
    free(schedule.jobs);
    return status == LAUNCH_DONE ? sum_up(&schedule) : status;
}

enum launch_status schedule_rehearse(json_t *manifest, const char *folder,
                                     const struct launcher *launcher, bool resuming, FILE *script,
                                     const struct observer *observer)
{
    struct schedule schedule = schedule_of(manifest, folder, launcher, observer);
    if (list_jobs(&schedule, resuming) != LAUNCH_DONE)
        return LAUNCH_REFUSED;
    double least_s = 0;
    for (const struct launch_id *id = schedule.jobs; id < schedule.jobs + schedule.job_count;
         id++) {
        json_t *plan = make_plan(&schedule, *id, id->gauged ? "gauge" : "measure", 0);
        struct trial trial = trial_of(&schedule, *id, plan);
        trial_print(script, &trial);
        json_decref(plan);
        least_s += schedule.start_up_s + 0.2 * demand_s(&schedule, *id);
    }
    fprintf(script, "# %zu launches%s, in about %.0f s\n", schedule.job_count,
            wants(&schedule, "refine") ? " after a pilot that refines the sizes" : "",
            fmax(schedule.budget_s, least_s));
    free(schedule.jobs);
    return LAUNCH_DONE;
}

static void tell_verdicts(const struct observer *observer, const json_t *launch,
                          const char *monitor, size_t ranks)
{
    size_t index, right = 0;
    const json_t *cell;
    json_array_foreach (json_object_get(launch, "cells"), index, cell)
        if (json_object_get(cell, "skipped"))
            observer_tell(observer, NOTICE_RESULT, "%s, -n %zu: skipped %s at %zu bytes: %s",
                          monitor, ranks, document_text(cell, "op"), document_count(cell, "bytes"),
                          document_text(cell, "skipped"));
        else
            right++;
    observer_tell(observer, NOTICE_RESULT, "%s, -n %zu: %zu cells moved the right data", monitor,
                  ranks, right);
}

enum launch_status schedule_verify(json_t *manifest, const struct launcher *launcher,
                                   const struct observer *observer)
{
    struct schedule schedule = schedule_of(manifest, ".", launcher, observer);
    size_t count = json_array_size(schedule.monitors);
    enum launch_status status = LAUNCH_DONE;
    for (size_t turn = 0; turn < count * json_array_size(schedule.groups); turn++) {
        struct launch_id id = {.group = turn / count, .monitor = turn % count};
        struct launch_outcome outcome;
        struct error error;
        json_t *launch = launch_one(&schedule, id, "verify", 0, &outcome, &error);
        if (outcome.interruption)
            return observer_fail(observer, LAUNCH_FAILED, "%s", error.text);
        if (launch)
            tell_verdicts(observer, launch, schedule.label,
                          document_count(json_array_get(schedule.groups, id.group), "ranks"));
        else
            status = LAUNCH_FAILED;
        json_decref(launch);
    }
    return status;
}
