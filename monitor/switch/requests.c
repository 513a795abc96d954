#include "monitor/switch/requests.h"

enum {
    MOST_TRIES = 64,
};

_Atomic uint64_t request_slots[REQUEST_SLOTS];

_Atomic uint64_t *requests_search(uint64_t key, bool adds)
{
    size_t at = requests_home(key), stride = (size_t)random_mix(key) | 1;
    for (int tries = 0; tries < MOST_TRIES; tries++, at = (at + stride) % REQUEST_SLOTS) {
        uint64_t entry = request_slots[at];
        if (!entry && !adds)
            return NULL;
        if (!entry &&
            atomic_compare_exchange_strong(&request_slots[at], &entry, key << REQUEST_FLAG_BITS))
            return &request_slots[at];
        if (entry >> REQUEST_FLAG_BITS == key)
            return &request_slots[at];
    }
    if (adds)
        switching.bar = BAR_TOO_MANY_REQUESTS;
    return NULL;
}
