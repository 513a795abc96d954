#include "cli/common/command.h"
#include "cli/common/console.h"
#include "cli/common/options.h"
#include "core/base/clock.h"
#include "core/base/random.h"
#include "core/files/catalogue.h"
#include "core/files/document.h"
#include "core/files/folder.h"
#include "core/files/results.h"
#include "core/files/suite.h"
#include "launch/paths.h"
#include "launch/schedule.h"
#include "launch/trial.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    KEY_MPIEXEC = KEY_OWN,
    KEY_SUITE,
    KEY_DRIVER,
    KEY_RESUME,
    KEY_DRY_RUN,
    KEY_LIST,
    KEY_VERIFY,
    KEY_SETTING, /* and up: the option's name is the suite's key */
};

struct options {
    struct shared_options shared;
    const char *launcher, *suite, *driver;
    json_t *monitors; /* as typed */
    json_t *settings; /* [key, text] */
    bool resume, dry_run, list, verify;
};

static const struct argp_option option_table[] = {
    {"output", 'o', "RESULTS", 0, "the folder to write, which every host must see", 1},
    {"monitor", 'm', "MONITOR", 0, "repeat for each; 'none' is always added [the suite's]", 1},
    {"ranks", 'n', "RANKS", 0, "a number, or a sweep such as 2,6 or 2..64 [2]", 1},
    {"mpiexec", KEY_MPIEXEC, "CMD", 0, "the MPI launcher, with its options", 1},
    {"suite", KEY_SUITE, "NAME|FILE", 0,
     "quick, strategies, probes, full, or a file of your own [quick]", 1},
    {"driver", KEY_DRIVER, "FILE", 0, "for -m linked: the driver, linked with the tool", 1},
    {NULL, 0, NULL, 0, "In place of the suite's settings:", 2},
    {"ops", KEY_SETTING, "A,B", 0, "operations or families; see --list", 2},
    {"bytes", KEY_SETTING + 1, "8,4k", 0, "message sizes, measured as given", 2},
    {"time", KEY_SETTING + 2, "SECONDS", 0, "for all launches together", 2},
    {"launches", KEY_SETTING + 3, "N", 0, "of each monitor [as the time allows, 5 to 30]", 2},
    {"precision", KEY_SETTING + 4, "1%", 0, "take no more samples than this needs", 2},
    {"timeout", KEY_SETTING + 5, "SECONDS", 0, "stop a launch that stands still so long [30]", 2},
    {"start", KEY_SETTING + 6, "HOW", 0, "of collectives: window or barrier", 2},
    {"buffers", KEY_SETTING + 7, "HOW", 0, "warm or rotated", 2},
    {"bind", KEY_SETTING + 8, "HOW", 0, "cores, threads, spread or none", 2},
    {NULL, 0, NULL, 0, "Other ways to run:", 3},
    {"resume", KEY_RESUME, NULL, 0, "run the launches that RESULTS still lacks", 3},
    {"force", KEY_FORCE, NULL, 0, "replace the results that are there", 3},
    {"dry-run", KEY_DRY_RUN, NULL, 0, "print the launches and the expected time", 3},
    {"verify", KEY_VERIFY, NULL, 0, "only check the data that each operation moves", 3},
    {"list", KEY_LIST, NULL, 0, "describe the operations", 3},
    {"format", KEY_FORMAT, "FORMAT", 0, "of that list: text, csv or json", 3},
    {0},
};

