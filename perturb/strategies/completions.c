/* The waits and tests of intercept.h. */
#include "perturb/strategies/intercept.h"
#include "perturb/strategies/order.h"
#include "perturb/strategies/replay.h"

/* Any of the eight calls. What it does not have is NULL. */
struct completion {
    enum function function; /* to call */
    enum function name;     /* to speak of */
    int count;
    MPI_Request *requests;
    int *flag, *done_count, *indices;
    MPI_Status *statuses;
};

static struct scratch request_room, status_room;

INLINE int make_call(const struct completion *call, int count, MPI_Request *requests,
                     MPI_Status *statuses)
{
    switch (call->function) {
    case FUNCTION_Wait:
        return NEXT(Wait)(requests, statuses);
    case FUNCTION_Test:
        return NEXT(Test)(requests, call->flag, statuses);
    case FUNCTION_Waitall:
        return NEXT(Waitall)(count, requests, statuses);
    case FUNCTION_Testall:
        return NEXT(Testall)(count, requests, call->flag, statuses);
    case FUNCTION_Waitany:
        return NEXT(Waitany)(count, requests, call->indices, statuses);
    case FUNCTION_Testany:
        return NEXT(Testany)(count, requests, call->indices, call->flag, statuses);
    case FUNCTION_Waitsome:
        return NEXT(Waitsome)(count, requests, call->done_count, call->indices, statuses);
    default:
        return NEXT(Testsome)(count, requests, call->done_count, call->indices, statuses);
    }
}

INLINE bool is_poll(const struct completion *call)
{
    return call->flag || call->function == FUNCTION_Testsome;
}

/* How many requests a successful call ended; 0 also for a poll that found nothing. */
INLINE int count_done(const struct completion *call)
{
    if (call->flag && !*call->flag)
        return 0;
    if (call->done_count)
        return *call->done_count == MPI_UNDEFINED ? 0 : *call->done_count;
    return call->indices ? *call->indices != MPI_UNDEFINED : call->count;
}

INLINE void note_choice(const struct completion *call)
{
    int done = call->indices ? count_done(call) : 0;
    for (int index = 0; index < done; index++)
        order_note_index(call->indices[index], index + 1 == done);
    if (!done && (is_poll(call) || call->indices))
        order_note_poll(call->flag ? *call->flag : !call->done_count || *call->done_count != 0);
}

/* Fills `work` with the requests to pass on. False if the poll is to find nothing. */
static bool choose_requests(const struct completion *call, MPI_Request *work)
{
    enum verdict verdict = VERDICT_FREE;
    if (replay_is_on) {
        verdict = replay_await_requests(call->name, call->count, call->requests, work,
                                        is_poll(call), call->indices != NULL);
    }
    for (int index = 0; index < call->count; index++)
        work[index] = pending_actual(verdict == VERDICT_SOME ? work[index] : call->requests[index]);
    return verdict != VERDICT_MISS;
}

static int complete_pending(const struct completion *call, MPI_Request *work, MPI_Status *statuses)
{
    if (!choose_requests(call, work))
        return make_call(call, 1, replay_silent_request(), statuses);
    int code = make_call(call, call->count, work, statuses);
    if (code != MPI_SUCCESS && probe_is_failure(code))
        return code;
    for (int done = 0, done_count = call->count ? count_done(call) : 0; done < done_count; done++) {
        int index = call->indices ? call->indices[done] : done;
        if (work[index] != MPI_REQUEST_NULL)
            continue;
        pending_end(call->requests[index], &statuses[done]);
        call->requests[index] = MPI_REQUEST_NULL;
    }
    return code;
}

static int complete_watched(const struct completion *call)
{
    MPI_Status *statuses = call->statuses;
    size_t count = (size_t)call->count + 1;
    if (!scratch_reserve(&request_room, count * sizeof(MPI_Request)) ||
        !scratch_reserve(&status_room, count * sizeof *statuses))
        return make_call(call, call->count, call->requests, statuses);
    const void *ignore_one = MPI_STATUS_IGNORE, *ignore_all = MPI_STATUSES_IGNORE;
    if (statuses == ignore_one || statuses == ignore_all)
        statuses = status_room.memory;
    pending_lock();
    int code = complete_pending(call, request_room.memory, statuses);
    pending_unlock();
    return code;
}

