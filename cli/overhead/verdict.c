#include "cli/overhead/verdict.h"

#include "analysis/overhead/ranking.h"
#include "analysis/overhead/rows.h"
#include "cli/overhead/cells.h"
#include "core/files/document.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
    MATRIX_MONITORS = 6,
};

static void set_words(json_t *row, const char *key, struct sheet_words words)
{
    document_set_text(row, key, words.text);
}

static void print_rows(const struct sheet_column *columns, json_t *rows)
{
    sheet_print(stdout, SHEET_TEXT, columns, rows);
    json_decref(rows);
}

static struct sheet_words spell_score(const struct place *place)
{
    struct estimate percent = stats_interval(place->score, STATS_CONFIDENCE);
    double value = sheet_unsigned_zero(percent.value, 0.1), half = (percent.high - percent.low) / 2;
    int decimals = fabs(value) < 100;
    double step = decimals ? 0.1 : 1;
    struct sheet_words words = sheet_spell(UNIT_PERCENT, value);
    if (!isnan(half))
        snprintf(words.text, sizeof words.text, "%.*f ±%.*f%%", decimals, value, decimals,
                 ceil(half / step) * step);
    return words;
}

/* What the score is of: "the average operation", or the name of the only one. */
static json_t *name_score(const struct ranking *ranking)
{
    if (ranking->operation_count > 1)
        return json_string("the average operation");
    return name_cell(ranking->view, ranking->second ? ranking->second : ranking->first);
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
    json_t *name = name_cell(ranking->view, cell);
    fprintf(out, "%s to %s", spell_cost(cell->typical_ns).text,
            strcmp(cell->op, "probe") ? json_string_value(name) : "a call");
    json_decref(name);
    if (cell->amortized_ns.mean > 1.5 * fabs(cell->typical_ns.mean) + 2 &&
        survey_is_real(stats_difference(cell->amortized_ns, cell->typical_ns)))
        fprintf(out, " (%s amortized)", spell_cost(cell->amortized_ns).text);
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
    set_words(row, "typical", spell_cost(cell->typical_ns));
    set_words(row, "amortized", spell_cost(cell->amortized_ns));
    document_set_text(row, "differs", spell_step(ranking, place));
    if (ranking->second)
        set_words(
            row, "second",
            spell_cost(
                survey_find(ranking->view->survey, cell->monitor, ranking->second)->typical_ns));
    return row;
}

static void print_places(const struct ranking *ranking, bool brief)
{
    bool by_probe = !strcmp(ranking->first->op, "probe");
    size_t ranks = ranking->first->ranks;
    size_t launches = account_count(ranking->first->account, "bare_ns");
    json_t *rows = json_array(), *first = name_cell(ranking->view, ranking->first);
    json_t *second = ranking->second ? name_cell(ranking->view, ranking->second) : NULL;
    for (size_t place = 0; place < ranking->count; place++)
        json_array_append_new(rows, ranking_row(ranking, &ranking->places[place]));
    printf("What each monitor adds, on %zu rank%s and in %zu %s:\n\n", ranks, ranks == 1 ? "" : "s",
           launches, launches == 1 ? "launch" : "launches, with 95% intervals");
    print_rows(
        (const struct sheet_column[]){
            {"monitor", "monitor", UNIT_TEXT},
            {"score", ranking->operation_count ? "average operation" : NULL, UNIT_FIGURE},
            {"typical", by_probe ? "one call" : json_string_value(first), UNIT_FIGURE},
            {"amortized", brief ? NULL : "amortized", UNIT_FIGURE},
            {"second", json_string_value(second), UNIT_FIGURE},
            {"differs", brief ? NULL : "dearer than the row above", UNIT_TEXT},
            {0}},
        rows);
    json_decref(first);
    json_decref(second);
}

static void print_places_note(const struct ranking *ranking)
{
    struct error note = {"No operation here communicates, so the first figure gives the order."};
    if (ranking->operation_count)
        error_format(&note,
                     "The average is over the operations that communicate (%zu here), each at its "
                     "smallest size.",
                     ranking->operation_count);
    error_append(&note, " Amortized is the mean, which includes rare stalls; the other figures are "
                        "typical ones. 'none' is no monitor, and shows the noise.");
    putchar('\n');
    sheet_paragraph("", "%s", note.text);
}

static size_t count_launches(const struct ranking *ranking)
{
    size_t fewest = SIZE_MAX;
    for (size_t place = 0; place < ranking->count; place++) {
        size_t count = account_count(ranking->places[place].cell.account, "bare_ns");
        fewest = count < fewest ? count : fewest;
    }
    return fewest;
}

static void print_terse_note(const struct ranking *ranking)
{
    printf("\nAfter <, nothing stood out from the noise, and the figure is the most that it can "
           "be.%s\n",
           count_launches(ranking) > 1
               ? ""
               : "\nA figure with ? is of one launch, and has no interval.");
}

