#include "cli/overhead/verdict.h"

#include "analysis/overhead/ranking.h"
#include "analysis/overhead/rows.h"
#include "core/base/quantity.h"
#include "core/files/catalogue.h"
#include "core/files/document.h"

#include <stdlib.h>
#include <string.h>

enum {
    MATRIX_MONITORS = 6,
};

/* "-0.0" would only puzzle. */
static double unsigned_zero(double value, double step)
{
    return fabs(value) < step / 2 ? 0 : value;
}

/*
 * "21.4 ±0.3 ns", or with `terse` just the value, after a "~" if the interval holds zero. With no
 * interval, it follows a "?".
 */
static struct sheet_words verdict_spell(struct estimate estimate, enum sheet_unit unit, bool terse)
{
    estimate.value = unsigned_zero(estimate.value, unit == UNIT_SECONDS ? 0
                                                   : unit == UNIT_BYTES ? 0.01
                                                                        : 0.1);
    struct sheet_words value = sheet_spell(unit, estimate.value), words;
    double half = (estimate.high - estimate.low) / 2;
    if (isnan(estimate.value))
        return value;
    if (terse || isnan(half)) {
        bool real = estimate.low > 0 || estimate.high < 0 || half == 0;
        snprintf(words.text, sizeof words.text, "%s%.30s",
                 isnan(half) ? "?"
                 : real      ? ""
                             : "~",
                 value.text);
        return words;
    }
    /* Both in the unit of the larger, the interval rounded up. */
    double size_ns = fmax(fabs(estimate.value), half);
    struct quantity_unit time = quantity_time_unit(size_ns / 10);
    int decimals = size_ns / time.size < 100;
    snprintf(words.text, sizeof words.text, "%.*f ±%.*f %s", decimals, estimate.value / time.size,
             decimals, ceil(half / time.size * (decimals ? 10 : 1)) / (decimals ? 10 : 1),
             time.name);
    return words;
}

static struct sheet_words verdict_spell_summary(struct stats_summary summary)
{
    return verdict_spell(stats_interval(summary, STATS_CONFIDENCE), UNIT_NS, false);
}

static const char *spell_realness(struct stats_summary summary)
{
    return isnan(summary.standard_error) ? "no interval" : survey_is_real(summary) ? "yes" : "no";
}

static bool is_sized(const struct cell *cell)
{
    const struct catalogue_entry *entry = catalogue_find(cell->op);
    return !entry || entry->traits & SIZED;
}

/* "pingpong 8 B", with the ranks and the placement where the view has several. */
static json_t *verdict_name_cell(const struct view *view, const struct cell *cell)
{
    bool several_ranks = false, several_placements = false;
    for (const struct cell *other = view->cells; other < view->cells + view->count; other++) {
        several_ranks = several_ranks || other->ranks != cell->ranks;
        several_placements =
            several_placements || (other->ranks == cell->ranks && !strcmp(other->op, cell->op) &&
                                   strcmp(other->placement, cell->placement) != 0);
    }
    char ranks[32] = "";
    if (several_ranks)
        snprintf(ranks, sizeof ranks, ", -n %zu", cell->ranks);
    double size = (double)cell->size_bytes;
    bool round = cell->size_bytes % (size < 1 << 20 ? 1 << 10 : 1 << 20) == 0;
    return json_sprintf("%s%s%s%s%s%s%s", cell->op, is_sized(cell) ? " " : "",
                        is_sized(cell) ? sheet_spell(round ? UNIT_BYTES : UNIT_COUNT, size).text
                                       : "",
                        is_sized(cell) && !round ? " B" : "", ranks, several_placements ? ", " : "",
                        several_placements ? cell->placement : "");
}

static void set_words(json_t *row, const char *key, struct sheet_words words)
{
    document_set_text(row, key, words.text);
}

static double percent_of(const struct cell *cell)
{
    return unsigned_zero(100 * cell->typical_ns.mean / cell->bare_ns, 0.1);
}

static void print_rows(const struct sheet_column *columns, json_t *rows)
{
    sheet_print(stdout, SHEET_TEXT, columns, rows);
    json_decref(rows);
}

