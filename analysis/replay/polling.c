/* A loop that does nothing but poll, and ends in success, is one wait. All else in it is work. */
#include "analysis/replay/engine.h"
#include "analysis/replay/unseen.h"

#define BARE_GAP_NS 80.0   /* on average, between the polls of a loop that does nothing else */
#define WORK_GAP_NS 250.0  /* any longer gap is work */
#define SURE_GAP_NS 2000.0 /* polls that are closer may still be a slow loop's wait */
#define POLLS_A_BREAK 128  /* with so many for each piece of work, the loop goes on across it */

static bool is_long(const struct poll_loop *loop)
{
    return loop->polls >= POLLS_A_BREAK * (loop->breaks + 1);
}

static bool is_spaced(double outside_ns, double polls, double error_ns)
{
    return outside_ns > WORK_GAP_NS + polls * BARE_GAP_NS + error_ns;
}

static double work_before_ns(const struct poll_loop *loop, const struct call *call)
{
    double gap_ns = call->probe_enter_ns - loop->end_ns, count = (double)call->count;
    return (is_spaced(gap_ns, 0, call->error_ns / count) ? gap_ns : 0) +
           (is_spaced(call->between_ns, count, call->error_ns) ? call->between_ns : 0);
}

bool polling_continues(const struct poll_loop *loop, const struct call *call)
{
    return work_before_ns(loop, call) == 0 || is_long(loop);
}

/* Polls that became work stay in doubt while they lead, close together, to the next. */
static void note_gap(struct poll_loop *loop, const struct call *call)
{
    double gap_ns = call->probe_enter_ns - loop->end_ns;
    if (loop->count) {
        double work_ns = work_before_ns(loop, call);
        loop->breaks += work_ns > 0;
        loop->work_ns += work_ns;
        loop->outside_ns += gap_ns + call->between_ns - work_ns;
    } else if (loop->doubtful_ns > 0 && gap_ns <= SURE_GAP_NS) {
        loop->doubtful_ns += gap_ns;
    } else {
        loop->doubtful_ns = 0;
        loop->doubtful_from_ns = call->probe_enter_ns;
    }
}

void polling_end(struct replay *replay, struct lane *lane)
{
    struct poll_loop *loop = &lane->loop;
    bool succeeds = lane->call.operations->flags & OPERATION_POLL;
    if (loop->count && (!succeeds || !polling_continues(loop, &lane->call) ||
                        is_spaced(loop->outside_ns, (double)loop->polls, loop->error_ns)))
        polling_end_as_work(replay, lane);
    loop->doubtful_ns *= succeeds;
    note_gap(loop, &lane->call);
}

static struct polls *find_site(const struct poll_loop *loop, const struct operation *operation)
{
    for (struct polls *site = loop->sites; site < loop->sites + loop->count; site++)
        if (site->operation.function == operation->function &&
            site->operation.site == operation->site)
            return site;
    return NULL;
}

void polling_add(struct replay *replay, struct lane *lane)
{
    struct poll_loop *loop = &lane->loop;
    const struct call *call = &lane->call;
    struct polls *site = loop->count ? find_site(loop, call->operations) : NULL;
    if (loop->count &&
        (!polling_continues(loop, call) || (!site && loop->count == LOOP_MAX_SITES))) {
        polling_end_as_work(replay, lane);
        site = NULL;
    }
    note_gap(loop, call);
    bool spaced = !loop->count && is_spaced(call->between_ns, (double)call->count, call->error_ns);
    if (!loop->count) {
        loop->begin_ns = loop->end_ns = call->probe_enter_ns;
        loop->probes_ns = loop->error_ns = 0;
        loop->outside_ns = call->between_ns;
    }
    if (!site) {
        if (!replay_reserve(replay, &loop->sites, &loop->capacity, loop->count, sizeof *site))
            return;
        site = &loop->sites[loop->count++];
        *site = (struct polls){.operation = *call->operations};
    }
    double gap_ns = call->probe_enter_ns - loop->end_ns;
    site->count += call->count;
    site->before_ns += call_before_ns(call);
    site->real_ns += call->leave_ns - call->enter_ns - call->between_ns;
    site->between_ns += call->between_ns + gap_ns;
    site->after_ns += call_after_ns(call);
    site->error_ns += call->error_ns;
    loop->probes_ns += call_before_ns(call) + call_after_ns(call);
    loop->error_ns += call->error_ns;
    loop->polls += call->count;
    loop->end_ns = call->probe_leave_ns;
    if (spaced)
        polling_end_as_work(replay, lane);
    if (spaced && call->between_ns > SURE_GAP_NS * (double)call->count)
        loop->doubtful_ns = 0;
}

