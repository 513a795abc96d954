#include "cli/explain/answer.h"

#include "cli/explain/hotspots.h"
#include "cli/recording/presenting.h"

#include <string.h>

enum {
    SCREEN_WAITS = 5,
    SCREEN_ROWS = 5,
    SCREEN_SIDE_ROWS = 3,
    SCREEN_HOSTS = 8,
};

struct answer {
    const struct explanation *explanation;
    bool all;
    double run_s, rank_count;
};

static void print_sentences(const char *lead, struct words words)
{
    if (*words.text)
        sheet_paragraph(lead, "%s", words.text);
}

static void print_culprits(const struct wait_finding *wait, bool in_gross)
{
    print_sentences("      waiting  ", spell_waiting(wait, in_gross));
    print_sentences("      late     ", spell_late(wait, in_gross));
}

static void print_waits(const struct answer *answer)
{
    const struct explanation *explanation = answer->explanation;
    size_t shown = 0, hidden = 0;
    double hidden_s = 0;
    puts("\nWaits, in net time, summed over ranks");
    for (size_t index = 0; index < explanation->wait_count; index++) {
        const struct wait_finding *wait = &explanation->waits[index];
        bool small = wait->net_s.value < SMALL_SHARE * answer->run_s;
        if (!wait->count || (wait->monitor_made && small))
            continue;
        if (!answer->all && ((small && shown) || shown == SCREEN_WAITS)) {
            hidden++;
            hidden_s += wait->net_s.value;
            continue;
        }
        printf("%3zu.  %s: %s, %s of all ranks' time\n", ++shown, spell_wait_kind(wait->kind),
               spell_estimate(wait->net_s).text,
               spell_percent(wait->net_s.value, answer->rank_count * answer->run_s).text);
        print_culprits(wait, wait->monitor_made);
        print_sentences("      why      ", spell_delay(wait));
        if (!small && fabs(wait->gross_s - wait->net_s.value) > wait->net_s.value / 2)
            printf("      The monitor changed it: in gross time it is %s.\n",
                   spell_seconds(wait->gross_s).text);
        print_sentences("      ", spell_suggestion(explanation, wait));
    }
    if (!shown)
        puts("      None.");
    if (hidden)
        printf("... and %s smaller, %s together: --all lists them\n",
               sheet_spell(UNIT_COUNT, (double)hidden).text, spell_seconds(hidden_s).text);
}

/* The largest in gross time below `bound`, which may be NULL. */
static const struct wait_finding *next_monitor_made(const struct explanation *explanation,
                                                    const struct wait_finding *bound)
{
    const struct wait_finding *next = NULL;
    for (const struct wait_finding *wait = explanation->waits;
         wait < explanation->waits + explanation->wait_count; wait++)
        if (wait->monitor_made && (!next || wait->gross_s > next->gross_s) &&
            (!bound || wait->gross_s < bound->gross_s ||
             (wait->gross_s == bound->gross_s && wait > bound)))
            next = wait;
    return next;
}

static void print_monitors_doing(const struct answer *answer)
{
    const struct explanation *explanation = answer->explanation;
    const char *heading =
        "\nThe monitor's doing: there in gross time, and all but gone in net time\n";
    double least_s = answer->all ? 0 : SMALL_SHARE * explanation->correction->gross_s;
    const struct wait_finding *wait = NULL;
    for (size_t count = 0; (answer->all || count < SCREEN_SIDE_ROWS) &&
                           (wait = next_monitor_made(explanation, wait)) && wait->gross_s > least_s;
         count++, heading = "") {
        printf("%s   -  %s: %s gross, but %s net\n", heading, spell_wait_kind(wait->kind),
               spell_seconds(wait->gross_s).text, spell_estimate(wait->net_s).text);
        print_culprits(wait, true);
    }
    const struct imbalance *imbalance = &explanation->imbalance;
    if (imbalance->monitor_made && imbalance->gross_s > least_s)
        printf("%s   -  Imbalance, with rank %u the busiest: %s gross, but %s net\n", heading,
               imbalance->gross_rank, spell_seconds(imbalance->gross_s).text,
               spell_estimate(imbalance->net_s).text);
}

static json_t *add_row(json_t *rows, struct estimate estimate, const char *what)
{
    json_t *row = json_pack("{so ss so}", "net_s", sheet_number(estimate.value), "interval",
                            spell_interval(estimate).text, "what", sheet_string(what));
    json_array_append_new(rows, row);
    return row;
}

static void print_rows(const struct answer *answer, const struct sheet_column *columns,
                       json_t *rows, size_t most)
{
    if (json_array_size(rows))
        present_rows(columns, rows, answer->all ? SIZE_MAX : most);
    json_decref(rows);
}

