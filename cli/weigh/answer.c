#include "cli/weigh/answer.h"

#include "cli/common/command.h"
#include "cli/common/sheet.h"
#include "core/base/quantity.h"
#include "core/base/word.h"
#include "core/files/document.h"
#include "launch/words.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_FUNCTIONS = 4,
};

#define ESTIMATE(name, unit)                                                                       \
    {.key = name unit}, {.key = name "_low" unit},                                                 \
    {                                                                                              \
        .key = name "_high" unit                                                                   \
    }

static const struct sheet_column csv_columns[] = {
    {.key = "monitor"},         {.key = "method"},
    {.key = "launch_count"},    ESTIMATE("bare", "_s"),
    ESTIMATE("overhead", "_s"), ESTIMATE("overhead", "_percent"),
    ESTIMATE("call", "_ns"),    ESTIMATE("startup", "_s"),
    ESTIMATE("shutdown", "_s"), ESTIMATE("whole", "_percent"),
    {.key = "failure"},         {0},
};

static json_t *spell_command(char *const *words)
{
    char *text = NULL;
    size_t length;
    FILE *out = words ? open_memstream(&text, &length) : NULL;
    for (; out && *words; words++) {
        words_print_quoted(out, *words);
        fputs(words[1] ? " " : "", out);
    }
    json_t *command = sheet_string(out && fclose(out) == 0 ? text : NULL);
    free(text);
    return command;
}

static json_t *describe_series(const struct campaign *campaign, const struct series *series)
{
    struct doubts doubts = {0};
    const struct weighing *weighing = series->weighing;
    bool has_figures = weighing->is_switched ? weighing->switched_count : weighing->pair_count;
    json_t *row = json_object();
    document_set_text(row, "monitor", series->monitor->label);
    document_set_text(row, "spec", series->monitor->text);
    if (has_figures)
        json_object_update_new(row, weighing_describe(weighing, &doubts));
    json_object_set_new(row, "ran_out_of_time",
                        json_boolean(has_figures && !campaign->has_rounds && !series->failed &&
                                     !weighing_is_precise(weighing, campaign->precision_percent,
                                                          campaign->precision_share)));
    json_object_set_new(row, "failure", sheet_string(series->failed ? series->failure.text : NULL));
    json_object_set_new(row, "doubts", doubts_json(&doubts));
    return row;
}

json_t *weighing_document(const struct campaign *campaign)
{
    json_t *document = document_create(WEIGHING_FORMAT), *results = json_array();
    json_object_set_new(document, "program", spell_command(campaign->program));
    json_object_set_new(document, "bare_program", spell_command(campaign->bare_program));
    document_set_count(document, "ranks", campaign->ranks);
    document_set_text(document, "launcher", launcher_text(campaign->launcher));
    json_object_set_new(document, "results", results);
    for (size_t index = 0; index < campaign->series_count; index++) {
        json_t *row = describe_series(campaign, &campaign->series[index]);
        double percent = document_number(row, "overhead_percent");
        size_t place = isnan(percent) ? index : 0;
        while (document_number(json_array_get(results, place), "overhead_percent") <= percent)
            place++;
        json_array_insert_new(results, place, row);
    }
    return document;
}

json_t *weighing_opening(const json_t *document)
{
    const json_t *results = json_object_get(document, "results");
    const char *other = document_text(document, "bare_program");
    size_t ranks = document_count(document, "ranks");
    return json_sprintf(
        "%s on %zu rank%s: the run takes %s %s%s.", document_text(document, "program"), ranks,
        ranks == 1 ? "" : "s",
        sheet_spell(UNIT_SECONDS, document_number(json_array_get(results, 0), "bare_s")).text,
        *other ? "as " : "with no monitor", other);
}

static json_t *spell_time(struct estimate time_s)
{
    double margin_s = time_s.high - time_s.value;
    struct quantity_unit unit =
        quantity_time_unit(fmax(fmax(fabs(time_s.value), margin_s) * 1e9, 1e6));
    double scale = 1e9 / unit.size;
    int decimals = fmax(fabs(time_s.value), margin_s) * scale < 10;
    if (!isfinite(time_s.value))
        return json_null();
    double value = sheet_unsigned_zero(time_s.value * scale, decimals ? 0.1 : 1);
    if (!isfinite(margin_s))
        return json_sprintf("%+.*f %s", decimals, value, unit.name);
    return json_sprintf("%+.*f ±%.*f %s", decimals, value, decimals,
                        fmax(margin_s * scale, decimals ? 0.1 : 1), unit.name);
}

