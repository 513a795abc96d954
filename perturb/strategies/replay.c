#include "perturb/strategies/replay.h"

#include "core/base/environment.h"
#include "core/base/outcomes.h"
#include "perturb/strategies/intercept.h"

#include <inttypes.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    YIELD_AFTER_NS = 50000,
    WATCHDOG_PERIOD_US = 100000,
};

bool replay_is_on;

static struct {
    const struct plan_header *header;
    const int32_t *sources;
    const struct outcome *choices;
    uint64_t source_count, choice_count;
    uint64_t choices_made, misses_made;
} plan;

static _Atomic bool departed;
static _Atomic uint64_t calls_steered;
static uint64_t patience_ns;
static MPI_Comm silent_comm;
static MPI_Request silent_request;
static const struct lane *main_lane;
static int program_thread_level = -1; /* where it differs from MPI's */

void replay_depart(enum function function, const char *cause)
{
    if (atomic_exchange(&departed, true))
        return;
    monitor_say("warning: rank %d departs from the recording in %s, after %" PRIu64
                " steered calls: %s; it runs free from here",
                monitor.rank, function_name(function), calls_steered, cause);
    pending_lock();
    pending_release();
    pending_unlock();
}

/* Whether a list still has an entry. It is no departure for a cut one to end. */
static bool is_planned(enum function function, uint64_t position, uint64_t count)
{
    if (position >= count && !plan.header->is_cut)
        replay_depart(function, "the recording has no more such calls");
    return !departed && position < count;
}

/* Needs the pending lock. A forced receive can starve a sender that this rank is waiting for. */
static void check_forced_receives(enum function function)
{
    static uint64_t blocked_ns, steered_then;
    if (!pending_blocks_a_message() || !blocked_ns || steered_then != calls_steered) {
        steered_then = calls_steered;
        blocked_ns = clock_monotonic_ns();
    } else if (clock_monotonic_ns() - blocked_ns > patience_ns) {
        replay_depart(function, "a receive's sender did not send, though another did");
    }
}

struct waiting {
    enum function function;
    uint64_t start_ns, start_ticks;
};

static struct waiting start_waiting(enum function function)
{
    calls_steered++;
    return (struct waiting){function, clock_monotonic_ns(), monitor_now()};
}

/* One more turn of a wait. Returns whether patience has run out. */
static bool keep_waiting(const struct waiting *waiting)
{
    uint64_t waited_ns = clock_monotonic_ns() - waiting->start_ns;
    if (waited_ns > YIELD_AFTER_NS) {
        sched_yield();
        pending_lock();
        check_forced_receives(waiting->function);
        pending_unlock();
    }
    return waited_ns > patience_ns;
}

/* The wait stands for time inside MPI, and the gauge must not charge it to the tool beneath. */
static void stop_waiting(const struct waiting *waiting)
{
    if (current_thread.self && monitor.gauged)
        current_thread.self->steered_ticks += monitor_now() - waiting->start_ticks;
}

/* Also true for bad arguments, which are the real call's to report. */
static bool has_message(int source, int tag, MPI_Comm comm)
{
    int found = 0;
    return PMPI_Iprobe(source, tag, comm, &found, MPI_STATUS_IGNORE) != MPI_SUCCESS || found;
}

static bool is_sender(enum function function, int source, MPI_Comm comm)
{
    int is_inter = 0, size = 0;
    if (comm == MPI_COMM_NULL || PMPI_Comm_test_inter(comm, &is_inter) != MPI_SUCCESS)
        return false;
    (is_inter ? PMPI_Comm_remote_size : PMPI_Comm_size)(comm, &size);
    if (source < 0 || source >= size)
        replay_depart(function, "the recorded sender is not in its communicator");
    return !departed;
}

int replay_await_source(enum function function, uint64_t ordinal, int tag, MPI_Comm comm)
{
    if (!is_planned(function, ordinal, plan.source_count) ||
        !is_sender(function, plan.sources[ordinal], comm))
        return MPI_ANY_SOURCE;
    struct waiting waiting = start_waiting(function);
    bool is_poll = function == FUNCTION_Iprobe || function == FUNCTION_Improbe;
    while (!departed && !has_message(plan.sources[ordinal], tag, comm))
        if (keep_waiting(&waiting) && (is_poll || has_message(MPI_ANY_SOURCE, tag, comm)))
            replay_depart(function, "the recorded sender did not send");
    stop_waiting(&waiting);
    return departed ? MPI_ANY_SOURCE : plan.sources[ordinal];
}

