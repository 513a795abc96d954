/* Preloaded, it makes MPI over UCX yield when idle, so that many ranks can share few cores. */
#include <dlfcn.h>
#include <sched.h>

__attribute__((visibility("default"))) unsigned ucp_worker_progress(void *worker)
{
    static unsigned (*real)(void *);
    if (!real)
        real = dlsym(RTLD_NEXT, "ucp_worker_progress");
    unsigned events = real ? real(worker) : 0;
    if (!events)
        sched_yield();
    return events;
}
