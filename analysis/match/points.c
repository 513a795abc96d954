/* Points that stand for the latest of several. */
#include "analysis/match/matcher.h"

void point_join(struct matcher *matcher, struct point **latest, struct point **runner_up,
                const struct point *arrival)
{
    bool first = !*latest;
    if (first && (!(*latest = point_create(matcher)) ||
                  (runner_up && !(*runner_up = point_create(matcher)))))
        return;
    struct point *joined = *latest, *second = runner_up ? *runner_up : NULL;
    if (second && first) {
        second->gross_ns = -INFINITY;
        second->moment = second->stream = 0;
        second->caller = (struct caller){.rank = NO_RUNNER};
    } else if (second) {
        second->gross_ns = later(second->gross_ns, earlier(arrival->gross_ns, joined->gross_ns));
    }
    joined->moment = first ? arrival->moment : moment_later(joined->moment, arrival->moment);
    /* Of equals, the lowest rank: the order of the arrivals must not tell. */
    if (first || arrival->gross_ns > joined->gross_ns ||
        (arrival->gross_ns == joined->gross_ns && arrival->caller.rank < joined->caller.rank)) {
        joined->gross_ns = arrival->gross_ns;
        joined->caller = arrival->caller;
        joined->stream = JOINED;
    }
    if (matcher->observer.join)
        matcher->observer.join(matcher->observer.context,
                               &(struct join){joined, second, arrival, first});
}

void point_raise(struct matcher *matcher, struct point **held, const struct point *other)
{
    struct point *raised = NULL;
    point_join(matcher, &raised, NULL, *held);
    if (!raised)
        return;
    point_join(matcher, &raised, NULL, other);
    point_release(matcher, *held);
    *held = raised;
}
