#include "launch/launcher.h"

#include "config.h"
#include "core/base/clock.h"
#include "launch/paths.h"
#include "launch/words.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MAX_WORDS = 1024,
    GRACE_S = 3, /* for the launcher to take its ranks down */
    CANNOT_EXECUTE = 127,
};

static const char placeholder[] = "{ranks}";

struct launcher {
    char *text;
};

static const char *default_text(void)
{
    const char *text = getenv("MPITARE_MPIEXEC");
    char path[PATH_MAX];
    struct error unused;
    if (text && *text)
        return text;
    if (getenv("SLURM_JOB_ID") && paths_find_executable("srun", path, &unused) == 0)
        return "srun";
    return DEFAULT_MPIEXEC;
}

static int split(const char *text, unsigned ranks, wordexp_t *words, struct error *error)
{
    char line[8192];
    const char *mark = strstr(text, placeholder);
    int length = mark ? snprintf(line, sizeof line, "%.*s%u%s", (int)(mark - text), text, ranks,
                                 mark + strlen(placeholder))
                      : snprintf(line, sizeof line, "%s -n %u", text, ranks);
    if (!text[strspn(text, " \t")])
        return error_set(error, "the launcher is empty");
    if (length >= (int)sizeof line)
        return error_set(error, "the launcher is longer than %zu characters", sizeof line - 1);
    return words_split(line, words, error) < 0 ? error_prefix(error, "the launcher") : 0;
}

struct launcher *launcher_create(const char *typed, struct error *error)
{
    const char *text = typed ? typed : default_text();
    wordexp_t words;
    char path[PATH_MAX];
    if (split(text, 1, &words, error) < 0)
        return NULL;
    int found = paths_find_executable(words.we_wordv[0], path, error);
    wordfree(&words);
    if (found < 0) {
        error_append(error, "; name the MPI launcher with --mpiexec or MPITARE_MPIEXEC");
        return NULL;
    }
    struct launcher *launcher = malloc(sizeof *launcher);
    if (launcher && (launcher->text = strdup(text)))
        return launcher;
    free(launcher);
    error_format(error, "out of memory");
    return NULL;
}

void launcher_destroy(struct launcher *launcher)
{
    if (launcher)
        free(launcher->text);
    free(launcher);
}

const char *launcher_text(const struct launcher *launcher)
{
    return launcher->text;
}

struct command_line {
    wordexp_t launcher_words;
    size_t count;
    const char *words[MAX_WORDS + 1];
};

static void append(struct command_line *line, const char *const *words)
{
    for (; words && *words; words++, line->count++)
        if (line->count < MAX_WORDS)
            line->words[line->count] = *words;
}

/* The ranks change folder, not the launcher, whose options may name a relative host file. */
static int compose(const struct launcher *launcher, const struct launch *launch,
                   struct command_line *line, struct error *error)
{
    bool through_env = launch->folder || launch->environment;
    if (through_env && strchr(launch->argv[0], '='))
        return error_set(error, "cannot launch '%s', as its path holds '='", launch->argv[0]);
    if (split(launcher->text, launch->ranks, &line->launcher_words, error) < 0)
        return -1;
    append(line, (const char *const *)line->launcher_words.we_wordv);
    if (through_env)
        append(line, (const char *[]){"env", launch->folder ? "-C" : NULL, launch->folder, NULL});
    append(line, launch->environment);
    append(line, launch->argv);
    if (line->count <= MAX_WORDS)
        return 0;
    wordfree(&line->launcher_words);
    return error_set(error, "the command line has more than %d words", MAX_WORDS);
}

void launcher_print(FILE *out, const struct launcher *launcher, const struct launch *launch)
{
    struct command_line line = {0};
    struct error unused;
    if (compose(launcher, launch, &line, &unused) < 0)
        return;
    for (size_t index = 0; index < line.count; index++) {
        words_print_quoted(out, line.words[index]);
        fputc(index + 1 < line.count ? ' ' : '\n', out);
    }
    wordfree(&line.launcher_words);
}