bool replay_aim_receive(enum function function, uint64_t ordinal, struct receive *receive)
{
    if (!is_planned(function, ordinal, plan.source_count))
        return false;
    calls_steered++;
    if (!(plan.header->flags & OUTCOMES_NONBLOCKING))
        replay_depart(function, "the recording has only blocking wildcards");
    else if (plan.sources[ordinal] == NO_SOURCE)
        receive->comm = silent_comm;
    else if (is_sender(function, plan.sources[ordinal], receive->comm))
        receive->source = plan.sources[ordinal];
    else
        return false;
    return !departed;
}

static enum verdict judge(enum function function, bool is_poll, bool chooses)
{
    if (!is_planned(function, plan.choices_made, plan.choice_count))
        return VERDICT_FREE;
    const struct outcome *choice = &plan.choices[plan.choices_made];
    if (choice->kind == OUTCOME_MISSES && is_poll) {
        calls_steered++;
        if (++plan.misses_made >= choice->value) {
            plan.misses_made = 0;
            plan.choices_made++;
        }
        return VERDICT_MISS;
    }
    if (choice->kind == OUTCOME_HIT) {
        plan.choices_made++;
        return VERDICT_HIT;
    }
    if (choice->kind != OUTCOME_MISSES && chooses)
        return VERDICT_SOME;
    replay_depart(function, "the recording has another kind of call here");
    return VERDICT_FREE;
}

enum verdict replay_judge_poll(enum function function)
{
    return judge(function, true, false);
}

void replay_await_message(enum function function, int source, int tag, MPI_Comm comm)
{
    struct waiting waiting = start_waiting(function);
    while (!departed && !has_message(source, tag, comm))
        if (keep_waiting(&waiting))
            replay_depart(function, "the recorded message did not come");
    stop_waiting(&waiting);
}

static bool is_done(MPI_Request request)
{
    int done = 0;
    return PMPI_Request_get_status(pending_actual(request), &done, MPI_STATUS_IGNORE) !=
               MPI_SUCCESS ||
           done;
}

static bool is_any_done(int count, const MPI_Request *requests)
{
    bool has_active = false;
    for (int index = 0; index < count; index++)
        if (requests[index] != MPI_REQUEST_NULL) {
            if (is_done(requests[index]))
                return true;
            has_active = true;
        }
    return !has_active;
}

static void take_chosen(enum function function, int count, const MPI_Request *requests,
                        MPI_Request *chosen)
{
    for (int index = 0; index < count; index++)
        chosen[index] = MPI_REQUEST_NULL;
    for (bool is_last = false; !is_last && plan.choices_made < plan.choice_count;) {
        const struct outcome *choice = &plan.choices[plan.choices_made++];
        is_last = choice->kind != OUTCOME_INDEX;
        if (choice->value < (uint64_t)count && requests[choice->value] != MPI_REQUEST_NULL)
            chosen[choice->value] = requests[choice->value];
        else
            replay_depart(function, "the recorded request is not among those given");
    }
}

enum verdict replay_await_requests(enum function function, int count, const MPI_Request *requests,
                                   MPI_Request *chosen, bool is_poll, bool chooses)
{
    enum verdict verdict = is_poll || chooses ? judge(function, is_poll, chooses) : VERDICT_FREE;
    if (verdict == VERDICT_MISS)
        return verdict;
    if (verdict == VERDICT_FREE && is_poll) {
        check_forced_receives(function);
        return verdict;
    }
    if (verdict == VERDICT_SOME)
        take_chosen(function, count, requests, chosen);
    const MPI_Request *awaited = verdict == VERDICT_SOME ? chosen : requests;

    /* Even an unplanned wait must not block inside MPI on a receive that may have to be freed. */
    struct waiting waiting = start_waiting(function);
    for (int done = 0;
         !departed && done < count && (verdict != VERDICT_FREE || pending_has_forced());) {
        if (verdict == VERDICT_FREE && chooses ? is_any_done(count, requests)
                                               : is_done(awaited[done]))
            done++;
        else if (keep_waiting(&waiting) && verdict != VERDICT_FREE &&
                 (is_poll || is_any_done(count, requests)))
            replay_depart(function, "the recorded request did not complete");
    }
    stop_waiting(&waiting);
    return departed ? VERDICT_FREE : verdict;
}

void replay_before_cancel(MPI_Request request)
{
    struct waiting waiting = start_waiting(FUNCTION_Cancel);
    while (pending_is_aimed(request) && !is_done(request))
        if (keep_waiting(&waiting))
            replay_depart(FUNCTION_Cancel, "the recorded message did not come");
    stop_waiting(&waiting);
    pending_let_go(request);
}

MPI_Comm replay_silent_comm(void)
{
    return silent_comm;
}

MPI_Request *replay_silent_request(void)
{
    return &silent_request;
}

