#include "analysis/explain/balance.h"

#include "analysis/explain/estimates.h"
#include "analysis/explain/steps.h"
#include "analysis/explain/what_if.h"

#include <stdlib.h>

/* All ranks' computation in the run, in a step, or between two places. */
struct load {
    struct timing sum, most; /* `most` is of one rank */
    uint32_t rank, gross_rank;
    double path_ns[LINE_COUNT];
    const struct work_totals *piece; /* of a step, one of its most uneven stretch */
    double piece_excess_ns;
};

struct balance {
    const struct totals *totals;
    const struct correction *correction;
    double rank_count; /* of which anything is known */
    bool by_path;      /* false where threads or missing messages keep work off the path */
    struct load whole;
    struct map steps, stretches, rank_steps;
};

static void add_rank(struct load *load, uint32_t rank, const struct timing *work)
{
    add_timing(&load->sum, work);
    if (work->net_ns[LINE_BEST] > load->most.net_ns[LINE_BEST])
        load->rank = rank;
    if (work->gross_ns > load->most.gross_ns)
        load->gross_rank = rank;
    FOR_EACH_LINE (line)
        load->most.net_ns[line] = fmax(load->most.net_ns[line], work->net_ns[line]);
    load->most.gross_ns = fmax(load->most.gross_ns, work->gross_ns);
}

static bool add_piece(struct balance *balance, const struct work_totals *piece)
{
    uint32_t rank = piece->calls_at->rank;
    struct map_key ends = {piece->from->number, piece->calls_at->place->number, 0};
    struct load *stretch = map_obtain(&balance->stretches, ends, sizeof *stretch);
    struct load *step = map_obtain(&balance->steps, map_word(piece->step), sizeof *step);
    struct timing *own =
        map_obtain(&balance->rank_steps, (struct map_key){piece->step, rank, 0}, sizeof *own);
    if (!stretch || !step || !own)
        return false;
    stretch->piece = piece;
    add_rank(stretch, rank, &piece->work);
    add_timing(own, &piece->work);
    add_path_lines(stretch->path_ns, piece->path_ns, piece->work.net_ns);
    add_path_lines(step->path_ns, piece->path_ns, piece->work.net_ns);
    add_path_lines(balance->whole.path_ns, piece->path_ns, piece->work.net_ns);
    return true;
}

static const double *pace_ns(const struct balance *balance, const struct load *load)
{
    return balance->by_path ? load->path_ns : load->most.net_ns;
}

static double excess_ns(const struct balance *balance, const struct load *load, size_t line)
{
    return pace_ns(balance, load)[line] - load->sum.net_ns[line] / balance->rank_count;
}

/* That of the one busiest rank, over the whole run. */
static double steady_excess_ns(const struct balance *balance, const struct load *load)
{
    return load->most.net_ns[LINE_BEST] - load->sum.net_ns[LINE_BEST] / balance->rank_count;
}

static bool gather(struct balance *balance)
{
    const struct totals *totals = balance->totals;
    for (size_t number = 1; number <= totals->work_count; number++)
        if (!add_piece(balance, totals->works[number]))
            return false;
    for (uint32_t rank = 0; rank < totals->recording->rank_count; rank++)
        add_rank(&balance->whole, rank, &totals->rank_work[rank]);
    /* Where a rank is the whole path, the two differ only by rounding. */
    balance->by_path =
        balance->whole.path_ns[LINE_BEST] + 1 > balance->whole.most.net_ns[LINE_BEST];
    for (size_t at = 0; at < balance->rank_steps.capacity; at++) {
        const struct map_entry *entry = &balance->rank_steps.entries[at];
        struct load *step = entry->value ? map_get(&balance->steps, map_word(entry->key.a)) : NULL;
        if (step)
            add_rank(step, (uint32_t)entry->key.b, entry->value);
    }
    for (size_t at = 0; at < balance->stretches.capacity; at++) {
        const struct load *stretch = balance->stretches.entries[at].value;
        struct load *step =
            stretch ? map_get(&balance->steps, map_word(stretch->piece->step)) : NULL;
        if (step &&
            (!step->piece || excess_ns(balance, stretch, LINE_BEST) > step->piece_excess_ns)) {
            step->piece = stretch->piece;
            step->piece_excess_ns = excess_ns(balance, stretch, LINE_BEST);
        }
    }
    return true;
}

