#include "cli/validation/findings.h"

#include "analysis/validation/slowings.h"
#include "core/base/quantity.h"
#include "core/files/document.h"

#include <string.h>

static const struct sheet_column csv_columns[] = {
    {.key = "monitor"},
    {.key = "workload"},
    {.key = "ranks"},
    {.key = "launch_count"},
#define ESTIMATE(name, unit)                                                                       \
    {.key = name unit}, {.key = name "_low" unit},                                                 \
    {                                                                                              \
        .key = name "_high" unit                                                                   \
    }
    ESTIMATE("bare", "_s"),
    ESTIMATE("gross", "_s"),
    ESTIMATE("net", "_s"),
    ESTIMATE("overhead", "_percent"),
    ESTIMATE("net_error", "_percent"),
    ESTIMATE("removed", "_percent"),
    ESTIMATE("subtracted", "_percent"),
    {.key = "half_width_percent"},
    {.key = "held_count"},
    {.key = "held_within_noise_count"},
    {.key = "too_noisy"},
    ESTIMATE("tool", "_percent"),
    ESTIMATE("gauge", "_percent"),
    ESTIMATE("slowing", "_percent"),
    {.key = "truth"},
#undef ESTIMATE
    {0},
};

static json_t *describe_trial(const struct trial *trial, bool knows_noise)
{
    struct trial_score score = score_trial(trial);
    json_t *row = json_object();
    document_set_number(row, "bare_s", trial->bare_s);
    document_set_number(row, "gross_s", trial->gross_s);
    document_set_estimate(row, "net_s", trial->net_s);
    document_set_number(row, "tare_s", trial->gross_s - trial->net_s.value);
    document_set_number(row, "gauge_s", (trial->gross_s - trial->net_s.value) * trial->gauge_share);
    document_set_estimate(row, "overhead_s", score.overhead_s);
    document_set_number(row, "raw_overhead_s", trial->raw_overhead_s);
    document_set_number(row, "subtracted_net_s", trial->subtracted_net_s);
    document_set_number(row, "removed_percent", score.removed_percent);
    document_set_number(row, "subtracted_percent", score.subtracted_percent);
    document_set_number(row, "half_width_percent", score.half_width_percent);
    json_object_set_new(row, "held", knows_noise ? json_boolean(score.held) : json_null());
    json_object_set_new(row, "held_within_noise",
                        knows_noise ? json_boolean(score.held_within_noise) : json_null());
    document_set_count(row, "calls", trial->calls);
    document_set_count(row, "messages", trial->messages);
    document_set_count(row, "unmatched", trial->unmatched);
    return row;
}

static void describe_score(json_t *row, const struct score *score, bool knows_noise)
{
    document_set_estimate(row, "bare_s", score->bare_s);
    document_set_estimate(row, "gross_s", score->gross_s);
    document_set_estimate(row, "net_s", score->net_s);
    document_set_estimate(row, "overhead_percent", score->overhead_percent);
    document_set_estimate(row, "tool_percent", score->tool_percent);
    document_set_estimate(row, "gauge_percent", score->gauge_percent);
    document_set_estimate(row, "net_error_percent", score->net_error_percent);
    document_set_estimate(row, "removed_percent", score->removed_percent);
    document_set_estimate(row, "subtracted_percent", score->subtracted_percent);
    document_set_estimate(row, "slowing_percent", score->slowing_percent);
    document_set_number(row, "half_width_percent", score->half_width_percent);
    if (knows_noise) {
        document_set_count(row, "held_count", score->held_count);
        document_set_count(row, "held_within_noise_count", score->held_within_noise_count);
    }
    json_object_set_new(row, "too_noisy", json_boolean(score->too_noisy));
}

static const char *truth_of(const struct campaign *campaign, const struct series *series)
{
    return !campaign->program ? "twins" : series->trials->is_switched ? "switching" : "launches";
}

static json_t *describe_series(const struct campaign *campaign, const struct series *series)
{
    json_t *row = json_object(), *launches = json_array();
    document_set_text(row, "monitor", series->monitor->label);
    document_set_text(row, "spec", series->monitor->text);
    document_set_text(row, "workload", series->subject);
    document_set_text(row, "truth", truth_of(campaign, series));
    bool knows_noise = !campaign->program || series->trials->is_switched;
    document_set_count(row, "ranks", campaign->ranks);
    document_set_count(row, "launch_count", series->trial_count);
    if (series->trial_count) {
        struct score score = score_trials(series->trials, series->trial_count);
        describe_score(row, &score, knows_noise);
    }
    json_object_set_new(row, "failure", sheet_string(series->failed ? series->failure.text : NULL));
    for (size_t index = 0; index < series->trial_count; index++)
        json_array_append_new(launches, describe_trial(&series->trials[index], knows_noise));
    json_object_set_new(row, "doubts", doubts_json(&series->doubts));
    json_object_set_new(row, "launches", launches);
    return row;
}

