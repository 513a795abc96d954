/*
 * The members of a scope enter its collectives in one order, so the Nth of each are one meeting.
 * Every worker that has a member keeps a copy of it.
 */
#ifndef MPITARE_ANALYSIS_MATCH_MEETINGS_H
#define MPITARE_ANALYSIS_MATCH_MEETINGS_H

#include "analysis/match/matcher.h"

/* The latest of several members' entries, and the next, so that each can leave its own out. */
struct latest {
    struct point *first, *second;
};

/* Calls of a meeting's members. They come in any order, and are sorted only if that is needed. */
struct arrivals {
    struct arrival {
        uint64_t moment;
        struct point *entry;
        uint32_t rank, member;
    } * items;
    size_t listed, capacity, last; /* `last` is the place of the latest */
    uint32_t count;                /* with those of which another worker sent only the latest */
    bool unsorted;
    struct latest latest;
    struct latest *latest_so_far; /* of the first items, from half of the members on */
    size_t so_far_count, so_far_capacity;
};

/* What makes a meeting, where it is first heard of. */
struct meeting_kind {
    uint32_t action, size;
    uint32_t link;    /* EDGE_BETWEEN_HOSTS if its members are on several */
    uint32_t counter; /* the worker that counts it */
};

struct meeting {
    struct map_key key; /* its sequence's, and in `b` its place there */
    uint64_t number;
    struct meeting_kind kind;
    uint32_t holders;
    size_t weight;
    const struct roster *roster; /* NULL unless there are members both here and elsewhere */
    struct point *root;
    struct arrivals entries, waits; /* the second are of the calls that end a non-blocking one */

    /* Of this worker's members. While they are gathered, no other worker has heard of them. */
    struct latest gathered;
    uint64_t first_gathered;
    uint32_t own_count;

    uint32_t prefix; /* members below this have entered, and each holds the latest up to itself */
    struct point *members[]; /* only where a member needs some of the others */
};

struct attendee {
    uint32_t member;
    bool is_root;
    bool needs_only_latest; /* as do all others, so a worker may speak for its members together */
    uint64_t wait_number;   /* gets that by which other workers know its wait, or 0 */
};

/* The caller holds it. NULL if the call takes no part in any. */
struct meeting *meeting_enter(struct matcher *matcher, struct thread *thread,
                              const struct operation *operation, uint32_t size,
                              struct attendee *attendee);
void meeting_wait(struct matcher *matcher, struct meeting *meeting, struct point *entry,
                  uint64_t wait_number);
void meeting_release(struct matcher *matcher, struct meeting *meeting);

/* Members that have not entered it, or those before it, never will. */
void meeting_give_up(struct matcher *matcher, struct meeting *meeting);

/* The earliest arrival of which other workers have not heard, and telling them of all such. */
uint64_t meetings_first_untold(const struct matcher *matcher);
void meetings_tell_all(struct matcher *matcher);
void meetings_take_arrival(struct matcher *matcher, uint32_t worker, struct delivery *delivery);
void meetings_take_wait(struct matcher *matcher, uint32_t worker, struct delivery *delivery);

/* arrivals.c */
void latest_add(struct matcher *matcher, struct latest *latest, const struct point *entry);
void latest_merge(struct matcher *matcher, struct latest *latest, const struct latest *other);
void latest_release(struct matcher *matcher, const struct latest *latest);
void arrivals_add(struct matcher *matcher, struct arrivals *arrivals, struct point *entry,
                  uint32_t member);
void arrivals_clear(struct matcher *matcher, struct arrivals *arrivals);

static inline bool arrivals_are_before(const struct arrivals *arrivals, uint64_t moment)
{
    return !arrivals->latest.first || arrivals->latest.first->moment < moment;
}

/* These need every arrival before the moment to be listed. */
size_t arrivals_count_before(struct arrivals *arrivals, uint64_t moment);
const struct point *arrivals_last_before(struct arrivals *arrivals, uint64_t moment);

/* Of the first `count`, which are at least `least`; that is the same in every call. */
struct latest arrivals_latest_of(struct matcher *matcher, struct arrivals *arrivals, size_t count,
                                 size_t least);

#endif
