#include "analysis/export/export.h"
#include "cli/common/command.h"
#include "cli/common/progress.h"
#include "cli/recording/presenting.h"
#include "core/files/table.h"

enum {
    KEY_TO = 0x100,
    KEY_GROSS,
    KEY_TABLE,
    KEY_MONITOR,
    KEY_FORCE,
};

struct arguments {
    const char *path, *table;
    const struct export_format *format;
    bool gross;
    struct correction_options options;
};

static error_t parse(int key, char *argument, struct argp_state *state)
{
    struct arguments *arguments = state->input;
    struct error error;
    if (key == KEY_TO && !(arguments->format = export_find_format(argument, &error)))
        argp_error(state, "--to: %s", error.text);
    else if (key == KEY_GROSS)
        arguments->gross = true;
    else if (key == KEY_TABLE)
        arguments->table = argument;
    else if (key == KEY_MONITOR)
        arguments->options.monitor = argument;
    else if (key == 'o')
        arguments->options.output = argument;
    else if (key == KEY_FORCE)
        arguments->options.replace = true;
    else if (key == ARGP_KEY_END && !arguments->format)
        argp_error(state, "choose a format: --to otf2, perfetto or csv");
    else if (key == ARGP_KEY_END && (!arguments->options.output || !*arguments->options.output))
        argp_error(state, "name the output with -o");
    else if (key != KEY_TO)
        return present_parse_path(key, argument, state, &arguments->path);
    return 0;
}

static void report(const struct arguments *arguments, const struct recording *recording,
                   const struct correction *correction)
{
    char losses[1024];
    recording_describe_losses(recording, losses, sizeof losses);
    if (arguments->gross && *losses)
        command_warn("%s", losses);
    for (size_t index = 0; !arguments->gross && index < correction->doubt_count; index++)
        command_warn("%s", correction->doubts[index].text);
    fprintf(stderr, "Wrote %s: %s calls and %s messages, in %s time.\n", arguments->options.output,
            sheet_spell(UNIT_COUNT, (double)correction->calls).text,
            sheet_spell(UNIT_COUNT, (double)correction->messages).text,
            arguments->gross && !(recording->flags & PROCESS_NET) ? "gross" : "net");
}

static int export_path(const struct arguments *arguments, struct error *error)
{
    struct recording *recording = recording_open(arguments->path, error);
    if (!recording)
        return -1;
    struct progress progress = progress_start();
    struct correction_options options = arguments->options;
    options.progress = present_progress;
    options.context = &progress;
    struct correction *correction =
        export_recording(recording, arguments->format, arguments->gross, &options, error);
    progress_clear(&progress);
    present_warnings(recording);
    int result = correction ? 0 : -1;
    if (correction)
        report(arguments, recording, correction);
    correction_destroy(correction);
    recording_close(recording);
    return result;
}

int export_main(int argc, char **argv)
{
    const struct argp parser = {
        .options =
            (const struct argp_option[]){
                {"to", KEY_TO, "FORMAT", 0, "otf2 (a folder), perfetto (JSON) or csv", 0},
                {"output", 'o', "OUTPUT", 0, "the file or folder to write", 0},
                {"gross", KEY_GROSS, NULL, 0, "keep the times as recorded, probes included", 0},
                {"table", KEY_TABLE, "FILE", 0, "as for `mpitare correct`", 0},
                {"monitor", KEY_MONITOR, "NAME", 0, "as for `mpitare correct`", 0},
                {"force", KEY_FORCE, NULL, 0, "replace an output that is already there", 0},
                {0}},
        .parser = parse,
        .args_doc = "RECORDING --to FORMAT -o OUTPUT",
        .doc = "Write a trace for other tools to read, in net time unless --gross is given. "
               "RECORDING may also be an OTF2 archive.",
    };
    struct arguments arguments = {0};
    argp_parse(&parser, argc, argv, 0, NULL, &arguments);
    struct error error;
    struct table *table = arguments.table ? table_read(arguments.table, &error) : NULL;
    arguments.options.table = table;
    int result = arguments.table && !table ? -1 : export_path(&arguments, &error);
    table_destroy(table);
    return result ? command_fail(STATUS_BAD_INPUT, "%s", error.text) : STATUS_DONE;
}
