/*
 * What chance decided in one rank's run, as two lists. The *sources* are the winners of its
 * wildcard operations, in the order of posting. The *choices* are the results of its tests,
 * non-blocking probes and waits for any or some, in the order of calling.
 */
#ifndef MPITARE_CORE_BASE_OUTCOMES_H
#define MPITARE_CORE_BASE_OUTCOMES_H

#include <stdint.h>

/* A wildcard receive that was cancelled, or never seen to complete. */
#define NO_SOURCE (-1)

enum outcome_kind {
    OUTCOME_MISSES,     /* this many polls found nothing */
    OUTCOME_HIT,        /* a call succeeded, and named no request */
    OUTCOME_INDEX,      /* a call chose this request, and the next outcome's too */
    OUTCOME_LAST_INDEX, /* a call chose this request, and no more */
    /* Only in an order stream: */
    OUTCOME_SOURCE, /* the winner of the operation after the one last told of */
    OUTCOME_JUMP,   /* ... or of one this much further on, zigzag-coded */
    OUTCOME_FLAGS,
};

enum outcome_flags {
    OUTCOMES_NONBLOCKING = 1 << 0, /* a wildcard receive was pending during other calls */
    OUTCOMES_UNSTEERABLE = 1 << 1, /* a wildcard was given to a call that replay cannot steer */
};

struct outcome {
    enum outcome_kind kind;
    uint64_t value;
};

/* A RECORD_OUTCOMES is this many bytes: varints, never zero, and then zeros. */
#define OUTCOMES_BLOCK_BYTES 1024

/* The commonest kinds get the most bits of the first byte. Flags are a HIT with a value. */
static inline uint64_t outcome_encode(struct outcome outcome)
{
    if (outcome.kind == OUTCOME_SOURCE)
        return outcome.value << 1 | 1;
    if (outcome.kind == OUTCOME_JUMP)
        return outcome.value << 2 | 2;
    return outcome.value << 4 | (outcome.kind == OUTCOME_FLAGS ? OUTCOME_HIT : outcome.kind) << 2;
}

static inline struct outcome outcome_decode(uint64_t code)
{
    if (code & 1)
        return (struct outcome){OUTCOME_SOURCE, code >> 1};
    if (code & 2)
        return (struct outcome){OUTCOME_JUMP, code >> 2};
    enum outcome_kind kind = code >> 2 & 3;
    return (struct outcome){kind == OUTCOME_HIT && code >> 4 ? OUTCOME_FLAGS : kind, code >> 4};
}

/*
 * A plan is what `record` hands to the replay strategy, in memory, within one build: this header,
 * a plan_rank for each rank, and the lists.
 */
#define PLAN_MAGIC 0x6e616c7065726174U

struct plan_header {
    uint64_t magic;
    uint32_t rank_count;
    uint32_t flags;  /* enum outcome_flags */
    uint64_t is_cut; /* the lists end early on purpose */
};

struct plan_rank {
    uint64_t sources_offset, source_count; /* of int32_t, padded to 8 bytes */
    uint64_t choices_offset, choice_count; /* of struct outcome */
};

#endif
