#include "core/base/container.h"
#include "core/base/encoding.h"
#include "core/base/random.h"
#include "core/base/records.h"

#include <criterion/criterion.h>

/* Every length of number is as likely as any other. */
static uint64_t any_number(uint64_t *seed)
{
    return random_next(seed) >> random_below(seed, 64);
}

static const uint8_t *find_body(const uint8_t *bytes, const uint8_t *end, struct record *record)
{
    uint64_t length = 0;
    cr_assert_eq(*bytes, TAG_TYPED);
    const uint8_t *body = varint_get(varint_get(bytes + 1, end, &record->type), end, &length);
    cr_assert_eq(body + length, end);
    return body;
}

Test(records, calls_of_any_size_come_back)
{
    uint64_t seed = 1, short_calls = 0;
    for (int trial = 0; trial < 100000; trial++) {
        uint64_t given[] = {random_below(&seed, 500), any_number(&seed), any_number(&seed)},
                 read[3];
        uint8_t bytes[CALL_MAX_BYTES];
        const uint8_t *end = encode_call(bytes, given[0], given[1], given[2]), *at = bytes + 1;
        if (*bytes >= TAG_SHORT_CALL) {
            decode_short_call(bytes, &read[0], &read[1], &read[2]);
            at = bytes + 4;
            short_calls++;
        }
        for (size_t field = 0; *bytes == TAG_CALL && field < 3; field++)
            at = varint_get(at, end, &read[field]);
        cr_assert(at == end && !memcmp(given, read, sizeof given));
    }
    cr_assert_gt(short_calls, 1000);
}

Test(records, a_signature_comes_back_and_no_part_of_one_does)
{
    uint64_t seed = 2;
    for (int trial = 0; trial < 300; trial++) {
        struct record given = {RECORD_SIGNATURE, .signature = {0}}, read = given;
        struct signature_record *signature = &given.signature;
        signature->slot = random_below(&seed, SIGNATURE_SLOTS);
        signature->peer = (int32_t)random_next(&seed);
        signature->tag = (int32_t)any_number(&seed);
        signature->bytes = any_number(&seed);
        signature->handle = any_number(&seed);
        signature->stack.depth = random_below(&seed, STACK_MAX_FRAMES + 1);
        for (size_t frame = 0; frame < signature->stack.depth; frame++)
            signature->stack.frames[frame] = any_number(&seed);

        uint8_t bytes[RECORD_MAX_BYTES];
        const uint8_t *end = record_encode(bytes, &given), *body = find_body(bytes, end, &read);
        cr_assert(record_decode(body, (size_t)(end - body), &read));
        cr_assert_arr_eq(&read.signature, signature, sizeof *signature);
        cr_assert_not(record_decode(body, random_below(&seed, (uint64_t)(end - body)), &read));
    }
}

Test(records, the_longest_texts_still_fit_a_record)
{
    static char letters[10000];
    struct text long_text = {memset(letters, 'x', sizeof letters), sizeof letters};
    struct record given = {RECORD_PROCESS,
                           .process = {UINT64_MAX, 1, UINT64_MAX, UINT64_MAX, long_text, long_text,
                                       long_text, long_text, long_text, long_text, long_text,
                                       long_text, long_text}};
    uint8_t bytes[2 * RECORD_MAX_BYTES];
    cr_assert_leq(record_encode(bytes, &given) - bytes, RECORD_MAX_BYTES);
}

Test(records, members_come_back_in_order_and_regular_groups_take_one_run)
{
    enum {
        COUNT = 2000,
    };
    uint64_t seed = 3;
    int ranks[COUNT];
    struct members_record members;
    for (int index = 0; index < COUNT; index++)
        ranks[index] = 9000 - 3 * index;
    cr_assert_eq(members_fill(&members, ranks, COUNT), COUNT);
    cr_assert_eq(members.run_count, 1);

    for (int index = 0; index < COUNT; index++)
        if (random_below(&seed, 4) == 0)
            ranks[index] = (int)random_below(&seed, 9000) - 1;
    for (size_t done = 0; done < COUNT;) {
        size_t end = done + members_fill(&members, ranks + done, COUNT - done);
        for (const struct member_run *run = members.runs; run < members.runs + members.run_count;
             run++)
            for (uint64_t step = 0; step < run->count; step++)
                cr_assert_eq(run->first + (int64_t)step * run->stride, ranks[done++]);
        cr_assert_eq(done, end);
    }
}

Test(records, the_checksum_sees_every_flipped_bit)
{
    uint8_t bytes[101] = {1, 2, 3};
    struct chunk_header whole = {0}, damaged = {0};
    chunk_seal(&whole, bytes, sizeof bytes, sizeof bytes);
    for (size_t bit = 0; bit < 8 * sizeof bytes; bit++) {
        bytes[bit / 8] ^= (uint8_t)(1U << bit % 8);
        chunk_seal(&damaged, bytes, sizeof bytes, sizeof bytes);
        cr_assert_neq(damaged.checksum, whole.checksum);
        bytes[bit / 8] ^= (uint8_t)(1U << bit % 8);
    }
}
