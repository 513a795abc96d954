#include "cli/counters/counters_view.h"

#include "cli/recording/presenting.h"
#include "core/base/quantity.h"

#include <math.h>
#include <stdlib.h>

enum {
    KEY_SPEED = 0x7100,
    KEY_SPEEDUP,
    KEY_SHARE,
};

static double parse_number(const char *text, double below, const char *option, const char *what,
                           struct argp_state *state)
{
    const struct quantity_unit units[] = {{"", 1}, {below == 100 ? "%" : NULL, 1}, {0}};
    double value = quantity_measure(text, units);
    if (!(value > 0 && value < below))
        argp_error(state, "%s: '%s' is not %s", option, text, what);
    return value;
}

static error_t parse(int key, char *argument, struct argp_state *state)
{
    struct counters_view *view = state->input;
    if (key == ARGP_KEY_INIT)
        *view = (struct counters_view){.characterises = true, 3e9, 1, 10};
    else if (key == KEY_SPEED)
        view->instructions_per_s =
            parse_number(argument, INFINITY, "--speed", "a speed such as 3e9", state);
    else if (key == KEY_SPEEDUP)
        view->speedup =
            parse_number(argument, INFINITY, "--speedup", "a factor such as 2.5", state);
    else if (key == KEY_SHARE)
        view->share_percent =
            parse_number(argument, 100, "--share", "a percentage between 0 and 100", state);
    else
        return ARGP_ERR_UNKNOWN;
    return 0;
}

const struct argp counters_view_parser = {
    .options =
        (const struct argp_option[]){
            {NULL, 0, NULL, 0, "With counters, for the network that the program needs:", 1},
            {"speed", KEY_SPEED, "N", 0, "a processor's instructions a second [3e9]", 1},
            {"speedup", KEY_SPEEDUP, "X", 0,
             "with only CPU time: how many times faster it is than the recording's [1]", 1},
            {"share", KEY_SHARE, "PERCENT", 0, "the most that communication may take [10%]", 1},
            {0}},
    .parser = parse,
};

static void add_estimate(json_t *object, const char *name, const char *unit,
                         struct estimate estimate)
{
    const char *const infixes[] = {"", "_low", "_high"};
    const double values[] = {estimate.value, estimate.low, estimate.high};
    for (size_t index = 0; index < 3; index++) {
        char key[64];
        snprintf(key, sizeof key, "%s%s%s", name, infixes[index], unit);
        json_object_set_new(object, key, sheet_number(values[index]));
    }
}

static json_t *event_rows(const struct counters *counters)
{
    static const char *const shares[] = {"program", "mpi", "probe"};
    json_t *rows = json_array();
    for (const struct counted_event *event = counters->events;
         event < counters->events + counters->event_count; event++) {
        json_t *row =
            json_pack("{so sb}", "event", sheet_string(event->name), "counted", event->is_counted);
        json_object_set_new(row, "gross", sheet_number(counters_gross(event)));
        for (size_t share = 0; share < SHARE_COUNT; share++)
            add_estimate(row, shares[share], "",
                         event->is_counted ? event->net[share] : (struct estimate){NAN, NAN, NAN});
        json_array_append_new(rows, row);
    }
    return rows;
}

static json_t *size_rows(const struct counters *counters)
{
    json_t *rows = json_array();
    for (size_t bin = 0; bin < SIZE_BINS; bin++)
        if (counters->sizes[bin])
            json_array_append_new(
                rows, json_pack("{so so sf}", "from_bytes",
                                present_count(bin ? (uint64_t)1 << (bin - 1) : 0), "messages",
                                present_count(counters->sizes[bin]), "percent",
                                100 * (double)counters->sizes[bin] / (double)counters->messages));
    return rows;
}

static bool characterise(const struct counters_view *view, struct character *character)
{
    return view->characterises &&
           counters_characterise(&view->counters, view->instructions_per_s, view->speedup,
                                 view->share_percent / 100, character);
}

