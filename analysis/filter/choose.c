/*
 * A knapsack, filled greedily at the top of the interval. Every rule starts in the filter, and is
 * struck out if its regions are worth keeping and every thread can still afford them.
 */
#include "analysis/filter/weights.h"

#include <stdlib.h>

struct candidate {
    uint32_t number; /* of a region or a rule */
    int precedence;
    double merit;
};

struct choice {
    struct rules *rules;
    const struct regions *regions;
    const struct weights *weights;
    double *loads_ns; /* by thread */
    double most_ns;
    struct candidate *candidates;
    struct rule **struck;
};

static int compare_candidates(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    if (a->precedence != b->precedence)
        return b->precedence - a->precedence;
    if (a->merit != b->merit)
        return a->merit > b->merit ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

/* Puts a region's visits on their threads, or with a sign of -1 takes them off. The most load. */
static double add_load(struct choice *choice, uint32_t region, double sign)
{
    const struct weights *weights = choice->weights;
    double most_ns = 0;
    for (size_t at = weights->starts[region]; at < weights->starts[region + 1]; at++) {
        const struct weight *weight = &weights->items[at];
        double *load_ns = &choice->loads_ns[weight->thread];
        *load_ns +=
            sign *
            later(weight->kept_ns[LINE_HIGH] - weight->visits * weights->filtered_ns[LINE_HIGH], 0);
        most_ns = later(most_ns, *load_ns);
    }
    return most_ns;
}

static double set_written(struct choice *choice, struct rule *rule, bool written)
{
    double most_ns = 0;
    rule->written = written;
    for (size_t index = 0; index < rule->region_count; index++)
        most_ns = later(most_ns, add_load(choice, rule->regions[index], written ? -1 : 1));
    return most_ns;
}

static double busiest_ns(const struct choice *choice)
{
    double most_ns = 0;
    for (size_t thread = 0; thread < choice->weights->thread_count; thread++)
        most_ns = later(most_ns, choice->loads_ns[thread]);
    return most_ns;
}

static double region_cost_ns(const struct weights *weights, uint32_t region)
{
    double cost_ns = 0;
    for (size_t at = weights->starts[region]; at < weights->starts[region + 1]; at++)
        cost_ns += weights->items[at].kept_ns[LINE_BEST];
    return cost_ns;
}

/* Rules for regions that cost next to nothing would only lengthen the file. */
static void strike_cheapest(struct choice *choice, double most_ns)
{
    struct rules *rules = choice->rules;
    for (uint32_t number = 0; number < rules->count; number++) {
        const struct rule *rule = &rules->rules[number];
        choice->candidates[number] = (struct candidate){.number = number};
        for (size_t index = 0; index < rule->region_count; index++)
            choice->candidates[number].merit -=
                region_cost_ns(choice->weights, rule->regions[index]);
    }
    qsort(choice->candidates, rules->count, sizeof *choice->candidates, compare_candidates);
    for (size_t index = 0; index < rules->count; index++) {
        struct rule *rule = &rules->rules[choice->candidates[index].number];
        if (rule->written && set_written(choice, rule, false) > most_ns)
            set_written(choice, rule, true);
    }
}

static bool holds_bulk(const struct regions *regions, uint32_t number)
{
    return region_net_ns(&regions->regions[number].sums) >=
           BULK_TIME_SHARE * region_net_ns(&regions->sums);
}

/* A region's merit is its net time, with that of all below it, for each ns of its hooks. */
static bool rank_regions(struct choice *choice)
{
    const struct regions *regions = choice->regions;
    double *inclusive_ns = calloc(regions->path_count + 1, sizeof *inclusive_ns);
    if (!inclusive_ns)
        return false;
    for (uint32_t number = 0; number < regions->region_count; number++)
        choice->candidates[number] =
            (struct candidate){number, .precedence = regions->regions[number].leads_to_mpi
                                                         ? 1 + holds_bulk(regions, number)
                                                         : 0};
    for (size_t index = regions->path_count; index--;) {
        const struct region_path *path = &regions->paths[index];
        inclusive_ns[index] +=
            fmax(region_net_ns(&path->sums), (double)path->sums.visits * LEAST_VISIT_NS);
        choice->candidates[path->region].merit += inclusive_ns[index];
        if (path->parent != PATH_TOP)
            inclusive_ns[path->parent] += inclusive_ns[index];
    }
    free(inclusive_ns);
    for (uint32_t number = 0; number < regions->region_count; number++)
        choice->candidates[number].merit /= later(region_cost_ns(choice->weights, number), 1);
    qsort(choice->candidates, regions->region_count, sizeof *choice->candidates,
          compare_candidates);
    return true;
}

/* A region stays only if no rule takes it out, be that its own or one for a part of its name. */
static void try_keeping(struct choice *choice, uint32_t region)
{
    struct rule_search search = rules_search(choice->rules, region);
    size_t count = 0;
    bool fits = true;
    for (struct rule *rule; fits && (rule = rule_search_next(&search));)
        if (rule->written) {
            choice->struck[count++] = rule;
            fits = set_written(choice, rule, false) <= choice->most_ns;
        }
    while (!fits && count)
        set_written(choice, choice->struck[--count], true);
}

/* Without these the profile would say nothing, though they seldom cost much. */
static void keep_bulk(struct choice *choice)
{
    for (uint32_t number = 0; number < choice->regions->region_count; number++)
        if (holds_bulk(choice->regions, number))
            try_keeping(choice, number);
}

/* Where no filter is sure to fit, one that probably does; or else a useful one that misses. */
static void settle_for_less(struct choice *choice, double budget_ns, double likely_room_ns)
{
    bool may_fit = likely_room_ns > SPARE_BUDGET_SHARE * budget_ns;
    choice->most_ns =
        busiest_ns(choice) + (may_fit ? likely_room_ns : BULK_BUDGET_SHARE * budget_ns);
    keep_bulk(choice);
    if (!may_fit)
        choice->most_ns = busiest_ns(choice) + SPARE_BUDGET_SHARE * budget_ns;
}

static bool choose(struct choice *choice, double budget_ns, double likely_room_ns)
{
    const struct weights *weights = choice->weights;
    for (uint32_t number = 0; number < choice->regions->region_count; number++) {
        for (size_t at = weights->starts[number]; at < weights->starts[number + 1]; at++)
            choice->loads_ns[weights->items[at].thread] +=
                weights->items[at].visits * weights->filtered_ns[LINE_HIGH];
        add_load(choice, number, 1);
    }
    for (size_t index = 0; index < choice->rules->count; index++)
        set_written(choice, &choice->rules->rules[index], true);
    choice->most_ns = budget_ns - weights->calls_ns[LINE_HIGH];
    if (choice->most_ns <= busiest_ns(choice))
        settle_for_less(choice, budget_ns, likely_room_ns);
    double least_ns = busiest_ns(choice);
    strike_cheapest(choice, least_ns + SPARE_BUDGET_SHARE * (choice->most_ns - least_ns));
    if (!rank_regions(choice))
        return false;
    /* One that is quicker than its hooks cannot be timed, and is not worth what budget is left. */
    for (size_t index = 0; index < choice->regions->region_count; index++)
        if (choice->candidates[index].precedence || choice->candidates[index].merit >= 1)
            try_keeping(choice, choice->candidates[index].number);
    return true;
}

bool choose_rules(struct rules *rules, const struct regions *regions, const struct weights *weights,
                  double budget_ns, double likely_room_ns)
{
    struct choice choice = {
        rules,
        regions,
        weights,
        .loads_ns = calloc(weights->thread_count + 1, sizeof *choice.loads_ns),
        .candidates = calloc(regions->region_count + 1, sizeof *choice.candidates),
        .struck = (struct rule **)calloc(rules->count + 1, sizeof(struct rule *)),
    };
    bool done = choice.loads_ns && choice.candidates && choice.struck &&
                choose(&choice, budget_ns, likely_room_ns);
    free(choice.loads_ns);
    free(choice.candidates);
    free((void *)choice.struck);
    return done;
}
