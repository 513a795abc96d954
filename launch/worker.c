#include "launch/worker.h"

#include "core/files/document.h"
#include "core/files/output.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

struct usage {
    struct workers_traffic traffic;
    long memory_kib;
};

static const char *path_of(const char *name)
{
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", getenv(WORKER_FOLDER), name);
    return path;
}

/* With no verdict, the command reports a failed launch and shows this. */
static _Noreturn void fail_to_join(const char *what, const char *cause)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    fprintf(stderr, "a worker on %s: %s: %s\n", host, what, cause);
    exit(EXIT_FAILURE);
}

static void redirect(int descriptor, const char *path)
{
    int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (file < 0 || dup2(file, descriptor) < 0)
        fail_to_join(path, strerror(errno));
    close(file);
}

struct workers *worker_join(void)
{
    const char *folder = getenv(WORKER_FOLDER), *origin = getenv(WORKER_ORIGIN),
               *path = getenv(WORKER_TRANSPORT), *wanted = getenv(WORKER_COUNT);
    if (!folder || !origin || !path || !wanted)
        return NULL;
    void *library = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
    const struct transport *transport = library ? dlsym(library, TRANSPORT_SYMBOL) : NULL;
    if (!transport)
        fail_to_join("cannot load MPI", dlerror());
    uint32_t own, count;
    transport->open(&own, &count);
    if (count != strtoul(wanted, NULL, 10))
        fail_to_join("the launcher did not start as many as were asked for in one MPI run",
                     "does it belong to another MPI?");
    struct workers *workers = workers_create(transport, own, count);
    if (!workers || chdir(origin))
        fail_to_join(origin, strerror(errno));
    redirect(STDOUT_FILENO, own ? "/dev/null" : path_of(WORKER_OUT));
    if (!own)
        redirect(STDERR_FILENO, path_of(WORKER_ERR));
    output_keep_journal(path_of(WORKER_JOURNAL));
    return workers;
}

void worker_tell_progress(double done)
{
    FILE *file = fopen(path_of(WORKER_PROGRESS), "we");
    if (!file)
        return;
    fwrite(&done, sizeof done, 1, file);
    fclose(file);
}

static json_t *describe_usage(const struct usage *usage)
{
    const struct workers_traffic *traffic = &usage->traffic;
    return json_pack("{sf sI sI sI}", "work_s", (double)traffic->work_ns * 1e-9, "sent_bytes",
                     (json_int_t)traffic->sent_bytes, "sent_messages",
                     (json_int_t)traffic->sent_parcels, "memory_bytes",
                     (json_int_t)usage->memory_kib * 1024);
}

/* It also shows that every worker got to its end. */
static int gather_usage(struct workers *workers, json_t *verdict, struct error *error)
{
    struct rusage resources;
    getrusage(RUSAGE_SELF, &resources);
    struct usage usage = {workers->traffic, resources.ru_maxrss};
    PARCEL_PUT(&workers->common, usage);
    if (workers_gather(workers, error))
        return -1;
    json_t *list = json_array();
    for (uint32_t worker = 0; workers_lead(workers) && worker < workers->count; worker++) {
        DELIVERY_TAKE(&workers->incoming[worker], usage);
        json_array_append_new(list, describe_usage(&usage));
    }
    json_object_set_new(verdict, "usage",
                        json_pack("{sI sf so}", "exchanges", (json_int_t)workers->traffic.exchanges,
                                  "slowest_work_s", (double)workers->traffic.slowest_work_ns * 1e-9,
                                  "workers", list));
    return 0;
}

/* Of several failures, any one will do, so long as it is whole. */
static void give_verdict(const struct workers *workers, const json_t *verdict)
{
    char draft[PATH_MAX + 16];
    struct error error;
    snprintf(draft, sizeof draft, "%s.%u", path_of(WORKER_VERDICT), workers->own);
    if (document_write(verdict, draft, 0, &error) || rename(draft, path_of(WORKER_VERDICT)))
        fprintf(stderr, "a worker cannot write %s: %s\n", draft, strerror(errno));
}

_Noreturn void worker_leave(struct workers *workers, int status, const char *needs_order,
                            const struct error *error)
{
    struct error failure = status < 0 ? *error : (struct error){""};
    const struct transport *transport = workers->transport;
    json_t *verdict = document_create(WORKER_VERDICT_FORMAT);
    if (status >= 0 && (fflush(stdout) || ferror(stdout)))
        status = error_set(&failure, "cannot write %s: %s", path_of(WORKER_OUT), strerror(errno));
    if (status >= 0 && gather_usage(workers, verdict, &failure))
        status = -1;
    if (status >= 0)
        document_set_count(verdict, "status", (size_t)status);
    else
        document_set_text(verdict, needs_order ? "needs_order" : "failure",
                          needs_order ? needs_order : failure.text);
    if (status < 0 || workers_lead(workers))
        give_verdict(workers, verdict);
    json_decref(verdict);
    workers_destroy(workers);
    if (status < 0)
        transport->abort(EXIT_FAILURE);
    transport->close();
    exit(EXIT_SUCCESS);
}
