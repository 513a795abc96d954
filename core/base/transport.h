/* What a worker needs of MPI. The command loads it on demand, and so links no MPI itself. */
#ifndef MPITARE_CORE_BASE_TRANSPORT_H
#define MPITARE_CORE_BASE_TRANSPORT_H

#include <stddef.h>
#include <stdint.h>

#define TRANSPORT_LIBRARY "libmpitare-transport.so"
#define TRANSPORT_SYMBOL "mpitare_transport"

struct transport_buffer {
    char *bytes;
    size_t size_bytes;
};

/* A failure of MPI ends every worker. Arrays have an item for each. */
struct transport {
    void (*open)(uint32_t *own, uint32_t *count);
    /* Each worker sends every other `item_bytes`. */
    void (*swap)(const void *outgoing, void *incoming, size_t item_bytes);
    /* The same with any sizes, which both sides know. */
    void (*deliver)(const struct transport_buffer *outgoing,
                    const struct transport_buffer *incoming);
    void (*close)(void);
    void (*abort)(int status);
};

#endif
