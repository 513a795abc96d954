#include "cli/common/command.h"
#include "cli/common/console.h"
#include "cli/common/options.h"
#include "core/base/environment.h"
#include "launch/attach.h"
#include "launch/paths.h"
#include "launch/watch.h"

#include <sys/stat.h>

enum {
    KEY_NO_GAUGE = KEY_OWN,
    KEY_BRACKET,
};

struct options {
    struct shared_options shared;
    const char *monitor;
    bool no_gauge, bracket;
    char **program;
};

static const struct argp_option option_table[] = {
    {"monitor", 'm', "MONITOR", 0, "see 'mpitare monitors' [" DEFAULT_MONITOR "]", 0},
    OPTION_OUTPUT("RECORDING", "the folder to write, the same for all ranks"),
    OPTION_FORCE,
    {"no-gauge", KEY_NO_GAUGE, NULL, 0, "load a foreign tool alone, without weighing it", 0},
    {"bracket", KEY_BRACKET, "alone", OPTION_HIDDEN | OPTION_ARG_OPTIONAL, NULL, 0},
    {0},
};

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct options *options = state->input;
    switch (key) {
    case 'm':
        if (options->monitor)
            argp_error(state, "give one monitor; a+b stacks two");
        options->monitor = argument;
        return 0;
    case KEY_NO_GAUGE:
        options->no_gauge = true;
        return 0;
    case KEY_BRACKET:
        options->bracket = true;
        options->no_gauge = argument != NULL;
        return 0;
    case ARGP_KEY_ARG:
        options->program = state->argv + state->next - 1;
        state->next = state->argc;
        return 0;
    case ARGP_KEY_END:
        if (!options->program)
            argp_error(state, "name the program after --");
        if (!options->shared.output && !options->bracket)
            argp_error(state, "name the folder to write with -o");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

/* One rank would remove it while another was still reading it. */
static bool replays_folder(const struct spec *spec, const char *folder)
{
    struct stat output, input;
    for (size_t index = 0; index < spec->layer_count; index++) {
        const char *from = spec_text(&spec->layers[index], "from");
        if (from && stat(from, &input) == 0 && stat(folder, &output) == 0 &&
            input.st_dev == output.st_dev && input.st_ino == output.st_ino)
            return true;
    }
    return false;
}

static int record(const struct spec *spec, const struct options *options, struct error *error)
{
    char path[PATH_MAX];
    if (attach_check(spec, error) < 0 || attach_prepare(spec, error) < 0)
        return STATUS_BAD_INPUT;
    if (paths_find_executable(options->program[0], path, error) < 0)
        return STATUS_LAUNCH_FAILED;
    if (replays_folder(spec, options->shared.output)) {
        error_format(error, "'%s' is the recording to replay: write to another folder",
                     options->shared.output);
        return STATUS_BAD_INPUT;
    }
    if (watch_prepare_folder(options->shared.output, options->shared.force, error) < 0)
        return STATUS_BAD_INPUT;
    struct console console;
    if (!options->no_gauge && (spec->layer_count || spec->foreign))
        watch_for_silence(options->shared.output, options->program[0], console_open(&console));
    attach_run(spec, options->shared.output, !options->no_gauge, options->program, error);
    return STATUS_LAUNCH_FAILED;
}

int record_main(int argc, char **argv)
{
    const struct syntax syntax = {
        .takes_program = true,
        .argp.options = option_table,
        .argp.parser = parse_option,
        .argp.args_doc = "-o RECORDING -- PROGRAM [ARG]...",
        .argp.doc =
            "Become one rank of an unmodified MPI program, under a monitor.\v"
            "Start it with your launcher, for all ranks:\n"
            "  mpiexec -n 4 mpitare record -o run1 -- ./solver input\n"
            "Then try 'mpitare show run1' and 'mpitare correct run1'. The exit status is the "
            "program's.",
    };
    struct options options = {0};
    struct error error;
    options_parse(&syntax, argc, argv, &options.shared, &options);
    if (options.bracket) {
        attach_bracket(options.program, !options.no_gauge, &error);
        return command_fail(STATUS_LAUNCH_FAILED, "%s", error.text);
    }
    struct spec *spec = spec_create(options.monitor ? options.monitor : DEFAULT_MONITOR, &error);
    int status = spec ? record(spec, &options, &error) : STATUS_BAD_INPUT;
    spec_destroy(spec);
    return command_fail(status, "%s", error.text);
}