/* Lays the sites one after another from `net_ns`, each `scale` times as long as it really took. */
static void tell_polls(struct replay *replay, struct lane *lane, double net_ns, double scale)
{
    struct poll_loop *loop = &lane->loop;
    struct call call = {.operation_count = 1, .probe_leave_ns = loop->begin_ns};
    for (const struct polls *site = loop->sites; site < loop->sites + loop->count; site++) {
        call.operations = &site->operation;
        call.count = site->count;
        call.probe_enter_ns = call.probe_leave_ns;
        call.enter_ns = call.probe_enter_ns + site->before_ns;
        call.leave_ns = call.enter_ns + site->real_ns + site->between_ns;
        call.probe_leave_ns = call.leave_ns + site->after_ns;
        call.between_ns = site->between_ns;
        call.error_ns = site->error_ns;
        struct replayed_call event = {lane->index, &call, lane->shift_ns, .net_enter_ns = net_ns,
                                      .net_between_ns = site->between_ns * earlier(scale, 1)};
        event.net_leave_ns = net_ns += (site->real_ns + site->between_ns) * scale;
        if (replay->observer->call)
            replay->observer->call(replay->observer->context, &event);
    }
    loop->count = loop->polls = loop->breaks = 0;
    loop->work_ns = loop->outside_ns = 0;
}

void polling_end_as_work(struct replay *replay, struct lane *lane)
{
    struct poll_loop *loop = &lane->loop;
    double calls = (double)loop->polls;
    loop->doubtful_ns += later(loop->end_ns - loop->begin_ns - loop->probes_ns, 1e-3);
    lane_reach(lane, loop->begin_ns + lane->shift_ns, &lane->idle);
    tell_polls(replay, lane, lane->idle.net_ns[LINE_BEST], 1);
    lane->idle.gross_ns += loop->probes_ns;
    lane_reach(lane, loop->end_ns + lane->shift_ns, &lane->idle);
    unseen_in_probes(&lane->idle, loop->probes_ns, calls, loop->error_ns);
}

void polling_end_as_wait(struct replay *replay, struct lane *lane, double net_end_ns)
{
    const struct poll_loop *loop = &lane->loop;
    double real_ns = lane->call.probe_enter_ns - loop->begin_ns - loop->probes_ns;
    double net_begin_ns = lane->entry.net_ns[LINE_BEST] - lane->slowness * loop->work_ns;
    tell_polls(replay, lane, net_begin_ns, real_ns > 0 ? (net_end_ns - net_begin_ns) / real_ns : 0);
}

void polling_bracket_flight(const struct lane *lane, const struct moment *cause,
                            struct estimate *flight_ns)
{
    const struct poll_loop *loop = &lane->loop;
    double poll_ns = (loop->end_ns - loop->begin_ns) / later((double)loop->polls, 1);
    double most_ns = lane->call.enter_ns + lane->shift_ns - cause->gross_ns;
    if (cause->gross_ns >= lane->entry.gross_ns && most_ns > 0)
        *flight_ns = (struct estimate){later(most_ns - poll_ns / 2, 0), 0, most_ns};
}
