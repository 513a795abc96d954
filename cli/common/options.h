/* Parses a command's options. Those that several commands take mean the same in all of them. */
#ifndef MPITARE_CLI_COMMON_OPTIONS_H
#define MPITARE_CLI_COMMON_OPTIONS_H

#include "cli/common/sheet.h"

#include <argp.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    MOST_LIBRARY_PATTERNS = 64,
};

struct shared_options {
    enum sheet_format format;
    const char *output, *table, *table_monitor;
    bool force, all, brief;
    const char *const *inputs; /* ends with NULL */
    size_t input_count;
    const char *libraries[MOST_LIBRARY_PATTERNS];
    size_t library_count;
};

enum {
    KEY_FORMAT = 0x7000,
    KEY_FORCE,
    KEY_ALL,
    KEY_BRIEF,
    KEY_TABLE,
    KEY_TABLE_MONITOR,
    KEY_LIBRARY,
    KEY_OWN = 0x100, /* a command numbers its own long options from here */
};

/* A command lists the shared options that it takes among its own. */
/* clang-format off */
#define OPTION_FORMAT {"format", KEY_FORMAT, "FORMAT", 0, "text, csv or json", 0}
#define OPTION_OUTPUT(name, help) {"output", 'o', name, 0, help, 0}
#define OPTION_FORCE {"force", KEY_FORCE, NULL, 0, "replace an output that is already there", 0}
#define OPTION_ALL(help) {"all", KEY_ALL, NULL, 0, help, 0}
#define OPTION_BRIEF {"brief", KEY_BRIEF, NULL, 0, "in text, print one table and then the answer", 0}
#define OPTION_TABLE \
    {"table", KEY_TABLE, "FILE", 0, \
     "a table from 'mpitare table': its network model refines the correction, and another " \
     "tool's file needs it for that tool's costs", 0}
#define OPTION_TABLE_MONITOR \
    {"monitor", KEY_TABLE_MONITOR, "NAME", 0, \
     "which of the table's monitors wrote another tool's file", 0}
#define OPTION_LIBRARY \
    {"library", KEY_LIBRARY, "PATTERN", 0, \
     "count these modules, source files or functions as a library, and show their MPI calls at " \
     "the caller: 'libmesh*', 'halo.c'; after '!', as your own; may be repeated", 0}
/* clang-format on */

#define INPUT_RECORDING "a recording: the folder that 'mpitare record -o' wrote"
#define INPUT_RESULTS "a folder of results from 'mpitare bench'"

struct syntax {
    struct argp argp;   /* its parser, if it has one, sees only the command's own options */
    const char *input;  /* what to ask for when no input is named; NULL if there are none */
    size_t most_inputs; /* 0 is one */
    bool takes_program; /* its parser takes the arguments, and options end at the first */
};

/* `shared` holds the defaults. `own` is the input of the syntax's parser. Exits on bad usage. */
void options_parse(const struct syntax *syntax, int argc, char **argv,
                   struct shared_options *shared, void *own);

/* For a command's parser: a whole number from 1 to `most`. */
error_t options_parse_count(const char *option, const char *text, uint64_t most, uint64_t *count,
                            struct argp_state *state);

/* Likewise for --budget, in percent. */
double options_parse_budget(const char *text, struct argp_state *state);

/* The same for a number above 0, which that unit may follow. */
error_t options_parse_amount(const char *option, const char *text, const char *unit, double *amount,
                             struct argp_state *state);

/* What --suite names: one that is installed, or a file. */
json_t *options_read_suite(const char *name, struct error *error);

#endif
