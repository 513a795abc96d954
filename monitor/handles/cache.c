#include "monitor/handles/cache.h"

struct cache_entry *cache_claim(struct cache *cache, const struct raw_operation *operation)
{
    struct cache_entry *home = cache_home(cache, operation);
    if (cache_holds(home, operation))
        return home;
    struct cache_entry *next_door = cache_next_door(home);
    if (cache_holds(next_door, operation))
        return next_door;

    /* The newcomer takes the home, and whoever lived there moves next door. */
    if (home->epoch) {
        struct cache_entry displaced = *home;
        *home = *next_door;
        *next_door = displaced;
    }
    *home = (struct cache_entry){
        .key = *operation,
        .what = cache_what(operation),
        .slot = home->slot,
        .has_slot = home->has_slot,
    };
    return home;
}
