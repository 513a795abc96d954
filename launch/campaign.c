#include "launch/campaign.h"

#include "launch/runner.h"
#include "launch/scale.h"

#include <stdlib.h>
#include <string.h>

enum {
    TWIN_PATIENCE_S = 120,
    PROGRAM_PATIENCE_S = 3600,
};

static int launch_recorded(struct runner *runner, struct series *series, struct run *run)
{
    const struct campaign *campaign = runner->campaign;
    char milliseconds[24], seed[24];
    snprintf(milliseconds, sizeof milliseconds, "%ju", (uintmax_t)campaign->twin_ms);
    snprintf(seed, sizeof seed, "%zu", runner->launches_done + 1);
    const char *const twin[] = {runner->program,
                                series->subject,
                                run->sandbox.truth,
                                "--milliseconds",
                                milliseconds,
                                "--seed",
                                seed,
                                NULL};
    run->monitor = series->monitor;
    run->words = campaign->program ? (const char *const *)campaign->program : twin;
    run->gauge = true;
    run->is_bare = series == campaign->bare;
    int result = runner_launch(runner, run, &series->failure);
    run->words = NULL;
    return result;
}

static int read_order(const char *path, struct order **order, struct error *error)
{
    bool complete = false;
    if (!(*order = order_read(path, &complete, error)))
        return -1;
    return complete ? 0 : error_set(error, "the recording is incomplete");
}

static int read_trial(const struct campaign *campaign, struct series *series,
                      const struct sandbox *sandbox)
{
    struct trial *trial = &series->trials[series->trial_count];
    struct error *error = &series->failure;
    if (campaign->of_orders)
        return read_order(sandbox->recording, &series->orders[series->trial_count], error);
    if (series == campaign->bare)
        return evidence_read_bare(sandbox->recording, &trial->bare_s, error);
    if (evidence_read_monitored(sandbox->recording, campaign->table, trial, &series->doubts,
                                error) < 0)
        return -1;
    return campaign->program ? evidence_read_probes(sandbox->recording, &trial->probes_s, error)
                             : evidence_add_truth(sandbox->truth, trial, &series->doubts, error);
}

static void add_trial(struct runner *runner, struct series *series)
{
    const struct campaign *campaign = runner->campaign;
    struct run run = {.subject = series->subject};
    if (series == campaign->bare)
        snprintf(run.name, sizeof run.name, "bare-%zu", series->trial_count + 1);
    else
        snprintf(run.name, sizeof run.name, "result%td-%s-%zu", series - campaign->series + 1,
                 campaign->program ? "program" : series->subject, series->trial_count + 1);
    if (launch_recorded(runner, series, &run) == 0 &&
        read_trial(campaign, series, &run.sandbox) == 0)
        series->trial_count++;
    else
        series->failed = runner_tell_failure(runner, &run, &series->failure);
    runner_clear_up(runner, &run);
}

/* A program has one bare launch a round, whose place among the monitored ones keeps moving. */
static enum launch_status run_rounds(struct runner *runner)
{
    const struct campaign *campaign = runner->campaign;
    size_t width = campaign->series_count + (campaign->bare != NULL), failures = 0;
    size_t launch_count = width * campaign->rounds;
    for (size_t launch = 0; launch < launch_count; launch = ++runner->launches_done) {
        runner->done = (double)launch / (double)launch_count / (campaign->switches ? 2 : 1);
        size_t turn = campaign->bare ? launch + launch / width + width - 1 : launch;
        struct series *series = &campaign->series[turn % width];
        if (runner_interruption() || failures == campaign->series_count ||
            (campaign->bare && campaign->bare->failed))
            break;
        if (!series->failed) {
            add_trial(runner, series);
            failures += series->failed;
        }
    }
    return failures ? LAUNCH_FAILED : LAUNCH_DONE;
}

/* A program's launch counts only with the bare one of its round. */
static void pair_trials(struct campaign *campaign)
{
    const struct series *bare = campaign->bare;
    for (size_t index = 0; index < campaign->series_count; index++) {
        struct series *series = &campaign->series[index];
        if (bare && series->trial_count > bare->trial_count)
            series->trial_count = bare->trial_count;
        for (size_t round = 0; bare && round < series->trial_count; round++)
            series->trials[round].bare_s = bare->trials[round].bare_s;
        campaign->measured |= series->trial_count > 0;
    }
}

