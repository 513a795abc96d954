/* One call's way through the layer: all that its generated wrapper uses. */
#ifndef MPITARE_MONITOR_SWITCH_PASSAGE_H
#define MPITARE_MONITOR_SWITCH_PASSAGE_H

#include "monitor/switch/leases.h"
#include "monitor/switch/requests.h"
#include "monitor/switch/steps.h"
#include "monitor/wrappers/fortran.h"

enum {
    PASSAGE_CALIBRATION_ROUNDS = 9,
};

/* A call that is under way. Those that the tool or MPI makes inside it are no steps. */
struct open_call {
    uintptr_t frame; /* 0 if there is none */
    enum function function;
    enum arm arm;
};

enum passage_kind {
    PASSAGE_STEP,    /* the program's own call, during the run */
    PASSAGE_BINDING, /* the C call that a Fortran one makes for itself: its arm is settled */
    PASSAGE_INNER,   /* any other call inside a call, or inside a loop of polls */
    PASSAGE_UNTIMED, /* before or after the run */
};

struct passage {
    struct open_call outer;
    uintptr_t frame;
    enum passage_kind kind;
    enum function function;
    enum arm arm;
};

#pragma GCC visibility push(hidden)
extern THREAD_LOCAL struct open_call open_call;
extern THREAD_LOCAL unsigned visits_to_next_step;

/*
 * `frame` is the wrapper's. How often a program polls depends on how fast its polls are, so after
 * one that found nothing, calls that `may_be_polling` stay in its step.
 */
void passage_open(struct passage *passage, enum function function, uintptr_t site,
                  const void *frame, bool may_be_polling);

/* Once the arm is settled: what to call. */
routine passage_go(struct passage *passage);

/* Finds what the layer adds to a step and to a visit. */
void passage_calibrate(struct switch_header *header);

/* Calls the program's Fortran routine in the passage's arm, and returns its ierror. */
int passage_go_fortran(struct passage *passage, const struct fortran_entry *entry,
                       fortran_body *body);
#pragma GCC visibility pop

/* One routine may serve grids of many sizes, and the last message tells which this is. */
INLINE void passage_note_count(MPI_Count count)
{
    stepper.size_class = (uint8_t)__builtin_clzll((unsigned long long)count | 1);
}

/* Without one of the next five, a call takes its window's arm. */

INLINE void pass_through_tool(struct passage *passage)
{
    if (passage->kind != PASSAGE_BINDING)
        passage->arm = ARM_MONITORED;
}

/* For a collective that must not wait for anyone. */
INLINE void pass_by_lease(struct passage *passage, MPI_Comm comm)
{
    if (LIKELY(passage->kind == PASSAGE_STEP))
        passage->arm = leases_find(comm)->arm;
    else
        pass_through_tool(passage);
}

/* For one in which all wait for `root`. */
INLINE void pass_renewing_lease(struct passage *passage, MPI_Comm comm, int root)
{
    if (UNLIKELY(passage->kind != PASSAGE_STEP)) {
        pass_through_tool(passage);
        return;
    }
    struct lease *lease = leases_find(comm);
    if (LIKELY(root >= 0 && root < lease->size)) {
        if (UNLIKELY(!lease->calls_left))
            leases_renew(lease, comm, root);
        lease->calls_left--;
    }
    passage->arm = lease->arm;
}

INLINE MPI_Request passage_request(const void *requests, int index, bool is_fortran)
{
    return is_fortran ? PMPI_Request_f2c(((const MPI_Fint *)requests)[index])
                      : ((const MPI_Request *)requests)[index];
}

/* Through the tool if any began there. It reads them all, so that both arms pay alike. */
INLINE void pass_with_requests(struct passage *passage, int count, const void *requests,
                               bool is_fortran)
{
    unsigned arms = 0;
    if (UNLIKELY(passage->kind == PASSAGE_BINDING || passage->kind == PASSAGE_UNTIMED || !requests))
        return;
    for (int index = 0; index < count; index++) {
        MPI_Request request = passage_request(requests, index, is_fortran);
        if (request != MPI_REQUEST_NULL)
            arms |= 1U << requests_arm(HANDLE(request));
    }
    if (arms)
        passage->arm = arms >> ARM_MONITORED ? ARM_MONITORED : ARM_BARE;
}

INLINE void pass_with_message(struct passage *passage, MPI_Message message)
{
    if (passage->kind == PASSAGE_STEP || passage->kind == PASSAGE_INNER)
        passage->arm = requests_arm(HANDLE(message));
}

INLINE void passed_poll(const struct passage *passage, bool has_found)
{
    if (!passage->outer.frame)
        stepper.is_polling = !has_found;
}

/* The next three follow a call that succeeded. */

INLINE void passed_requests(const struct passage *passage, int count, const void *requests,
                            bool is_fortran)
{
    for (int index = 0; passage->kind != PASSAGE_BINDING && index < count; index++)
        requests_note(HANDLE(passage_request(requests, index, is_fortran)), passage->arm);
}

INLINE void passed_message(const struct passage *passage, MPI_Message message)
{
    if (passage->kind != PASSAGE_BINDING)
        requests_note(HANDLE(message), passage->arm);
}

INLINE void passed_opening(const struct passage *passage, bool has_world)
{
    if (!passage->outer.frame)
        switch_opened(has_world);
}

INLINE void pass_closing(struct passage *passage)
{
    pass_through_tool(passage);
    if (!passage->outer.frame)
        switch_closing();
    passage->kind = passage->kind == PASSAGE_STEP ? PASSAGE_UNTIMED : passage->kind;
}

INLINE void passage_close(const struct passage *passage)
{
    open_call = passage->outer;
}

#endif