static json_t *spell_row(const json_t *result)
{
    struct estimate percent = document_estimate(result, "overhead_percent");
    json_t *row = json_object();
    document_set_text(row, "monitor", document_text(result, "monitor"));
    if (isnan(percent.value)) {
        document_set_text(row, "launches",
                          *document_text(result, "failure") ? "failed" : "not run");
        return row;
    }
    json_object_set_new(row, "percent", json_sprintf("%.1f%%", percent.value));
    if (isfinite(percent.low))
        json_object_set_new(row, "interval",
                            json_sprintf("%.1f to %.1f%%", percent.low, percent.high));
    document_set_number(row, "overhead_s", document_number(result, "overhead_s"));
    json_object_set_new(row, "startup", spell_time(document_estimate(result, "startup_s")));
    json_object_set_new(row, "shutdown", spell_time(document_estimate(result, "shutdown_s")));
    json_object_set_new(row, "launches",
                        json_sprintf("%zu %s", document_count(result, "launch_count"),
                                     strcmp(document_text(result, "method"), "switched")
                                         ? "whole pairs"
                                         : "switched"));
    return row;
}

static void print_lead_paragraph(const json_t *result, const char *lead, const char *text)
{
    sheet_paragraph(lead, "%s: %s", document_text(result, "monitor"), text);
}

/* Only those that are surely part of it. */
static void print_functions(const json_t *result, bool *has_heading)
{
    struct error list = {""};
    size_t index, count = 0;
    const json_t *function;
    json_array_foreach (json_object_get(result, "functions"), index, function) {
        struct estimate part = document_estimate(function, "overhead_percent");
        if (part.low > 0 && part.value >= 0.05 && count < MOST_FUNCTIONS)
            error_append(&list, "%s%s %.1f ±%.1f%%", count++ ? ", " : "",
                         document_text(function, "function"), part.value,
                         fmax(part.high - part.value, 0.1));
    }
    if (!count || !(document_number(result, "overhead_low_percent") > 0))
        return;
    if (!*has_heading)
        puts("\nWhere the overhead comes from, in percent of the run (a call includes the work "
             "after it):");
    *has_heading = true;
    print_lead_paragraph(result, "  ", list.text);
}

static void print_doubts(const json_t *results, enum sheet_format format)
{
    size_t index, place, count = 0;
    const json_t *result, *doubt;
    json_array_foreach (results, index, result)
        json_array_foreach (json_object_get(result, "doubts"), place, doubt) {
            if (format != SHEET_TEXT) {
                command_warn("%s: %s", document_text(result, "monitor"),
                             document_text(doubt, "text"));
                continue;
            }
            fputs(count++ ? "" : "\n", stdout);
            print_lead_paragraph(result, "Caution: ", document_text(doubt, "text"));
        }
}

static json_t *spell_sentence(const char *lead, const json_t *result)
{
    struct estimate percent = document_estimate(result, "overhead_percent");
    const char *subject = document_text(result, "monitor");
    if (!strcmp(document_text(result, "spec"), "none"))
        subject = "With no monitor, this build";
    else if (!strcmp(subject, "linked"))
        subject = *lead ? "the linked tool" : "The linked tool";
    if (isnan(percent.low))
        return json_sprintf("%s%s slows the run by %.1f%% (no interval).", lead, subject,
                            percent.value);
    if (percent.high < 0)
        return json_sprintf(
            "%s%s seems to shorten the run, by %.1f%% (%.1f to %.1f%%). Was the machine busy?",
            lead, subject, -percent.value, -percent.high, -percent.low);
    if (percent.low <= 0)
        return json_sprintf("%s%s slows the run by at most %.1f%%, and perhaps not at all.", lead,
                            subject, percent.high);
    return json_sprintf("%s%s slows the run by %.1f%% (%.1f to %.1f%%).", lead, subject,
                        percent.value, percent.low, percent.high);
}

