/*
 * The floor: the least that a monitor which times calls can do. It is a PMPI wrapper in a shared
 * object, as monitors are, that reads the counter twice and stores 32 bytes.
 */
#include "core/base/clock.h"

#include <mpi.h>

enum {
    EVENTS = 2048,
};

static volatile struct event {
    uint64_t enter_ticks, leave_ticks;
    int32_t peer, tag, count, code;
} events[EVENTS];
static unsigned next;

/* Beside a dear tool the floor gets few calls, and its page faults would be most of their time. */
static __attribute__((constructor)) void touch_events(void)
{
    for (unsigned index = 0; index < EVENTS; index++)
        events[index].code = 0;
}

static __typeof__(PMPI_Send) *real_send = PMPI_Send;

/* For the driver, since a tool may have taken the name PMPI_Send. */
__attribute__((visibility("default"))) void floor_set_real_send(__typeof__(PMPI_Send) *send)
{
    real_send = send;
}

__attribute__((visibility("default"))) int
MPI_Send(const void *buffer, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm)
{
    uint64_t enter_ticks = clock_counter_ticks();
    int code = real_send(buffer, count, type, peer, tag, comm);
    uint64_t leave_ticks = clock_counter_ticks();
    volatile struct event *event = &events[next++ % EVENTS];
    event->enter_ticks = enter_ticks;
    event->leave_ticks = leave_ticks;
    event->peer = peer;
    event->tag = tag;
    event->count = count;
    event->code = code;
    return code;
}
