/*
 * A run as a graph of what had to come before what. Each thread is a chain of nodes, with a new one
 * wherever it waited for something. A receive's match is a node of its own, as a non-blocking one
 * happens anywhere between its posting and its completion. All numbers count from 1; 0 is none.
 */
#ifndef MPITARE_ANALYSIS_RACES_HISTORY_H
#define MPITARE_ANALYSIS_RACES_HISTORY_H

#include "analysis/correct/flips.h"
#include "analysis/races/races.h"
#include "core/base/map.h"

#define ANY (-1) /* source or tag */
#define NEVER UINT32_MAX
#define NO_CHAIN UINT32_MAX

struct node {
    uint32_t chain;   /* a stream, or NO_CHAIN */
    uint32_t receive; /* whose match this is */
    uint32_t causes;  /* the first of a list of edges */
};

struct precedence {
    uint32_t cause, next;
};

struct sending {
    uint32_t node;
    uint32_t finish;  /* of a synchronous send: the node that waited for its match */
    uint32_t taker;   /* a receive, or NEVER */
    uint32_t cleared; /* a node: all that this sender sent here before has been matched */
    int32_t source, tag;
    struct send_time time;
};

struct receiving {
    uint32_t rank, function, site;
    uint32_t post, match, finish; /* nodes */
    uint32_t sending;
    int32_t source, tag; /* those of its message */
    bool any_source, any_tag, takes, withdrawn;
    uint64_t scope, ordinal;
    const struct group *senders;
    double time_ns;
};

struct numbers {
    uint32_t *items;
    size_t count, capacity;
};

/* What one rank is sent, or asks for, in one scope from one source with one tag; or with ANY. */
struct channel {
    int32_t source;
    struct numbers sendings; /* in order; not for a source of ANY */
    struct numbers reach;    /* for each of those, the last taker up to it */
    size_t cursor;           /* in `sendings` */
    struct numbers takers;   /* the receives that asked for exactly this, as posted */
    struct numbers feeders;  /* for a source of ANY: the channels of all that sent */
};

#define HISTORY_ARRAY(type, name)                                                                  \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    } name

struct history {
    size_t chain_count, event_count;
    struct chain {
        uint32_t entry, exit; /* nodes of its call; there is no exit unless that waited */
        double net_ns;
    } * chains;
    uint64_t *wildcards; /* by rank */
    HISTORY_ARRAY(struct node, nodes);
    HISTORY_ARRAY(struct precedence, edges);
    HISTORY_ARRAY(struct sending, sendings);
    HISTORY_ARRAY(struct receiving, receivings);
    HISTORY_ARRAY(struct channel, channels);
    struct numbers meetings; /* nodes */
    struct map channel_numbers;
    bool out_of_memory;
};

struct history *history_create(const struct recording *recording);
void history_destroy(struct history *history);

/* For a replay's observer, whose context it is. */
void history_enter(void *history, const struct step *step, const double *entry_ns);
void history_note(void *history, const struct match_note *note);

/* Adds what MPI's rules against overtaking order, once all calls are in. */
void history_order(struct history *history);

/* Fills in all of `races`, in no order. */
int history_search(struct history *history, struct races *races, struct error *error);

/* For those. Each gives 0, and does no harm, when memory runs out. */
uint32_t history_add_node(struct history *history, uint32_t chain);
void history_add_edge(struct history *history, uint32_t cause, uint32_t effect);
void history_append(struct history *history, struct numbers *numbers, uint32_t number);
uint32_t history_obtain_channel(struct history *history, uint64_t scope, uint32_t receiver,
                                int32_t source, int32_t tag);

/* An empty one if there is none. */
struct channel *history_find_channel(const struct history *history,
                                     const struct receiving *receiving, int32_t source,
                                     int32_t tag);

/* The match of the last receive before `number` that asked for this source and tag. */
uint32_t history_last_match(const struct history *history, uint32_t number, int32_t source,
                            int32_t tag);

/* The number of a new, zeroed item. */
#define HISTORY_GROW(history, array)                                                               \
    history_grow(history, (void *)&(history)->array.items, &(history)->array.count,                \
                 &(history)->array.capacity, sizeof *(history)->array.items)
uint32_t history_grow(struct history *history, void *items, size_t *count, size_t *capacity,
                      size_t item_bytes);

#endif
