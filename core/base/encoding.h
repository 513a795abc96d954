/*
 * The bytes of a stream. Each record starts with a tag, and none spans two chunks. A writer stores
 * the tag last, so that a killed process leaves only whole records.
 */
#ifndef MPITARE_CORE_BASE_ENCODING_H
#define MPITARE_CORE_BASE_ENCODING_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/*
 * A stream keeps a clock. A call enters `gap` ticks after it and leaves `duration` ticks later,
 * and the clock moves to that. BEFORE and AFTER lie inside the gaps, and do not move it.
 */
enum tag {
    TAG_END = 0,    /* of this chunk's records */
    TAG_CALL = 1,   /* varints: signature, gap, duration */
    TAG_PART = 2,   /* varint: the signature of a further operation of the next call */
    TAG_BEFORE = 3, /* varint: ticks measured in the probe, up to the next call's entry */
    TAG_AFTER = 4, /* varint: ticks measured in the probe, from the last call's exit; they add up */
    TAG_SPIN = 5,  /* struct spin */
    TAG_TYPED = 6, /* varints: type, length; then that many bytes (records.h) */
    TAG_RETAG = 7, /* varint: bits that flip, for good, in the MPI tag of the next signature used */
    TAG_SHORT_CALL = 8, /* and above: 32 bits in all, of signature + 8, gap and duration */
};

enum {
    SHORT_CALL_SIGNATURES = 256 - TAG_SHORT_CALL,
    SHORT_GAP_BITS = 10,
    SHORT_DURATION_BITS = 14,
    VARINT_MAX_BYTES = 10,
    CALL_MAX_BYTES = 1 + 3 * VARINT_MAX_BYTES,
};

/*
 * Polls of one signature that found nothing, each within 2 us of the poll before. Adjacent spins
 * overlap in time: they are the polls of one loop. The clock moves to the latest end among them.
 */
struct __attribute__((packed)) spin {
    uint16_t signature;
    uint64_t begin_ticks;  /* of the first poll, with what its BEFORE would hold */
    uint64_t end_ticks;    /* of the last, with what its AFTER would hold */
    uint64_t inside_ticks; /* the durations, summed */
    uint64_t probe_ticks;  /* the BEFOREs and AFTERs, summed */
    uint64_t calls;
};

static inline uint8_t *varint_put(uint8_t *at, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *at++ = (uint8_t)(value | 0x80);
    *at++ = (uint8_t)value;
    return at;
}

/* NULL if the number does not end before `end`. */
static inline const uint8_t *varint_get(const uint8_t *at, const uint8_t *end, uint64_t *value)
{
    *value = 0;
    for (unsigned shift = 0; at < end && shift < 64; shift += 7) {
        *value |= (uint64_t)(*at & 0x7f) << shift;
        if (!(*at++ & 0x80))
            return at;
    }
    return NULL;
}

static inline void tag_commit(uint8_t *record, enum tag tag)
{
    atomic_signal_fence(memory_order_release);
    *record = (uint8_t)tag;
}

/* A record of one varint. Like the other encoders, it returns the record's end. */
static inline uint8_t *encode_number(uint8_t *at, enum tag tag, uint64_t value)
{
    uint8_t *end = varint_put(at + 1, value);
    tag_commit(at, tag);
    return end;
}

static inline bool call_is_short(uint64_t signature, uint64_t gap, uint64_t duration)
{
    return signature < SHORT_CALL_SIGNATURES &&
           !(gap >> SHORT_GAP_BITS | duration >> SHORT_DURATION_BITS);
}

static inline uint8_t *encode_short_call(uint8_t *at, uint64_t signature, uint64_t gap,
                                         uint64_t duration)
{
    uint32_t word =
        (uint32_t)(signature + TAG_SHORT_CALL + ((gap + (duration << SHORT_GAP_BITS)) << 8));
    memcpy(at, &word, sizeof word);
    return at + sizeof word;
}

static inline uint8_t *encode_call(uint8_t *at, uint64_t signature, uint64_t gap, uint64_t duration)
{
    if (call_is_short(signature, gap, duration))
        return encode_short_call(at, signature, gap, duration);
    uint8_t *end = varint_put(varint_put(varint_put(at + 1, signature), gap), duration);
    tag_commit(at, TAG_CALL);
    return end;
}

/* Reads the four bytes at a tag of TAG_SHORT_CALL or above. */
static inline void decode_short_call(const uint8_t *at, uint64_t *signature, uint64_t *gap,
                                     uint64_t *duration)
{
    uint32_t word;
    memcpy(&word, at, sizeof word);
    *signature = (word & 0xff) - TAG_SHORT_CALL;
    *gap = word >> 8 & ((1U << SHORT_GAP_BITS) - 1);
    *duration = word >> (8 + SHORT_GAP_BITS);
}

#endif
