/* Points that stand for the latest of several. */
#include "analysis/match/matcher.h"

void point_join(struct matcher *matcher, struct point **latest, struct point **runner_up,
                const struct point *arrival)
{
    bool first = !*latest;
    if (first && (!(*latest = point_create(matcher)) ||
                  (runner_up && !(*runner_up = point_create(matcher)))))
        return;
    double former_ns = first ? -INFINITY : (*latest)->gross_ns;
    struct point *second = runner_up ? *runner_up : NULL;
    if (second)
        second->gross_ns =
            first ? -INFINITY : later(second->gross_ns, earlier(arrival->gross_ns, former_ns));
    if (!(arrival->gross_ns < former_ns)) {
        (*latest)->gross_ns = arrival->gross_ns;
        (*latest)->caller = arrival->caller;
        (*latest)->stream = JOINED;
    }
    if (matcher->observer.join)
        matcher->observer.join(matcher->observer.context,
                               &(struct join){*latest, second, arrival, first});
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
