/* What every command shares: exit statuses and messages. */
#ifndef MPITARE_CLI_COMMON_COMMAND_H
#define MPITARE_CLI_COMMON_COMMAND_H

enum status {
    STATUS_DONE = 0,
    STATUS_GATE_FAILED = 1,
    STATUS_BAD_INPUT = 2,
    STATUS_LAUNCH_FAILED = 3,
};

/* argv[0] is "mpitare NAME". Returns an enum status. */
#define JOB(question)
#define COMMAND(name, summary) int name##_main(int argc, char **argv);
#include "cli/commands.def"
#undef COMMAND
#undef JOB

/* Prints "mpitare: ..." on standard error, and returns `status`, an enum status. */
int command_fail(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Prints "mpitare: warning: ..." on standard error. */
void command_warn(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
