#include "analysis/workers/parcel.h"

#include <stdlib.h>

bool parcel_grow(struct parcel *parcel, size_t more_bytes)
{
    size_t capacity = 2 * parcel->size_bytes + more_bytes;
    char *bytes = realloc(parcel->bytes, capacity);
    parcel->out_of_memory |= !bytes;
    if (bytes) {
        parcel->bytes = bytes;
        parcel->capacity = capacity;
    }
    return bytes;
}

void parcel_put_text(struct parcel *parcel, const char *text)
{
    bool present = text;
    PARCEL_PUT(parcel, present);
    if (text)
        parcel_put(parcel, text, strlen(text) + 1);
}

const char *delivery_take_text(struct delivery *delivery)
{
    bool present;
    DELIVERY_TAKE(delivery, present);
    const char *text = present ? delivery->at : NULL;
    if (text)
        delivery->at += strlen(text) + 1;
    return text;
}
