/*
 * A loop that is seen to do nothing but poll, and ends in success, is one wait. All other time
 * outside MPI is work, and so are the polls between pieces of it.
 */
#include "analysis/match/matcher.h"

enum {
    LOOP_MAX_SITES = 64,
};

static bool is_spaced(const struct match_rules *rules, double outside_ns, double polls,
                      double error_ns)
{
    return outside_ns > rules->work_gap_ns + polls * rules->bare_gap_ns + error_ns;
}

/* The work in the gap before a call, and between its polls. */
static double work_at(const struct match_rules *rules, double gap_ns, const struct call *call)
{
    double count = (double)call->count;
    return (is_spaced(rules, gap_ns, 0, call->error_ns / count) ? gap_ns : 0) +
           (is_spaced(rules, call->between_ns, count, call->error_ns) ? call->between_ns : 0);
}

static double gap_before(const struct poll_loop *loop, const struct call *call)
{
    return call->probe_enter_ns - call->hooks.tare_ns - loop->end_ns;
}

/* Between the polls of one wait, hooks do no more than a probe does. */
static void count_hooks_as_probe(const struct poll_loop *loop, struct call *call)
{
    if (!loop->polling.site_count)
        return;
    call->probe_enter_ns -= call->hooks.tare_ns;
    call->hooks = (struct hooks){0};
}

/* A long spin goes on across work, which was probably an interrupt, and stays work all the same. */
static bool continues(const struct match_rules *rules, const struct poll_loop *loop,
                      const struct call *call)
{
    return loop->polling.polls >= rules->polls_a_break * (loop->breaks + 1) ||
           work_at(rules, gap_before(loop, call), call) == 0;
}

static uint64_t site_of(const struct call *call)
{
    return ((uint64_t)call->operations->function + 1) << 32 | call->operations->site;
}

static void lay_out(struct poll_loop *loop)
{
    double at_ns = loop->begin_ns;
    for (size_t index = 0; index < loop->polling.site_count; index++) {
        struct call *call = &loop->polling.sites[index].call;
        call->operations = &loop->polling.sites[index].operation;
        call->probe_enter_ns = at_ns;
        call->enter_ns += at_ns;
        call->leave_ns += at_ns;
        at_ns = call->probe_leave_ns += at_ns;
    }
}

static void empty_loop(struct poll_loop *loop)
{
    struct polling *polling = &loop->polling;
    polling->site_count = polling->polls = loop->breaks = 0;
    polling->real_ns = polling->work_ns = polling->doubtful_wait_ns = loop->error_ns = 0;
}

/* Each call site's polls become a step. */
static void end_as_work(struct matcher *matcher, struct thread *thread)
{
    struct poll_loop *loop = &thread->loop;
    lay_out(loop);
    for (size_t index = 0; index < loop->polling.site_count; index++) {
        thread->step.call = &loop->polling.sites[index].call;
        if (call_begin(matcher, thread))
            call_pass(matcher, thread);
    }
    thread->step.call = &thread->call;
    loop->polling.doubtful_work_ns += loop->polling.real_ns;
    empty_loop(loop);
}

/* Polls that became work stay in doubt for as long as they lead, close together, to the next. */
static void cross_gap(const struct match_rules *rules, struct thread *thread)
{
    struct poll_loop *loop = &thread->loop;
    struct polling *polling = &loop->polling;
    struct call *call = &thread->call;
    count_hooks_as_probe(loop, call);
    double gap_ns = gap_before(loop, call);
    if (polling->site_count) {
        double work_ns = work_at(rules, gap_ns, call);
        loop->breaks += work_ns > 0;
        polling->real_ns += gap_ns;
        polling->work_ns += work_ns;
        polling->doubtful_wait_ns += gap_ns - work_ns;
    } else if (thread->polled && gap_ns <= rules->sure_gap_ns) {
        polling->doubtful_work_ns += gap_ns;
    } else {
        polling->doubtful_work_ns = 0;
        polling->from_ns = call->probe_enter_ns + thread->step.shift_ns;
    }
}

static struct merged_polls *find_site(const struct polling *polling, const struct operation *poll)
{
    for (size_t index = 0; index < polling->site_count; index++)
        if (polling->sites[index].operation.function == poll->function &&
            polling->sites[index].operation.site == poll->site)
            return &polling->sites[index];
    return NULL;
}

/* Until they are laid out, a site's times count from 0. */
static void merge(struct call *sum, const struct call *call, double gap_ns)
{
    sum->count += call->count;
    sum->enter_ns += call_before_ns(call);
    sum->leave_ns += call->leave_ns - call->probe_enter_ns + gap_ns;
    sum->probe_leave_ns += call->probe_leave_ns - call->probe_enter_ns + gap_ns;
    sum->between_ns += call->between_ns + gap_ns;
    sum->error_ns += call->error_ns;
}

void polling_add(struct matcher *matcher, struct thread *thread)
{
    const struct match_rules *rules = &matcher->rules;
    const struct call *call = &thread->call;
    struct poll_loop *loop = &thread->loop;
    struct polling *polling = &loop->polling;
    if (polling->site_count &&
        (!continues(rules, loop, call) ||
         (polling->site_count == LOOP_MAX_SITES && !find_site(polling, call->operations)))) {
        end_as_work(matcher, thread);
        loop->working_site = site_of(call);
    }
    cross_gap(rules, thread);
    bool begins = !polling->site_count;
    if (begins)
        loop->begin_ns = loop->end_ns = call->probe_enter_ns;
    struct merged_polls *site = find_site(polling, call->operations);
    if (!site) {
        if (!matcher_reserve(matcher, &polling->sites, &loop->capacity, polling->site_count,
                             sizeof *site))
            return;
        site = &polling->sites[polling->site_count++];
        *site =
            (struct merged_polls){{.operation_count = 1, .hooks = call->hooks}, *call->operations};
    }
    merge(&site->call, call, call->probe_enter_ns - loop->end_ns);
    polling->polls += call->count;
    polling->real_ns += call->leave_ns - call->enter_ns;
    polling->doubtful_wait_ns += call->between_ns;
    loop->error_ns += call->error_ns;
    loop->end_ns = call->probe_leave_ns;
    if (begins && work_at(rules, 0, call) > 0)
        end_as_work(matcher, thread);
    thread->polled =
        polling->site_count || call->between_ns <= rules->sure_gap_ns * (double)call->count;
}

/* At any other call, or with none at the thread's end. */
void polling_end(struct matcher *matcher, struct thread *thread, bool at_a_call)
{
    const struct match_rules *rules = &matcher->rules;
    struct poll_loop *loop = &thread->loop;
    struct polling *polling = &loop->polling;
    bool succeeds = at_a_call && (thread->call.operations->flags & OPERATION_POLL);
    if (!succeeds || !continues(rules, loop, &thread->call) ||
        is_spaced(rules, polling->doubtful_wait_ns, (double)polling->polls, loop->error_ns))
        end_as_work(matcher, thread);
    if (succeeds) {
        cross_gap(rules, thread);
        lay_out(loop);
        /* Where work is most of a loop, the program may well have fixed the number of its polls. */
        if (polling->work_ns > polling->real_ns / 2)
            polling->doubtful_wait_ns = polling->real_ns - polling->work_ns;
        polling->doubtful_work_ns += polling->work_ns;
        polling->only_spins = polling->site_count && loop->working_site != site_of(&thread->call);
        thread->step.polling = polling;
    }
    thread->polled = false;
}

void polling_forget(struct thread *thread)
{
    empty_loop(&thread->loop);
    thread->step.polling = NULL;
}
