/*
 * The arm in which each request, or matched message, began. Handles recur, so an entry is only
 * ever overwritten, and the table needs no lock.
 */
#ifndef MPITARE_MONITOR_SWITCH_REQUESTS_H
#define MPITARE_MONITOR_SWITCH_REQUESTS_H

#include "monitor/switch/switch.h"

enum {
    REQUEST_SLOTS = 1 << 16,
    REQUEST_MONITORED = 1 << 0,
    REQUEST_UNASKED = 1 << 1, /* no call has named it since it began */
    REQUEST_FLAG_BITS = 2,
};

#pragma GCC visibility push(hidden)
extern _Atomic uint64_t request_slots[REQUEST_SLOTS];

/* NULL if there is none, or no room: switching then stops. */
_Atomic uint64_t *requests_search(uint64_t key, bool adds);
#pragma GCC visibility pop

/* Neighbouring handles stay close, in as few cache lines as they can. */
INLINE size_t requests_home(uint64_t key)
{
    return (key ^ key >> 16 ^ key >> 27) % REQUEST_SLOTS;
}

INLINE _Atomic uint64_t *requests_find(uintptr_t handle, bool adds)
{
    uint64_t key = (handle + 1) & UINT64_MAX >> REQUEST_FLAG_BITS;
    _Atomic uint64_t *slot = &request_slots[requests_home(key)];
    return LIKELY(atomic_load_explicit(slot, memory_order_relaxed) >> REQUEST_FLAG_BITS == key)
               ? slot
               : requests_search(key, adds);
}

/* MPICH gives all finished sends one handle, which stays the tool's until a call has named it. */
INLINE void requests_note(uintptr_t handle, enum arm arm)
{
    const uint64_t both = REQUEST_MONITORED | REQUEST_UNASKED;
    _Atomic uint64_t *slot = requests_find(handle, true);
    uint64_t entry = slot ? atomic_load_explicit(slot, memory_order_relaxed) : both;
    if ((entry & both) != both)
        atomic_store_explicit(slot, (entry & ~both) | REQUEST_UNASKED | (arm == ARM_MONITORED),
                              memory_order_relaxed);
}

/* One that the layer never saw may be the tool's. */
INLINE enum arm requests_arm(uintptr_t handle)
{
    _Atomic uint64_t *slot = requests_find(handle, false);
    if (UNLIKELY(!slot))
        return ARM_MONITORED;
    uint64_t entry = atomic_load_explicit(slot, memory_order_relaxed);
    atomic_store_explicit(slot, entry & ~(uint64_t)REQUEST_UNASKED, memory_order_relaxed);
    return (enum arm)(entry & REQUEST_MONITORED);
}

#endif
