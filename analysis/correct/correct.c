#include "analysis/correct/correct.h"

#include "analysis/correct/cautions.h"
#include "analysis/correct/function_sums.h"
#include "analysis/correct/hooks.h"
#include "analysis/correct/net_recording.h"
#include "analysis/correct/slowing.h"
#include "analysis/recording/format.h"
#include "analysis/recording/profile.h"
#include "analysis/recording/sharing.h"
#include "core/base/spec.h"

#include <stdlib.h>
#include <string.h>

struct weighing {
    struct recording *recording;
    const struct correction_options *options;
    struct correction *correction;
    struct function_totals functions;
    struct net_recording *net;
    struct flips flips;
};

/* If a small call goes on long after its one need was met, it or its partner had lost its core. */
static __attribute__((noinline)) void note_stall(struct correction *correction,
                                                 const struct replayed_call *event)
{
    const struct step *step = event->step;
    const struct model *model = correction->model;
    double rest_ns = step_leave_ns(step) - step->entry->gross_ns - event->gross_wait_ns;
    if (rest_ns <= STALL_NS || !(event->gross_cause->flags & EDGE_REQUIRED) || step->polling ||
        step->call->operation_count > 2 || step->call->operations->bytes > SMALL_BYTES ||
        event->gross_cause->bytes > SMALL_BYTES ||
        rest_ns < STALL_LATENCIES * model->links[model->several_hosts].least_latency_ns)
        return;
    correction->ranks[step->rank].stalled_s += rest_ns * SECONDS;
    correction->ranks[step->rank].stalls++;
}

static void on_call(void *context, const struct replayed_call *event)
{
    struct weighing *weighing = context;
    const struct call *call = event->call;
    function_sums_add(&weighing->functions, call->operations->function, call->count,
                      call_gross_ns(call),
                      event->net_leave_ns - event->net_enter_ns - event->net_between_ns);
    if (weighing->net)
        net_recording_add(weighing->net, event);
    if (event->needed_ns && call->leave_ns - call->enter_ns > STALL_NS)
        note_stall(weighing->correction, event);
    for (size_t index = 0; index < replayed_message_count(event); index++)
        if (event->step->messages[index]->contested)
            flips_add(&weighing->flips, event, event->step->messages[index]);
}

static void on_progress(void *context, double done)
{
    const struct correction_options *options = ((struct weighing *)context)->options;
    if (options->progress)
        options->progress(options->context, done);
}

static void add_lifecycle(struct weighing *weighing, size_t rank, const struct lifecycle *call,
                          double *monitor_s)
{
    if (!call->entered || call->implied)
        return;
    double gross_ns = call->leave_ns - call->enter_ns;
    function_sums_add(&weighing->functions, call->function, 1, gross_ns,
                      gross_ns - call->monitor_ns);
    if (!weighing->functions.out_of_memory)
        weighing->functions.items[call->function].outside_run = true;
    weighing->correction->ranks[rank].calls++;
    *monitor_s = fmax(*monitor_s, call->monitor_ns * SECONDS);
}

/*
 * Where dependencies are missing, it is only sure that at most every probe was waited for. Each
 * fault counts by its share of all dependencies, and by the time that was spent waiting in it.
 */
static void allow_for_faults(struct correction *correction)
{
    const struct match_counts *counts = &correction->replay->counts;
    double all_probes_s = 0, unmatched_s = 0;
    for (size_t index = 0; index < correction->rank_count; index++) {
        all_probes_s += correction->ranks[index].probes_s;
        unmatched_s = fmax(unmatched_s, correction->replay->ranks[index].unmatched_ns * SECONDS);
    }
    uint64_t faults = counts->unmatched + counts->unmatched_collectives + counts->mismatched +
                      counts->guessed + counts->threaded_guesses;
    uint64_t whole = counts->messages + counts->collectives - counts->unmatched_collectives;
    double unsure = counts->calls_missing ? 1 : fmin((double)faults / (double)(whole + 1), 1);
    double room_s = fmax(correction->net_low_s - (correction->gross_s - all_probes_s), 0);
    correction->unsure_share = unsure;
    correction->net_low_s -= fmin(unsure * room_s + unmatched_s, room_s);
    correction->net_high_s += unsure * fmax(correction->gross_s - correction->net_high_s, 0);
}

