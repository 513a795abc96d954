#include "cli/common/command.h"
#include "cli/races/listing.h"
#include "cli/races/parting.h"
#include "cli/recording/input.h"
#include "cli/recording/presenting.h"
#include "core/files/document.h"

enum {
    SCREEN_ROWS = 8,
    LISTED_RACES = 1000,
};

static const struct sheet_column site_columns[] = {
    {"site", "line", UNIT_PROSE},
    {"function", "function", UNIT_TEXT},
    {"races", "races", UNIT_COUNT},
    {"flipped", "winner changed", UNIT_COUNT},
    {"first_race", "first race", UNIT_COUNT},
    {0},
};

static const struct sheet_column race_columns[] = {
    {"race", "race", UNIT_COUNT},
    {"time_s", "at", UNIT_SECONDS},
    {"rank", "rank", UNIT_COUNT},
    {"site", "line", UNIT_PROSE},
    {"winner", "won by", UNIT_COUNT},
    {"rivals", "rivals", UNIT_TEXT},
    {"net_winner", "with no monitor", UNIT_COUNT},
    {"net_lead_s", "ahead by", UNIT_SECONDS},
    {0},
};

static void print_races(const json_t *document, const struct recording *recording, bool all)
{
    size_t races = document_count(document, "races"), flipped = document_count(document, "flipped");
    const json_t *list = json_object_get(document, "list");
    present_run(recording);
    printf("\n%s of %s receives and probes from any source could have matched another message.\n",
           sheet_spell(UNIT_COUNT, (double)races).text,
           sheet_spell(UNIT_COUNT, document_number(document, "wildcards")).text);
    if (!races)
        return;
    if (flipped)
        sheet_paragraph("",
                        "The monitor changed the winner of %s. Net times after the first of those "
                        "are in doubt.",
                        sheet_spell(UNIT_COUNT, (double)flipped).text);
    else
        puts("The monitor changed the winner of none.");
    present_rows(site_columns, json_object_get(document, "sites"), all ? SIZE_MAX : SCREEN_ROWS);
    present_rows(race_columns, list, SIZE_MAX);
    if (json_array_size(list) < races)
        printf("These are the first%s; --all lists every race.\n",
               flipped ? " whose winner changed" : "");
}

/* Unless all are asked for, text lists the first flipped races if there are any. */
static struct race_listing choose_listing(const struct shared_options *options,
                                          const struct races *races)
{
    struct race_listing listing = {options->format, .most = options->all ? SIZE_MAX : LISTED_RACES};
    if (options->format == SHEET_TEXT && !options->all) {
        listing.most = races->flipped_count ? 0 : SCREEN_ROWS;
        listing.most_flipped = SCREEN_ROWS;
    }
    return listing;
}

static int add_races(struct input *input, json_t *document, struct error *error)
{
    struct races *races = races_find(
        input->recording,
        &(struct races_options){input->correcting.table, present_progress, &input->progress},
        error);
    progress_clear(&input->progress);
    if (!races)
        return -1;
    present_doubts(&races->doubts, SHEET_CSV);
    struct race_listing listing = choose_listing(input->options, races);
    int result = listing_add_races(document, races, input->recording, &listing, error);
    races_destroy(races);
    return result;
}

static void print_document(const json_t *document, const struct input *input)
{
    const struct shared_options *options = input->options;
    const json_t *parting = json_object_get(document, "comparison");
    bool searched = json_object_get(document, "list");
    if (options->format == SHEET_JSON) {
        sheet_print_json(stdout, document);
        return;
    }
    if (options->format == SHEET_TEXT && searched) {
        print_races(document, input->recording, options->all);
        fputs(parting ? "\n" : "", stdout);
    }
    if (parting)
        parting_print(parting, options->format, options->all);
    else if (options->format == SHEET_CSV)
        sheet_print(stdout, SHEET_CSV, options->all ? race_columns : site_columns,
                    json_object_get(document, options->all ? "list" : "sites"));
}

/* Two recordings can be compared even if the first keeps too little for a search. */
static int search_input(struct input *input, void *context, struct error *error)
{
    (void)context;
    const struct shared_options *options = input->options;
    json_t *document = json_pack("{sn sn}", "races", "flipped");
    int result = 0;
    if (options->inputs[1])
        result =
            json_object_set_new(document, "comparison",
                                parting_describe(options->inputs[0], options->inputs[1], error));
    if (result == 0 && (!options->inputs[1] || input->recording->detail == DETAIL_TRACE) &&
        add_races(input, document, error) < 0) {
        if (options->inputs[1])
            command_warn("%s", error->text);
        else
            result = -1;
    }
    if (result == 0)
        print_document(document, input);
    json_decref(document);
    return result;
}

static const struct argp_option option_table[] = {
    OPTION_TABLE,
    OPTION_ALL("list every race; in CSV, instead of the lines"),
    OPTION_FORMAT,
    {0},
};

int races_main(int argc, char **argv)
{
    const struct syntax syntax = {
        .input = INPUT_RECORDING,
        .most_inputs = 2,
        .argp.options = option_table,
        .argp.args_doc = "RECORDING [OTHER_RECORDING]",
        .argp.doc =
            "Find the wildcard receives that could have matched another message, and those whose "
            "winner the monitor changed. With two recordings, show where their orders part.",
    };
    struct shared_options options = {0};
    options_parse(&syntax, argc, argv, &options, NULL);
    return input_use(&options, search_input, NULL);
}
