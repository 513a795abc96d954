#include "analysis/explain/orders.h"

#include "analysis/explain/places.h"
#include "analysis/workers/workers.h"

#include <stdlib.h>

struct order {
    bool has_slowness, has_network;
    struct network_change network;
};

/* The excused places follow, each after its excuse, and then EXCUSE_NONE. */
static void put_order(const struct baseline *baseline, const struct scenario *scenario,
                      struct parcel *parcel)
{
    struct order order = {scenario->slowness, .has_network = scenario->network};
    if (scenario->network)
        order.network = *scenario->network;
    PARCEL_PUT(parcel, order);
    if (scenario->slowness)
        parcel_put(parcel, scenario->slowness, baseline->recording->rank_count * sizeof(double));
    enum excuse excuse;
    for (size_t number = 0; scenario->excuse && number < places_count(baseline->places); number++) {
        struct call_site call;
        if (!places_origin(baseline->places, number, &call) ||
            !(excuse = scenario->excuse(scenario->context,
                                        &(struct caller){call.function, call.site, 0})))
            continue;
        PARCEL_PUT(parcel, excuse);
        places_put(baseline->places, parcel, number);
    }
    excuse = EXCUSE_NONE;
    PARCEL_PUT(parcel, excuse);
}

int orders_give(const struct baseline *baseline, const struct scenario *scenarios, size_t count,
                struct error *error)
{
    struct workers *workers = baseline->recording->workers;
    if (!workers)
        return 0;
    PARCEL_PUT(&workers->common, count);
    for (size_t index = 0; index < count; index++)
        put_order(baseline, &scenarios[index], &workers->common);
    return workers_share(workers, error);
}

/* What a scenario points to. */
struct following {
    struct order order;
    double *slowness;
    struct places *places;
    struct map excuses; /* by place */
};

static enum excuse find_excuse(void *context, const struct caller *caller)
{
    const struct following *following = context;
    const struct place *place = places_find(following->places, caller->function, caller->site);
    return (enum excuse)(uintptr_t)map_get(&following->excuses, map_word((uintptr_t)place));
}

static bool take_order(const struct baseline *baseline, struct delivery *delivery,
                       struct following *following, struct scenario *scenario)
{
    size_t size_bytes = baseline->recording->rank_count * sizeof(double);
    following->places = baseline->places;
    DELIVERY_TAKE(delivery, following->order);
    if (following->order.has_slowness && !(following->slowness = malloc(size_bytes)))
        return false;
    if (following->slowness)
        delivery_take(delivery, following->slowness, size_bytes);
    *scenario = (struct scenario){
        .excuse = find_excuse,
        .context = following,
        .slowness = following->slowness,
        .network = following->order.has_network ? &following->order.network : NULL};
    for (enum excuse excuse; DELIVERY_TAKE(delivery, excuse), excuse;) {
        const struct place *place = places_take(baseline->places, delivery);
        if (!place ||
            !map_put(&following->excuses, map_word((uintptr_t)place), (void *)(uintptr_t)excuse))
            return false;
    }
    return true;
}

static int follow(const struct baseline *baseline, struct delivery *delivery, size_t count,
                  struct error *error)
{
    struct following *followings = calloc(count, sizeof *followings);
    struct scenario *scenarios = calloc(count, sizeof *scenarios);
    bool taken = followings && scenarios;
    for (size_t index = 0; taken && index < count; index++)
        taken = take_order(baseline, delivery, &followings[index], &scenarios[index]);
    if (!taken)
        error_format(error, "out of memory");
    struct replayed *replayed = taken ? replay_run(baseline->recording, baseline->correction->model,
                                                   scenarios, count, NULL, error)
                                      : NULL;
    int result = replayed ? 0 : -1;
    replayed_destroy(replayed);
    for (size_t index = 0; followings && index < count; index++) {
        free(followings[index].slowness);
        map_clear(&followings[index].excuses, NULL);
    }
    free(followings);
    free(scenarios);
    return result;
}

int orders_follow(const struct baseline *baseline, struct error *error)
{
    struct workers *workers = baseline->recording->workers;
    for (size_t count;;) {
        if (workers_share(workers, error))
            return -1;
        DELIVERY_TAKE(workers->incoming, count);
        if (!count)
            return 0;
        if (follow(baseline, workers->incoming, count, error))
            return -1;
    }
}
