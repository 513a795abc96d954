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

static void share_overhead(struct score *score, struct estimate percent)
{
    double gauge_share = score->gauge_percent.value / score->overhead_percent.value;
    score->overhead_percent = percent;
    score->tool_percent = as_percent(percent, 100 / (1 - gauge_share));
    score->gauge_percent = as_percent(percent, 100 / gauge_share);
    widen(&score->net_error_percent, (percent.high - percent.low) / 2);
    widen(&score->bare_s,
          score->bare_s.value * (percent.high - percent.low) / 2 / (100 + percent.value));
}

/* One error is in every launch's truth, so their scatter does not show it. */
static void allow_for_shared_truth(struct score *score, double noise,
                                   const double *slowings_percent, size_t count)
{
    struct stats_summary slowing = stats_summarize(slowings_percent, count);
    slowing.standard_error *= sqrt((double)count + 1);
    score->slowing_percent = stats_interval(slowing, STATS_CONFIDENCE);
    widen(&score->slowing_percent, noise * (100 + slowing.mean));
    widen(&score->removed_percent, noise * score->removed_percent.value);
    widen(&score->subtracted_percent, noise * score->subtracted_percent.value);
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
    if (trials->is_switched)
        share_overhead(&score, trials->switched_percent);
    if (trials->is_switched && !score.too_noisy)
        allow_for_shared_truth(&score, noise, figures[SLOWING], count);
    return score;
}
