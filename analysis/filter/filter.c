#include "analysis/filter/weights.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

const struct filter_syntax *filter_find_syntax(const char *name, struct error *error)
{
    static const struct filter_syntax *const syntaxes[] = {&scorep_syntax, &tau_syntax, &gcc_syntax,
                                                           NULL};
    error_format(error, "there is no filter for '%.100s'; choose from", name);
    for (const struct filter_syntax *const *each = syntaxes; *each; each++) {
        if (!strcasecmp(name, (*each)->name) || ((*each)->tool && !strcasecmp(name, (*each)->tool)))
            return *each;
        error_append(error, "%s %s", each == syntaxes ? "" : ",", (*each)->name);
    }
    return NULL;
}

/* A thread's hooks, on each line. */
struct load {
    double kept_ns[LINE_COUNT], filtered_ns[LINE_COUNT];
};

/* The busiest thread is taken to hold up the run. At the least, the mean one does. */
static bool sum_loads(const struct filter *filter, const struct weights *weights, struct load *sum)
{
    struct load *loads = calloc(weights->thread_count + 1, sizeof *loads);
    if (!loads)
        return false;
    for (size_t at = 0; at < weights->starts[filter->region_count]; at++) {
        const struct weight *weight = &weights->items[at];
        struct load *load = &loads[weight->thread];
        FOR_EACH_LINE (line)
            if (filter->regions[weight->region].goes)
                load->filtered_ns[line] += weight->visits * weights->filtered_ns[line];
            else
                load->kept_ns[line] += weight->kept_ns[line];
    }
    *sum = (struct load){0};
    for (const struct load *load = loads; load < loads + weights->thread_count; load++)
        FOR_EACH_LINE (line)
            if (line == LINE_LOW) {
                sum->kept_ns[line] += load->kept_ns[line] / (double)weights->thread_count;
                sum->filtered_ns[line] += load->filtered_ns[line] / (double)weights->thread_count;
            } else if (load->kept_ns[line] + load->filtered_ns[line] >
                       sum->kept_ns[line] + sum->filtered_ns[line]) {
                sum->kept_ns[line] = load->kept_ns[line];
                sum->filtered_ns[line] = load->filtered_ns[line];
            }
    free(loads);
    return true;
}

static struct estimate estimate_s(const double *lines_ns)
{
    return (struct estimate){lines_ns[LINE_BEST] * SECONDS, lines_ns[LINE_LOW] * SECONDS,
                             lines_ns[LINE_HIGH] * SECONDS};
}

/* Of the regions as they are marked so far. */
static bool predict(struct filter *filter, const struct weights *weights, const double *base_ns)
{
    struct load load;
    if (!sum_loads(filter, weights, &load))
        return false;
    double overhead_ns[LINE_COUNT], percent = 100 / base_ns[LINE_BEST];
    FOR_EACH_LINE (line)
        overhead_ns[line] = weights->calls_ns[line] + load.kept_ns[line] + load.filtered_ns[line];
    filter->base_s = estimate_s(base_ns);
    filter->overhead_s = estimate_s(overhead_ns);
    filter->overhead_percent = (struct estimate){percent * overhead_ns[LINE_BEST],
                                                 100 * overhead_ns[LINE_LOW] / base_ns[LINE_HIGH],
                                                 100 * overhead_ns[LINE_HIGH] / base_ns[LINE_LOW]};
    filter->calls_percent = percent * weights->calls_ns[LINE_BEST];
    filter->kept_percent = percent * load.kept_ns[LINE_BEST];
    filter->filtered_percent = percent * load.filtered_ns[LINE_BEST];
    return true;
}

static void apply_rules(struct filter *filter, const struct rules *rules)
{
    for (uint32_t number = 0; number < filter->region_count; number++) {
        struct filtered_region *entry = &filter->regions[number];
        struct rule_search search = rules_search(rules, number);
        *entry = (struct filtered_region){.region = entry->region};
        for (const struct rule *rule; (rule = rule_search_next(&search));) {
            bool own = !strcmp(rule->text, rules->texts[number]);
            if (rule->written && (own || !entry->goes))
                entry->taken_with = own ? NULL : &filter->tree->regions[*rule->regions];
            entry->goes |= rule->written;
        }
    }
}

