#include "cli/common/command.h"

#include "cli/common/sheet.h"

#include <stdarg.h>
#include <string.h>
#include <unistd.h>

/*
 * In a log a message is one line, to be searched for, and one write, so that those of several
 * ranks do not mingle. A terminal would break it inside a word.
 */
static void say(const char *lead, const char *format, va_list arguments)
{
    char text[8192];
    vsnprintf(text, sizeof text, format, arguments);
    fflush(stdout);
    if (isatty(STDERR_FILENO) && !strchr(text, '\n'))
        sheet_wrap(stderr, lead, text);
    else
        fprintf(stderr, "%s%s\n", lead, text);
}

int command_fail(int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say("mpitare: ", format, arguments);
    va_end(arguments);
    return status;
}

void command_warn(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say("mpitare: warning: ", format, arguments);
    va_end(arguments);
}