/* `seen_s` is from slowing_spread. */
static void sum_replay(struct correction *correction, double seen_s)
{
    const struct replayed *replay = correction->replay;
    const struct replayed_span span = replayed_span(replay, 0);
    const double start_ns = span.start_ns, *net_ns = span.net_end_ns;
    double subtracted_ns = NAN, lost_probes_s = 0;
    for (size_t index = 0; index < correction->rank_count; index++) {
        const struct matched_rank *rank = &replay->ranks[index];
        struct corrected_rank *sums = &correction->ranks[index];
        sums->calls = rank->calls;
        sums->probes_s = rank->probes_ns * SECONDS;
        sums->gross_s = (rank->end_ns - rank->start_ns) * SECONDS;
        sums->net_s = (replayed_end_ns(replay, 0, index)[LINE_BEST] - rank->start_ns) * SECONDS;
        subtracted_ns = fmax(subtracted_ns, rank->end_ns - rank->probes_ns);
        /* The calls that a ring lost may have been as dense as those that it kept. */
        double lost_s = rank->lost_ns * SECONDS;
        if (lost_s > 0)
            lost_probes_s += lost_s * fmin(sums->probes_s / (sums->gross_s - lost_s), 1);
    }
    correction->gross_s = (span.gross_end_ns - start_ns) * SECONDS;
    correction->net_s = (net_ns[LINE_BEST] - start_ns) * SECONDS;
    correction->subtracted_net_s = (subtracted_ns - start_ns) * SECONDS;
    /* Waits pass the tare on, and its error with it, where the lines' own would hide in them. */
    struct estimate slowing = correction->model->slowing.share;
    seen_s = isnan(seen_s) ? correction->gross_s - correction->net_s : seen_s;
    correction->net_low_s = fmin((net_ns[LINE_LOW] - start_ns) * SECONDS,
                                 correction->gross_s - (1 + slowing.high) * seen_s);
    correction->net_high_s = fmax((net_ns[LINE_HIGH] - start_ns) * SECONDS,
                                  correction->gross_s - (1 + slowing.low) * seen_s);
    allow_for_faults(correction);
    /* The run's start and its end may each be read on a wrong clock. */
    correction->net_low_s -= lost_probes_s + 2 * correction->clock_error_s;
    correction->net_high_s += 2 * correction->clock_error_s;
    correction->replayed = true;
    correction->messages = replay->counts.messages;
    correction->unmatched = replay->counts.unmatched;
    correction->unmatched_collectives = replay->counts.unmatched_collectives;
    correction->unobserved_transfers = replay->unobserved_transfers;
    correction->clock_repairs = replay->counts.repairs;
    correction->largest_repair_s = replay->counts.largest_repair_ns * SECONDS;
}

/* The run under the tool alone keeps each probe, less the gauge's own part of it. */
static void put_tool_on(void *context, const struct step *step, double *before_ns, double *after_ns)
{
    const struct model *model = ((const struct correction *)context)->model;
    const struct recording *recording = model->recording;
    const struct call *call = step->call;
    double half_ns = (double)call->count * recording->ranks[step->rank].gauge_ns / 2;
    FOR_EACH_LINE (line) {
        double own_ns = half_ns * (1 + GAUGE_ERROR * ((int)line - LINE_BEST));
        before_ns[line] = (1 + model->slowing.share.value) * (call_before_ns(call) - own_ns);
        after_ns[line] = (1 + model->slowing.share.value) * (call_after_ns(call) - own_ns);
    }
    /* A wait ends, on average, halfway through a poll's probe. */
    if (step->polling && step->polling->site_count)
        FOR_EACH_LINE (line)
            after_ns[line] += (before_ns[line] + after_ns[line]) / 2;
}

static void put_hooks_on(void *context, uint32_t rank, const struct hooks *hooks, double *lines_ns)
{
    const struct model *model = ((const struct correction *)context)->model;
    double own_ns = model->recording->ranks[rank].hooks_gauge_share * hooks->tare_ns;
    FOR_EACH_LINE (line)
        lines_ns[line] = (1 + model->slowing.share.value) *
                         (hooks->tare_ns - own_ns * (1 + GAUGE_ERROR * ((int)line - LINE_BEST)));
}

/* NaN if that of some rank is not known. */
static double total_gauge_ns(const struct recording *recording)
{
    double ns = 0;
    for (size_t rank = 0; rank < recording->rank_count; rank++)
        ns += recording->ranks[rank].present ? recording->ranks[rank].gauge_ns : 0;
    return ns;
}

static struct estimate replayed_gauge_s(const struct replayed *replay)
{
    struct replayed_span span = replayed_span(replay, 1);
    return (struct estimate){(span.gross_end_ns - span.net_end_ns[LINE_BEST]) * SECONDS,
                             (span.gross_end_ns - span.net_end_ns[LINE_LOW]) * SECONDS,
                             (span.gross_end_ns - span.net_end_ns[LINE_HIGH]) * SECONDS};
}

