#include "monitor/regions/labels.h"

#include "core/base/map.h"
#include "core/base/random.h"
#include "monitor/engine/loader.h"
#include "monitor/engine/monitor.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct map labels; /* by key */

uintptr_t label_hash(const char *text, size_t length)
{
    uint64_t hash = 0xcbf29ce484222325U; /* FNV-1a */
    for (size_t at = 0; at < length; at++)
        hash = (hash ^ (unsigned char)text[at]) * 0x100000001b3U;
    return (uintptr_t)random_mix(hash);
}

static struct text c_text(uintptr_t word)
{
    return text_of(word ? (const char *)word : "");
}

/* Score-P takes a Fortran length as 32 bits or as 64, by the compiler; the low half serves both. */
static struct text fortran_text(uintptr_t word, uintptr_t length)
{
    return (struct text){(const char *)word, (uint32_t)length};
}

static struct text ask_scorep(const char *function, uintptr_t handle, uintptr_t site)
{
    const char *(*ask)(uint32_t handle) = loader_find(function, site);
    return c_text(ask && (uint32_t)handle ? (uintptr_t)ask((uint32_t)handle) : 0);
}

static struct label read_label(enum hook_naming naming, const uintptr_t *words, uintptr_t site)
{
    switch (naming) {
    case NAMING_PLUGIN_HANDLE:
        return (struct label){ask_scorep("SCOREP_RegionHandle_GetCanonicalName", *words, site),
                              .file = ask_scorep("SCOREP_RegionHandle_GetFileName", *words, site)};
    case NAMING_VARIABLE:
        return (struct label){c_text(words[3]), c_text(words[5]), .line = (uint32_t)words[6]};
    case NAMING_TEXT:
        return (struct label){c_text(words[0]), c_text(words[2]), .line = (uint32_t)words[3]};
    case NAMING_FORTRAN_VARIABLE:
        return (struct label){fortran_text(words[1], words[5]), fortran_text(words[3], words[6]),
                              .line = *(const uint32_t *)words[4]};
    case NAMING_FORTRAN_TEXT:
        return (struct label){fortran_text(words[0], words[4]), fortran_text(words[2], words[5]),
                              .line = *(const uint32_t *)words[3]};
    default:
        return (struct label){c_text(0), .file = c_text(0)};
    }
}

static struct label *copy_label(struct label read)
{
    struct label *label = monitor_allocate(sizeof read + read.name.length + read.file.length);
    if (!label)
        return NULL;
    char *bytes = (char *)(label + 1);
    *label = read;
    label->name.bytes = memcpy(bytes, read.name.bytes, read.name.length);
    label->file.bytes = memcpy(bytes + read.name.length, read.file.bytes, read.file.length);
    return label;
}

static const struct label *obtain(uintptr_t key, enum hook_naming naming, const uintptr_t *words,
                                  uintptr_t site)
{
    struct label read = read_label(naming, words, site);
    read.address = read.name.length ? 0 : site;
    read.is_manual = naming_is_manual(naming);
    pthread_mutex_lock(&lock);
    struct label *label = map_get(&labels, map_word(key));
    if (!label && (label = copy_label(read)) && !map_put(&labels, map_word(key), label))
        monitor_fault("out of memory for a region's name");
    pthread_mutex_unlock(&lock);
    return label;
}

const struct label *label_find(enum hook_naming naming, const uintptr_t *words, uintptr_t site)
{
    return obtain(label_key(naming, words), naming, words, site);
}

void label_keep_handle(enum hook_naming naming, const uintptr_t *words, uintptr_t site)
{
    uintptr_t key = naming == NAMING_VARIABLE ? label_key(NAMING_HANDLE, (const void *)words[0])
                                              : label_key(NAMING_FORTRAN_HANDLE, words);
    obtain(key, naming, words, site);
}
