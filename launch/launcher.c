#include "launch/launcher.h"

#include "core/base/clock.h"
#include "core/files/folder.h"
#include "launch/choice.h"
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
    struct builds builds;
    struct choice choice;
    char *search_path; /* LD_LIBRARY_PATH=..., if our programs are to load another library */
};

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

/* NULL if nothing but the MPI decides. */
static const char *find_given_text(const char *typed)
{
    const char *text = getenv("MPITARE_MPIEXEC");
    char path[PATH_MAX];
    struct error unused;
    if (typed || (text && *text))
        return typed ? typed : text;
    return getenv("SLURM_JOB_ID") && paths_find_executable("srun", path, &unused) == 0 ? "srun"
                                                                                       : NULL;
}

static int find_command(const char *text, char path[PATH_MAX], struct error *error)
{
    wordexp_t words;
    if (split(text, 1, &words, error) < 0)
        return -1;
    int found = paths_find_executable(words.we_wordv[0], path, error);
    wordfree(&words);
    if (found < 0)
        error_append(error, "; name the MPI launcher with --mpiexec or MPITARE_MPIEXEC");
    return found;
}

static void ask_loader(struct launcher *launcher, const char *program, const char *preloaded)
{
    char path[PATH_MAX];
    struct error unused;
    bool found = program && paths_find_executable(program, path, &unused) == 0;
    if (found || preloaded)
        choice_ask_loader(&launcher->choice, &launcher->builds, found ? path : NULL, preloaded);
}

/* With one build and no launcher given, the MPI is the one that it was made with. */
static void ask_launchers(struct launcher *launcher, const char *given)
{
    char path[PATH_MAX];
    struct error unused;
    if (given && find_command(given, path, &unused) == 0)
        choice_ask_launcher(&launcher->choice, &launcher->builds, path);
    if (launcher->builds.count > 1 && paths_find_executable("mpiexec", path, &unused) == 0)
        choice_ask_launcher(&launcher->choice, &launcher->builds, path);
    if (!launcher->choice.build)
        launcher->choice.build = launcher->builds.items;
}

static bool is_builds_own_library(const struct launcher *launcher)
{
    char driver[PATH_MAX];
    struct error unused;
    struct choice own = {0};
    if (!*launcher->choice.library || !*launcher->choice.build->library)
        return true;
    if (build_find_part(launcher->choice.build, "mpitare-driver", driver, &unused) == 0)
        choice_ask_loader(&own, &launcher->builds, driver, NULL);
    return !strcmp(own.library, launcher->choice.library);
}

/*
 * Our programs ask for the library by the name that it had in the build. A link of that name, in
 * the folder where they run, leads to the chosen one, whose own folder has what that needs.
 */
static int redirect_library(struct launcher *launcher, struct error *error)
{
    const char *library = launcher->choice.library, *rest = getenv("LD_LIBRARY_PATH");
    if (asprintf(&launcher->search_path, "LD_LIBRARY_PATH=.:%.*s%s%s",
                 (int)(strrchr(library, '/') - library), library, rest && *rest ? ":" : "",
                 rest ? rest : "") >= 0)
        return 0;
    launcher->search_path = NULL;
    return error_set(error, "out of memory");
}

static char *quote(const char *word)
{
    char *text = NULL;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    if (out) {
        words_print_quoted(out, word);
        fclose(out);
    }
    return text;
}

static int settle(struct launcher *launcher, const char *given, bool runs_ours, struct error *error)
{
    char path[PATH_MAX];
    if (choice_ask_user(&launcher->choice, &launcher->builds, error) < 0)
        return -1;
    ask_launchers(launcher, given);
    bool is_own = is_builds_own_library(launcher);
    if (!is_own && runs_ours && redirect_library(launcher, error) < 0)
        return -1;
    if (!given && !is_own && choice_find_launcher(&launcher->choice, path))
        launcher->text = quote(path);
    else
        launcher->text = strdup(given ? given : launcher->choice.build->launcher);
    return launcher->text ? find_command(launcher->text, path, error)
                          : error_set(error, "out of memory");
}

struct launcher *launcher_create(const char *typed, const char *program,
                                 const struct launcher_tool *tools, size_t tool_count,
                                 struct error *error)
{
    struct launcher *launcher = calloc(1, sizeof *launcher);
    if (!launcher) {
        error_format(error, "out of memory");
        return NULL;
    }
    if (builds_read(&launcher->builds, error) == 0) {
        ask_loader(launcher, program, NULL);
        for (size_t index = 0; index < tool_count; index++)
            ask_loader(launcher, tools[index].driver, tools[index].preloaded);
        if (settle(launcher, find_given_text(typed), !program, error) == 0)
            return launcher;
    }
    launcher_destroy(launcher);
    return NULL;
}

void launcher_destroy(struct launcher *launcher)
{
    if (!launcher)
        return;
    builds_clear(&launcher->builds);
    free(launcher->search_path);
    free(launcher->text);
    free(launcher);
}

const struct build *launcher_build(const struct launcher *launcher)
{
    return launcher->choice.build;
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
    if (launch->folder)
        append(line, (const char *[]){launcher->search_path, NULL});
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

static int link_library(const struct launcher *launcher, const char *folder, struct error *error)
{
    char link[PATH_MAX];
    if (!launcher->search_path || !folder)
        return 0;
    if (folder_join(folder, launcher->choice.build->library, link, error) < 0)
        return -1;
    if (symlink(launcher->choice.library, link) < 0)
        return error_set(error, "cannot make the link %s: %s", link, strerror(errno));
    return 0;
}

int launcher_run(const struct launcher *launcher, const struct launch *launch,
                 struct launch_outcome *outcome, struct error *error)
{
    *outcome = (struct launch_outcome){0};
    struct command_line line = {0};
    if (link_library(launcher, launch->folder, error) < 0 ||
        compose(launcher, launch, &line, error) < 0)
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
