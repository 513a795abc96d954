#include "cli/common/command.h"
#include "cli/common/memory.h"
#include "config.h"
#include "launch/builds.h"

#include <argp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

static const struct command {
    const char *name;
    char *full_name;
    int (*run)(int argc, char **argv);
} commands[] = {
#define JOB(question)
#define COMMAND(name, summary) {#name, "mpitare " #name, name##_main},
#include "cli/commands.def"
#undef COMMAND
#undef JOB
    {0},
};

static void print_usage(FILE *out)
{
    fputs("Usage: mpitare COMMAND [OPTION]...\n"
          "Measure what a monitor (an MPI profiler or tracer) costs, and take that off its\n"
          "recordings: gross time, less the monitor's tare, is net time.\n",
          out);
#define JOB(question) fprintf(out, "\n%s\n", question);
#define COMMAND(name, summary) fprintf(out, "  %-10s%s\n", #name, summary);
#include "cli/commands.def"
    fputs("\nTo begin: mpitare weigh -n 4 -m trace -- ./your-program\n"
          "'mpitare COMMAND --help' describes one command.\n"
          "Exit status: 0 done, 1 over your limit, 2 bad usage or input, 3 a launch failed.\n",
          out);
}

static void print_version(void)
{
    struct builds builds;
    struct error error;
    puts(argp_program_version);
    int result = builds_read(&builds, &error);
    for (const struct build *build = builds.items; build < builds.items + builds.count; build++)
        printf("  %-8s built with %s; launcher %s%s\n", build->interface->name, build->mpi,
               build->launcher, build == builds.items && builds.count > 1 ? " (default)" : "");
    if (result < 0)
        printf("  %s\n", error.text);
    builds_clear(&builds);
}

static int run(int argc, char **argv)
{
    if (argc < 2) {
        print_usage(stderr);
        return STATUS_BAD_INPUT;
    }
    if (argc == 3 && !strcmp(argv[1], "help")) {
        argv[1] = argv[2];
        argv[2] = "--help";
    }
    if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help")) {
        print_usage(stdout);
        return STATUS_DONE;
    }
    if (!strcmp(argv[1], "--version") || !strcmp(argv[1], "-V")) {
        print_version();
        return STATUS_DONE;
    }
    for (const struct command *command = commands; command->name; command++)
        if (!strcmp(argv[1], command->name)) {
            argv[1] = command->full_name;
            return command->run(argc - 1, argv + 1);
        }
    command_fail(STATUS_BAD_INPUT, "no command is called '%s'\n", argv[1]);
    print_usage(stderr);
    return STATUS_BAD_INPUT;
}

/* Unlike ignoring a signal, a handler does not pass to a program that is launched. */
static void let_the_write_fail(int signal_number)
{
    (void)signal_number;
}

int main(int argc, char **argv)
{
    memory_reserve();
    argp_err_exit_status = STATUS_BAD_INPUT;
    argp_program_version = PACKAGE_STRING;
    if (signal(SIGXFSZ, let_the_write_fail) == SIG_IGN)
        signal(SIGXFSZ, SIG_IGN);
    int status = run(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout))
        return command_fail(STATUS_BAD_INPUT, "cannot write standard output: %s", strerror(errno));
    return status;
}