static error_t parse_setting(int key, const char *argument, struct options *options)
{
    for (const struct argp_option *option = option_table; option->name || option->doc; option++)
        if (option->name && option->key == key) {
            json_array_append_new(options->settings,
                                  json_pack("[so]", option->name, sheet_string(argument)));
            return 0;
        }
    return ARGP_ERR_UNKNOWN;
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct options *options = state->input;
    switch (key) {
    case 'm':
        json_array_append_new(options->monitors, sheet_string(argument));
        return 0;
    case KEY_MPIEXEC:
        options->launcher = argument;
        return 0;
    case KEY_DRIVER:
        options->driver = argument;
        return 0;
    case KEY_SUITE:
        options->suite = argument;
        return 0;
    case KEY_RESUME:
    case KEY_DRY_RUN:
    case KEY_LIST:
    case KEY_VERIFY:
        *(bool *[]){&options->resume, &options->dry_run, &options->list,
                    &options->verify}[key - KEY_RESUME] = true;
        return 0;
    case ARGP_KEY_END:
        if (!options->shared.output && !options->list && !options->dry_run && !options->verify)
            argp_error(state, "name the folder to write with -o");
        if (options->resume && options->shared.force)
            argp_error(state, "--resume keeps the results and --force replaces them: choose one");
        return 0;
    default:
        return parse_setting(key, argument, options);
    }
}

static int list_operations(enum sheet_format format)
{
    static const struct sheet_column columns[] = {
        {"op", "operation", UNIT_TEXT},
        {"family", "family", UNIT_TEXT},
        {"sized", "has sizes", UNIT_TEXT},
        {"description", "what is timed", UNIT_PROSE},
        {0},
    };
    json_t *rows = json_array();
    for (const struct catalogue_entry *entry = catalogue; entry < catalogue + CATALOGUE_COUNT;
         entry++)
        json_array_append_new(rows, json_pack("{ss ss sb ss}", "op", entry->name, "family",
                                              entry->family, "sized", (int)(entry->traits & SIZED),
                                              "description", entry->summary));
    sheet_print(stdout, format, columns, rows);
    json_decref(rows);
    return STATUS_DONE;
}

static int apply_options(json_t *suite, const struct options *options, struct error *error)
{
    size_t index;
    const json_t *setting;
    json_array_foreach (options->settings, index, setting) {
        const char *key = json_string_value(json_array_get(setting, 0));
        if (suite_set(suite, key, json_string_value(json_array_get(setting, 1)), error) < 0)
            return -1;
        if (!strcmp(key, "bytes"))
            suite_set(suite, "refine", "no", error);
    }
    if (json_array_size(options->monitors) &&
        suite_choose_monitors(suite, options->monitors, error) < 0)
        return -1;
    return options->driver ? suite_give_driver(suite, options->driver, error) : 0;
}

static json_t *choose_suite(const struct options *options, struct error *error)
{
    json_t *suite = options_read_suite(options->suite ? options->suite : "quick", error);
    if (suite && apply_options(suite, options, error) == 0)
        return suite;
    json_decref(suite);
    return NULL;
}

/* Whatever is given again must be as it was, but for the time and the patience. */
static json_t *reopen(const struct options *options, struct error *error)
{
    json_t *manifest = results_read_manifest(options->shared.output, error), *value;
    if (!manifest)
        return NULL;
    json_t *stored = json_object_get(manifest, "suite");
    json_t *asked =
        options->suite ? options_read_suite(options->suite, error) : json_deep_copy(stored);
    int result = asked ? apply_options(asked, options, error) : -1;
    const char *key;
    json_object_foreach (result == 0 ? asked : NULL, key, value)
        if (!strcmp(key, "time") || !strcmp(key, "timeout"))
            json_object_set(stored, key, value);
        else if (!json_equal(value, json_object_get(stored, key)))
            result = error_set(error,
                               "cannot resume %s: it was begun with other %s; give only --resume "
                               "and -o, or another folder",
                               options->shared.output, key);
    json_decref(asked);
    if (result == 0)
        return manifest;
    json_decref(manifest);
    return NULL;
}

static json_t *begin(const struct options *options, struct error *error)
{
    json_t *suite = choose_suite(options, error);
    unsigned seed = (unsigned)random_mix(clock_monotonic_ns() ^ (uint64_t)getpid() << 40);
    json_t *manifest = suite ? results_plan(suite, "", seed) : NULL;
    json_decref(suite);
    return manifest;
}

