/* Whether monitors shift a program's orders. */
#include "analysis/validation/shift.h"
#include "cli/validation/findings.h"
#include "core/files/document.h"

static const struct sheet_column columns[] = {
    {"monitor", "monitor", UNIT_TEXT},
    {"launch_count", "launches", UNIT_COUNT},
    {"among_bare", "bare to bare", UNIT_FIGURE},
    {"among_monitored", "monitored to monitored", UNIT_FIGURE},
    {"between", "bare to monitored", UNIT_FIGURE},
    {"p_value", "p", UNIT_FIGURE},
    {"verdict", "verdict", UNIT_TEXT},
    {0},
};

static void set_figure(json_t *row, const char *key, double value, enum sheet_format format)
{
    if (format == SHEET_TEXT && isfinite(value))
        json_object_set_new(row, key, json_sprintf(value < 100 ? "%.2g" : "%.0f", value));
    else
        document_set_number(row, key, value);
}

void findings_print_shifts(const struct campaign *campaign, enum sheet_format format)
{
    json_t *document = document_create("mpitare-order-shifts"), *rows = json_array();
    json_object_set_new(document, "results", rows);
    for (size_t index = 0; index < campaign->series_count; index++) {
        const struct series *series = &campaign->series[index];
        struct order_shift shift;
        const char *verdict =
            shift_judge(campaign->bare->orders, series->orders, series->trial_count, &shift);
        json_t *row = json_object();
        document_set_text(row, "monitor", series->monitor->label);
        document_set_count(row, "launch_count", series->trial_count);
        set_figure(row, "among_bare", shift.among_bare, format);
        set_figure(row, "among_monitored", shift.among_monitored, format);
        set_figure(row, "between", shift.between, format);
        set_figure(row, "p_value", shift.p_value, format);
        document_set_text(row, "verdict", verdict);
        json_array_append_new(rows, row);
    }
    if (format == SHEET_JSON)
        sheet_print_json(stdout, document);
    else
        sheet_print(stdout, format, columns, rows);
    if (format == SHEET_TEXT) {
        putchar('\n');
        sheet_paragraph("", "The figures are mean distances between two launches: by how many "
                            "places a winner moved. p is how often chance alone would set bare "
                            "and monitored launches this far apart; up to 0.05 counts as a "
                            "shift. A small one takes more --launches to see.");
    }
    json_decref(document);
}