static void take_truth_from_switching(struct campaign *campaign)
{
    for (size_t index = 0; campaign->switches && index < campaign->series_count; index++) {
        struct series *series = &campaign->series[index];
        const struct weighing *weighing = series->weighing;
        bool is_switched = weighing->is_switched && weighing->switched_count;
        for (size_t round = 0; is_switched && round < series->trial_count; round++)
            evidence_add_switching(&series->trials[round], weighing_percent_of_probes(weighing));
        if (!is_switched && *weighing->reason && series->trial_count)
            doubts_add(&series->doubts, "launches", WEIGHING_NOT_SWITCHED, weighing->reason);
    }
}

static int prepare_series(struct campaign *campaign, struct error *error)
{
    size_t width = campaign->program ? 1 : campaign->workload_count;
    size_t count = campaign->monitor_count * width;
    if (!(campaign->series = calloc(count + 1, sizeof *campaign->series)))
        return error_set(error, "out of memory");
    campaign->series_count = count;
    for (size_t index = 0; index < count + (campaign->program != NULL); index++) {
        struct series *series = &campaign->series[index];
        if (index == count)
            campaign->bare = series;
        series->monitor = index < count ? campaign->monitors[index / width]
                                        : spec_create(campaign->of_orders     ? "order"
                                                      : campaign->weighs_only ? "none"
                                                                              : "null",
                                                      error);
        series->subject =
            campaign->program ? campaign->program[0] : campaign->workloads[index % width];
        series->weighing = campaign->switches && index < count ? weighing_create() : NULL;
        series->trials = calloc(campaign->rounds, sizeof *series->trials);
        series->orders = (struct order **)calloc(campaign->rounds, sizeof(struct order *));
        if (!series->monitor || !series->trials || !series->orders ||
            (campaign->switches && index < count && !series->weighing))
            return error_set(error, "out of memory");
    }
    return 0;
}

static struct launcher *create_launcher(const struct campaign *campaign, struct error *error)
{
    struct launcher_tool tools[CAMPAIGN_MAX_MONITORS] = {{0}};
    for (size_t index = 0; index < campaign->monitor_count; index++)
        if (campaign->monitors[index]->foreign == SPEC_FOREIGN_PRELOAD)
            tools[index].preloaded = campaign->monitors[index]->foreign_text;
    return launcher_create(campaign->mpiexec, campaign->program ? *campaign->program : NULL, tools,
                           campaign->monitor_count, error);
}

enum launch_status campaign_run(struct campaign *campaign, const struct observer *observer)
{
    struct error error;
    struct runner runner = {.campaign = campaign, .observer = observer};
    enum launch_status status = LAUNCH_REFUSED;
    if (!campaign->limit_s)
        campaign->limit_s =
            campaign->program ? PROGRAM_PATIENCE_S : TWIN_PATIENCE_S + campaign->twin_ms / 1000;
    if (!(campaign->launcher = create_launcher(campaign, &error))) {
        status = observer_fail(observer, LAUNCH_FAILED, "%s", error.text);
    } else if (prepare_series(campaign, &error) < 0 || runner_open(&runner, &error) < 0) {
        observer_tell(observer, NOTICE_FAILURE, "%s", error.text);
    } else {
        status = campaign->weighs_only ? LAUNCH_DONE : run_rounds(&runner);
        pair_trials(campaign);
        if (campaign->switches && (campaign->weighs_only || campaign->measured) &&
            scale_weigh(&runner) < 0)
            status = LAUNCH_FAILED;
        take_truth_from_switching(campaign);
        runner_close(&runner);
    }
    if (runner_interruption())
        return observer_fail(observer, LAUNCH_FAILED, "interrupted (%s)",
                             strsignal(runner_interruption()));
    return status;
}

void campaign_clear(struct campaign *campaign)
{
    for (size_t index = 0; index < campaign->series_count + (campaign->bare != NULL); index++) {
        struct series *series = &campaign->series[index];
        for (size_t round = 0; series->orders && round < campaign->rounds; round++)
            order_destroy(series->orders[round]);
        free((void *)series->orders);
        free(series->trials);
        weighing_destroy(series->weighing);
    }
    if (campaign->bare)
        spec_destroy((struct spec *)campaign->bare->monitor);
    for (size_t index = 0; index < campaign->monitor_count; index++)
        spec_destroy(campaign->monitors[index]);
    free(campaign->series);
    launcher_destroy(campaign->launcher);
}
