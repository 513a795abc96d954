#include "monitor/wrappers/fortran.h"

#include "monitor/engine/loader.h"
#include "monitor/engine/probe.h"
#include "monitor/wrappers/arguments.h"

#include <stdlib.h>

enum {
    MAX_ARGUMENTS = 16,
    IGNORE_KINDS = 4,
    IN_PLACE_KINDS = 3,
};

/* Fortran's special arguments are addresses that each MPI library keeps under its own names. */
static struct {
    _Atomic bool found;
    const void *ignore[IGNORE_KINDS];
    const void *in_place[IN_PLACE_KINDS];
} special;

static const void *pointer_named(const char *name, uintptr_t site)
{
    void **variable = loader_find(name, site);
    return variable ? *variable : NULL;
}

static void find_special_arguments(uintptr_t site)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static const char *const ignores[IGNORE_KINDS] = {
        "MPI_F_STATUS_IGNORE", "MPI_F_STATUSES_IGNORE", "MPI_F08_STATUS_IGNORE",
        "MPI_F08_STATUSES_IGNORE"};
    pthread_mutex_lock(&lock);
    if (!special.found) {
        /* If C started MPI, MPICH has not yet noted the addresses. */
        routine note_addresses = (routine)loader_find("mpirinitf_", site);
        if (note_addresses)
            note_addresses();
        for (size_t kind = 0; kind < IGNORE_KINDS; kind++)
            special.ignore[kind] = pointer_named(ignores[kind], site);
        special.in_place[0] = pointer_named("MPIR_F_MPI_IN_PLACE", site);
        special.in_place[1] = loader_find("MPIR_F08_MPI_IN_PLACE", site);
        special.in_place[2] = loader_find("mpi_fortran_in_place_", site);
        special.found = true;
    }
    pthread_mutex_unlock(&lock);
}

void fortran_find_routine(const struct fortran_entry *entry)
{
    struct fortran_routine *named = entry->routine;
    dispatch_connect(entry->site);
    routine next = loader_next(named->symbol, entry->site);
    if (!next) {
        /* The program would not have loaded without it, but for the name that we define. */
        monitor_say("no library defines %s: link with -Wl,--no-as-needed, so that MPI's Fortran "
                    "library is kept",
                    named->symbol);
        exit(127);
    }
    atomic_store(&named->next, next);
}

void fortran_open(struct call *call, const struct fortran_entry *entry)
{
    struct fortran_routine *named = entry->routine;
    probe_open(call, named->function, named->binding, entry->site, 0);
    call->fortran = entry;
    bool lacks_routine = !atomic_load_explicit(&named->next, memory_order_relaxed);
    bool lacks_special = !special.found && monitor.phase == PHASE_RUNNING;
    if (LIKELY(!lacks_routine && !lacks_special))
        return;

    /* The loader is slow, and its time is the probe's. */
    uint64_t start_ticks = monitor_now();
    if (lacks_routine)
        fortran_find_routine(entry);
    if (lacks_special)
        find_special_arguments(entry->site);
    call->before_ticks += monitor_now() - start_ticks;
}

int fortran_call(const struct fortran_entry *entry, routine target)
{
    struct fortran_routine *named = entry->routine;
    void *all[MAX_ARGUMENTS] = {0};
    for (int index = 0; index < named->argument_count; index++)
        all[index] = entry->arguments[index];
    /* In mpi_f08, ierror is optional. */
    MPI_Fint own_code = MPI_SUCCESS, *code = &own_code;
    if (named->error_at >= 0 && all[named->error_at])
        code = all[named->error_at];
    else if (named->error_at >= 0)
        all[named->error_at] = code;

    /* Every argument is the size of a pointer, and the caller removes those that go unread. */
    typedef void any_routine(void *, void *, void *, void *, void *, void *, void *, void *, void *,
                             void *, void *, void *, void *, void *, void *, void *);
    ((any_routine *)target)(all[0], all[1], all[2], all[3], all[4], all[5], all[6], all[7], all[8],
                            all[9], all[10], all[11], all[12], all[13], all[14], all[15]);
    return *code;
}

int fortran_forward(const struct fortran_entry *entry)
{
    return fortran_call(entry, atomic_load(&entry->routine->next));
}

const void *fortran_buffer(const struct fortran_entry *entry, const void *argument)
{
    /* An array descriptor starts with the address. */
    if (entry->routine->binding == BINDING_F08_DESCRIPTORS)
        argument = *(void *const *)argument;
    for (size_t kind = 0; argument && kind < IN_PLACE_KINDS; kind++)
        if (argument == special.in_place[kind])
            return MPI_IN_PLACE;
    return argument;
}

bool fortran_ignores(const void *status)
{
    for (size_t kind = 0; status && kind < IGNORE_KINDS; kind++)
        if (status == special.ignore[kind])
            return true;
    return false;
}

static int query_nothing(void *state, MPI_Status *status)
{
    (void)state;
    *status = (MPI_Status){0};
    return MPI_SUCCESS;
}

static int free_nothing(void *state)
{
    (void)state;
    return MPI_SUCCESS;
}

static int cancel_nothing(void *state, int complete)
{
    (void)complete;
    return free_nothing(state);
}

/* Has the routine end the only request of an array, and sees what it calls it. */
static int try_first_index(const struct fortran_entry *entry)
{
    MPI_Request finished;
    if (PMPI_Grequest_start(query_nothing, free_nothing, cancel_nothing, NULL, &finished) !=
        MPI_SUCCESS)
        return 1;
    PMPI_Grequest_complete(finished);
    MPI_Fint count = 1, request = PMPI_Request_c2f(finished), index = 1, other = 0;
    MPI_Status status;
    void *wait_any[] = {&count, &request, &index, &status, NULL};
    void *test_any[] = {&count, &request, &index, &other, &status, NULL};
    void *some[] = {&count, &request, &other, &index, &status, NULL};
    enum function function = entry->routine->function;
    fortran_forward(&(struct fortran_entry){entry->routine, entry->site,
                                            function == FUNCTION_Waitany   ? wait_any
                                            : function == FUNCTION_Testany ? test_any
                                                                           : some});
    return index != 0;
}

int fortran_first_index(const struct call *call)
{
    if (call->binding == BINDING_FORTRAN)
        return 1;
    struct fortran_routine *named = call->fortran->routine;
    if (!named->first_index_is_known) {
        thread_stall(call->thread);
        named->first_index = try_first_index(call->fortran);
        named->first_index_is_known = true;
    }
    return named->first_index;
}
