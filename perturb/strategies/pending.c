#include "perturb/strategies/pending.h"

#include "core/base/map.h"
#include "perturb/strategies/order.h"
#include "perturb/strategies/replay.h"

/* An entry outlives its request, and serves the next with the same handle. */
struct entry {
    bool is_active, is_forced;
    uint64_t ordinal;
    MPI_Request request; /* once it is cancelled, kept only so that its handle stays taken */
    MPI_Request actual;
    struct receive receive;
    struct entry *earlier, *later; /* among the forced */
};

size_t pending_count;

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static struct map entries;
static struct entry forced = {.earlier = &forced, .later = &forced};

void pending_lock(void)
{
    if (replay_is_on)
        pthread_mutex_lock(&lock);
}

void pending_unlock(void)
{
    if (replay_is_on)
        pthread_mutex_unlock(&lock);
}

bool pending_try_lock(void)
{
    return pthread_mutex_trylock(&lock) == 0;
}

static void force(struct entry *entry, const struct receive *receive)
{
    entry->is_forced = true;
    entry->receive = *receive;
    /* The program may free its type while the receive is pending. */
    if (receive->count)
        PMPI_Type_dup(receive->type, &entry->receive.type);
    entry->earlier = forced.earlier;
    entry->later = &forced;
    forced.earlier = entry->earlier->later = entry;
}

static void unforce(struct entry *entry)
{
    entry->is_forced = false;
    entry->earlier->later = entry->later;
    entry->later->earlier = entry->earlier;
    if (entry->receive.count)
        PMPI_Type_free(&entry->receive.type);
}

void pending_add(MPI_Request request, uint64_t ordinal, const struct receive *receive)
{
    pending_lock();
    struct entry *entry = map_obtain(&entries, map_word(HANDLE(request)), sizeof *entry);
    if (entry) {
        if (entry->is_forced)
            unforce(entry);
        pending_count += !entry->is_active;
        entry->is_active = true;
        entry->ordinal = ordinal;
        entry->request = entry->actual = request;
        if (receive)
            force(entry, receive);
    } else {
        monitor_fault("out of memory");
    }
    pending_unlock();
}

static struct entry *find(MPI_Request request)
{
    struct entry *entry = pending_count ? map_get(&entries, map_word(HANDLE(request))) : NULL;
    return entry && entry->is_active ? entry : NULL;
}

MPI_Request pending_actual(MPI_Request request)
{
    const struct entry *entry = replay_is_on ? find(request) : NULL;
    return entry ? entry->actual : request;
}

static bool was_cancelled(const MPI_Status *status)
{
    int cancelled = 0;
    PMPI_Test_cancelled(status, &cancelled);
    return cancelled;
}

void pending_end(MPI_Request request, const MPI_Status *status)
{
    struct entry *entry = find(request);
    if (!entry)
        return;
    if (status && !was_cancelled(status))
        order_note_source(entry->ordinal, status->MPI_SOURCE);
    if (entry->is_forced)
        unforce(entry);
    if (entry->actual != entry->request)
        PMPI_Wait(&entry->request, MPI_STATUS_IGNORE);
    entry->is_active = false;
    pending_count--;
}

bool pending_has_forced(void)
{
    return forced.later != &forced;
}

bool pending_is_aimed(MPI_Request request)
{
    const struct entry *entry = find(request);
    return entry && entry->is_forced && entry->receive.source != MPI_ANY_SOURCE;
}

void pending_let_go(MPI_Request request)
{
    struct entry *entry = find(request);
    if (entry && entry->is_forced)
        unforce(entry);
}

bool pending_blocks_a_message(void)
{
    for (const struct entry *entry = forced.later; entry != &forced; entry = entry->later) {
        int done = 0, found = 0;
        PMPI_Request_get_status(entry->request, &done, MPI_STATUS_IGNORE);
        if (!done)
            PMPI_Iprobe(MPI_ANY_SOURCE, entry->receive.tag, entry->receive.comm, &found,
                        MPI_STATUS_IGNORE);
        if (found)
            return true;
    }
    return false;
}

static void post_wildcard(struct entry *entry)
{
    const struct receive *receive = &entry->receive;
#if MPI_VERSION >= 4
    /* Only then must the program's MPI have that function. */
    if (receive->count > INT_MAX) {
        PMPI_Irecv_c(receive->buffer, receive->count, receive->type, MPI_ANY_SOURCE, receive->tag,
                     receive->comm, &entry->actual);
        return;
    }
#endif
    PMPI_Irecv(receive->buffer, (int)receive->count, receive->type, MPI_ANY_SOURCE, receive->tag,
               receive->comm, &entry->actual);
}

void pending_release(void)
{
    /* Latest first: no message may slip past an earlier receive into a later one. */
    for (struct entry *entry = forced.earlier; entry != &forced; entry = entry->earlier)
        PMPI_Cancel(&entry->request);
    while (pending_has_forced()) {
        struct entry *entry = forced.later;
        MPI_Status status;
        for (int done = 0; !done;)
            PMPI_Request_get_status(entry->request, &done, &status);
        if (was_cancelled(&status))
            post_wildcard(entry);
        unforce(entry);
    }
}
