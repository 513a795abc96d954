/* Bytes on their way between workers. All run one program, so a struct travels as it is. */
#ifndef MPITARE_ANALYSIS_WORKERS_PARCEL_H
#define MPITARE_ANALYSIS_WORKERS_PARCEL_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

/* All zero is empty. Running out of memory is noted here, and fails the next exchange. */
struct parcel {
    char *bytes;
    size_t size_bytes, capacity;
    bool out_of_memory;
};

bool parcel_grow(struct parcel *parcel, size_t more_bytes);

static inline void parcel_put(struct parcel *parcel, const void *item, size_t size_bytes)
{
    if (!size_bytes ||
        (parcel->size_bytes + size_bytes > parcel->capacity && !parcel_grow(parcel, size_bytes)))
        return;
    memcpy(parcel->bytes + parcel->size_bytes, item, size_bytes);
    parcel->size_bytes += size_bytes;
}

/* The text may be NULL. */
void parcel_put_text(struct parcel *parcel, const char *text);

/* What one worker sent, to be taken in the order in which it was put. */
struct delivery {
    const char *at, *end;
};

static inline bool delivery_has_more(const struct delivery *delivery)
{
    return delivery->at < delivery->end;
}

static inline void delivery_take(struct delivery *delivery, void *item, size_t size_bytes)
{
    if (!size_bytes)
        return;
    memcpy(item, delivery->at, size_bytes);
    delivery->at += size_bytes;
}

/* It lasts until the next exchange. */
const char *delivery_take_text(struct delivery *delivery);

#define PARCEL_PUT(parcel, item) parcel_put(parcel, &(item), sizeof(item))
#define DELIVERY_TAKE(delivery, item) delivery_take(delivery, &(item), sizeof(item))

#endif
