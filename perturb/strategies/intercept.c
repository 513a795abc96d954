#include "perturb/strategies/intercept.h"

#include "perturb/strategies/order.h"
#include "perturb/strategies/replay.h"

#include <string.h>

routine intercept_next[FUNCTION_COUNT];

static uint64_t wildcards_posted;
static THREAD_LOCAL bool is_owner;

bool intercept_owns(enum function function)
{
    static _Atomic bool has_owner;
    if (UNLIKELY(monitor.phase != PHASE_RUNNING))
        return false;
    if (LIKELY(is_owner) || !monitor.is_threaded)
        return true;
    is_owner = !atomic_exchange(&has_owner, true);
    if (!is_owner && order_is_on)
        monitor_fault("a second thread called %s, and order follows only one",
                      function_name(function));
    if (!is_owner && replay_is_on)
        replay_depart(function, "a second thread makes the call");
    return is_owner;
}

INLINE bool is_wildcard(int source, enum function function)
{
    return source == MPI_ANY_SOURCE && intercept_owns(function);
}

INLINE MPI_Status *status_or(MPI_Status *status, MPI_Status *own)
{
    return status == MPI_STATUS_IGNORE ? own : status;
}

INLINE int await_source(enum function function, int tag, MPI_Comm comm)
{
    return replay_is_on ? replay_await_source(function, wildcards_posted, tag, comm)
                        : MPI_ANY_SOURCE;
}

static bool replay_aim(enum function function, struct receive *receive)
{
    return replay_is_on && replay_aim_receive(function, wildcards_posted, receive);
}

INLINE int note_match(int code, const MPI_Status *status)
{
    if (LIKELY(code == MPI_SUCCESS) || !probe_is_failure(code))
        order_note_source(wildcards_posted++, status->MPI_SOURCE);
    return code;
}

static void note_unsteerable(int source, enum function function)
{
    if (!is_wildcard(source, function))
        return;
    order_note_flags(OUTCOMES_UNSTEERABLE);
    if (replay_is_on)
        replay_depart(function, "its wildcard cannot be steered");
}

#define COUNT int
#define FORM(name) name
#define CALL(name) NEXT(name)
#define CATCH(name) INTERCEPT(name, name##_caught)
#include "perturb/strategies/receives.h"

#if MPI_VERSION >= 4
#define COUNT MPI_Count
#define FORM(name) name##_c
#define CALL(name) NEXT(name##_c)
#define CATCH(name) INTERCEPT(name##_c, name##_caught_c)
#include "perturb/strategies/receives.h"
#endif

/* One of the four probes: `flag` and `message` are NULL where it has none. */
static int make_probe(int source, int tag, MPI_Comm comm, int *flag, MPI_Message *message,
                      MPI_Status *status, enum function function)
{
    switch (function) {
    case FUNCTION_Probe:
        return NEXT(Probe)(source, tag, comm, status);
    case FUNCTION_Mprobe:
        return NEXT(Mprobe)(source, tag, comm, message, status);
    case FUNCTION_Iprobe:
        return NEXT(Iprobe)(source, tag, comm, flag, status);
    default:
        return NEXT(Improbe)(source, tag, comm, flag, message, status);
    }
}

static int probe(int source, int tag, MPI_Comm comm, int *flag, MPI_Message *message,
                 MPI_Status *status, enum function function)
{
    bool is_any = source == MPI_ANY_SOURCE;
    if ((!flag && !is_any) || !intercept_owns(function))
        return make_probe(source, tag, comm, flag, message, status, function);
    MPI_Status own;
    status = status_or(status, &own);
    enum verdict verdict = flag && replay_is_on ? replay_judge_poll(function) : VERDICT_FREE;
    if (verdict == VERDICT_MISS) {
        source = MPI_ANY_SOURCE;
        comm = replay_silent_comm();
    } else if (is_any && (!flag || verdict == VERDICT_HIT)) {
        source = await_source(function, tag, comm);
    }
    if (verdict == VERDICT_HIT)
        replay_await_message(function, source, tag, comm);
    int code = make_probe(source, tag, comm, flag, message, status, function);
    if (code == MPI_SUCCESS && flag)
        order_note_poll(*flag);
    return is_any && code == MPI_SUCCESS && (!flag || *flag) ? note_match(code, status) : code;
}

static int caught_probe(int source, int tag, MPI_Comm comm, MPI_Status *status)
{
    return probe(source, tag, comm, NULL, NULL, status, FUNCTION_Probe);
}

static int caught_mprobe(int source, int tag, MPI_Comm comm, MPI_Message *message,
                         MPI_Status *status)
{
    return probe(source, tag, comm, NULL, message, status, FUNCTION_Mprobe);
}

static int caught_iprobe(int source, int tag, MPI_Comm comm, int *flag, MPI_Status *status)
{
    return probe(source, tag, comm, flag, NULL, status, FUNCTION_Iprobe);
}

static int caught_improbe(int source, int tag, MPI_Comm comm, int *flag, MPI_Message *message,
                          MPI_Status *status)
{
    return probe(source, tag, comm, flag, message, status, FUNCTION_Improbe);
}

void intercept_install(void)
{
    if (intercept_next[FUNCTION_Recv])
        return;
    memcpy(intercept_next, dispatch_next, sizeof intercept_next);
    install_receives();
#if MPI_VERSION >= 4
    install_receives_c();
#endif
    INTERCEPT(Probe, caught_probe);
    INTERCEPT(Mprobe, caught_mprobe);
    INTERCEPT(Iprobe, caught_iprobe);
    INTERCEPT(Improbe, caught_improbe);
    intercept_install_completions();
}

uint64_t intercept_wildcards_posted(void)
{
    return wildcards_posted;
}