static int share_weighing(struct weighing *weighing, struct error *error)
{
    struct recording *recording = weighing->recording;
    struct corrected_rank *ranks = weighing->correction->ranks;
    return function_sums_share(&weighing->functions, recording, error) ||
                   flips_share(&weighing->flips, recording->workers, error)
               ? -1
               : recording_share_ranks(recording, ranks, sizeof *ranks, error);
}

static int weigh_trace(struct weighing *weighing, struct error *error)
{
    struct recording *recording = weighing->recording;
    const struct correction_options *options = weighing->options;
    struct correction *correction = weighing->correction;
    if (options->output && !(weighing->net = net_recording_create(recording, options->output,
                                                                  options->replace, error)))
        return -1;
    struct replay_observer observer = {weighing, .call = on_call, .progress = on_progress,
                                       .next = options->observer};
    const struct scenario scenarios[] = {
        {0}, {put_tool_on, .context = correction, .hooks = put_hooks_on}};
    bool gauged = total_gauge_ns(recording) + correction->regions->sums.gauge_ns > 0;
    weighing->flips.rank_count = recording->rank_count;
    double seen_s = NAN;
    if ((correction->model = model_fit(recording, options->table, error)) &&
        !slowing_spread(correction->model, recording, &seen_s, error))
        correction->replay = replay_run(recording, correction->model, gauged ? scenarios : NULL, 2,
                                        &observer, error);
    int result = correction->replay ? 0 : -1;
    if (!result && weighing->flips.out_of_memory)
        result = error_set(error, "out of memory");
    if (!result && recording->workers)
        result = share_weighing(weighing, error);
    if (!result && weighing->net)
        result = net_recording_finish(weighing->net, correction->replay, error);
    if (!result)
        sum_replay(correction, seen_s);
    if (!result && gauged)
        correction->gauge_s = replayed_gauge_s(correction->replay);
    net_recording_destroy(weighing->net);
    flips_clear(&weighing->flips);
    return result;
}

/*
 * Every probe may have hidden in a wait, or every probe may have delayed everyone; and no rank can
 * end before its own work is done. The estimate takes off the mean rank's probes.
 */
static void bound_run(struct correction *correction, const struct profile *profile)
{
    double probes_s = 0, error_s = 0, work_s = 0, most_s = 0;
    size_t threads = 0;
    for (size_t index = 0; index < correction->rank_count; index++) {
        const struct profile_rank *rank = &profile->ranks[index];
        threads += profile->detail ? correction->ranks[index].threads : 1;
        probes_s += rank->probes_ns * SECONDS;
        error_s += rank->error_ns * SECONDS;
        most_s = fmax(most_s, (rank->wall_ns - rank->probes_ns) * SECONDS);
        if (profile->detail == DETAIL_PROFILE)
            work_s = fmax(work_s, (rank->wall_ns - rank->mpi_ns - rank->hooks_ns - rank->error_ns) *
                                      SECONDS);
    }
    if (!isnan(correction->slowing.value)) {
        error_s += (correction->slowing.high - correction->slowing.value) * probes_s;
        probes_s *= 1 + correction->slowing.value;
    }
    double gross_s = correction->gross_s = profile->gross_ns * SECONDS;
    if (isnan(gross_s)) {
        correction->net_s = correction->net_low_s = correction->net_high_s = NAN;
        correction->subtracted_net_s = NAN;
        return;
    }
    correction->subtracted_net_s = most_s;
    correction->net_low_s = fmax(gross_s - probes_s - error_s, work_s);
    correction->net_high_s = threads > 1 ? gross_s : fmin(gross_s - probes_s + error_s, gross_s);
    correction->net_s = fmax(gross_s - probes_s / (double)threads, correction->net_low_s);
}

static int weigh_sums(struct weighing *weighing, struct error *error)
{
    struct correction *correction = weighing->correction;
    if (weighing->options->output)
        return error_set(error,
                         "%s: only a trace can be written as a net recording, and this holds the "
                         "sums of '%s'; --format csv or json gives its net times",
                         weighing->recording->path, weighing->recording->monitor);
    struct profile *profile = profile_create(weighing->recording, 0, NULL, NULL, error);
    struct profile *merged = profile ? profile_merge(profile, 0, error) : NULL;
    for (size_t index = 0; merged && index < merged->row_count; index++) {
        const struct profile_row *row = merged->rows[index];
        double gross_ns = profile_gross_ns(merged, row).value;
        if (!row->outside_run)
            function_sums_add(&weighing->functions, row->function, row->calls, gross_ns,
                              gross_ns < row->probes_ns ? 0 : gross_ns - row->probes_ns);
    }
    if (merged)
        hooks_add_to_profile(correction->regions, profile);
    for (size_t index = 0; merged && index < correction->rank_count; index++) {
        const struct profile_rank *rank = &profile->ranks[index];
        const struct rank_info *info = &weighing->recording->ranks[index];
        struct corrected_rank *sums = &correction->ranks[index];
        sums->calls =
            rank->calls - info->start.entered - (info->stop.entered && !info->stop.implied);
        sums->gross_s = rank->wall_ns * SECONDS;
        sums->probes_s = rank->probes_ns * SECONDS;
        sums->net_s = NAN;
    }
    if (merged)
        bound_run(correction, profile);
    int result = merged ? 0 : -1;
    profile_destroy(merged);
    profile_destroy(profile);
    return result;
}