static bool is_shown(const struct answer *answer, double size_s)
{
    return size_s > (answer->all ? 0 : SMALL_SHARE * answer->run_s);
}

static void print_path(const struct answer *answer)
{
    static const struct sheet_column columns[] = {
        {"what", "Critical path", UNIT_PROSE}, {"net_s", "net", UNIT_SECONDS},
        {"interval", "interval", UNIT_FIGURE}, {"share", "of run", UNIT_PERCENT},
        {"ranks", "mostly on", UNIT_TEXT},     {0},
    };
    json_t *rows = json_array();
    for (size_t index = 0; index < answer->explanation->step_count; index++) {
        const struct path_step *step = &answer->explanation->steps[index];
        if (!is_shown(answer, step->net_s.value))
            continue;
        json_t *row =
            add_row(rows, step->net_s,
                    spell_work(step->from, step->to, &step->hotspots, step->net_s.value).text);
        json_object_set_new(row, "share", sheet_number(100 * step->net_s.value / answer->run_s));
        const struct rank_part *most = step->ranks.items;
        json_object_set_new(row, "ranks",
                            step->ranks.total_count > 1
                                ? json_sprintf("rank %u (%.0f%%)", most->rank,
                                               100 * most->net_s / step->net_s.value)
                                : json_sprintf("rank %u", most->rank));
    }
    print_rows(answer, columns, rows, SCREEN_ROWS);
}

static void print_imbalance(const struct answer *answer)
{
    static const struct sheet_column columns[] = {
        {"what", "Imbalance: in each step, busiest rank less the mean", UNIT_PROSE},
        {"net_s", "net", UNIT_SECONDS},
        {"interval", "interval", UNIT_FIGURE},
        {"mean_s", "mean", UNIT_SECONDS},
        {"rank", "busiest", UNIT_TEXT},
        {0},
    };
    const struct explanation *explanation = answer->explanation;
    json_t *rows = json_array();
    for (size_t index = 0; index <= explanation->imbalance_count; index++) {
        const struct imbalance *imbalance =
            index ? &explanation->imbalances[index - 1] : &explanation->imbalance;
        if (index && !is_shown(answer, imbalance->net_s.value))
            continue;
        json_t *row = add_row(
            rows, imbalance->net_s,
            spell_work(imbalance->from, imbalance->to, &imbalance->hotspots, imbalance->net_s.value)
                .text);
        json_object_set_new(row, "mean_s", sheet_number(imbalance->mean_s));
        json_object_set_new(row, "rank", json_string(spell_busiest(imbalance).text));
    }
    print_rows(answer, columns, rows, 1 + SCREEN_SIDE_ROWS);
    print_sentences("", spell_balancing(explanation));
}

static void print_overlaps(const struct answer *answer)
{
    static const struct sheet_column columns[] = {
        {"what", "Blocking calls that computation could overlap", UNIT_PROSE},
        {"blocked_s", "blocked", UNIT_SECONDS},
        {"net_s", "run gains at most", UNIT_SECONDS},
        {"interval", "interval", UNIT_FIGURE},
        {0},
    };
    json_t *rows = json_array();
    for (size_t index = 0; index < answer->explanation->overlap_count; index++) {
        const struct overlap *overlap = &answer->explanation->overlaps[index];
        if (is_shown(answer, overlap->most_gain_s.value))
            json_object_set_new(
                add_row(rows, overlap->most_gain_s, place_spell(overlap->place).text), "blocked_s",
                sheet_number(overlap->blocked_s.value));
    }
    print_rows(answer, columns, rows, SCREEN_SIDE_ROWS);
}

static void print_ranks(const struct explanation *explanation)
{
    static const struct sheet_column columns[] = {
        {"rank", "rank", UNIT_COUNT},
        {"work_s", "computes", UNIT_SECONDS},
        {"wait_s", "waits", UNIT_SECONDS},
        {"caused_s", "makes others wait", UNIT_SECONDS},
        {"path_s", "on the critical path", UNIT_SECONDS},
        {0},
    };
    json_t *document = explanation_json(explanation);
    present_rows(columns, json_object_get(document, "ranks"), SIZE_MAX);
    json_decref(document);
}

