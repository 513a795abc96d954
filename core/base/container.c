#include "core/base/container.h"

#include "core/base/random.h"

#include <stdatomic.h>
#include <string.h>

struct file_header file_header_make(void)
{
    struct file_header header = {.version = RECORDING_VERSION, .header_bytes = sizeof header};
    memcpy(header.magic, RECORDING_MAGIC, sizeof header.magic);
    return header;
}

void checksum_add(struct checksum *checksum, const void *bytes, size_t size)
{
    const uint8_t *at = bytes;
    uint64_t sum = checksum->sum, sum_of_sums = checksum->sum_of_sums, word;
    for (; size >= sizeof word; size -= sizeof word, at += sizeof word) {
        memcpy(&word, at, sizeof word);
        sum_of_sums += sum += word;
    }
    if (size) {
        word = 0;
        memcpy(&word, at, size);
        sum_of_sums += sum += word;
    }
    *checksum = (struct checksum){sum, sum_of_sums};
}

uint64_t checksum_value(const struct checksum *checksum)
{
    return random_mix(checksum->sum) ^ checksum->sum_of_sums;
}

void chunk_seal(struct chunk_header *header, const void *stored, size_t stored_bytes,
                size_t raw_bytes)
{
    struct checksum checksum = {0};
    checksum_add(&checksum, stored, stored_bytes);
    header->stored_bytes = (uint32_t)stored_bytes;
    header->raw_bytes = (uint32_t)raw_bytes;
    header->checksum = checksum_value(&checksum);
    /* A kill between the two must not leave a sealed chunk without its checksum. */
    atomic_signal_fence(memory_order_release);
    header->flags |= CHUNK_SEALED;
}