INLINE int complete(struct completion call)
{
    bool has_choice = is_poll(&call) || call.indices;
    bool is_watched = pending_count || (replay_is_on && has_choice);
    if ((!has_choice && !is_watched) || !intercept_owns(call.name))
        return make_call(&call, call.count, call.requests, call.statuses);
    int code = is_watched && call.count >= 0 && (call.requests || !call.count)
                   ? complete_watched(&call)
                   : make_call(&call, call.count, call.requests, call.statuses);
    if (LIKELY(code == MPI_SUCCESS) || !probe_is_failure(code))
        note_choice(&call);
    return code;
}

#define CALL_OF(function) FUNCTION_##function, FUNCTION_##function

int intercept_wait(enum function function, MPI_Request *request, MPI_Status *status)
{
    return complete((struct completion){FUNCTION_Wait, function, 1, request, .statuses = status});
}

static int wait_one(MPI_Request *request, MPI_Status *status)
{
    return intercept_wait(FUNCTION_Wait, request, status);
}

static int test_one(MPI_Request *request, int *flag, MPI_Status *status)
{
    return complete((struct completion){CALL_OF(Test), 1, request, flag, .statuses = status});
}

static int wait_all(int count, MPI_Request *requests, MPI_Status *statuses)
{
    return complete((struct completion){CALL_OF(Waitall), count, requests, .statuses = statuses});
}

static int test_all(int count, MPI_Request *requests, int *flag, MPI_Status *statuses)
{
    return complete(
        (struct completion){CALL_OF(Testall), count, requests, flag, .statuses = statuses});
}

static int wait_any(int count, MPI_Request *requests, int *index, MPI_Status *status)
{
    return complete(
        (struct completion){CALL_OF(Waitany), count, requests, NULL, NULL, index, status});
}

static int test_any(int count, MPI_Request *requests, int *index, int *flag, MPI_Status *status)
{
    return complete(
        (struct completion){CALL_OF(Testany), count, requests, flag, NULL, index, status});
}

static int wait_some(int count, MPI_Request *requests, int *done, int *indices,
                     MPI_Status *statuses)
{
    return complete(
        (struct completion){CALL_OF(Waitsome), count, requests, NULL, done, indices, statuses});
}

static int test_some(int count, MPI_Request *requests, int *done, int *indices,
                     MPI_Status *statuses)
{
    return complete(
        (struct completion){CALL_OF(Testsome), count, requests, NULL, done, indices, statuses});
}

static bool is_pending(const MPI_Request *request, enum function function)
{
    return pending_count && request && intercept_owns(function);
}

static int cancel(MPI_Request *request)
{
    if (!is_pending(request, FUNCTION_Cancel))
        return NEXT(Cancel)(request);
    pending_lock();
    if (replay_is_on)
        replay_before_cancel(*request);
    MPI_Request actual = pending_actual(*request);
    int code = NEXT(Cancel)(&actual);
    pending_unlock();
    return code;
}

static int free_request(MPI_Request *request)
{
    if (!is_pending(request, FUNCTION_Request_free))
        return NEXT(Request_free)(request);
    pending_lock();
    MPI_Request actual = pending_actual(*request);
    int code = NEXT(Request_free)(&actual);
    if (code == MPI_SUCCESS) {
        pending_end(*request, NULL);
        *request = actual;
    }
    pending_unlock();
    return code;
}

static int peek(MPI_Request request, int *flag, MPI_Status *status)
{
    if (!is_pending(&request, FUNCTION_Request_get_status))
        return NEXT(Request_get_status)(request, flag, status);
    pending_lock();
    int code = NEXT(Request_get_status)(pending_actual(request), flag, status);
    pending_unlock();
    return code;
}

void intercept_install_completions(void)
{
    INTERCEPT(Wait, wait_one);
    INTERCEPT(Test, test_one);
    INTERCEPT(Waitall, wait_all);
    INTERCEPT(Testall, test_all);
    INTERCEPT(Waitany, wait_any);
    INTERCEPT(Testany, test_any);
    INTERCEPT(Waitsome, wait_some);
    INTERCEPT(Testsome, test_some);
    INTERCEPT(Cancel, cancel);
    INTERCEPT(Request_free, free_request);
    INTERCEPT(Request_get_status, peek);
}
