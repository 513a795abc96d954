/* Charges each wait, in gross and in net time, to the place and the rank that came late. */
#include "analysis/explain/totals.h"

struct wait_part *blame_find_part(struct totals *totals, struct wait_sums *wait, uint32_t rank,
                                  bool causes)
{
    struct map_key key = {(uintptr_t)wait, rank, causes};
    struct wait_part *part = totals_check(totals, map_obtain(&totals->parts, key, sizeof *part));
    if (part && !part->wait)
        *part = (struct wait_part){wait, rank, causes, .time.gross_ns = 0};
    return part;
}

struct wait_sums *blame_find_wait(struct totals *totals, enum wait_kind kind,
                                  const struct place *place, const struct place *cause)
{
    struct map_key key = {kind, place->number, cause->number};
    struct wait_sums *wait = totals_check(totals, map_obtain(&totals->waits, key, sizeof *wait));
    if (wait) {
        wait->kind = kind;
        wait->place = place;
        wait->cause = cause;
    }
    return wait;
}

static bool find_blame(struct totals *totals, struct call_totals *calls_at, enum wait_kind kind,
                       struct caller caller)
{
    struct blame *blame = &calls_at->blame;
    if (blame->kind != kind || blame->caller.function != caller.function ||
        blame->caller.site != caller.site) {
        const struct place *cause =
            totals_check(totals, places_find(totals->places, caller.function, caller.site));
        struct wait_sums *wait =
            cause ? blame_find_wait(totals, kind, calls_at->place, cause) : NULL;
        if (!wait || !(blame->waiter = blame_find_part(totals, wait, calls_at->rank, false)))
            return false;
    }
    blame->kind = kind;
    blame->caller = caller;
    return (blame->causer = blame_find_part(totals, blame->waiter->wait, caller.rank, true));
}

static inline struct blame *blame_for(struct totals *totals, struct call_totals *calls_at,
                                      enum wait_kind kind, struct caller caller)
{
    struct blame *blame = &calls_at->blame;
    bool same = blame->kind == kind && blame->caller.rank == caller.rank &&
                blame->caller.function == caller.function && blame->caller.site == caller.site;
    return same || find_blame(totals, calls_at, kind, caller) ? blame : NULL;
}

static struct episode episode_of(const struct replayed_call *event)
{
    double gross_ns = event->step->entry->gross_ns, net_ns = event->entry_ns[LINE_BEST];
    return (struct episode){event->step->rank, gross_ns, gross_ns + event->gross_wait_ns, net_ns,
                            net_ns + event->net_wait_ns};
}

static inline void add_gross_wait(struct totals *totals, struct call_totals *calls_at,
                                  const struct replayed_call *event)
{
    struct blame *blame =
        blame_for(totals, calls_at, event->gross_cause->kind, event->gross_cause->caller);
    if (!blame)
        return;
    struct wait_sums *wait = blame->waiter->wait;
    wait->gross_count++;
    blame->waiter->time.gross_ns += event->gross_wait_ns;
    blame->causer->time.gross_ns += event->gross_wait_ns;
    if (event->gross_wait_ns >= wait->gross_worst.wait_ns)
        blame_keep_worst(
            &wait->gross_worst,
            &(struct worst_wait){event->gross_wait_ns, episode_of(event), blame->caller.rank});
}

static inline void add_net_wait(struct totals *totals, struct call_totals *calls_at,
                                const struct replayed_call *event, const double *wait_ns)
{
    bool waited = event->net_wait_ns > 0;
    struct caller caller = *event->net_caller;
    /* A collective's last member is named itself, though another may be last on another line. */
    if (!waited && caller.rank == calls_at->rank)
        caller = event->gross_cause->caller;
    struct blame *blame = waited || caller.rank != calls_at->rank
                              ? blame_for(totals, calls_at, event->net_cause->kind, caller)
                              : NULL;
    if (!blame)
        return;
    struct wait_sums *wait = blame->waiter->wait;
    wait->count += waited;
    FOR_EACH_LINE (line) {
        blame->waiter->time.net_ns[line] += wait_ns[line];
        blame->causer->time.net_ns[line] += wait_ns[line];
    }
    if (waited && event->net_wait_ns >= wait->net_worst.wait_ns)
        blame_keep_worst(&wait->net_worst,
                         &(struct worst_wait){event->net_wait_ns, episode_of(event), caller.rank});
}

static inline double width_ns(const double *lines_ns)
{
    return lines_ns[LINE_HIGH] - lines_ns[LINE_LOW];
}

/*
 * The lines move all ranks alike, so most of their allowance cancels in a wait. A real error need
 * not: since the two ranks last met, it may have gone the other way on this one.
 */
void blame_wait(struct totals *totals, struct call_totals *calls_at, double *joined_width_ns,
                const struct replayed_call *event, double *line_waits_ns)
{
    FOR_EACH_LINE (line)
        line_waits_ns[line] = event->needed_ns[line] - event->entry_ns[line];
    double error_ns = later(width_ns(event->entry_ns) - *joined_width_ns, 0);
    double low_ns = earlier(line_waits_ns[LINE_LOW], line_waits_ns[LINE_HIGH]) - error_ns;
    double high_ns = later(line_waits_ns[LINE_LOW], line_waits_ns[LINE_HIGH]) + error_ns;
    const double wait_ns[LINE_COUNT] = {later(earlier(low_ns, event->net_wait_ns), 0),
                                        event->net_wait_ns, later(high_ns, event->net_wait_ns)};
    *joined_width_ns = width_ns(event->exit_ns);
    if (event->gross_wait_ns > 0)
        add_gross_wait(totals, calls_at, event);
    if (wait_ns[LINE_HIGH] > 0)
        add_net_wait(totals, calls_at, event, wait_ns);
}