static bool overlap(const json_t *cheaper, const json_t *dearer)
{
    return !(document_number(cheaper, "overhead_high_percent") <
             document_number(dearer, "overhead_low_percent"));
}

/* A monitor that looks at nothing is no answer to which is cheapest. */
json_t *weighing_answer(const json_t *document)
{
    const json_t *results = json_object_get(document, "results"), *result;
    const json_t *cheapest = NULL, *next = NULL, *dearest = NULL;
    size_t index;
    json_array_foreach (results, index, result) {
        if (isnan(document_number(result, "overhead_percent")) ||
            (json_array_size(results) > 1 && word_is("none/null", document_text(result, "spec"))))
            continue;
        next = next || !cheapest ? next : result;
        cheapest = cheapest ? cheapest : result;
        dearest = result;
    }
    if (!next)
        return cheapest ? json_pack("[o]", spell_sentence("", cheapest)) : json_array();
    json_t *sentences = json_pack("[oo]", spell_sentence("Cheapest: ", cheapest),
                                  spell_sentence("Dearest:  ", dearest));
    if (overlap(cheapest, dearest))
        json_array_append_new(
            sentences, json_string("Their intervals overlap, so that order is not certain."));
    else if (overlap(cheapest, next))
        json_array_append_new(sentences,
                              json_sprintf("%s may be as cheap as %s: their intervals overlap.",
                                           document_text(next, "monitor"),
                                           document_text(cheapest, "monitor")));
    return sentences;
}

static void print_answer(const json_t *document)
{
    json_t *sentences = weighing_answer(document), *sentence;
    size_t index;
    json_array_foreach (sentences, index, sentence) {
        fputs(index ? "" : "\n", stdout);
        sheet_paragraph("", "%s", json_string_value(sentence));
    }
    json_decref(sentences);
}

static void print_table(const json_t *document, const json_t *results, bool brief)
{
    const struct sheet_column columns[] = {
        {"monitor", "monitor", UNIT_TEXT},
        {"percent", "overhead", UNIT_FIGURE},
        {"interval", "95% interval", UNIT_FIGURE},
        {"overhead_s", "in time", UNIT_SECONDS},
        {"startup", brief ? NULL : "start-up", UNIT_FIGURE},
        {"shutdown", brief ? NULL : "shutdown", UNIT_FIGURE},
        {"launches", "launches", UNIT_TEXT},
        {0},
    };
    json_t *opening = weighing_opening(document), *rows = json_array();
    const json_t *result;
    size_t index;
    sheet_paragraph("", "%s", opening ? json_string_value(opening) : "");
    putchar('\n');
    json_array_foreach (results, index, result)
        json_array_append_new(rows, spell_row(result));
    sheet_print(stdout, SHEET_TEXT, columns, rows);
    json_decref(rows);
    json_decref(opening);
}

static void print_notes(const json_t *results)
{
    const json_t *result;
    size_t index;
    bool has_heading = false, ran_out = false, switched = false;
    json_array_foreach (results, index, result) {
        ran_out |= json_is_true(json_object_get(result, "ran_out_of_time"));
        switched |= !strcmp(document_text(result, "method"), "switched");
    }
    puts("\nThe run lasts from MPI_Init to MPI_Finalize. Start-up and shutdown cost that much "
         "more.");
    if (switched)
        puts("A switched launch turns the monitor on and off as it goes, and compares the two.");
    if (ran_out)
        puts("The time ran out before every interval was as narrow as asked; allow more with "
             "--time.");
    json_array_foreach (results, index, result)
        print_functions(result, &has_heading);
}

void weighing_print(const json_t *document, enum sheet_format format, bool brief)
{
    const json_t *results = json_object_get(document, "results");
    if (format == SHEET_JSON) {
        sheet_print_json(stdout, document);
        return;
    }
    if (format == SHEET_CSV)
        sheet_print(stdout, format, csv_columns, results);
    else
        print_table(document, results, brief);
    if (format == SHEET_TEXT && !brief)
        print_notes(results);
    print_doubts(results, format);
    if (format == SHEET_TEXT)
        print_answer(document);
}