static void print_matrix(const struct ranking *ranking)
{
    static const char *const keys[MATRIX_MONITORS] = {"0", "1", "2", "3", "4", "5"};
    struct sheet_column columns[MATRIX_MONITORS + 3] = {{"name", "added to", UNIT_TEXT},
                                                        {"bare_ns", "which takes", UNIT_NS}};
    const struct cell *chosen[RANKING_MAX_ROWS + 1];
    size_t count = ranking_choose_rows(ranking, chosen, true);
    if (count > RANKING_MAX_ROWS)
        count = ranking_choose_rows(ranking, chosen, false);
    if (count > RANKING_MAX_ROWS) {
        count = RANKING_MAX_ROWS;
        columns[0].title = "added to (ten slowed most)";
    }
    if (ranking->count > MATRIX_MONITORS || count < 2)
        return;
    json_t *rows = json_array();
    for (size_t index = 0; index < count; index++) {
        json_t *row = json_pack("{so sf}", "name", name_cell(ranking->view, chosen[index]),
                                "bare_ns", chosen[index]->bare_ns);
        for (size_t place = 0; place < ranking->count; place++) {
            const char *monitor = ranking->places[place].cell.monitor;
            const struct cell *cell = survey_find(ranking->view->survey, monitor, chosen[index]);
            columns[2 + place] = (struct sheet_column){keys[place], monitor, UNIT_FIGURE};
            if (cell)
                set_words(
                    row, keys[place],
                    spell_tersely(stats_interval(cell->typical_ns, STATS_CONFIDENCE), UNIT_NS));
        }
        json_array_append_new(rows, row);
    }
    putchar('\n');
    print_rows(columns, rows);
    print_terse_note(ranking);
}

static void set_floors(json_t *row, const char *key, const struct cell *cell)
{
    if (account_count(cell->account, key))
        json_object_set_new(
            row, key,
            json_sprintf("%.2f", sheet_unsigned_zero(account_mean(cell->account, key), 0.01)));
}

static void spell_burden(json_t *burden, const struct cell *cell,
                         const struct sheet_column *columns)
{
    for (const struct sheet_column *column = columns; column->key; column++)
        if (column->unit == UNIT_FIGURE)
            set_floors(burden, column->key, cell);
        else if (!strcmp(column->key, "longest_ns"))
            document_set_number(burden, column->key,
                                account_quantile(cell->account, column->key, 1));
        else if (column->unit != UNIT_TEXT)
            set_words(burden, column->key,
                      spell_tersely(document_estimate(burden, column->key), column->unit));
}

static void print_burdens(const struct ranking *ranking)
{
    static const struct sheet_column of_a_call[] =
        {
            {"monitor", "monitor", UNIT_TEXT},
            {"floor_ratio", "in floors", UNIT_FIGURE},
            {"amortized_floor_ratio", "amortized", UNIT_FIGURE},
            {"threads_ns", "its own threads", UNIT_NS},
            {"eviction_ns", "refilling the cache", UNIT_NS},
            {"disk_per_call_bytes", "disk", UNIT_BYTES},
            {0},
        },
                                     of_a_run[] = {
                                         {"monitor", "monitor", UNIT_TEXT},
                                         {"init_s", "start-up", UNIT_SECONDS},
                                         {"finalize_s", "shutdown", UNIT_SECONDS},
                                         {"memory_bytes", "memory", UNIT_BYTES},
                                         {"interrupted_percent", "time in interrupts",
                                          UNIT_PERCENT},
                                         {"longest_ns", "longest call", UNIT_NS},
                                         {0},
                                     };
    const struct survey *survey = ranking->view->survey;
    json_t *burdens = rows_burdens(survey), *rows = json_array(), *burden;
    size_t index;
    for (size_t place = 0; place < ranking->count; place++)
        json_array_foreach (burdens, index, burden) {
            const struct cell *cell = &ranking->places[place].cell;
            if (strcmp(document_text(burden, "monitor"), cell->monitor) != 0 ||
                document_count(burden, "ranks") != cell->ranks)
                continue;
            spell_burden(burden, cell, of_a_call);
            spell_burden(burden, cell, of_a_run);
            json_array_append(rows, burden);
        }
    json_decref(burdens);
    if (json_array_size(rows)) {
        printf("\nFor each call, where a floor is the least that timing one can cost (%s):\n\n",
               sheet_spell(UNIT_NS, document_number(survey->conditions, "floor_ns")).text);
        sheet_print(stdout, SHEET_TEXT, of_a_call, rows);
        puts("\nFor each run:\n");
        sheet_print(stdout, SHEET_TEXT, of_a_run, rows);
        print_terse_note(ranking);
    }
    json_decref(rows);
}

void verdict_print_ranking(const struct view *view, enum verdict_length length)
{
    struct ranking ranking;
    ranking_fill(&ranking, view);
    if (!ranking.count)
        return;
    if (length == VERDICT_BRIEF) {
        print_places(&ranking, true);
        putchar('\n');
        print_answer(stdout, &ranking);
        return;
    }
    print_answer(stdout, &ranking);
    putchar('\n');
    print_places(&ranking, false);
    print_places_note(&ranking);
    if (length == VERDICT_FULL) {
        print_burdens(&ranking);
        putchar('\n');
    } else {
        print_matrix(&ranking);
        puts("--all adds start-up, memory and disk, and lists every operation and size.");
    }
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