static bool is_empty(const char *folder)
{
    DIR *listing = opendir(folder);
    int entries = 0;
    while (listing && entries <= 2 && readdir(listing))
        entries++;
    if (listing)
        closedir(listing);
    return entries <= 2;
}

/* The lock lasts until the process ends. Some file systems have none. */
static int claim(const struct options *options, const json_t *manifest, bool resuming,
                 struct error *error)
{
    const char *folder = options->shared.output;
    if (mkdir(folder, 0777) < 0 && errno != EEXIST)
        return error_set(error, "cannot make %s: %s", folder, strerror(errno));
    int lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock < 0)
        return error_set(error, "cannot write results to %s: %s", folder, strerror(errno));
    if (flock(lock, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK)
        return error_set(error, "another 'mpitare bench' is writing %s", folder);
    if (results_exist(folder) && !resuming && !options->shared.force)
        return error_set(error,
                         "%s already exists and holds results; add --resume to finish them, "
                         "or --force to replace them",
                         folder);
    if (!results_exist(folder) && !is_empty(folder) && !options->shared.force)
        return error_set(error,
                         "%s already exists and holds other files; name a new folder, or add "
                         "--force to write beside them",
                         folder);
    results_clear(folder, !resuming);
    return results_write_manifest(folder, manifest, error);
}

static int conduct(const struct options *options, json_t *manifest, bool resuming,
                   const struct launcher *launcher)
{
    struct error error;
    size_t index;
    const json_t *monitor;
    json_array_foreach (results_monitors(manifest), index, monitor)
        if (trial_check(launcher, monitor, &error) < 0)
            return command_fail(STATUS_BAD_INPUT, "%s", error.text);
    const char *folder = options->shared.output;
    struct console console;
    const struct observer *observer = console_open(&console);
    if (options->dry_run)
        return console_close(&console, schedule_rehearse(manifest, folder ? folder : "RESULTS",
                                                         launcher, resuming, stdout, observer));
    if (options->verify)
        return console_close(&console, schedule_verify(manifest, launcher, observer));
    if (claim(options, manifest, resuming, &error) < 0)
        return command_fail(STATUS_BAD_INPUT, "%s", error.text);
    int status = console_close(&console, schedule_run(manifest, folder, launcher, observer));
    if (status == STATUS_DONE && isatty(STDERR_FILENO) && !getenv("MAKELEVEL"))
        fprintf(stderr, "Next: mpitare compare %s\n", folder);
    return status;
}

static int bench(const struct options *options)
{
    struct error error;
    bool resuming =
        options->resume && options->shared.output && results_exist(options->shared.output);
    json_t *manifest = resuming ? reopen(options, &error) : begin(options, &error);
    if (!manifest)
        return command_fail(STATUS_BAD_INPUT, "%s", error.text);
    struct launcher *launcher =
        trial_create_launcher(options->launcher, results_monitors(manifest), &error);
    if (launcher && !resuming)
        document_set_text(manifest, "launcher", launcher_text(launcher));
    int status = launcher ? conduct(options, manifest, resuming, launcher)
                          : command_fail(STATUS_LAUNCH_FAILED, "%s", error.text);
    json_decref(manifest);
    launcher_destroy(launcher);
    return status;
}

int bench_main(int argc, char **argv)
{
    const struct syntax syntax = {
        .argp.options = option_table,
        .argp.parser = parse_option,
        .argp.args_doc = "-o RESULTS",
        .argp.doc =
            "Measure what monitors add to MPI operations, by pairing monitored and bare calls "
            "inside each launch.\v"
            "  mpitare bench -m trace -m mpiP=preload:libmpiP.so -o results\n"
            "  mpitare compare results",
    };
    struct options options = {.monitors = json_array(), .settings = json_array()};
    options_parse(&syntax, argc, argv, &options.shared, &options);
    int status = options.list ? list_operations(options.shared.format) : bench(&options);
    json_decref(options.monitors);
    json_decref(options.settings);
    return status;
}