static void count_regions(struct filter *filter, const struct weights *weights, size_t ranks)
{
    double all_ns = 0, kept_ns = 0;
    for (size_t at = 0; at < weights->starts[filter->region_count]; at++)
        filter->regions[weights->items[at].region].unfiltered_percent +=
            100 * weights->items[at].kept_ns[LINE_BEST] / (double)ranks /
            weights->unfiltered_base_ns[LINE_BEST];
    for (size_t number = 0; number < filter->region_count; number++) {
        const struct filtered_region *entry = &filter->regions[number];
        double net_ns = fmax(region_net_ns(&entry->region->sums), 0);
        all_ns += net_ns;
        kept_ns += entry->goes ? 0 : net_ns;
        filter->going_count += entry->goes;
        filter->leading_count += entry->region->leads_to_mpi;
        filter->leading_going_count += entry->region->leads_to_mpi && entry->goes;
    }
    filter->kept_time_percent = all_ns > 0 ? 100 * kept_ns / all_ns : NAN;
}

/* `least_percent` is what no filter takes off, even in a rebuild. */
static enum filter_verdict judge(const struct filter *filter, double least_percent,
                                 double budget_percent)
{
    if (filter->overhead_percent.high <= budget_percent)
        return FILTER_FITS;
    if (filter->overhead_percent.value <= budget_percent)
        return FILTER_PROBABLY_FITS;
    return least_percent <= budget_percent ? FILTER_NEEDS_REBUILD : FILTER_CANNOT_FIT;
}

static bool write_text(struct filter *filter, const struct rules *rules,
                       const struct filter_syntax *syntax)
{
    const char **texts = (const char **)calloc(2 * rules->count + 1, sizeof(char *));
    size_t length, count = 0;
    FILE *out = texts ? open_memstream(&filter->text, &length) : NULL;
    if (out) {
        const char **names = texts + rules->count;
        for (const struct rule *rule = rules->rules; rule < rules->rules + rules->count; rule++)
            if (rule->written) {
                names[count] = filter->tree->regions[*rule->regions].name;
                texts[count++] = rule->text;
            }
        syntax->write(out, texts, names, count);
    }
    free((void *)texts);
    return out && !fclose(out);
}

static int compare_entries(const void *left, const void *right)
{
    const struct filtered_region *a = left, *b = right;
    if (a->unfiltered_percent != b->unfiltered_percent)
        return a->unfiltered_percent > b->unfiltered_percent ? -1 : 1;
    return (a->region > b->region) - (a->region < b->region);
}

/* It tries every rule first, to learn what no filter takes off. False when out of memory. */
static bool meet_budget(struct filter *filter, const struct weights *weights, struct rules *rules,
                        double budget_percent)
{
    for (size_t index = 0; index < rules->count; index++)
        rules->rules[index].written = true;
    apply_rules(filter, rules);
    if (!predict(filter, weights, weights->base_ns))
        return false;
    double least_percent = filter->calls_percent + filter->kept_percent;
    double room_percent = budget_percent - filter->overhead_percent.value;
    double percent_ns = weights->base_ns[LINE_LOW] / 100;
    if (!choose_rules(rules, filter->tree, weights, budget_percent * percent_ns,
                      room_percent * percent_ns))
        return false;
    apply_rules(filter, rules);
    if (!predict(filter, weights, weights->base_ns))
        return false;
    filter->verdict = judge(filter, least_percent, budget_percent);
    return true;
}

/* False when out of memory. */
static bool fill(struct filter *filter, const struct weights *weights, struct rules *rules,
                 const struct filter_options *options, size_t ranks)
{
    filter->region_count = filter->tree->region_count;
    if (!(filter->regions = calloc(filter->region_count, sizeof *filter->regions)))
        return false;
    for (size_t number = 0; number < filter->region_count; number++)
        filter->regions[number].region = &filter->tree->regions[number];
    if (!predict(filter, weights, weights->unfiltered_base_ns))
        return false;
    filter->unfiltered_percent = filter->overhead_percent;
    filter->verdict = FILTER_FITS;
    if (filter->unfiltered_percent.high > options->budget_percent &&
        !meet_budget(filter, weights, rules, options->budget_percent))
        return false;
    count_regions(filter, weights, ranks);
    qsort(filter->regions, filter->region_count, sizeof *filter->regions, compare_entries);
    return write_text(filter, rules, options->syntax);
}

struct filter *filter_create(struct recording *recording, const struct filter_options *options,
                             struct error *error)
{
    struct filter *filter = calloc(1, sizeof *filter);
    struct weights weights = {0};
    int result = filter ? weights_find(&weights, filter, recording, options, error)
                        : error_set(error, "out of memory");
    struct rules *rules = result ? NULL : rules_create(filter->tree, options->syntax);
    if (!result && !(rules && fill(filter, &weights, rules, options, recording->rank_count)))
        result = error_set(error, "out of memory");
    rules_destroy(rules);
    weights_clear(&weights);
    if (!result)
        return filter;
    filter_destroy(filter);
    return NULL;
}

void filter_destroy(struct filter *filter)
{
    if (!filter)
        return;
    regions_destroy(filter->tree);
    free(filter->regions);
    free(filter->text);
    free(filter);
}
