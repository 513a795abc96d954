#include "monitor/wrappers/fortran.h"

#include "monitor/engine/loader.h"
#include "monitor/engine/probe.h"

#include <stdlib.h>

enum {
    MAX_ARGUMENTS = 16,
};

struct fortran_special fortran_special;

static const void *pointer_named(const char *name, uintptr_t site)
{
    void **variable = loader_find(name, site);
    return variable ? *variable : NULL;
}

static void find_special_arguments(uintptr_t site)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static const char *const ignores[FORTRAN_IGNORE_KINDS] = {
        "MPI_F_STATUS_IGNORE", "MPI_F_STATUSES_IGNORE", "MPI_F08_STATUS_IGNORE",
        "MPI_F08_STATUSES_IGNORE"};
    pthread_mutex_lock(&lock);
    if (!fortran_special.found) {
        /* If C started MPI, MPICH has not yet noted the addresses. */
        routine note_addresses = (routine)loader_find("mpirinitf_", site);
        if (note_addresses)
            note_addresses();
        for (size_t kind = 0; kind < FORTRAN_IGNORE_KINDS; kind++)
            fortran_special.ignore[kind] = pointer_named(ignores[kind], site);
        fortran_special.in_place[0] = pointer_named("MPIR_F_MPI_IN_PLACE", site);
        fortran_special.in_place[1] = loader_find("MPIR_F08_MPI_IN_PLACE", site);
        fortran_special.in_place[2] = loader_find("mpi_fortran_in_place_", site);
        fortran_special.found = true;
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
    if (!monitor.has_fortran)
        monitor_expect_fortran();
    atomic_store(&named->next, next);
}

void fortran_open(struct call *call, const struct fortran_entry *entry)
{
    struct fortran_routine *named = entry->routine;
    probe_open(call, named->function, named->binding, entry->site, 0);
    call->fortran = named;
    bool is_running = monitor.phase == PHASE_RUNNING;
    if (LIKELY(fortran_tuned_next(named)) || (named->next && !is_running))
        return;

    /* The loader is slow, and its time is the probe's. */
    uint64_t start_ticks = monitor_now();
    if (!named->next)
        fortran_find_routine(entry);
    if (is_running) {
        find_special_arguments(entry->site);
        named->tuned_next = named->next;
    }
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

int fortran_take_route(const struct fortran_entry *entry)
{
    fortran_note_caller(entry->routine, entry->site);
    return fortran_call(entry, dispatch_fortran_behind[entry->routine->function]);
}

/* In place of MPI's routine. Open MPI's does not call C's name, where others meet us again. */
#ifdef OPEN_MPI
#define BELOW_FORTRAN ((__typeof__(&MPI_Calibration))dispatch_next[FUNCTION_Calibration])
#else
#define BELOW_FORTRAN MPI_Calibration
#endif

#define SEND_THROUGH(name, c_function)                                                             \
    void name(void *buffer, void *count, void *type, void *peer, void *tag, void *comm,            \
              void *error)                                                                         \
    {                                                                                              \
        __typeof__(&MPI_Calibration) volatile send = c_function;                                   \
        (void)type, (void)comm;                                                                    \
        *(MPI_Fint *)error = send(buffer, *(MPI_Fint *)count, MPI_BYTE, *(MPI_Fint *)peer,         \
                                  *(MPI_Fint *)tag, MPI_COMM_NULL);                                \
    }

static SEND_THROUGH(send_below, BELOW_FORTRAN)
    SEND_THROUGH(fortran_bare_calibration, PMPI_Calibration)

        void fortran_calibration(void *buffer, void *count, void *type, void *peer, void *tag,
                                 void *comm, void *error)
{
    static struct fortran_routine named = {.function = FUNCTION_Calibration,
                                           .binding = BINDING_FORTRAN,
                                           .argument_count = 7,
                                           .error_at = 6,
                                           .next = (routine)send_below,
                                           .tuned_next = (routine)send_below};
    fortran_note_caller(&named, CALL_SITE);
    ((fortran_send *)dispatch_load_fortran(FUNCTION_Calibration))(buffer, count, type, peer, tag,
                                                                  comm, error);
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
static int try_first_index(struct fortran_routine *named)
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
    enum function function = named->function;
    fortran_forward(&(struct fortran_entry){named, 0,
                                            function == FUNCTION_Waitany   ? wait_any
                                            : function == FUNCTION_Testany ? test_any
                                                                           : some});
    return index != 0;
}

void fortran_find_first_index(struct fortran_routine *named, struct thread *thread)
{
    thread_stall(thread);
    named->first_index = named->binding == BINDING_FORTRAN ? 1 : try_first_index(named);
    named->first_index_is_known = true;
}
