/*
 * A recording is a folder of *.mpitare files. A file is a header and then chunks; a stream is the
 * chunks of one rank, thread and layer, in the order of their sequence numbers.
 * encoding.h, records.h and operations.h define what a stream holds. Numbers are little-endian.
 */
#ifndef MPITARE_CORE_BASE_CONTAINER_H
#define MPITARE_CORE_BASE_CONTAINER_H

#include <stddef.h>
#include <stdint.h>

#define RECORDING_SUFFIX ".mpitare"
/* After a file's name: a link to its staged original, and the sign of a rank that waits. */
#define STAGED_SUFFIX ".staged"
#define WAITING_SUFFIX ".waiting"
#define RECORDING_MAGIC "mpitare\x1a"
#define RECORDING_VERSION 2U
#define RECORDING_PADDED_VERSION 1U /* the oldest, where TAG_RETAG was a byte of padding */
#define CHUNK_MAGIC 0x6b6e6863U

/* The `thread` of the stream that describes the process as a whole. */
#define PROCESS_STREAM UINT32_MAX

/* The `layer` of samples, and the `thread` of those from all threads that have not called MPI. */
#define SAMPLES_LAYER 0x100U
#define OTHER_THREADS (UINT32_MAX - 1)

struct file_header {
    char magic[8];
    uint32_t version;
    uint32_t header_bytes; /* where the first chunk starts */
    char fault[176];       /* why the monitor stopped recording, or empty */
};

enum chunk_flags {
    CHUNK_SEALED = 1, /* else still being written: its records end at a zero byte */
    CHUNK_ZSTD = 2,
    CHUNK_RING = 4, /* chunks with lower sequence numbers may have been overwritten */
};

struct chunk_header {
    uint32_t magic; /* zero: space that was reserved and never used, up to the end of the file */
    uint32_t rank;
    uint32_t thread;
    uint16_t layer; /* the strategy's place in the stack */
    uint16_t flags;
    uint32_t sequence;     /* from 0 in each stream */
    uint32_t span_bytes;   /* from the end of this header to the next header */
    uint32_t stored_bytes; /* of those, how many hold data; set when sealed */
    uint32_t raw_bytes;    /* the same after decompression */
    uint64_t checksum;     /* of the stored bytes */
};

_Static_assert(sizeof(struct file_header) == 192 && sizeof(struct chunk_header) == 40,
               "the layout is the format");

struct file_header file_header_make(void);

/* Fletcher's sum over 64-bit words. Feed it pieces of a multiple of 8 bytes, but for the last. */
struct checksum {
    uint64_t sum, sum_of_sums;
};
void checksum_add(struct checksum *checksum, const void *bytes, size_t size);
uint64_t checksum_value(const struct checksum *checksum);

/* Sets the sizes and the checksum, and then CHUNK_SEALED. */
void chunk_seal(struct chunk_header *header, const void *stored, size_t stored_bytes,
                size_t raw_bytes);

/*
 * There is a rank-N file for each rank, or with trace:to=online a node-N file for each node; only
 * the contents say which rank is where. Streams interleave in a file, and a ring reuses its chunks,
 * so file order is not stream order. Space is written before it is mapped, so that a full disk
 * cannot kill the program. The reader prefers a staged original to its copy, which has the same
 * layout.
 */

#endif
