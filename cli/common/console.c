#include "cli/common/console.h"

#include "cli/common/command.h"

#include <stdio.h>

static void draw(void *progress, double done, const char *label)
{
    progress_update(progress, done, label);
}

static void print(void *progress, enum notice kind, const char *text)
{
    progress_clear(progress);
    if (kind == NOTICE_FAILURE)
        command_fail(STATUS_LAUNCH_FAILED, "%s", text);
    else if (kind == NOTICE_WARNING)
        command_warn("%s", text);
    else
        fprintf(kind == NOTICE_RESULT ? stdout : stderr, "%s\n", text);
}

const struct observer *console_open(struct console *console)
{
    *console = (struct console){progress_start(), {draw, print, &console->progress}};
    return &console->observer;
}

int console_close(struct console *console, enum launch_status status)
{
    progress_clear(&console->progress);
    return status == LAUNCH_DONE      ? STATUS_DONE
           : status == LAUNCH_REFUSED ? STATUS_BAD_INPUT
                                      : STATUS_LAUNCH_FAILED;
}