void verdict_print_cells(const struct view *view, const struct cell *cells, size_t count,
                         const char *title)
{
    bool repeated = false; /* SKaMPI's single launches cannot tell what is real */
    json_t *rows = json_array();
    for (const struct cell *cell = cells; cell < cells + count; cell++) {
        json_t *row =
            json_pack("{ss so}", "monitor", cell->monitor, "name", verdict_name_cell(view, cell));
        document_set_number(row, "bare_ns", cell->bare_ns);
        set_words(row, "typical", verdict_spell_summary(cell->typical_ns));
        document_set_number(row, "percent", percent_of(cell));
        set_words(row, "amortized", verdict_spell_summary(cell->amortized_ns));
        document_set_text(row, "real", spell_realness(cell->typical_ns));
        json_array_append_new(rows, row);
        repeated = repeated || !isnan(cell->amortized_ns.mean);
    }
    print_rows(
        (const struct sheet_column[]){{"monitor", "monitor", UNIT_TEXT},
                                      {"name", "operation", UNIT_TEXT},
                                      {"bare_ns", "bare", UNIT_NS},
                                      {"typical", title, UNIT_FIGURE},
                                      {"percent", "of bare", UNIT_PERCENT},
                                      {"real", repeated ? "real" : NULL, UNIT_TEXT},
                                      {"amortized", repeated ? "amortized" : NULL, UNIT_FIGURE},
                                      {0}},
        rows);
}

static struct sheet_words spell_score(const struct place *place)
{
    struct estimate percent = stats_interval(place->score, STATS_CONFIDENCE);
    double value = unsigned_zero(percent.value, 0.1), half = (percent.high - percent.low) / 2;
    int decimals = fabs(value) < 100;
    double step = decimals ? 0.1 : 1;
    struct sheet_words words = sheet_spell(UNIT_PERCENT, value);
    if (!isnan(half))
        snprintf(words.text, sizeof words.text, "%.*f ±%.*f%%", decimals, value, decimals,
                 ceil(half / step) * step);
    return words;
}

/* What the score is of: "9 real operations", or the name of the only one. */
static json_t *name_score(const struct ranking *ranking)
{
    if (ranking->operation_count > 1)
        return json_sprintf("%zu real operations", ranking->operation_count);
    return verdict_name_cell(ranking->view, ranking->second ? ranking->second : ranking->first);
}

static void print_sentence(FILE *out, const struct ranking *ranking, const char *lead,
                           const struct place *place)
{
    const struct cell *cell = &place->cell;
    fprintf(out, "%s%s adds ", lead, cell->monitor);
    if (ranking->operation_count) {
        json_t *name = name_score(ranking);
        fprintf(out, "%s to %s%s, and ", spell_score(place).text, json_string_value(name),
                place->has_timers ? " with its timer" : "");
        json_decref(name);
    }
    json_t *name = verdict_name_cell(ranking->view, cell);
    fprintf(out, "%s to %s", verdict_spell_summary(cell->typical_ns).text,
            strcmp(cell->op, "probe") ? json_string_value(name) : "a call");
    json_decref(name);
    if (cell->amortized_ns.mean > 1.5 * fabs(cell->typical_ns.mean) + 2 &&
        survey_is_real(stats_difference(cell->amortized_ns, cell->typical_ns)))
        fprintf(out, " (%s amortized)", verdict_spell_summary(cell->amortized_ns).text);
    fputs(".\n", out);
}

static void print_tie(FILE *out, const struct place *one, const struct place *other)
{
    if (!ranking_differ(one, other))
        fprintf(out, "There is no clear difference between %s and %s.\n", one->cell.monitor,
                other->cell.monitor);
}

/* A monitor that looks at nothing is no answer to which is cheapest. */
static void print_answer(FILE *out, const struct ranking *ranking)
{
    const struct place *watching[SUITE_MAX_MONITORS];
    size_t count = 0;
    for (size_t index = 0; index < ranking->count; index++)
        if (ranking->places[index].watches)
            watching[count++] = &ranking->places[index];
    if (count < 2) {
        print_sentence(out, ranking, "", count ? *watching : &ranking->places[ranking->count - 1]);
        return;
    }
    print_sentence(out, ranking, "Cheapest: ", watching[0]);
    print_sentence(out, ranking, "Dearest:  ", watching[count - 1]);
    print_tie(out, watching[0], watching[1]);
    if (count > 2)
        print_tie(out, watching[count - 2], watching[count - 1]);
}