/* `tare_ns` is what the monitor added to it. */
static struct imbalance imbalance_of(const struct balance *balance, const struct load *load,
                                     double tare_ns)
{
    const double *leader_ns = pace_ns(balance, load), *sum_ns = load->sum.net_ns;
    struct timing excess;
    /* The leading rank's error may go one way, and the others' the other way. */
    FOR_EACH_LINE (line)
        excess.net_ns[line] =
            fmax(leader_ns[line] -
                     (sum_ns[LINE_HIGH - line] - leader_ns[LINE_HIGH - line] + leader_ns[line]) /
                         balance->rank_count,
                 0);
    excess.gross_ns = fmax(excess.net_ns[LINE_BEST] + tare_ns, 0);
    struct estimate net_s = estimate_timing(balance->correction, &excess, 0);
    return (struct imbalance){
        .rank = load->rank,
        .gross_rank = load->gross_rank,
        .in_turn = steady_excess_ns(balance, load) < excess.net_ns[LINE_BEST] / 2,
        .mean_s = sum_ns[LINE_BEST] * SECONDS / balance->rank_count,
        .net_s = net_s,
        .gross_s = excess.gross_ns * SECONDS,
        .monitor_made = is_monitor_made(net_s, excess.gross_ns * SECONDS),
    };
}

/* The path in gross time is not followed: the monitor lengthened it as much as the run. */
static struct imbalance whole_imbalance(const struct balance *balance)
{
    const struct timing *sum = &balance->whole.sum;
    double mean_tare_ns = (sum->gross_ns - sum->net_ns[LINE_BEST]) / balance->rank_count;
    const struct replayed_span *span = &balance->totals->span;
    double tare_ns = balance->by_path
                         ? span->gross_end_ns - span->net_end_ns[LINE_BEST]
                         : balance->whole.most.gross_ns - balance->whole.most.net_ns[LINE_BEST];
    return imbalance_of(balance, &balance->whole, tare_ns - mean_tare_ns);
}

static struct imbalance step_imbalance(const struct balance *balance, const struct load *step)
{
    double gross_excess_ns = step->most.gross_ns - step->sum.gross_ns / balance->rank_count;
    struct imbalance imbalance =
        imbalance_of(balance, step, gross_excess_ns - steady_excess_ns(balance, step));
    imbalance.from = step->piece->from;
    imbalance.to = step->piece->calls_at->place;
    imbalance.step = step->piece->step;
    return imbalance;
}

/* Steps overlap where a rank runs ahead, and one step's slack then hides another's excess. */
static void fit_into_whole(struct explanation *explanation)
{
    const struct imbalance *whole = &explanation->imbalance;
    struct imbalance *parts = explanation->imbalances, *end = parts + explanation->imbalance_count;
    double net_s = 0, gross_s = 0;
    for (const struct imbalance *part = parts; part < end; part++) {
        net_s += part->net_s.value;
        gross_s += part->gross_s;
    }
    for (struct imbalance *part = parts; part < end; part++) {
        double share = net_s > whole->net_s.value ? whole->net_s.value / net_s : 1;
        double value_s = fmin(share * part->net_s.value, whole->net_s.value);
        part->net_s = (struct estimate){value_s, fmin(share * part->net_s.low, value_s),
                                        fmin(part->net_s.high, whole->net_s.high)};
        if (gross_s > whole->gross_s)
            part->gross_s = whole->gross_s * (part->gross_s / gross_s);
    }
}

static int compare_imbalances(const void *left, const void *right)
{
    const struct imbalance *a = left, *b = right;
    return compare_sizes(a->net_s.value, b->net_s.value, a->to, b->to);
}

/* Equal computations take unequal times, and would still after any balancing. */
struct noise {
    double moving_ns; /* between ranks: taken for the machine's */
    double steady_ns; /* on one rank: taken for the program's, though its core may be slower */
};