void counters_view_add_fields(const struct counters_view *view, json_t *document)
{
    if (!view->counters.event_count)
        return;
    json_object_set_new(document, "counters", event_rows(&view->counters));
    struct character character;
    if (!characterise(view, &character))
        return;
    bool in_instructions = character.in_instructions;
    json_t *fields = json_pack(
        "{ss sf sf so so so}", "work_unit", in_instructions ? "instructions" : "cpu_ns",
        in_instructions ? "instructions_per_s" : "speedup",
        in_instructions ? view->instructions_per_s : view->speedup, "share_percent",
        view->share_percent, "messages", present_count(view->counters.messages), "bytes_sent",
        present_count(view->counters.bytes_sent), "sizes", size_rows(&view->counters));
    add_estimate(fields, "work_per_message", "", character.work_per_message);
    add_estimate(fields, "work_per_byte", "", character.work_per_byte);
    add_estimate(fields, "latency", "_ns", character.latency_ns);
    add_estimate(fields, "bandwidth", "_bytes_per_s", character.bandwidth_bytes_per_s);
    json_object_set_new(document, "character", fields);
}

static void print_figure(const char *label, enum sheet_unit unit, const char *suffix,
                         struct estimate estimate)
{
    if (unit == UNIT_COUNT && fabs(estimate.value) < 100)
        printf("  %-22s%.3g%s (%.3g to %.3g)\n", label, estimate.value, suffix, estimate.low,
               estimate.high);
    else
        printf("  %-22s%s%s (%s to %s)\n", label, sheet_spell(unit, estimate.value).text, suffix,
               sheet_spell(unit, estimate.low).text, sheet_spell(unit, estimate.high).text);
}

static void print_character(const struct counters_view *view, const struct character *character)
{
    static const struct sheet_column columns[] = {{"from_bytes", "size from", UNIT_BYTES},
                                                  {"messages", "messages", UNIT_COUNT},
                                                  {"percent", "share", UNIT_PERCENT},
                                                  {0}};
    enum sheet_unit unit = character->in_instructions ? UNIT_COUNT : UNIT_NS;
    if (character->in_instructions)
        puts("\nThe program's own instructions, which are the same on any machine of this kind:");
    else
        puts("\nInstructions were not counted, so this is in CPU time, which depends on the "
             "machine.\nThe intervals are for this run alone: another may differ by much more.");
    print_figure("for each message", unit, "", character->work_per_message);
    print_figure("for each byte sent", unit, "", character->work_per_byte);
    printf("To keep communication under %g%% of the run, ", view->share_percent);
    if (character->in_instructions)
        printf("at %g instructions a second:\n", view->instructions_per_s);
    else
        printf("at %g times this processor's speed:\n", view->speedup);
    print_figure("latency at most", UNIT_NS, "", character->latency_ns);
    print_figure("bandwidth at least", UNIT_BYTES, "/s a rank", character->bandwidth_bytes_per_s);
    putchar('\n');
    json_t *rows = size_rows(&view->counters);
    sheet_print(stdout, SHEET_TEXT, columns, rows);
    json_decref(rows);
}

void counters_view_print(const struct counters_view *view)
{
    static const struct sheet_column columns[] = {
        {"event", "event (all ranks)", UNIT_TEXT}, {"gross", "gross", UNIT_COUNT},
        {"probe", "probes", UNIT_COUNT},           {"mpi", "MPI, net", UNIT_COUNT},
        {"program", "program, net", UNIT_COUNT},   {"program_low", "from", UNIT_COUNT},
        {"program_high", "to", UNIT_COUNT},        {0}};
    const struct counters *counters = &view->counters;
    if (!counters->event_count)
        return;
    json_t *rows = event_rows(counters);
    putchar('\n');
    sheet_print(stdout, SHEET_TEXT, columns, rows);
    size_t index;
    const json_t *row;
    json_array_foreach (rows, index, row)
        if (json_is_false(json_object_get(row, "counted")))
            printf("The recording's machine could not count %s.\n",
                   json_string_value(json_object_get(row, "event")));
    json_decref(rows);
    struct character character;
    if (characterise(view, &character))
        print_character(view, &character);
    else if (view->characterises && counters->messages)
        puts("To characterise the program, count " EVENT_INSTRUCTIONS ", or else " EVENT_CPU_NS
             ".");
}