/* Whether it is really dearer than the place above it. */
static const char *spell_step(const struct ranking *ranking, const struct place *place)
{
    return place == ranking->places
               ? "-"
               : spell_realness(stats_difference(place->score, place[-1].score));
}

static json_t *ranking_row(const struct ranking *ranking, const struct place *place)
{
    const struct cell *cell = &place->cell;
    json_t *row = json_pack("{ss}", "monitor", cell->monitor);
    set_words(row, "score", spell_score(place));
    set_words(row, "typical", verdict_spell_summary(cell->typical_ns));
    set_words(row, "amortized", verdict_spell_summary(cell->amortized_ns));
    document_set_text(row, "differs", spell_step(ranking, place));
    if (account_count(cell->account, "floor_ratio"))
        json_object_set_new(
            row, "floors",
            json_sprintf(
                "%.2f/%.2f", unsigned_zero(account_mean(cell->account, "floor_ratio"), 0.01),
                unsigned_zero(account_mean(cell->account, "amortized_floor_ratio"), 0.01)));
    if (ranking->second)
        set_words(
            row, "second",
            verdict_spell_summary(
                survey_find(ranking->view->survey, cell->monitor, ranking->second)->typical_ns));
    return row;
}

static void print_places(const struct ranking *ranking)
{
    bool by_probe = !strcmp(ranking->first->op, "probe");
    json_t *rows = json_array(), *first = verdict_name_cell(ranking->view, ranking->first);
    json_t *second = ranking->second ? verdict_name_cell(ranking->view, ranking->second) : NULL;
    for (size_t place = 0; place < ranking->count; place++)
        json_array_append_new(rows, ranking_row(ranking, &ranking->places[place]));
    print_rows(
        (const struct sheet_column[]){
            {"monitor", "monitor", UNIT_TEXT},
            {"score", ranking->operation_count ? "real operations" : NULL, UNIT_FIGURE},
            {"differs", "> above", UNIT_TEXT},
            {"typical", by_probe ? "one call" : json_string_value(first), UNIT_FIGURE},
            {"amortized", "amortized", UNIT_FIGURE},
            {"floors", by_probe ? "x floor" : NULL, UNIT_FIGURE},
            {"second", json_string_value(second), UNIT_FIGURE},
            {0}},
        rows);
    json_decref(first);
    json_decref(second);
}

static void print_matrix(const struct ranking *ranking)
{
    static const char *const keys[MATRIX_MONITORS] = {"0", "1", "2", "3", "4", "5"};
    struct sheet_column columns[MATRIX_MONITORS + 3] = {{"name", "typical overhead", UNIT_TEXT},
                                                        {"bare_ns", "bare", UNIT_NS}};
    const struct cell *chosen[RANKING_MAX_ROWS + 1];
    size_t count = ranking_choose_rows(ranking, chosen, true);
    if (count > RANKING_MAX_ROWS)
        count = ranking_choose_rows(ranking, chosen, false);
    if (count > RANKING_MAX_ROWS) {
        count = RANKING_MAX_ROWS;
        columns[0].title = "the ten slowed most";
    }
    if (ranking->count > MATRIX_MONITORS || count < 2)
        return;
    json_t *rows = json_array();
    for (size_t index = 0; index < count; index++) {
        json_t *row = json_pack("{so sf}", "name", verdict_name_cell(ranking->view, chosen[index]),
                                "bare_ns", chosen[index]->bare_ns);
        for (size_t place = 0; place < ranking->count; place++) {
            const char *monitor = ranking->places[place].cell.monitor;
            const struct cell *cell = survey_find(ranking->view->survey, monitor, chosen[index]);
            columns[2 + place] = (struct sheet_column){keys[place], monitor, UNIT_FIGURE};
            if (cell)
                set_words(row, keys[place],
                          verdict_spell(stats_interval(cell->typical_ns, STATS_CONFIDENCE), UNIT_NS,
                                        true));
        }
        json_array_append_new(rows, row);
    }
    putchar('\n');
    print_rows(columns, rows);
}