static struct noise find_noise(const struct balance *balance)
{
    struct noise noise = {0};
    for (size_t at = 0; at < balance->steps.capacity; at++) {
        const struct load *step = balance->steps.entries[at].value;
        if (!step)
            continue;
        double most_ns = NOISE_SHARE * step->sum.net_ns[LINE_BEST] / balance->rank_count;
        double steady_ns = steady_excess_ns(balance, step);
        double moving_ns = fmax(excess_ns(balance, step, LINE_BEST) - steady_ns, 0);
        noise.moving_ns += moving_ns < most_ns ? moving_ns : 0;
        noise.steady_ns += steady_ns < most_ns ? steady_ns : 0;
    }
    const struct load *whole = &balance->whole;
    double all_moving_ns = excess_ns(balance, whole, LINE_BEST) - steady_excess_ns(balance, whole);
    noise.moving_ns = fmax(fmin(noise.moving_ns, all_moving_ns), 0);
    return noise;
}

/* The run cannot end before the mean thread has done its computation and its calls. */
static struct what_if balanced_run(const struct balance *balance, struct noise noise)
{
    const struct totals *totals = balance->totals;
    double busy_ns[LINE_COUNT] = {0}, gain_ns[LINE_COUNT];
    for (size_t number = 1; number <= totals->work_count; number++)
        add_lines(busy_ns, totals->works[number]->work.net_ns, 1);
    for (size_t at = 0; at < totals->calls.capacity; at++) {
        const struct call_totals *calls_at = totals->calls.entries[at].value;
        if (calls_at)
            add_lines(busy_ns, calls_at->busy_ns, 1);
    }
    double threads = fmax((double)totals->recording->stream_count, balance->rank_count);
    FOR_EACH_LINE (line) {
        double idle_ns =
            totals->span.net_end_ns[line] - totals->span.start_ns - busy_ns[line] / threads;
        gain_ns[line] =
            fmax(fmin(excess_ns(balance, &balance->whole, line), idle_ns) - noise.moving_ns, 0);
    }
    struct supposed_run run = what_if_judge(balance->correction, gain_ns, WHAT_IF_ERROR);
    /* The interval spans the other reading of each kind of noise. */
    double more_s = noise.moving_ns * SECONDS,
           less_s = fmin(noise.steady_ns * SECONDS, run.gain_s.value);
    run.gain_s.low = fmax(run.gain_s.low - less_s, 0);
    run.gain_s.high += more_s;
    run.net_s.low = fmax(run.net_s.low - more_s, 0);
    run.net_s.high += less_s;
    return (struct what_if){WHAT_IF_BALANCED, .net_s = run.net_s, .gain_s = run.gain_s};
}

bool balance_list(struct explanation *explanation, const struct totals *totals)
{
    size_t present = 0;
    for (size_t rank = 0; rank < totals->recording->rank_count; rank++)
        present += totals->recording->ranks[rank].present;
    struct balance balance = {totals, explanation->correction, .rank_count = (double)present};
    bool listed =
        steps_assign(totals, present) && gather(&balance) &&
        (explanation->imbalances = calloc(balance.steps.count + 1, sizeof(struct imbalance)));
    if (listed) {
        explanation->imbalance = whole_imbalance(&balance);
        struct noise noise = find_noise(&balance);
        explanation->noise_s = noise.moving_ns * SECONDS;
        explanation->balanced = balanced_run(&balance, noise);
        for (size_t at = 0; at < balance.steps.capacity; at++) {
            const struct load *step = balance.steps.entries[at].value;
            struct imbalance part = step ? step_imbalance(&balance, step) : (struct imbalance){0};
            if (part.net_s.value > 0 || part.gross_s > 0)
                explanation->imbalances[explanation->imbalance_count++] = part;
        }
        fit_into_whole(explanation);
        qsort(explanation->imbalances, explanation->imbalance_count, sizeof(struct imbalance),
              compare_imbalances);
    }
    map_clear(&balance.steps, free);
    map_clear(&balance.stretches, free);
    map_clear(&balance.rank_steps, free);
    return listed;
}
