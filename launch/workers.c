#include "launch/workers.h"

#include "core/files/document.h"
#include "core/files/output.h"
#include "launch/launcher.h"
#include "launch/paths.h"
#include "launch/worker.h"

#include <errno.h>
#include <libgen.h>
#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    /* With less each, starting MPI and waiting for one another take what sharing gains. */
    LEAST_BYTES_A_WORKER = 32 << 20,
    LEAST_FILES_A_WORKER = 32,
};

#define CLOSING_S 3 /* once there is a verdict. Some MPIs can hang in MPI_Finalize */

struct running {
    const struct workers_launch *request;
    struct launch launch;
    struct launch_outcome outcome;
    char folder[PATH_MAX];
};

static FILE *open_file(const struct running *running, const char *name)
{
    char path[PATH_MAX];
    struct error unused;
    return folder_join(running->folder, name, path, &unused) ? NULL : fopen(path, "re");
}

static bool has_file(const struct running *running, const char *name)
{
    FILE *file = open_file(running, name);
    return file && !fclose(file);
}

static void tick(void *context)
{
    struct running *running = context;
    double done;
    FILE *file = open_file(running, WORKER_PROGRESS);
    if (file && fread(&done, sizeof done, 1, file) == 1)
        running->request->progress(running->request->context, done);
    if (file)
        fclose(file);
    if (isinf(running->launch.limit_s) && has_file(running, WORKER_VERDICT))
        running->launch.limit_s = running->outcome.elapsed_s + CLOSING_S;
}

static void relay(const struct running *running, const char *name, FILE *to)
{
    char bytes[BUFSIZ];
    FILE *from = open_file(running, name);
    for (size_t size; from && (size = fread(bytes, 1, sizeof bytes, from));)
        fwrite(bytes, 1, size, to);
    if (from)
        fclose(from);
    fflush(to);
}

static void explain_failure(const struct running *running, const struct launcher *launcher,
                            bool started, struct error *error)
{
    if (running->outcome.interruption)
        return;
    error_format_place(error, started ? "a worker died, so there is no answer"
                                      : "the workers did not start");
    error_append(error, ". '%s' launched them; --workers 1 needs no launch",
                 launcher_text(launcher));
    size_t length = strlen(running->outcome.output), room = sizeof error->text / 2;
    if (length)
        error_append(error, ". Its output ends:\n%s",
                     running->outcome.output + (length > room ? length - room : 0));
}

static struct workers_outcome judge(const struct running *running, const struct launcher *launcher,
                                    struct error *error)
{
    char path[PATH_MAX];
    struct error unused;
    json_t *verdict = folder_join(running->folder, WORKER_VERDICT, path, &unused)
                          ? NULL
                          : document_read(path, WORKER_VERDICT_FORMAT, &unused);
    struct workers_outcome outcome = {WORKERS_DONE, (int)document_count(verdict, "status"),
                                      json_incref(json_object_get(verdict, "usage"))};
    if (outcome.usage) {
        running->request->progress(running->request->context, NAN);
        relay(running, WORKER_ERR, running->request->err);
        relay(running, WORKER_OUT, running->request->out);
    } else if (verdict && !running->outcome.interruption) {
        bool failed = json_object_get(verdict, "failure");
        outcome.kind = failed ? WORKERS_BAD_INPUT : WORKERS_NEED_ORDER;
        error_format(error, "%s", document_text(verdict, failed ? "failure" : "needs_order"));
    } else {
        bool started = running->outcome.interruption || has_file(running, WORKER_ERR);
        outcome.kind = started ? WORKERS_FAILED : WORKERS_NOT_STARTED;
        explain_failure(running, launcher, started, error);
    }
    json_decref(verdict);
    return outcome;
}

/* The current folder is the likeliest to be both shared and writable. */
static int create_folder(struct running *running, struct error *error)
{
    char copy[PATH_MAX];
    const char *temporary = getenv("TMPDIR");
    snprintf(copy, sizeof copy, "%s", running->request->near);
    return folder_create_scratch(".", running->folder, error) &&
                   folder_create_scratch(dirname(copy), running->folder, error) &&
                   folder_create_scratch(temporary ? temporary : "/tmp", running->folder, error)
               ? -1
               : 0;
}

struct variable {
    char text[PATH_MAX + 64];
};