/* For when the rank is blocked in a call that is not ours, such as a collective. */
static void *watch_forced_receives(void *unused)
{
    while (!departed) {
        usleep(WATCHDOG_PERIOD_US);
        if (!pending_try_lock())
            continue;
        if (!departed)
            check_forced_receives(FUNCTION_Irecv);
        pending_unlock();
    }
    return unused;
}

/* The watchdog calls MPI, so MPI must allow threads; the program is told what it asked for. */
static int init_with_threads(int *argc, char ***argv, int required, int *provided)
{
    int code = NEXT(Init_thread)(argc, argv, MPI_THREAD_MULTIPLE, provided);
    if (code == MPI_SUCCESS && *provided == MPI_THREAD_MULTIPLE)
        *provided = program_thread_level = required;
    return code;
}

static int init(int *argc, char ***argv)
{
    int provided;
    return init_with_threads(argc, argv, MPI_THREAD_SINGLE, &provided);
}

static int query_thread(int *provided)
{
    int code = NEXT(Query_thread)(provided);
    if (code == MPI_SUCCESS && program_thread_level >= 0)
        *provided = program_thread_level;
    return code;
}

static void configure(struct layer *layer)
{
    const char *descriptor_text = getenv(ENVIRONMENT_PLAN);
    int descriptor = descriptor_text ? (int)strtol(descriptor_text, NULL, 10) : -1;
    struct stat status;
    void *mapped = fstat(descriptor, &status) == 0 && (size_t)status.st_size >= sizeof *plan.header
                       ? mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0)
                       : MAP_FAILED;
    if (mapped == MAP_FAILED || ((const struct plan_header *)mapped)->magic != PLAN_MAGIC) {
        monitor_say("warning: replay has no plan, and the program runs free: start it through "
                    "'mpitare record', with nothing between that closes its files");
        return;
    }
    plan.header = mapped;
    patience_ns = spec_number(layer->options, "patience") * 1000000;
    intercept_install();
    if (plan.header->flags & OUTCOMES_NONBLOCKING) {
        INTERCEPT(Init, init);
        INTERCEPT(Init_thread, init_with_threads);
        INTERCEPT(Query_thread, query_thread);
    }
}

static const char *find_obstacle(void)
{
    int has_world = 0;
    PMPI_Initialized(&has_world);
    if (plan.header->rank_count != (uint32_t)monitor.world_size)
        return "the recording has another number of ranks";
    if (monitor.bypasses_c)
        return "this MPI's Fortran binding does not pass through C";
    if (plan.header->flags & OUTCOMES_NONBLOCKING && program_thread_level < 0)
        return "steering non-blocking wildcards needs MPI_THREAD_MULTIPLE";
    return has_world ? NULL : "replay needs MPI_Init";
}

static void attach(struct lane *lane)
{
    if (!plan.header || main_lane)
        return;
    main_lane = lane;
    const char *obstacle = find_obstacle();
    if (obstacle) {
        replay_depart(FUNCTION_Init, obstacle);
        return;
    }
    const char *bytes = (const char *)plan.header;
    const struct plan_rank *own = (const struct plan_rank *)(plan.header + 1) + monitor.rank;
    plan.sources = (const int32_t *)(bytes + own->sources_offset);
    plan.source_count = own->source_count;
    plan.choices = (const struct outcome *)(bytes + own->choices_offset);
    plan.choice_count = own->choice_count;
    PMPI_Comm_dup(MPI_COMM_SELF, &silent_comm);
    PMPI_Irecv(NULL, 0, MPI_BYTE, 0, 0, silent_comm, &silent_request);
    replay_is_on = true;
    if (program_thread_level >= 0)
        monitor.is_threaded = program_thread_level == MPI_THREAD_MULTIPLE;
    pthread_t watchdog;
    if (program_thread_level >= 0 && monitor_spawn(&watchdog, watch_forced_receives, NULL))
        pthread_detach(watchdog);
}

static void detach(struct lane *lane)
{
    if (lane != main_lane || !replay_is_on)
        return;
    pending_lock();
    if (monitor.is_finalizing) {
        if (!plan.header->is_cut && (intercept_wildcards_posted() < plan.source_count ||
                                     plan.choices_made < plan.choice_count))
            replay_depart(FUNCTION_Finalize, "the recording goes on");
        PMPI_Cancel(&silent_request);
        PMPI_Wait(&silent_request, MPI_STATUS_IGNORE);
        PMPI_Comm_free(&silent_comm);
    }
    departed = true;
    pending_unlock();
}

const struct strategy replay_strategy = {
    .state_bytes = sizeof(struct lane), .configure = configure, .attach = attach, .detach = detach};
