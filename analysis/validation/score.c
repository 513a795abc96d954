#include "analysis/validation/score.h"

#include "analysis/stats/stats.h"

#include <gsl/gsl_cdf.h>

static const double tolerable_noise = 1.0 / 3;

struct trial_score score_trial(const struct trial *trial)
{
    double overhead_s = trial->gross_s - trial->bare_s;
    double outside_s = fmax(trial->net_s.low - trial->bare_s, trial->bare_s - trial->net_s.high);
    return (struct trial_score){
        .overhead_s = {overhead_s, overhead_s - trial->noise_s, overhead_s + trial->noise_s},
        .removed_percent = 100 * (trial->gross_s - trial->net_s.value) / overhead_s,
        .subtracted_percent = 100 * (trial->gross_s - trial->subtracted_net_s) / overhead_s,
        .half_width_percent = 50 * (trial->net_s.high - trial->net_s.low) / fabs(overhead_s),
        .held = outside_s <= 0,
        .held_within_noise = outside_s <= trial->noise_s,
    };
}

struct estimate score_median(double *values, size_t count)
{
    for (size_t index = 0; index < count; index++)
        if (isnan(values[index]))
            return ESTIMATE_UNKNOWN;
    double median = stats_median(values, count);
    if (count < 2)
        return (struct estimate){median, NAN, NAN};
    unsigned outside = 0;
    while (2 * gsl_cdf_binomial_P(outside + 1, 0.5, (unsigned)count) <= 1 - STATS_CONFIDENCE)
        outside++;
    return (struct estimate){median, values[outside], values[count - 1 - outside]};
}

enum figure {
    BARE,
    GROSS,
    NET,
    NET_BELOW,
    NET_ABOVE,
    OVERHEAD,
    TOOL,
    GAUGE,
    NET_ERROR,
    REMOVED,
    SUBTRACTED,
    SLOWING,
    HALF_WIDTH,
    NOISE,
    RELATIVE_NOISE,
    FIGURE_COUNT
};

static struct estimate as_percent(struct estimate part, double whole)
{
    return (struct estimate){100 * part.value / whole, 100 * part.low / whole,
                             100 * part.high / whole};
}

static void widen(struct estimate *estimate, double margin)
{
    estimate->low = estimate->value - hypot(fmax(estimate->value - estimate->low, 0), margin);
    estimate->high = estimate->value + hypot(fmax(estimate->high - estimate->value, 0), margin);
}

/* One error is in every launch's truth, so their scatter does not show it. */
static void allow_for_shared_truth(struct score *score, double noise_s)
{
    double points = 100 * noise_s / score->bare_s.value, overhead = score->overhead_percent.value;
    widen(&score->bare_s, noise_s);
    widen(&score->overhead_percent, points);
    widen(&score->tool_percent, points * score->tool_percent.value / overhead);
    widen(&score->gauge_percent, points * score->gauge_percent.value / overhead);
    widen(&score->net_error_percent, points);
    widen(&score->removed_percent, points * score->removed_percent.value / overhead);
    widen(&score->subtracted_percent, points * score->subtracted_percent.value / overhead);
    widen(&score->slowing_percent, points * (100 + score->slowing_percent.value) / overhead);
}

static struct estimate for_one_more(const double *values, size_t count)
{
    struct stats_summary summary = stats_summarize(values, count);
    summary.standard_error *= sqrt((double)count + 1);
    return stats_interval(summary, STATS_CONFIDENCE);
}

struct score score_trials(const struct trial *trials, size_t count)
{
    struct score score = {.slowing_percent = ESTIMATE_UNKNOWN};
    double figures[FIGURE_COUNT][SCORE_MAX_TRIALS] = {{0}};
    for (size_t index = 0; index < count; index++) {
        const struct trial *trial = &trials[index];
        struct trial_score own = score_trial(trial);
        figures[BARE][index] = trial->bare_s;
        figures[GROSS][index] = trial->gross_s;
        figures[NET][index] = trial->net_s.value;
        figures[NET_BELOW][index] = trial->net_s.value - trial->net_s.low;
        figures[NET_ABOVE][index] = trial->net_s.high - trial->net_s.value;
        figures[OVERHEAD][index] = own.overhead_s.value;
        figures[GAUGE][index] = own.overhead_s.value * trial->gauge_share;
        figures[TOOL][index] = own.overhead_s.value - figures[GAUGE][index];
        figures[NET_ERROR][index] = trial->net_s.value - trial->bare_s;
        figures[REMOVED][index] = own.removed_percent;
        figures[SUBTRACTED][index] = own.subtracted_percent;
        figures[SLOWING][index] =
            100 * ((1 + trial->slowing_share) * 100 / own.removed_percent - 1);
        figures[HALF_WIDTH][index] = own.half_width_percent;
        figures[NOISE][index] = trial->noise_s;
        figures[RELATIVE_NOISE][index] = trial->noise_s / fmax(own.overhead_s.value, 0);
        score.held_count += own.held;
        score.held_within_noise_count += own.held_within_noise;
    }
    score.bare_s = stats_over_launches(figures[BARE], count);
    score.gross_s = stats_over_launches(figures[GROSS], count);
    score.net_s = stats_over_launches(figures[NET], count);
    score.net_s.low -= stats_mean(figures[NET_BELOW], count);
    score.net_s.high += stats_mean(figures[NET_ABOVE], count);
    score.overhead_percent =
        as_percent(stats_over_launches(figures[OVERHEAD], count), score.bare_s.value);
    score.tool_percent = as_percent(stats_over_launches(figures[TOOL], count), score.bare_s.value);
    score.gauge_percent =
        as_percent(stats_over_launches(figures[GAUGE], count), score.bare_s.value);
    score.net_error_percent =
        as_percent(stats_over_launches(figures[NET_ERROR], count), score.bare_s.value);
    score.removed_percent = score_median(figures[REMOVED], count);
    score.subtracted_percent = score_median(figures[SUBTRACTED], count);
    score.half_width_percent = score_median(figures[HALF_WIDTH], count).value;

    /* A twin's overhead may truly differ between launches: only its own noise counts against it. */
    double noise = score_median(figures[RELATIVE_NOISE], count).value;
    if (isnan(noise))
        noise = (score.overhead_percent.high - score.overhead_percent.value) /
                fmax(score.overhead_percent.value, 0);
    score.too_noisy = !(noise <= tolerable_noise);
    if (trials->is_switched && !score.too_noisy)
        score.slowing_percent = for_one_more(figures[SLOWING], count);
    if (trials->is_switched)
        allow_for_shared_truth(&score, stats_mean(figures[NOISE], count));
    return score;
}
