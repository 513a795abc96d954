/* What one worker's matcher tells another's. Each gets them in the order in which they were put. */
#ifndef MPITARE_ANALYSIS_MATCH_NOTICES_H
#define MPITARE_ANALYSIS_MATCH_NOTICES_H

#include "analysis/match/matcher.h"
#include "analysis/workers/workers.h"

enum notice_kind {
    NOTICE_SEND,
    NOTICE_NO_QUESTION, /* about a send, so it need not be kept */
    NOTICE_QUESTION,
    NOTICE_ANSWER,
    NOTICE_ARRIVAL, /* at a collective: of one member, or of all that the worker has */
    NOTICE_WAIT,    /* for a non-blocking one */
    NOTICE_LETTERS, /* from a carrier to its like */
};

/* Gives where to put the rest. */
static inline struct parcel *notice_begin(struct matcher *matcher, uint32_t worker,
                                          enum notice_kind kind)
{
    struct parcel *parcel = &matcher->recording->workers->outgoing[worker];
    uint8_t byte = (uint8_t)kind;
    PARCEL_PUT(parcel, byte);
    matcher->notices++;
    return parcel;
}

/* The parcel is one that notice_begin gave, and the delivery one that an exchange brought. */
void notice_put_point(struct matcher *matcher, struct parcel *parcel, const struct point *point);

/* The caller holds it. NULL when out of memory. */
struct point *notice_take_point(struct matcher *matcher, struct delivery *delivery);

/* Before an exchange. */
void notices_post_letters(struct matcher *matcher);

/* Acts on all that the last exchange brought. */
void notices_take(struct matcher *matcher);

#endif