/* Three digits of the value, and the longer side of its interval to the same place. */
static json_t *spell_estimate(struct estimate estimate, double scale, const char *unit)
{
    double value = estimate.value * scale;
    double margin = fmax(estimate.high - estimate.value, estimate.value - estimate.low) * scale;
    int decimals = fabs(value) >= 99.95 ? 0 : fabs(value) >= 9.995 || *unit == '%' ? 1 : 2;
    if (!isfinite(value))
        return json_null();
    if (!isfinite(margin))
        return json_sprintf("%.*f%s", decimals, value, unit);
    margin = fmax(margin, pow(10, -decimals));
    return json_sprintf("%.*f ±%.*f%s", decimals, value, decimals, margin, unit);
}

static json_t *spell_share(const struct score *score, struct estimate share, bool with_interval)
{
    if (score->too_noisy)
        return json_string("too noisy");
    if (!isfinite(share.value))
        return json_null();
    if (!with_interval || !isfinite(share.low))
        return json_sprintf("%.0f%%", share.value);
    return json_sprintf("%.0f%% (%.0f to %.0f%%)", share.value, share.low, share.high);
}

static json_t *spell_series(const struct series *series, bool *too_noisy)
{
    json_t *row = json_object();
    document_set_text(row, "workload", basename(series->subject));
    if (!series->trial_count) {
        document_set_text(row, "removed", series->failed ? "failed" : "not run");
        return row;
    }
    struct score score = score_trials(series->trials, series->trial_count);
    struct quantity_unit time = quantity_time_unit(fmax(score.bare_s.value * 1e9, 1e6));
    double scale = 1e9 / time.size;
    char unit[8];
    snprintf(unit, sizeof unit, " %s", time.name);
    json_object_set_new(row, "bare", spell_estimate(score.bare_s, scale, unit));
    json_object_set_new(row, "gross", spell_estimate(score.gross_s, scale, unit));
    json_object_set_new(row, "net", spell_estimate(score.net_s, scale, unit));
    json_object_set_new(row, "tool", spell_estimate(score.tool_percent, 1, "%"));
    json_object_set_new(row, "gauge", spell_estimate(score.gauge_percent, 1, "%"));
    json_object_set_new(row, "removed", spell_share(&score, score.removed_percent, true));
    json_object_set_new(row, "subtracted", spell_share(&score, score.subtracted_percent, false));
    json_object_set_new(row, "held",
                        json_sprintf("%zu of %zu", score.held_count, series->trial_count));
    *too_noisy |= score.too_noisy;
    return row;
}

/* Each kind of doubt once, with the workloads that raised it. */
static void print_doubts(const struct series *first, const struct series *end)
{
    json_t *kinds = json_object(), *entry;
    for (const struct series *series = first; series < end; series++) {
        if (series->failed && series->trial_count)
            printf("Caution: on %s, launch %zu failed, so the figures rest on those before it.\n",
                   series->subject, series->trial_count + 1);
        for (size_t index = 0; index < series->doubts.count; index++) {
            const struct doubt *doubt = &series->doubts.items[index];
            json_t *known = json_object_get(kinds, doubt->kind);
            if (!known) {
                json_object_set_new(kinds, doubt->kind, known = json_object());
                document_set_text(known, "text", doubt->text);
                document_set_text(known, "first", basename(series->subject));
            }
            document_set_count(known, "count", document_count(known, "count") + 1);
        }
    }
    const char *kind;
    json_object_foreach (kinds, kind, entry)
        sheet_paragraph("Caution: ", "%s (Seen on %s%s.)", document_text(entry, "text"),
                        document_text(entry, "first"),
                        document_count(entry, "count") > 1 ? " and others" : "");
    json_decref(kinds);
}

static void print_twins_note(const struct campaign *campaign, bool all)
{
    struct error note = {
        "Times are means, with 95% intervals. 'Taken off' is the share of the overhead that the "
        "correction removed: 100% is exact. 'In interval' counts the launches in which the "
        "corrected time's interval contained the time with no monitor."};
    bool has_gauge = false;
    for (size_t index = 0; index < campaign->monitor_count; index++)
        has_gauge |= campaign->monitors[index]->foreign != SPEC_FOREIGN_NONE;
    if (has_gauge)
        error_append(&note, " 'Tool alone' is the tool's own overhead; the gauge, which timed it, "
                            "added the rest.");
    if (all)
        error_append(&note, " 'By subtracting' is the share that would come off if each rank only "
                            "subtracted its own probes.");
    putchar('\n');
    sheet_paragraph("", "%s", note.text);
}

