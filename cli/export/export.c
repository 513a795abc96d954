#include "analysis/export/export.h"
#include "cli/common/command.h"
#include "cli/recording/input.h"

enum {
    KEY_TO = KEY_OWN,
    KEY_GROSS,
};

struct options {
    struct shared_options shared;
    struct sharing sharing;
    const struct export_format *format;
    bool gross;
};

static const struct argp_option option_table[] = {
    {"to", KEY_TO, "FORMAT", 0, "otf2 (a folder), perfetto (JSON) or csv", 0},
    {"gross", KEY_GROSS, NULL, 0, "keep the times as recorded, probes included", 0},
    OPTION_OUTPUT("OUTPUT", "the file or folder to write"),
    OPTION_FORCE,
    OPTION_TABLE,
    OPTION_TABLE_MONITOR,
    OPTIONS_WORKERS,
    {0},
};

static error_t parse(int key, char *argument, struct argp_state *state)
{
    struct options *options = state->input;
    struct error error;
    switch (key) {
    case KEY_TO:
        if (!(options->format = export_find_format(argument, &error)))
            argp_error(state, "--to: %s", error.text);
        return 0;
    case KEY_GROSS:
        options->gross = true;
        return 0;
    case ARGP_KEY_END:
        if (!options->format)
            argp_error(state, "choose a format: --to otf2, perfetto or csv");
        if (!options->shared.output)
            argp_error(state, "name the output with -o");
        return 0;
    default:
        return sharing_parse(&options->sharing, key, argument, state);
    }
}

static void report(const struct options *options, const struct recording *recording,
                   const struct correction *correction)
{
    char losses[1024];
    recording_describe_losses(recording, losses, sizeof losses);
    if (options->gross && *losses)
        command_warn("%s", losses);
    for (size_t index = 0; !options->gross && index < correction->doubts.count; index++)
        command_warn("%s", correction->doubts.items[index].text);
    fprintf(stderr, "Wrote %s: %s calls and %s messages, in %s time.\n", options->shared.output,
            sheet_spell(UNIT_COUNT, (double)correction->calls).text,
            sheet_spell(UNIT_COUNT, (double)correction->messages).text,
            options->gross && !(recording->flags & PROCESS_NET) ? "gross" : "net");
}

static int export_input(struct input *input, void *context, struct error *error)
{
    const struct options *options = context;
    struct correction *correction = export_recording(input->recording, options->format,
                                                     options->gross, &input->correcting, error);
    progress_clear(&input->progress);
    if (!correction)
        return -1;
    report(options, input->recording, correction);
    correction_destroy(correction);
    return STATUS_DONE;
}

int export_main(int argc, char **argv)
{
    const struct syntax syntax = {
        .input = INPUT_RECORDING,
        .argp.options = option_table,
        .argp.parser = parse,
        .argp.args_doc = "RECORDING --to FORMAT -o OUTPUT",
        .argp.doc = "Write a trace for other tools to read, in net time unless --gross is given. "
                    "RECORDING may also be an OTF2 archive.",
    };
    struct options options = {.sharing = sharing_begin(argc, argv)};
    options_parse(&syntax, argc, argv, &options.shared, &options);
    /* Writing takes the time, and in order the rows of one worker come as the run went. */
    options.sharing.in_order = true;
    if (!export_is_shareable(options.format))
        options.sharing.alone = "one process writes an OTF2 archive";
    return input_share(&options.shared, &options.sharing, export_input, &options);
}
