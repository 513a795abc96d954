/*
 * What the recording, and the table if there is one, say about how long messages take. It is fitted
 * to gross times before any replay, and no replay changes it.
 */
#ifndef MPITARE_ANALYSIS_MODEL_MODEL_H
#define MPITARE_ANALYSIS_MODEL_MODEL_H

#include "analysis/match/match.h"
#include "analysis/model/probes.h"
#include "core/base/estimate.h"

struct table;

enum {
    SIZE_CLASSES = 65,
};

/* Times that were not observed are NaN. */
struct link_model {
    double latency_ns;       /* from a small send's entry to a waiting receive's exit; never NaN */
    double least_latency_ns; /* ... the fastest, which lost cores leave as it is */
    double transfer_ns[SIZE_CLASSES]; /* the typical one for larger sends */
    double byte_ns;                   /* the table's */
    uint64_t eager_bytes;             /* sends up to this probably wait for no receiver */
};

/* Calls of one function that waited for one kind of thing, with sizes within a factor of two. */
struct wait_model {
    double transfer_ns; /* from the cause to the exit, of those that were already waiting */
    double handling_ns; /* how long those took that came long after it */
    double fastest_ns;  /* from a cause to an exit, probes included: no transfer takes longer */
    struct estimate flight_ns;
};

struct model {
    const struct recording *recording;
    const struct table *table; /* or NULL */
    struct match_rules rules;
    struct link_model links[2]; /* within a node, and between nodes */
    bool several_hosts;
    struct map waits;
    struct map hasty; /* call sites seen to leave a collective before everyone had entered */
    struct slowing slowing;
    double work_slowing; /* the share of each probe that comes off the work, to make up its value */
};

/* The recording and the table, which may be NULL, must outlast it. */
struct model *model_fit(struct recording *recording, const struct table *table,
                        struct error *error);
void model_destroy(struct model *model);

/* What the table measured of that monitor on the recording's program; else NaN. */
struct estimate model_slowing(const struct recording *recording, const struct table *table,
                              const char *name, const char *spec);

/* That of the recording's own monitor, or else the default. */
struct slowing model_assume_slowing(const struct recording *recording, const struct table *table);

/* The matcher's thresholds, for those who need no model. */
extern const struct match_rules model_match_rules;

static inline unsigned size_class(uint64_t bytes)
{
    return bytes ? 64U - (unsigned)__builtin_clzll(bytes) : 0;
}

static inline bool model_remote(const struct model *model, uint32_t a, uint32_t b)
{
    return model->several_hosts &&
           model->recording->ranks[a].host != model->recording->ranks[b].host;
}

static inline bool model_is_eager(const struct model *model, const struct edge *edge)
{
    return edge->bytes <= model->links[(edge->flags & EDGE_BETWEEN_HOSTS) != 0].eager_bytes;
}

static inline struct map_key model_hasty_key(const struct edge *edge)
{
    return (struct map_key){edge->call_site, size_class(edge->bytes), 0};
}

/* Once a call site has left without the others, their having come first proves nothing. */
static inline bool model_keeps(const struct model *model, const struct edge *edge)
{
    return edge->cause && !((edge->flags & EDGE_RENDEZVOUS) && model_is_eager(model, edge)) &&
           !((edge->flags & EDGE_OPTIONAL) && map_get(&model->hasty, model_hasty_key(edge)));
}

static inline struct map_key model_wait_key(const struct model *model, const struct step *step,
                                            const struct edge *edge)
{
    return (struct map_key){recording_function(model->recording, step->entry->caller.function)->key,
                            size_class(edge->bytes),
                            (uint64_t)edge->kind << 1 |
                                model_remote(model, step->rank, edge->caller.rank)};
}

/* How long after the entry of its cause the step can go on. */
struct estimate model_flight_ns(const struct model *model, const struct step *step,
                                const struct edge *edge);

/* The same from a kind's own times, for fitting. */
struct estimate model_derive_flight_ns(const struct model *model, const struct wait_model *wait,
                                       struct map_key key, uint64_t bytes);

/* NaN unless the table has that link. */
double model_tabled_transfer_ns(const struct model *model, bool remote, uint64_t bytes);

#endif
