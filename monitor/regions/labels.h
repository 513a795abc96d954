/* How a hook's arguments tell its region, where that is no function's address. */
#ifndef MPITARE_MONITOR_REGIONS_LABELS_H
#define MPITARE_MONITOR_REGIONS_LABELS_H

#include "core/base/hooks.h"
#include "core/base/records.h"
#include "monitor/engine/symbols.h"

#include <string.h>

/* Lasts as long as the process. With no name, `address` lies in the region's code. */
struct label {
    struct text name, file;
    uint64_t line;
    uintptr_t address;
    bool is_manual;
};

/* Keys of different namings differ above any address, and leave the sign bit clear. */
#define NAMING_SHIFT (8 * sizeof(uintptr_t) - 5)

uintptr_t label_hash(const char *text, size_t length);

INLINE bool naming_is_manual(enum hook_naming naming)
{
    return naming > NAMING_PLUGIN_HANDLE;
}

/* Of an entry. Keys that differ may yet have one name, and the reader then joins them. */
INLINE uintptr_t label_key(enum hook_naming naming, const uintptr_t *words)
{
    uintptr_t key = words[0];
    if (naming == NAMING_ADDRESS)
        return key;
    if (naming == NAMING_PLUGIN_HANDLE)
        key = (uint32_t)key;
    else if (naming == NAMING_FORTRAN_HANDLE)
        key = *(const uintptr_t *)key;
    else if (naming == NAMING_TEXT)
        key = key ? label_hash((const char *)key, strlen((const char *)key)) : 0;
    else if (naming == NAMING_FORTRAN_TEXT)
        key = label_hash((const char *)key, (uint32_t)words[4]);
    return (key & (((uintptr_t)1 << NAMING_SHIFT) - 1)) | (uintptr_t)naming << NAMING_SHIFT;
}

/* What an exit and its entry have in common. Manual regions nest, so any end fits any beginning. */
INLINE uintptr_t label_exit_key(enum hook_naming naming, const uintptr_t *words)
{
    return naming_is_manual(naming) ? (uintptr_t)NAMING_HANDLE << NAMING_SHIFT
                                    : label_key(naming, words);
}

/* Of an entry that was called from `site`. NULL after a fault. */
const struct label *label_find(enum hook_naming naming, const uintptr_t *words, uintptr_t site);

/* Follows a hook that sets a handle's variable, so that the handle alone tells the name. */
void label_keep_handle(enum hook_naming naming, const uintptr_t *words, uintptr_t site);

#endif
