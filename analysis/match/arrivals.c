/* Who had come to a collective by some moment, whatever the order in which that was learnt. */
#include "analysis/match/meetings.h"

#include <stdlib.h>

enum {
    FEW_ARRIVALS = 24,
    BUCKET_BITS = 8,
};

void latest_add(struct matcher *matcher, struct latest *latest, const struct point *entry)
{
    point_join(matcher, &latest->first, &latest->second, entry);
}

void latest_merge(struct matcher *matcher, struct latest *latest, const struct latest *other)
{
    if (!other->first || !other->second)
        return;
    latest_add(matcher, latest, other->first);
    latest_add(matcher, latest, other->second);
}

void latest_release(struct matcher *matcher, const struct latest *latest)
{
    point_release(matcher, latest->first);
    point_release(matcher, latest->second);
}

static inline bool is_before(const struct arrival *one, const struct arrival *other)
{
    return one->moment != other->moment ? one->moment < other->moment : one->rank < other->rank;
}

void arrivals_add(struct matcher *matcher, struct arrivals *arrivals, struct point *entry,
                  uint32_t member)
{
    if (!matcher_reserve(matcher, &arrivals->items, &arrivals->capacity, arrivals->listed,
                         sizeof *arrivals->items))
        return;
    struct arrival *arrival = &arrivals->items[arrivals->listed++];
    *arrival = (struct arrival){entry->moment, point_hold(entry), entry->caller.rank, member};
    if (is_before(arrival, &arrivals->items[arrivals->last]))
        arrivals->unsorted = true;
    else
        arrivals->last = arrivals->listed - 1;
    arrivals->count++;
    latest_add(matcher, &arrivals->latest, entry);
}

void arrivals_clear(struct matcher *matcher, struct arrivals *arrivals)
{
    for (size_t index = 0; index < arrivals->listed; index++)
        point_release(matcher, arrivals->items[index].entry);
    for (size_t index = 0; index < arrivals->so_far_count; index++)
        latest_release(matcher, &arrivals->latest_so_far[index]);
    latest_release(matcher, &arrivals->latest);
    free(arrivals->items);
    free(arrivals->latest_so_far);
}

static void sort_few(struct arrival *items, size_t count)
{
    for (size_t index = 1; index < count; index++) {
        struct arrival item = items[index];
        size_t at = index;
        for (; at && is_before(&item, &items[at - 1]); at--)
            items[at] = items[at - 1];
        items[at] = item;
    }
}

static int compare_arrivals(const void *left, const void *right)
{
    return is_before(right, left) - is_before(left, right);
}

/* Into buckets by moment, again and again. With qsort alone this was a tenth of a wide replay. */
static void sort(struct arrival *items, struct arrival *spare, size_t count)
{
    uint64_t least = MOMENT_NEVER, most = 0;
    for (size_t index = 0; index < count; index++) {
        least = moment_earlier(least, items[index].moment);
        most = moment_later(most, items[index].moment);
    }
    if (!spare || least >= most) {
        qsort(items, count, sizeof *items, compare_arrivals);
        return;
    }
    int shift = 64 - __builtin_clzll((most - least) | 1U << (BUCKET_BITS - 1)) - BUCKET_BITS;
    uint32_t ends[(1 << BUCKET_BITS) + 1] = {0};
    for (size_t index = 0; index < count; index++)
        ends[((items[index].moment - least) >> shift) + 1]++;
    for (size_t bucket = 0; bucket < 1 << BUCKET_BITS; bucket++)
        ends[bucket + 1] += ends[bucket];
    memcpy(spare, items, count * sizeof *items);
    for (size_t index = 0; index < count; index++)
        items[ends[(spare[index].moment - least) >> shift]++] = spare[index];
    for (size_t bucket = 0, start = 0; start < count; start = ends[bucket++])
        if (ends[bucket] - start > FEW_ARRIVALS)
            sort(items + start, spare, ends[bucket] - start);
        else
            sort_few(items + start, ends[bucket] - start);
}

static void put_in_order(struct arrivals *arrivals)
{
    if (arrivals->listed <= FEW_ARRIVALS) {
        sort_few(arrivals->items, arrivals->listed);
    } else {
        struct arrival *spare = malloc(arrivals->listed * sizeof *spare);
        sort(arrivals->items, spare, arrivals->listed);
        free(spare);
    }
    arrivals->unsorted = false;
    arrivals->last = arrivals->listed - 1;
}

size_t arrivals_count_before(struct arrivals *arrivals, uint64_t moment)
{
    if (arrivals_are_before(arrivals, moment))
        return arrivals->listed;
    if (arrivals->unsorted)
        put_in_order(arrivals);
    const struct arrival *at = arrivals->items;
    for (size_t span = arrivals->listed; span > 1; span -= span / 2)
        at += at[span / 2].moment < moment ? span / 2 : 0;
    return (size_t)(at - arrivals->items) + (at->moment < moment);
}

const struct point *arrivals_last_before(struct arrivals *arrivals, uint64_t moment)
{
    if (arrivals_are_before(arrivals, moment))
        return arrivals->listed ? arrivals->items[arrivals->last].entry : NULL;
    size_t count = arrivals_count_before(arrivals, moment);
    return count ? arrivals->items[count - 1].entry : NULL;
}

struct latest arrivals_latest_of(struct matcher *matcher, struct arrivals *arrivals, size_t count,
                                 size_t least)
{
    if (count == arrivals->listed)
        return arrivals->latest;
    for (size_t at = arrivals->so_far_count; least + at <= count; at++) {
        if (!matcher_reserve(matcher, &arrivals->latest_so_far, &arrivals->so_far_capacity, at,
                             sizeof(struct latest)))
            return arrivals->latest;
        struct latest *latest = &arrivals->latest_so_far[arrivals->so_far_count++];
        if (at)
            latest_merge(matcher, latest, latest - 1);
        for (size_t index = at ? least + at - 1 : 0; index < least + at; index++)
            latest_add(matcher, latest, arrivals->items[index].entry);
    }
    return arrivals->latest_so_far[count - least];
}
