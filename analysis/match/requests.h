/* Point-to-point calls, and all that ends in a wait or a test. */
#ifndef MPITARE_ANALYSIS_MATCH_REQUESTS_H
#define MPITARE_ANALYSIS_MATCH_REQUESTS_H

#include "analysis/match/messages.h"

#define WILDCARDS (OPERATION_ANY_SOURCE | OPERATION_ANY_TAG)

struct request {
    struct link link;      /* among the postings */
    struct request *older; /* with the same handle; of freed wildcards, the next */
    struct point *made;
    double made_ns; /* when that call was left */
    struct message *sent, *received;
    struct participant *participant;

    /* Of a receive. */
    enum {
        RECEIVE_NONE,
        RECEIVE_POSTED,
        RECEIVE_UNPLACED, /* it joins a channel when it completes */
        RECEIVE_JOINED,
    } receive;
    bool wildcard;  /* its channel is still only a pattern */
    bool cancelled; /* the program asked for that, perhaps too late */
    uint32_t flags;
    uint64_t number, handle;
    uint64_t record;        /* of its thread, that made it */
    struct map_key posting; /* what it asked for */
    struct map_key channel;
    struct scope scope;
};

static inline struct map_key request_key(const struct thread *thread, uint64_t handle)
{
    return (struct map_key){thread->step.rank, handle, 0};
}

/* requests.c */
void requests_send(struct matcher *matcher, struct thread *thread,
                   const struct operation *operation);
void requests_receive(struct matcher *matcher, struct thread *thread,
                      const struct operation *operation);
void requests_complete(struct matcher *matcher, struct thread *thread);
void requests_touch(struct matcher *matcher, struct thread *thread,
                    const struct operation *operation);
void requests_give_up(struct matcher *matcher);
struct request *request_create(struct matcher *matcher, struct thread *thread,
                               const struct operation *operation);
struct request *request_find(struct matcher *matcher, const struct thread *thread, uint64_t handle,
                             bool take);
void request_destroy(struct matcher *matcher, struct request *request);

/* postings.c: the order in which open receives take their messages. */
void postings_add(struct matcher *matcher, struct request *request);
void postings_remove(struct matcher *matcher, struct request *request);
bool postings_fit(struct map_key pattern, struct map_key channel);

/* Whether one that fits the channel, and is still open, was posted before the moment. */
bool postings_had(const struct matcher *matcher, struct map_key channel, uint64_t moment);

/* Gives a wildcard the channel that its completion names. False if that names no sender. */
bool postings_narrow(struct request *request, const struct operation *outcome);

/* Puts all that fit the channel, up to that number, into channels; and then a request's own. */
void postings_settle(struct matcher *matcher, struct map_key channel, uint64_t number);
void postings_join(struct matcher *matcher, struct request *request);

/* A freed receive never completes, and may still take a message: one that is there, or this one. */
void postings_free(struct matcher *matcher, struct request *request);
void postings_offer(struct matcher *matcher, struct map_key channel);
void postings_give_up(struct matcher *matcher);

/* scout.c: the completion or freeing that will end an open wildcard. NULL if it is not found. */
const struct operation *scout_find(struct matcher *matcher, const struct request *request);
void scout_forget(struct matcher *matcher, const struct request *request);
void scout_destroy(struct scout *scout);

#endif
