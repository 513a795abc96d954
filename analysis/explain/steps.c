#include "analysis/explain/steps.h"

#include <stdlib.h>

/* One for each place, in sets that are joined. The rest is of the set, and kept at its root. */
struct member {
    uint32_t parent;
    bool waited, uneven;
    size_t ranks;
    uint64_t calls; /* of each of those ranks, unless it is uneven */
};

static struct member *root_of(struct member *members, const struct place *place)
{
    uint32_t at = place->number;
    for (; members[at].parent != at; at = members[at].parent)
        members[at].parent = members[members[at].parent].parent;
    return &members[at];
}

static void join(struct member *members, const struct place *one, const struct place *other)
{
    root_of(members, one)->parent = root_of(members, other)->parent;
}

/* Finds the sets that all ranks call equally often. */
static bool count_calls(const struct totals *totals, struct member *members, size_t rank_count)
{
    struct map sums = {0};
    bool counted = true;
    for (size_t at = 0; counted && at < totals->calls.capacity; at++) {
        const struct call_totals *calls_at = totals->calls.entries[at].value;
        if (!calls_at)
            continue;
        struct map_key key = {root_of(members, calls_at->place)->parent, calls_at->rank, 0};
        uint64_t *sum = map_obtain(&sums, key, sizeof *sum);
        if ((counted = sum))
            *sum += calls_at->count;
    }
    size_t place_count = places_count(totals->places);
    for (size_t number = 0; number < place_count; number++)
        members[number] = (struct member){.parent = members[number].parent};
    for (size_t at = 0; at < sums.capacity; at++) {
        const uint64_t *sum = sums.entries[at].value;
        if (!sum)
            continue;
        struct member *set = &members[sums.entries[at].key.a];
        set->uneven |= set->ranks++ && set->calls != *sum;
        set->calls = *sum;
    }
    for (size_t number = 0; number < place_count; number++)
        members[number].uneven |= members[number].ranks < rank_count;
    map_clear(&sums, free);
    return counted;
}

static bool find_meetings(const struct totals *totals, struct member *members, size_t rank_count)
{
    if (!count_calls(totals, members, rank_count))
        return false;
    for (size_t at = 0; at < totals->waits.capacity; at++) {
        const struct wait_sums *wait = totals->waits.entries[at].value;
        if (wait && members[wait->place->number].uneven && members[wait->cause->number].uneven)
            join(members, wait->place, wait->cause);
    }
    if (!count_calls(totals, members, rank_count))
        return false;
    for (size_t at = 0; at < totals->waits.capacity; at++) {
        const struct wait_sums *wait = totals->waits.entries[at].value;
        if (wait)
            root_of(members, wait->place)->waited = true;
    }
    return true;
}

bool steps_assign(const struct totals *totals, size_t rank_count)
{
    size_t count = places_count(totals->places);
    struct member *members = calloc(count, sizeof *members);
    bool *meets = calloc(count, sizeof *meets);
    for (uint32_t number = 0; members && number < count; number++)
        members[number].parent = number;
    bool found = members && meets && find_meetings(totals, members, rank_count);
    for (size_t number = 0; found && number < count; number++) {
        const struct place *place = places_at(totals->places, number);
        const struct member *set = root_of(members, place);
        meets[number] = place == totals->start || (set->waited && !set->uneven);
    }
    for (size_t number = 1; found && number <= totals->work_count; number++) {
        const struct work_totals *piece = totals->works[number];
        if (!meets[piece->from->number])
            join(members, piece->from, piece->calls_at->place);
    }
    for (size_t number = 1; found && number <= totals->work_count; number++)
        totals->works[number]->step =
            root_of(members, totals->works[number]->calls_at->place)->parent;
    free(members);
    free(meets);
    return found;
}