static void print_twins(const json_t *rows, bool is_gauged, bool all)
{
    const struct sheet_column columns[] = {
        {"workload", "workload", UNIT_TEXT},
        {"gross", "monitored", UNIT_FIGURE},
        {"net", "corrected", UNIT_FIGURE},
        {"bare", "no monitor", UNIT_FIGURE},
        {"tool", is_gauged ? "tool alone" : "overhead", UNIT_FIGURE},
        {"gauge", is_gauged && all ? "gauge" : NULL, UNIT_FIGURE},
        {"removed", "taken off", UNIT_FIGURE},
        {"subtracted", all ? "by subtracting" : NULL, UNIT_FIGURE},
        {"held", "in interval", UNIT_FIGURE},
        {0},
    };
    sheet_print(stdout, SHEET_TEXT, columns, rows);
}

static void print_program_details(const struct series *series, const json_t *row)
{
    struct score score = score_trials(series->trials, series->trial_count);
    struct estimate error = score.net_error_percent, slowing = score.slowing_percent;
    struct error text = {""};
    error_append(&text, "The corrected time is off by %+.1f%%", error.value);
    if (isfinite(error.low))
        error_append(&text, " (%+.1f to %+.1f%%)", error.low, error.high);
    error_append(&text, series->trials->is_switched ? ", by %zu switched launches." : ".",
                 series->weighing->switched_count);
    if (!score.too_noisy)
        error_append(&text,
                     " Had each rank only subtracted its own probes, %s would have come off.",
                     document_text(row, "subtracted"));
    if (isfinite(slowing.value))
        error_append(&text,
                     " Beyond the time in its probes, the monitor slows the program by %.1f%% of "
                     "that time (%.1f to %.1f%%).",
                     slowing.value, slowing.low, slowing.high);
    sheet_paragraph("", "%s", text.text);
}

static void print_program(const struct series *series, const json_t *row, bool all)
{
    if (!series->trial_count) {
        printf("  %s\n", document_text(row, "removed"));
        return;
    }
    printf("  monitored   %s\n  corrected   %s\n  no monitor  %s\n\n", document_text(row, "gross"),
           document_text(row, "net"), document_text(row, "bare"));
    struct error text;
    if (series->monitor->foreign && *document_text(row, "gauge"))
        error_format(&text, "The tool alone adds %s, and the gauge that timed it %s.",
                     document_text(row, "tool"), document_text(row, "gauge"));
    else
        error_format(&text, "The overhead is %s.", document_text(row, "tool"));
    if (!score_trials(series->trials, series->trial_count).too_noisy)
        error_append(&text, " The correction took off %s of that; 100%% is exact.",
                     document_text(row, "removed"));
    if (series->trials->is_switched)
        error_append(&text, " Its interval contained the time with no monitor in %s launches.",
                     document_text(row, "held"));
    sheet_paragraph("", "%s", text.text);
    if (all)
        print_program_details(series, row);
}

static void print_text(const struct campaign *campaign, bool all)
{
    bool too_noisy = false;
    const struct series *series = campaign->series, *end = series + campaign->series_count;
    while (series < end) {
        const struct series *first = series;
        json_t *rows = json_array();
        for (; series < end && series->monitor == first->monitor; series++)
            json_array_append_new(rows, spell_series(series, &too_noisy));
        printf("%sCorrecting %s%s%s on %ju rank%s, over %ju launch%s\n",
               first == campaign->series ? "" : "\n",
               campaign->program ? basename(first->subject) : "", campaign->program ? " for " : "",
               first->monitor->label, (uintmax_t)campaign->ranks, campaign->ranks == 1 ? "" : "s",
               (uintmax_t)campaign->rounds, campaign->rounds == 1 ? "" : "es");
        print_doubts(first, series);
        putchar('\n');
        if (campaign->program)
            print_program(first, json_array_get(rows, 0), all);
        else
            print_twins(rows, first->monitor->foreign, all);
        json_decref(rows);
    }
    if (!campaign->program)
        print_twins_note(campaign, all);
    if (too_noisy)
        printf("Too noisy: the overhead itself is not known to within a third, so its correction "
               "cannot be\njudged. Try %s, or a quieter machine.\n",
               campaign->program ? "more --time, ranks bound to cores" : "a longer --launch-ms");
}

json_t *findings_document(const struct campaign *campaign)
{
    json_t *document = document_create(VALIDATION_FORMAT), *results = json_array();
    const char *truth = truth_of(campaign, campaign->series);
    for (size_t index = 0; index < campaign->series_count; index++) {
        json_array_append_new(results, describe_series(campaign, &campaign->series[index]));
        if (campaign->program && !campaign->series[index].trials->is_switched)
            truth = "launches";
    }
    document_set_text(document, "launcher", launcher_text(campaign->launcher));
    document_set_text(document, "truth", truth);
    json_object_set_new(document, "results", results);
    return document;
}

void findings_print(const struct campaign *campaign, enum sheet_format format, bool all)
{
    if (format == SHEET_TEXT) {
        print_text(campaign, all);
        return;
    }
    json_t *document = findings_document(campaign);
    if (format == SHEET_JSON)
        sheet_print_json(stdout, document);
    else
        sheet_print(stdout, format, csv_columns, json_object_get(document, "results"));
    json_decref(document);
}
