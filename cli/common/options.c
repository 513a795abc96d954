#include "cli/common/options.h"

#include "analysis/overhead/gate.h"
#include "core/base/quantity.h"
#include "core/files/suite.h"
#include "launch/paths.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#define HELP_VARIABLE "ARGP_HELP_FMT"

struct parsing {
    const struct syntax *syntax;
    struct shared_options *shared;
    void *own;
};

static enum sheet_format parse_format(const char *name, struct argp_state *state)
{
    static const char *const names[] = {
        [SHEET_TEXT] = "text", [SHEET_CSV] = "csv", [SHEET_JSON] = "json"};
    for (enum sheet_format format = SHEET_TEXT; format <= SHEET_JSON; format++)
        if (!strcasecmp(name, names[format]))
            return format;
    argp_error(state, "--format: no format is called '%s'; choose from text, csv, json", name);
    return SHEET_TEXT;
}

static error_t parse_input(int key, const struct parsing *parsing, struct argp_state *state)
{
    struct shared_options *shared = parsing->shared;
    size_t most = parsing->syntax->most_inputs ? parsing->syntax->most_inputs : 1;
    if (key == ARGP_KEY_NO_ARGS)
        argp_error(state, "name %s", parsing->syntax->input);
    if (key != ARGP_KEY_ARGS)
        return ARGP_ERR_UNKNOWN;
    shared->inputs = (const char *const *)state->argv + state->next;
    shared->input_count = (size_t)(state->argc - state->next);
    if (shared->input_count > most)
        argp_error(state, "give at most %zu input%s, not also '%s'", most, most == 1 ? "" : "s",
                   shared->inputs[most]);
    return 0;
}

static error_t parse_key(int key, char *argument, struct argp_state *state)
{
    const struct parsing *parsing = state->input;
    const struct syntax *syntax = parsing->syntax;
    struct shared_options *shared = parsing->shared;
    switch (key) {
    case KEY_FORMAT:
        shared->format = parse_format(argument, state);
        return 0;
    case 'o':
        if (!*argument)
            argp_error(state, "the name after -o is empty");
        shared->output = argument;
        return 0;
    case KEY_FORCE:
        shared->force = true;
        return 0;
    case KEY_ALL:
        shared->all = true;
        return 0;
    case KEY_BRIEF:
        shared->brief = true;
        return 0;
    case KEY_TABLE:
        shared->table = argument;
        return 0;
    case KEY_TABLE_MONITOR:
        shared->table_monitor = argument;
        return 0;
    case KEY_LIBRARY:
        if (!argument[*argument == '!'])
            argp_error(state, "--library: the pattern is empty");
        if (shared->library_count == MOST_LIBRARY_PATTERNS)
            argp_error(state, "--library: give at most %d patterns", MOST_LIBRARY_PATTERNS);
        else
            shared->libraries[shared->library_count++] = argument;
        return 0;
    default:
        if (syntax->input && parse_input(key, parsing, state) == 0)
            return 0;
        state->input = parsing->own;
        return syntax->argp.parser ? syntax->argp.parser(key, argument, state) : ARGP_ERR_UNKNOWN;
    }
}

void options_parse(const struct syntax *syntax, int argc, char **argv,
                   struct shared_options *shared, void *own)
{
    struct argp argp = syntax->argp;
    argp.parser = parse_key;
    /* Only this variable shapes argp's help, and a launched program must not inherit it. */
    bool shaped = !getenv(HELP_VARIABLE) && !setenv(HELP_VARIABLE, "no-dup-args-note", 0);
    argp_parse(&argp, argc, argv, syntax->takes_program ? ARGP_IN_ORDER : 0, NULL,
               &(struct parsing){syntax, shared, own});
    if (shaped)
        unsetenv(HELP_VARIABLE);
}

error_t options_parse_count(const char *option, const char *text, uint64_t most, uint64_t *count,
                            struct argp_state *state)
{
    struct error error;
    if (quantity_parse_count(text, 1, most, count, &error) < 0)
        argp_error(state, "%s: %s", option, error.text);
    return 0;
}

double options_parse_budget(const char *text, struct argp_state *state)
{
    struct limit limit = {NAN, false};
    struct error error;
    if (limit_parse(text, &limit, &error) < 0 || !limit.in_percent)
        argp_error(state, "--budget: '%s' is not a slowdown such as 5%% or 0.5%%", text);
    return limit.value;
}

error_t options_parse_amount(const char *option, const char *text, const char *unit, double *amount,
                             struct argp_state *state)
{
    *amount = quantity_measure(text, (const struct quantity_unit[]){{"", 1}, {unit, 1}, {0}});
    if (!(*amount > 0 && *amount < 1e9))
        argp_error(state, "%s: '%s' should be a number above 0", option, text);
    return 0;
}

json_t *options_read_suite(const char *name, struct error *error)
{
    char file[PATH_MAX], path[PATH_MAX];
    struct stat status;
    snprintf(file, sizeof file, "suites/%s.ini", name);
    if (!strchr(name, '/') && paths_find(PATHS_DATA, file, path, error) == 0)
        return suite_read(path, error);
    if (stat(name, &status) == 0 && !S_ISDIR(status.st_mode))
        return suite_read(name, error);
    error_format(error,
                 "no suite is called '%s'; choose from quick, strategies, probes, full, "
                 "example, or name a file",
                 name);
    return NULL;
}