static void print_burdens(const struct ranking *ranking)
{
    static const struct sheet_column columns[] = {
        {"monitor", "beyond pairing", UNIT_TEXT},
        {"longest_ns", "longest call", UNIT_NS},
        {"interrupted_percent", "timers", UNIT_PERCENT},
        {"threads_ns", "threads", UNIT_NS},
        {"eviction_ns", "cache", UNIT_NS},
        {"init_s", "init", UNIT_SECONDS},
        {"finalize_s", "finalize", UNIT_SECONDS},
        {"memory_bytes", "memory", UNIT_BYTES},
        {"disk_per_call_bytes", "disk/call", UNIT_BYTES},
        {0},
    };
    json_t *burdens = rows_burdens(ranking->view->survey), *rows = json_array(), *burden;
    size_t index;
    for (size_t place = 0; place < ranking->count; place++)
        json_array_foreach (burdens, index, burden) {
            const struct cell *cell = &ranking->places[place].cell;
            if (strcmp(document_text(burden, "monitor"), cell->monitor) != 0 ||
                document_count(burden, "ranks") != cell->ranks)
                continue;
            document_set_number(burden, "longest_ns",
                                account_quantile(cell->account, "longest_ns", 1));
            for (const struct sheet_column *column = columns + 2; column->key; column++)
                set_words(
                    burden, column->key,
                    verdict_spell(document_estimate(burden, column->key), column->unit, true));
            json_array_append(rows, burden);
        }
    json_decref(burdens);
    if (json_array_size(rows)) {
        putchar('\n');
        sheet_print(stdout, SHEET_TEXT, columns, rows);
    }
    json_decref(rows);
}

void verdict_print_ranking(const struct view *view)
{
    struct ranking ranking;
    ranking_fill(&ranking, view);
    if (!ranking.count)
        return;
    print_answer(stdout, &ranking);
    putchar('\n');
    print_places(&ranking);
    print_matrix(&ranking);
    print_burdens(&ranking);
    size_t launches = account_count(ranking.first->account, "bare_ns");
    printf("\n%zu rank%s, %zu %s\n%s\n"
           "> above: really dearer than the row above. x floor: typical/amortized, in the %s that "
           "timing a call\ncosts at least. threads, cache: per call. Every operation and size: "
           "--all, or --format csv.\n",
           ranking.first->ranks, ranking.first->ranks == 1 ? "" : "s", launches,
           launches == 1 ? "launch each. ?: there is no interval."
                         : "launches each. ±: 95% interval. ~: the interval holds zero.",
           ranking.operation_count
               ? "Real operations: those that communicate, at their smallest size; the mean share "
                 "of their bare time."
               : "No operation here communicates, so the order is that of the first alone.",
           sheet_spell(UNIT_NS, document_number(view->survey->conditions, "floor_ns")).text);
}

json_t *verdict_describe_ranking(const struct view *view)
{
    struct ranking ranking;
    ranking_fill(&ranking, view);
    char *answer = NULL;
    size_t length;
    FILE *out = ranking.count ? open_memstream(&answer, &length) : NULL;
    if (!out)
        return NULL;
    print_answer(out, &ranking);
    fclose(out);
    json_t *places = json_array();
    for (const struct place *place = ranking.places; place < ranking.places + ranking.count;
         place++) {
        json_t *row = json_pack("{ss ss}", "monitor", place->cell.monitor, "differs",
                                spell_step(&ranking, place));
        if (ranking.operation_count)
            document_set_estimate(row, "score_percent",
                                  stats_interval(place->score, STATS_CONFIDENCE));
        json_array_append_new(places, row);
    }
    json_t *described = json_pack("{so so so so?}", "answer", sheet_string(answer), "places",
                                  places, "first", rows_cell_identity(ranking.first), "second",
                                  ranking.second ? rows_cell_identity(ranking.second) : NULL);
    free(answer);
    return described;
}