static void print_supposition(const struct answer *answer, const struct what_if *what_if)
{
    const struct supposition *supposition = what_if->supposition;
    struct words words = {"with "};
    for (size_t index = 0; index < supposition->without_wait_count; index++)
        words_append(&words, "no waits at %.60s, ", supposition->without_waits[index]);
    for (size_t index = 0; index < supposition->faster_rank_count; index++)
        words_append(&words, "rank %u computing %g times as fast, ",
                     supposition->faster_ranks[index].rank,
                     supposition->faster_ranks[index].factor);
    if (!isnan(supposition->latency_s))
        words_append(&words, "a latency of %s, ", spell_seconds(supposition->latency_s).text);
    if (!isnan(supposition->send_overhead_s))
        words_append(&words, "%s of it at the sender, ",
                     spell_seconds(supposition->send_overhead_s).text);
    if (!isnan(supposition->bandwidth_bytes_per_s))
        words_append(&words, "a bandwidth of %.3g GB/s, ",
                     supposition->bandwidth_bytes_per_s * 1e-9);
    if (strlen(words.text) > sizeof words.text / 2)
        words = (struct words){"with all those changes, "};
    words_append(&words, "%s", spell_forecast(answer->explanation, what_if).text);
    putchar('\n');
    sheet_paragraph("What if: ", "%s", words.text);
}

/* "0-3, 8", as far as it fits a line. */
static struct words spell_guests(const struct answer *answer, uint32_t host)
{
    const uint32_t *hosts = answer->explanation->allocation->rank_hosts;
    size_t count = answer->explanation->correction->rank_count;
    struct words words = {""};
    for (size_t rank = 0; rank < count; rank++) {
        if (hosts[rank] != host)
            continue;
        if (strlen(words.text) > 50) {
            words_append(&words, ", ...");
            break;
        }
        size_t first = rank;
        while (rank + 1 < count && hosts[rank + 1] == host)
            rank++;
        words_append(&words, "%s%zu", *words.text ? ", " : "", first);
        if (rank > first)
            words_append(&words, "-%zu", rank);
    }
    return *words.text ? words : (struct words){"none"};
}

static void print_allocation(const struct answer *answer)
{
    static const struct sheet_column columns[] = {
        {"name", "host", UNIT_TEXT},
        {"slots", "slots", UNIT_COUNT},
        {"speed", "speed", UNIT_FIGURE},
        {"ranks", "ranks", UNIT_PROSE},
        {0},
    };
    const struct allocation *allocation = answer->explanation->allocation;
    struct words words = {""};
    words_append(&words, "filling the hosts in order, the run would take %s. ",
                 spell_estimate(allocation->in_order_s).text);
    if (allocation->net_s.value < allocation->in_order_s.value)
        words_append(&words, "As below, the best of %zu tried, it would take %s: %s less.",
                     allocation->replays, spell_estimate(allocation->net_s).text,
                     spell_percent(allocation->in_order_s.value - allocation->net_s.value,
                                   allocation->in_order_s.value)
                         .text);
    else
        words_append(&words, "That is the best of %zu tried.", allocation->replays);
    putchar('\n');
    sheet_paragraph("Allocation: ", "%s", words.text);
    json_t *rows = json_array();
    for (uint32_t index = 0; index < allocation->host_count; index++) {
        const struct host *host = &allocation->hosts[index];
        json_array_append_new(rows, json_pack("{ss so so ss}", "name", host->name, "slots",
                                              present_count(host->slots), "speed",
                                              json_sprintf("%g", host->speed), "ranks",
                                              spell_guests(answer, index).text));
    }
    print_rows(answer, columns, rows, SCREEN_HOSTS);
}

static void print_findings(const struct answer *answer)
{
    print_waits(answer);
    print_monitors_doing(answer);
    print_path(answer);
    print_imbalance(answer);
    print_overlaps(answer);
    if (answer->all)
        print_ranks(answer->explanation);
}

static void print_advice(struct words advice)
{
    if (*advice.text)
        putchar('\n');
    print_sentences("", advice);
}

void answer_print(const struct explanation *explanation, const struct recording *recording,
                  bool all)
{
    const struct correction *correction = explanation->correction;
    struct answer answer = {explanation, all, correction->net_s, 0};
    for (size_t rank = 0; rank < recording->rank_count; rank++)
        answer.rank_count += recording->ranks[rank].present;
    present_doubts(&correction->doubts, SHEET_TEXT);
    present_run(recording);
    putchar('\n');
    print_sentences("", spell_verdict(explanation, answer.rank_count));
    present_tare_parts(correction);
    if (explanation->what_if_count && explanation->what_ifs->supposition)
        print_supposition(&answer, explanation->what_ifs);
    if (explanation->allocation)
        print_allocation(&answer);
    hotspots_print(explanation, all);
    if (explanation->is_traced)
        print_findings(&answer);
    print_advice(spell_missing_hotspots(explanation));
    print_advice(spell_shallow_stacks(explanation));
}
