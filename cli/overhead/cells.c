#include "cli/overhead/cells.h"

#include "core/base/quantity.h"
#include "core/files/catalogue.h"
#include "core/files/document.h"

#include <string.h>

struct sheet_words spell_tersely(struct estimate estimate, enum sheet_unit unit)
{
    bool holds_zero = estimate.low <= 0 && estimate.high >= 0 && estimate.low < estimate.high;
    double step = unit == UNIT_SECONDS ? 0 : unit == UNIT_BYTES ? 0.01 : 0.1;
    double value =
        holds_zero ? fmax(estimate.high, step) : sheet_unsigned_zero(estimate.value, step);
    struct sheet_words words;
    snprintf(words.text, sizeof words.text, "%s%.30s%s", holds_zero ? "< " : "",
             sheet_spell(unit, value).text, !isnan(value) && isnan(estimate.high) ? "?" : "");
    return words;
}

struct sheet_words spell_cost(struct stats_summary summary)
{
    struct estimate estimate = stats_interval(summary, STATS_CONFIDENCE);
    estimate.value = sheet_unsigned_zero(estimate.value, 0.1);
    struct sheet_words words = sheet_spell(UNIT_NS, estimate.value);
    double half = (estimate.high - estimate.low) / 2;
    if (isnan(estimate.value))
        return words;
    if (isnan(half)) {
        snprintf(words.text, sizeof words.text, "%.20s (no interval)",
                 sheet_spell(UNIT_NS, estimate.value).text);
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

const char *spell_realness(struct stats_summary summary)
{
    return isnan(summary.standard_error) ? "no interval" : survey_is_real(summary) ? "yes" : "no";
}

static bool is_sized(const struct cell *cell)
{
    const struct catalogue_entry *entry = catalogue_find(cell->op);
    return !entry || entry->traits & SIZED;
}

json_t *name_cell(const struct view *view, const struct cell *cell)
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

void cells_print(const struct view *view, const struct cell *cells, size_t count, const char *title)
{
    bool repeated = false; /* SKaMPI's single launches cannot tell what is real */
    json_t *rows = json_array();
    for (const struct cell *cell = cells; cell < cells + count; cell++) {
        json_t *row = json_pack("{ss so}", "monitor", cell->monitor, "name", name_cell(view, cell));
        document_set_number(row, "bare_ns", cell->bare_ns);
        document_set_text(row, "typical", spell_cost(cell->typical_ns).text);
        document_set_number(row, "percent", 100 * cell->typical_ns.mean / cell->bare_ns);
        document_set_text(row, "amortized", spell_cost(cell->amortized_ns).text);
        document_set_text(row, "real", spell_realness(cell->typical_ns));
        json_array_append_new(rows, row);
        repeated = repeated || !isnan(cell->amortized_ns.mean);
    }
    sheet_print(
        stdout, SHEET_TEXT,
        (const struct sheet_column[]){{"monitor", "monitor", UNIT_TEXT},
                                      {"name", "operation", UNIT_TEXT},
                                      {"bare_ns", "no monitor", UNIT_NS},
                                      {"typical", title, UNIT_FIGURE},
                                      {"percent", "in percent", UNIT_PERCENT},
                                      {"real", repeated ? "above noise" : NULL, UNIT_TEXT},
                                      {"amortized", repeated ? "amortized" : NULL, UNIT_FIGURE},
                                      {0}},
        rows);
    json_decref(rows);
}
