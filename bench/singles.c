/* The tail: repetitions timed one at a time, summed up in a histogram. */
#include "bench/passes.h"

#include <stdlib.h>

enum {
    MOST_IN_BLOCK = 256,
    STEP_BITS = 5, /* 32 bins to a power of two: 3% wide */
    BINS = 64 << STEP_BITS,
    LEAST_FOR_QUANTILE = 200,
};

struct histogram {
    uint64_t count, most_ticks;
    uint32_t bins[BINS];
};

static void histogram_add(struct histogram *histogram, uint64_t ticks)
{
    unsigned shift = (unsigned)(63 - STEP_BITS - __builtin_clzll(ticks | 1 << STEP_BITS));
    histogram->bins[(shift << STEP_BITS) + (ticks >> shift)]++;
    histogram->count++;
    if (ticks > histogram->most_ticks)
        histogram->most_ticks = ticks;
}

static double histogram_quantile_ticks(const struct histogram *histogram, double fraction)
{
    if (histogram->count < LEAST_FOR_QUANTILE)
        return NAN;
    unsigned bin = 0;
    for (uint64_t below = histogram->bins[0]; (double)below < fraction * (double)histogram->count;)
        below += histogram->bins[++bin];
    unsigned shift = bin >> STEP_BITS ? (bin >> STEP_BITS) - 1 : 0;
    return ldexp(bin - (shift << STEP_BITS) + 0.5, (int)shift);
}

static void time_block(struct task *task, unsigned count, struct histogram *histogram)
{
    uint64_t stamps[MOST_IN_BLOCK + 1];
    struct cpu_usage usage = cpu_usage_now();
    PMPI_Barrier(task->team);
    task_repeat(task, 1);
    stamps[0] = session_ticks(task->session);
    for (unsigned index = 1; index <= count; index++) {
        task_repeat(task, 1);
        stamps[index] = session_ticks(task->session);
    }
    int preempted = cpu_usage_preempted(usage);
    PMPI_Allreduce(MPI_IN_PLACE, &preempted, 1, MPI_INT, MPI_LOR, task->team);
    for (unsigned index = 0; index < count && !preempted; index++)
        histogram_add(histogram, stamps[index + 1] - stamps[index]);
}

json_t *singles_measure(struct task *task, struct pace pace, double budget_ns)
{
    static const char *const keys[] = {[ARM_BARE] = "bare", [ARM_MONITORED] = "monitored"};
    struct histogram *histograms = session_allocate(2, sizeof *histograms);
    struct quota quota = {budget_ns, .least = 1, .most = 1000};
    unsigned count = pace.repetitions < MOST_IN_BLOCK / 2 ? 2 * pace.repetitions : MOST_IN_BLOCK;
    for (unsigned batch; (batch = quota_next(&quota, task));)
        for (unsigned block = 0; block < 2 * batch; block++) {
            task->api = &task->session->arms[block % 2];
            time_block(task, count, &histograms[block % 2]);
        }
    json_t *singles = json_object();
    for (enum arm arm = ARM_BARE; arm <= ARM_MONITORED; arm++) {
        const struct histogram *histogram = &histograms[arm];
        double ticks_per_ns = task->session->ticks_per_ns;
        json_t *figures = json_object();
        document_set_count(figures, "count", histogram->count);
        document_set_number(figures, "p99_ns",
                            histogram_quantile_ticks(histogram, 0.99) / ticks_per_ns);
        document_set_number(figures, "longest_ns",
                            histogram->count ? (double)histogram->most_ticks / ticks_per_ns : NAN);
        json_object_set_new(singles, keys[arm], figures);
    }
    free(histograms);
    return singles;
}