static _Noreturn void become_launcher(const char *const *words, int output, const sigset_t *mask)
{
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    sigprocmask(SIG_SETMASK, mask, NULL);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    execvp(words[0], (char *const *)words);
    dprintf(STDERR_FILENO, "cannot run %s: %s\n", words[0], strerror(errno));
    _exit(CANNOT_EXECUTE);
}

static int supervise(pid_t child, const struct launch *launch, const sigset_t *awaited,
                     struct launch_outcome *outcome, struct error *error)
{
    uint64_t start_ns = clock_monotonic_ns();
    double stopped_s = -1;
    siginfo_t end = {0};
    /* The child stays a zombie for now, so that its group's number cannot pass to a stranger. */
    while (waitid(P_PID, (id_t)child, &end, WEXITED | WNOHANG | WNOWAIT) == 0 && !end.si_pid) {
        int received = sigtimedwait(awaited, NULL, &(struct timespec){.tv_nsec = 250000000});
        outcome->elapsed_s = (double)(clock_monotonic_ns() - start_ns) * 1e-9;
        if (received > 0 && received != SIGCHLD)
            outcome->interruption = received;
        if (stopped_s < 0 && (outcome->interruption || outcome->elapsed_s > launch->limit_s)) {
            stopped_s = outcome->elapsed_s;
            kill(-child, SIGTERM);
        } else if (stopped_s >= 0 && outcome->elapsed_s > stopped_s + GRACE_S) {
            kill(-child, SIGKILL);
        }
        if (launch->tick)
            launch->tick(launch->context);
    }
    if (stopped_s >= 0)
        kill(-child, SIGKILL);
    waitpid(child, NULL, 0);
    if (outcome->interruption)
        return error_set(error, "interrupted (%s)", strsignal(outcome->interruption));
    if (stopped_s >= 0)
        return error_set(error, "the launch hung, and was stopped after %.0f s", stopped_s);
    if (end.si_code != CLD_EXITED)
        return error_set(error, "the launcher was ended by a signal (%s)",
                         strsignal(end.si_status));
    if (end.si_status)
        return error_set(error, "the launch ended with status %d", end.si_status);
    return 0;
}

static void keep_end(int output, struct launch_outcome *outcome)
{
    off_t size = lseek(output, 0, SEEK_END), room = sizeof outcome->output - 1;
    ssize_t length = pread(output, outcome->output, (size_t)room, size > room ? size - room : 0);
    outcome->output[length > 0 ? length : 0] = '\0';
}

int launcher_run(const struct launcher *launcher, const struct launch *launch,
                 struct launch_outcome *outcome, struct error *error)
{
    *outcome = (struct launch_outcome){0};
    struct command_line line = {0};
    if (compose(launcher, launch, &line, error) < 0)
        return -1;
    sigset_t awaited, former;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGCHLD);
    /* Under nohup, a hang-up stays ignored. */
    for (const int *stop = (const int[]){SIGINT, SIGTERM, SIGHUP, 0}; *stop; stop++) {
        struct sigaction action;
        if (sigaction(*stop, NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&awaited, *stop);
    }
    sigprocmask(SIG_BLOCK, &awaited, &former);

    int result = -1;
    FILE *output = tmpfile();
    pid_t child = output ? fork() : -1;
    if (child == 0)
        become_launcher(line.words, fileno(output), &former);
    if (child < 0) {
        error_format(error, "cannot start the launcher: %s", strerror(errno));
    } else {
        setpgid(child, child);
        result = supervise(child, launch, &awaited, outcome, error);
        keep_end(fileno(output), outcome);
    }
    if (output)
        fclose(output);
    sigprocmask(SIG_SETMASK, &former, NULL);
    wordfree(&line.launcher_words);
    return result;
}
