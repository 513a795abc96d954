/*
 * Another network than the recorded one. A need comes later by the difference in latency. An eager
 * message's bytes travel with it, and a large one's only once both of its sides are there.
 */
#include "analysis/replay/arithmetic.h"

/* What carried a need in the recording, and what would. NaN is unchanged. */
struct route {
    bool was_remote, remote;
    double latency_ns, byte_ns;
    double steps;                 /* messages, one after another */
    double crossings[LINE_COUNT]; /* of its bytes */
};

/* `members` is 0 unless it is a collective. */
static struct route find_route(const struct model *model, const struct network_change *change,
                               uint32_t rank, uint32_t partner, uint32_t members, bool was_remote)
{
    struct route route = {.was_remote = was_remote,
                          .latency_ns = change->latency_ns,
                          .byte_ns = change->byte_ns,
                          .steps = 1,
                          .crossings = {1, 1, 1}};
    route.remote =
        partner != rank && (!change->hosts || change->hosts[rank] != change->hosts[partner]);
    if (members) {
        double size = change->hosts ? earlier(members, change->host_count) : members;
        route.remote = size > 1;
        route.steps = later(ceil(log2(size)), 1);
        /* From an all-to-all, through halving and doubling, to a tree. */
        route.crossings[LINE_LOW] = later(size - 1, 1) / later(size, 2);
        route.crossings[LINE_BEST] = 2 * route.crossings[LINE_LOW];
        route.crossings[LINE_HIGH] = later(route.steps, route.crossings[LINE_BEST]);
    }
    if (!route.remote)
        route.latency_ns = route.byte_ns = NAN;
    if (!change->hosts || route.remote == was_remote)
        return route;
    if (isnan(route.latency_ns))
        route.latency_ns = later(model->links[route.remote].latency_ns, model->links->latency_ns);
    if (isnan(route.byte_ns))
        route.byte_ns = model->links[route.remote].byte_ns;
    return route;
}

/* `edge` is the last to come of those for one message or collective, and `net_ns` is theirs. */
static void delay(const struct replay *replay, const struct step *step, size_t scenario,
                  const struct edge *edge, double *net_ns, struct payload *payload)
{
    const struct model *model = replay->model;
    struct route route =
        find_route(model, replay->scenarios[scenario].network, step->rank, edge->caller.rank,
                   edge->members, edge->flags & EDGE_BETWEEN_HOSTS);
    const struct link_model *link = &model->links[route.was_remote];
    double bytes = (double)edge->bytes;
    double recorded_ns = later(link->transfer_ns[size_class(edge->bytes)] - link->latency_ns, 0);
    double *free_ns =
        replay->link_free_ns + (step->rank * replay->scenario_count + scenario) * LINE_COUNT;
    bool eager = model_is_eager(model, edge), outward = edge->kind == WAIT_RECEIVER;
    for (int line = 0; line < LINE_COUNT && !isnan(route.byte_ns); line++) {
        double payload_ns = route.crossings[line] * bytes * route.byte_ns;
        if (!eager) {
            payload->changed_ns[outward][line] += payload_ns;
        } else if (!outward) {
            /* A rank's messages come in one after another, unless it has several links. */
            free_ns[line] =
                (line == LINE_LOW ? net_ns[line] : later(net_ns[line], free_ns[line])) + payload_ns;
            net_ns[line] = free_ns[line] - recorded_ns;
        }
    }
    for (int line = 0; line < LINE_COUNT && !isnan(route.latency_ns); line++)
        net_ns[line] += route.steps * (route.latency_ns -
                                       link->latency_ns * (1 + LATENCY_ERROR * (LINE_BEST - line)));
    if (eager)
        return;
    payload->bytes += bytes;
    payload->changed_bytes += isnan(route.byte_ns) ? 0 : bytes;
    payload->latency_ns = route.steps * link->latency_ns;
}

void network_delay(const struct replay *replay, const struct step *step, size_t scenario,
                   double *needed_ns, struct payload *payload)
{
    *payload = (struct payload){0};
    FOR_EACH_LINE (line)
        needed_ns[line] = -INFINITY;
    for (size_t index = 0; index < step->edge_count;) {
        double net_ns[LINE_COUNT] = {-INFINITY, -INFINITY, -INFINITY};
        const struct edge *last = NULL;
        do {
            const struct edge *edge = &step->edges[index++];
            if (!model_keeps(replay->model, edge))
                continue;
            edge_raise(edge, scenario, net_ns);
            last = !last || edge->gross_ns > last->gross_ns ? edge : last;
        } while (index < step->edge_count && (step->edges[index].flags & EDGE_SAME_DATA));
        if (last)
            delay(replay, step, scenario, last, net_ns, payload);
        FOR_EACH_LINE (line)
            needed_ns[line] = later(needed_ns[line], net_ns[line]);
    }
}

static double count_sends(const struct model *model, const struct network_change *change,
                          uint32_t rank, const struct operation *operation)
{
    uint32_t action = operation->action;
    bool sends = action >= ACTION_SEND && action <= ACTION_BUFFERED_SEND && operation->partner >= 0;
    bool with_all = action == ACTION_ALL_TO_ALL || action == ACTION_FENCE;
    bool meets = with_all || (action >= ACTION_ROOT_TO_ALL && action <= ACTION_NEIGHBOURS);
    if (!sends && !(meets && operation->scope.local))
        return 0;
    struct route route =
        find_route(model, change, rank, sends ? (uint32_t)operation->partner : rank,
                   sends ? 0 : operation->scope.local->size, false);
    return !route.remote ? 0 : with_all ? route.steps : 1;
}

/* Where the sender's share of the latency is not given, the interval allows for all that is new. */
static void charge_sends(const struct model *model, const struct network_change *change,
                         const struct step *step, const double *entry_ns, double *exit_ns)
{
    double sends = 0;
    for (size_t index = 0; index < step->call->operation_count; index++)
        sends += count_sends(model, change, step->rank, &step->call->operations[index]);
    FOR_EACH_LINE (line) {
        double overhead_ns = change->overhead_ns;
        if (isnan(overhead_ns) && line == LINE_HIGH)
            overhead_ns = change->latency_ns - model->links[model->several_hosts].latency_ns;
        if (overhead_ns > 0)
            exit_ns[line] = later(exit_ns[line], entry_ns[line] + sends * overhead_ns);
    }
}

void network_finish(const struct replay *replay, const struct step *step, size_t scenario,
                    const double *needed_ns, const struct payload *payload)
{
    const struct network_change *change = replay->scenarios[scenario].network;
    const double *entry_ns = POINT_LINES(step->entry, scenario);
    double *exit_ns = POINT_LINES(step->own, scenario);
    for (int line = 0; line < LINE_COUNT && payload->changed_bytes > 0; line++) {
        double ready_ns = later(entry_ns[line], needed_ns[line]);
        double was_ns = later(exit_ns[line] - ready_ns - payload->latency_ns, 0) *
                        payload->changed_bytes / payload->bytes;
        double changed_ns = later(payload->changed_ns[0][line], payload->changed_ns[1][line]);
        /* At best, the network moves a request's bytes while the program computes. */
        if (line == LINE_LOW && step->call->operations->action == ACTION_WAIT)
            changed_ns = later(needed_ns[line] + changed_ns - ready_ns, 0);
        exit_ns[line] += changed_ns - was_ns;
    }
    if (!isnan(change->latency_ns))
        charge_sends(replay->model, change, step, entry_ns, exit_ns);
}
