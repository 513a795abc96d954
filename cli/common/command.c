#include "cli/common/command.h"

#include "cli/common/sheet.h"

#include <stdarg.h>
#include <stdio.h>
#include <strings.h>

/* One write for each message, so that those of several ranks do not mingle. */
static void say(const char *kind, const char *format, va_list arguments)
{
    char text[8192];
    vsnprintf(text, sizeof text, format, arguments);
    fflush(stdout);
    fprintf(stderr, "mpitare: %s%s\n", kind, text);
}

int command_fail(enum status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say("", format, arguments);
    va_end(arguments);
    return (int)status;
}

void command_warn(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say("warning: ", format, arguments);
    va_end(arguments);
}

enum {
    KEY_FORMAT = 0x7000,
};

static error_t parse_format(int key, char *argument, struct argp_state *state)
{
    static const char *const names[] = {
        [SHEET_TEXT] = "text", [SHEET_CSV] = "csv", [SHEET_JSON] = "json"};
    if (key != KEY_FORMAT)
        return ARGP_ERR_UNKNOWN;
    for (enum sheet_format format = SHEET_TEXT; format <= SHEET_JSON; format++)
        if (!strcasecmp(argument, names[format])) {
            *(enum sheet_format *)state->input = format;
            return 0;
        }
    argp_error(state, "no format is called '%s'; choose from text, csv, json", argument);
    return EINVAL;
}

const struct argp command_format_parser = {
    .options =
        (const struct argp_option[]){{"format", KEY_FORMAT, "FORMAT", 0, "text, csv or json", 0},
                                     {0}},
    .parser = parse_format,
};
