/* From the sums on the replay's lines to the estimates of findings. */
#ifndef MPITARE_ANALYSIS_EXPLAIN_ESTIMATES_H
#define MPITARE_ANALYSIS_EXPLAIN_ESTIMATES_H

#include "analysis/explain/totals.h"

/* Either end of the run's interval may give the larger figure. */
static inline struct estimate estimate_of(const double *ns)
{
    double low_ns = fmin(fmin(ns[LINE_LOW], ns[LINE_HIGH]), ns[LINE_BEST]);
    double high_ns = fmax(fmax(ns[LINE_LOW], ns[LINE_HIGH]), ns[LINE_BEST]);
    return (struct estimate){ns[LINE_BEST] * SECONDS,
                             fmin(fmax(low_ns, 0), ns[LINE_BEST]) * SECONDS, high_ns * SECONDS};
}

/* Where dependencies are missing, the correction may be anything from none to twice as large. */
static inline struct estimate estimate_timing(const struct correction *correction,
                                              const struct timing *timing, double error_s)
{
    struct estimate estimate = estimate_of(timing->net_ns);
    error_s += correction->unsure_share * fabs(timing->gross_ns * SECONDS - estimate.value);
    estimate.low = fmin(fmax(estimate.low - error_s, 0), estimate.low);
    /* However wrong the clocks, all threads together have no more time than this. */
    double all_s = (double)correction->model->recording->stream_count * correction->net_high_s;
    estimate.high = fmax(fmin(estimate.high + error_s, all_s), estimate.high);
    return estimate;
}

static inline bool is_monitor_made(struct estimate net_s, double gross_s)
{
    return net_s.value < VANISHED_SHARE * gross_s && net_s.high < SURELY_VANISHED_SHARE * gross_s;
}

static inline void add_lines(double *sum_ns, const double *ns, double share)
{
    FOR_EACH_LINE (line)
        sum_ns[line] += share * ns[line];
}

static inline void add_timing(struct timing *sum, const struct timing *timing)
{
    add_lines(sum->net_ns, timing->net_ns, 1);
    sum->gross_ns += timing->gross_ns;
}

static inline void add_estimate(struct estimate *sum, struct estimate estimate)
{
    sum->value += estimate.value;
    sum->low += estimate.low;
    sum->high += estimate.high;
}

/* The part that lies on the critical path is as uncertain as the whole, `whole_ns`. */
static inline void add_path_lines(double *sum_ns, double path_ns, const double *whole_ns)
{
    FOR_EACH_LINE (line)
        sum_ns[line] +=
            whole_ns[LINE_BEST] > 0 ? path_ns * whole_ns[line] / whole_ns[LINE_BEST] : path_ns;
}

/* Falling by size; then by place, so that the order never depends on a hash. */
static inline int compare_sizes(double a_s, double b_s, const struct place *a,
                                const struct place *b)
{
    if (a_s != b_s)
        return a_s > b_s ? -1 : 1;
    return place_compare(a, b);
}

#endif
