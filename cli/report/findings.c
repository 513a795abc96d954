#include "cli/report/findings.h"

#include "cli/explain/hotspots.h"
#include "cli/report/parts.h"

#include <stdlib.h>

static json_t *string_of(struct words words)
{
    return sheet_string(words.text);
}

static json_t *describe_estimate(struct estimate estimate)
{
    return json_pack("[ss]", spell_seconds(estimate.value).text, spell_interval(estimate).text);
}

static json_t *describe_wait(const struct explanation *explanation, const struct wait_finding *wait)
{
    const struct episode *worst = &wait->worst;
    return json_pack(
        "{ss so ss so so so so s{si s[ff] s[ff]}}", "kind", spell_wait_kind(wait->kind), "net",
        describe_estimate(wait->net_s), "gross", spell_seconds(wait->gross_s).text, "waiting",
        string_of(spell_waiting(wait, wait->monitor_made)), "late",
        string_of(spell_late(wait, wait->monitor_made)), "why", string_of(spell_delay(wait)),
        "suggestion", string_of(spell_suggestion(explanation, wait)), "worst", "rank",
        (int)worst->rank, "gross", worst->gross_begin_ns, worst->gross_end_ns, "net",
        worst->net_begin_ns, worst->net_end_ns);
}

static json_t *describe_step(const struct explanation *explanation, size_t index)
{
    const struct path_step *step = &explanation->steps[index];
    return json_pack(
        "{so so ss so}", "what",
        string_of(spell_work(step->from, step->to, &step->hotspots, step->net_s.value)), "net",
        describe_estimate(step->net_s), "share",
        spell_percent(step->net_s.value, explanation->correction->net_s).text, "ranks",
        string_of(spell_ranks(&step->ranks, step->net_s.value, false)));
}

/* The whole run's comes first. */
static json_t *describe_imbalance(const struct explanation *explanation, size_t index)
{
    const struct imbalance *imbalance =
        index ? &explanation->imbalances[index - 1] : &explanation->imbalance;
    return json_pack("{so so ss so ss si sb}", "what",
                     string_of(spell_work(imbalance->from, imbalance->to, &imbalance->hotspots,
                                          imbalance->net_s.value)),
                     "net", describe_estimate(imbalance->net_s), "mean",
                     spell_seconds(imbalance->mean_s).text, "busiest",
                     string_of(spell_busiest(imbalance)), "gross",
                     spell_seconds(imbalance->gross_s).text, "gross_rank",
                     (int)imbalance->gross_rank, "monitor_made", imbalance->monitor_made);
}

static json_t *describe_overlap(const struct explanation *explanation, size_t index)
{
    const struct overlap *overlap = &explanation->overlaps[index];
    return json_pack("{so so so}", "what", sheet_string(place_spell(overlap->place).text), "gain",
                     describe_estimate(overlap->most_gain_s), "blocked",
                     describe_estimate(overlap->blocked_s));
}

/* Takes the rows, which are the first of `count`. */
static json_t *close_list(json_t *rows, size_t count)
{
    return json_pack("{so sI}", "rows", rows, "left_out",
                     (json_int_t)(count - json_array_size(rows)));
}

static json_t *list_rows(const struct explanation *explanation, size_t count,
                         json_t *(*describe)(const struct explanation *explanation, size_t index))
{
    json_t *rows = json_array();
    for (size_t index = 0; index < count && index < PARTS_MOST_ROWS; index++)
        json_array_append_new(rows, describe(explanation, index));
    return close_list(rows, count);
}

static int compare_gross(const void *first, const void *second)
{
    const struct wait_finding *const *one = first, *const *other = second;
    return ((*one)->gross_s < (*other)->gross_s) - ((*one)->gross_s > (*other)->gross_s);
}

/* The program's own by their net time, or those that are the monitor's doing by their gross. */
static json_t *list_waits(const struct explanation *explanation, bool monitor_made)
{
    const size_t pointer_size = sizeof(const struct wait_finding *);
    const struct wait_finding **waits = calloc(explanation->wait_count + 1, pointer_size);
    if (!waits)
        return NULL;
    size_t count = 0;
    for (size_t index = 0; index < explanation->wait_count; index++) {
        const struct wait_finding *wait = &explanation->waits[index];
        if (wait->monitor_made == monitor_made && (monitor_made || wait->count))
            waits[count++] = wait;
    }
    if (monitor_made)
        qsort(waits, count, pointer_size, compare_gross);
    json_t *rows = json_array();
    for (size_t index = 0; index < count && index < PARTS_MOST_ROWS; index++)
        json_array_append_new(rows, describe_wait(explanation, waits[index]));
    free(waits);
    return close_list(rows, count);
}

json_t *findings_describe(const struct explanation *explanation, const struct recording *recording)
{
    double rank_count = 0;
    for (size_t rank = 0; rank < recording->rank_count; rank++)
        rank_count += recording->ranks[rank].present;
    return json_pack(
        "{so so so so so so so so}", "verdict", string_of(spell_verdict(explanation, rank_count)),
        "balancing", string_of(spell_balancing(explanation)), "advice",
        string_of(spell_shallow_stacks(explanation)), "waits", list_waits(explanation, false),
        "monitors_waits", list_waits(explanation, true), "path",
        list_rows(explanation, explanation->step_count, describe_step), "imbalances",
        list_rows(explanation, 1 + explanation->imbalance_count, describe_imbalance), "overlaps",
        list_rows(explanation, explanation->overlap_count, describe_overlap));
}

json_t *findings_describe_hotspots(const struct explanation *explanation)
{
    struct hotspots first = explanation->hotspots;
    first.count = first.count < PARTS_MOST_ROWS ? first.count : PARTS_MOST_ROWS;
    return json_pack("{so sI so so}", "rows", hotspots_rows(&first, false), "left_out",
                     (json_int_t)(explanation->hotspots.count - first.count), "samples",
                     first.source == HOTSPOTS_SAMPLES ? json_integer((json_int_t)first.samples)
                                                      : json_null(),
                     "advice", string_of(spell_missing_hotspots(explanation)));
}