static int weigh(struct weighing *weighing, struct error *error)
{
    struct recording *recording = weighing->recording;
    struct correction *correction = weighing->correction;
    correction->complete = recording->complete;
    correction->rank_count = recording->rank_count;
    correction->init_monitor_s = correction->finalize_monitor_s = NAN;
    correction->slowing =
        model_slowing(recording, weighing->options->table, recording->label, recording->monitor);
    if (total_gauge_ns(recording) != 0)
        correction->gauge_s = ESTIMATE_UNKNOWN;
    for (size_t rank = 0; rank < recording->rank_count; rank++) {
        correction->ranks[rank].threads = recording->ranks[rank].stream_count;
        correction->clock_error_s =
            fmax(correction->clock_error_s, recording->ranks[rank].clock_error_ns * SECONDS);
    }
    if (!(correction->regions = recording_regions(recording, error)))
        return -1;
    bool has_sums =
        recording->detail ? recording->detail < DETAIL_TRACE : recording_is_sampled(recording);
    if (has_sums ? weigh_sums(weighing, error) : weigh_trace(weighing, error))
        return -1;
    for (size_t rank = 0; rank < recording->rank_count; rank++) {
        add_lifecycle(weighing, rank, &recording->ranks[rank].start, &correction->init_monitor_s);
        add_lifecycle(weighing, rank, &recording->ranks[rank].stop,
                      &correction->finalize_monitor_s);
    }
    if (function_sums_list(&weighing->functions, recording, correction, error))
        return -1;
    if (correction->net_low_s < 0)
        correction->net_low_s = 0;
    correction->tare_s = correction->gross_s - correction->net_s;
    cautions_find(correction, recording, weighing->options->table, &weighing->flips);
    hooks_doubt(correction, recording);
    return 0;
}

/* A program that only opens and closes MPI leaves no stream under any monitor. */
static bool keeps_calls(const char *monitor)
{
    static const enum strategy_id keepers[] = {STRATEGY_count, STRATEGY_profile, STRATEGY_sample,
                                               STRATEGY_trace, STRATEGY_regions};
    struct error ignored;
    struct spec *spec = spec_create(monitor, &ignored);
    bool keeps = !spec || spec->foreign;
    for (size_t layer = 0; spec && layer < spec->layer_count; layer++)
        for (size_t index = 0; index < sizeof keepers / sizeof *keepers; index++)
            keeps |= spec->layers[layer].strategy == keepers[index];
    spec_destroy(spec);
    return keeps;
}

struct correction *correction_create(struct recording *recording,
                                     const struct correction_options *options, struct error *error)
{
    static const struct correction_options defaults;
    options = options ? options : &defaults;
#define FORMAT(name)                                                                               \
    if (recording->format == &name##_format)                                                       \
        return name##_correct(recording, options, error);
#include "analysis/recording/formats.def"
#undef FORMAT
    return correction_weigh(recording, options, error);
}

struct correction *correction_weigh(struct recording *recording,
                                    const struct correction_options *options, struct error *error)
{
    if (!recording->stream_count && !keeps_calls(recording->monitor) &&
        !recording_is_sampled(recording)) {
        if (recording_check_sampling(recording, error))
            error_format_place(error, "%s holds no calls and no samples", recording->path);
        else
            error_format(error,
                         "%s: '%s' records no calls, so there is nothing to correct; put trace+ in "
                         "front of it",
                         recording->path, recording->monitor);
        return NULL;
    }
    struct correction *correction = calloc(1, sizeof *correction);
    if (correction)
        correction->ranks = calloc(recording->rank_count, sizeof *correction->ranks);
    struct weighing weighing = {recording, options, .correction = correction};
    int result = correction && correction->ranks ? weigh(&weighing, error)
                                                 : error_set(error, "out of memory");
    free(weighing.functions.items);
    if (result)
        correction_destroy(correction);
    return result ? NULL : correction;
}

void correction_destroy(struct correction *correction)
{
    if (!correction)
        return;
    model_destroy(correction->model);
    replayed_destroy(correction->replay);
    regions_destroy(correction->regions);
    free(correction->ranks);
    free(correction->functions);
    free(correction);
}