static struct variable variable_of(const char *name, const char *value)
{
    struct variable variable;
    snprintf(variable.text, sizeof variable.text, "%s=%s", name, value);
    return variable;
}

/* `words` has room for the command's path, before its arguments. */
static struct workers_outcome run(struct running *running, const struct launcher *launcher,
                                  const char **words, struct error *error)
{
    char command[PATH_MAX], transport[PATH_MAX], origin[PATH_MAX], count[16], journal[PATH_MAX];
    if (!getcwd(origin, sizeof origin)) {
        error_format(error, "cannot name the current folder: %s", strerror(errno));
        return (struct workers_outcome){.kind = WORKERS_NOT_STARTED};
    }
    if (paths_find(PATHS_COMMAND, "mpitare", command, error) ||
        build_find_part(launcher_build(launcher), TRANSPORT_LIBRARY, transport, error) ||
        create_folder(running, error))
        return (struct workers_outcome){.kind = WORKERS_NOT_STARTED};
    snprintf(count, sizeof count, "%u", running->request->count);
    const struct variable variables[] = {
        variable_of(WORKER_FOLDER, running->folder), variable_of(WORKER_ORIGIN, origin),
        variable_of(WORKER_TRANSPORT, transport), variable_of(WORKER_COUNT, count)};
    const char *environment[] = {variables[0].text, variables[1].text, variables[2].text,
                                 variables[3].text, NULL};
    words[0] = command;
    running->launch = (struct launch){
        running->request->count, words, environment, running->folder, INFINITY, tick, running};
    if (!launcher_run(launcher, &running->launch, &running->outcome, error))
        error_format(error, "the launch ended with status 0");
    struct workers_outcome outcome = judge(running, launcher, error);
    if (!folder_join(running->folder, WORKER_JOURNAL, journal, &(struct error){""}))
        output_clear_journal(journal);
    folder_remove(running->folder);
    running->launch = (struct launch){0};
    words[0] = NULL;
    return outcome;
}

static bool has_mpi(void)
{
    struct builds builds;
    struct error unused;
    bool found = !builds_read(&builds, &unused);
    builds_clear(&builds);
    return found;
}

struct workers_outcome workers_run(const struct workers_launch *launch, struct error *error)
{
    if (!has_mpi()) {
        error_format(error, "this mpitare was built without MPI");
        return (struct workers_outcome){.kind = WORKERS_NOT_BUILT};
    }
    size_t count = 0;
    while (launch->words[count])
        count++;
    struct workers_outcome outcome = {.kind = WORKERS_NOT_STARTED};
    const char **words = calloc(count + 2, sizeof *words);
    struct launcher *launcher = launcher_create(launch->mpiexec, NULL, NULL, 0, error);
    if (!words)
        error_format(error, "out of memory");
    if (words && launcher) {
        memcpy(words + 1, launch->words, count * sizeof *words);
        outcome = run(&(struct running){.request = launch}, launcher, words, error);
    }
    launcher_destroy(launcher);
    free(words);
    return outcome;
}

/* Those that this process may use, less as many as others are running on just now. */
static long count_free_cores(void)
{
    cpu_set_t allowed;
    char line[128] = "";
    FILE *load = fopen("/proc/loadavg", "re");
    if (load && !fgets(line, sizeof line, load))
        *line = '\0';
    if (load)
        fclose(load);
    const char *field = strchr(line, '/');
    while (field && field > line && field[-1] != ' ')
        field--;
    long idle = sysconf(_SC_NPROCESSORS_ONLN) - (field ? strtol(field, NULL, 10) - 1 : 0);
    return sched_getaffinity(0, sizeof allowed, &allowed) || idle < CPU_COUNT(&allowed)
               ? idle
               : CPU_COUNT(&allowed);
}

unsigned workers_choose_count(const struct recording_extent *extent)
{
    /* Inside a job, a launch would go to the allocation's nodes, or wait for them. */
    if (getenv("SLURM_JOB_ID") || getenv("PBS_JOBID") || getenv("LSB_JOBID") ||
        getenv("PMI_RANK") || getenv("PMIX_RANK"))
        return 1;
    double count = fmin((double)extent->size_bytes / LEAST_BYTES_A_WORKER,
                        (double)extent->file_count / LEAST_FILES_A_WORKER);
    return count < 2 ? 1 : (unsigned)fmax(fmin(count, (double)count_free_cores()), 1);
}
