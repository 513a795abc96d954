#include "analysis/recording/format.h"
#include "core/base/array.h"
#include "core/base/map.h"
#include "core/base/random.h"

#include <stdlib.h>
#include <string.h>

struct item {
    uint32_t number;
    size_t key_bytes;
    uint64_t hash; /* of what it is, with no numbers of this catalog */
    union {
        struct function_info function;
        struct module_info module;
        struct group *group;
    };
    _Alignas(uint64_t) char key[]; /* and a zero */
};

struct shelf {
    struct map by_key;
    struct item **items;
    size_t count, capacity;
};

struct catalog {
    struct shelf texts, functions, modules, sites, groups;
    size_t member_count, most_members;
};

static uint64_t hash_bytes(const char *bytes, size_t size)
{
    uint64_t hash = size;
    for (size_t at = 0; at < size; at += sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, bytes + at, size - at < sizeof word ? size - at : sizeof word);
        hash = random_mix(hash ^ word);
    }
    return hash;
}

static struct item *shelve(struct shelf *shelf, const void *key, size_t key_bytes)
{
    struct map_key place = {hash_bytes(key, key_bytes), key_bytes, 0};
    struct map_entry *entry;
    for (; (entry = map_place(&shelf->by_key, place)) && entry->value; place.c++) {
        struct item *item = entry->value;
        if (!key_bytes || !memcmp(item->key, key, key_bytes))
            return item;
    }
    if (!entry || !array_reserve(&shelf->items, &shelf->capacity, shelf->count, sizeof(void *)))
        return NULL;
    struct item *item = calloc(1, sizeof *item + key_bytes + 1);
    if (!item)
        return NULL;
    item->number = (uint32_t)shelf->count;
    item->key_bytes = key_bytes;
    item->hash = place.a;
    if (key_bytes)
        memcpy(item->key, key, key_bytes);
    map_fill(&shelf->by_key, entry, item);
    return shelf->items[shelf->count++] = item;
}

static void clear(struct shelf *shelf)
{
    map_clear(&shelf->by_key, free);
    free(shelf->items);
}

struct catalog *catalog_create(void)
{
    struct catalog *catalog = calloc(1, sizeof *catalog);
    struct error ignored;
    uint32_t unknown;
    if (catalog && (catalog_module(catalog, text_of(""), text_of(""), &unknown, &ignored) ||
                    catalog_site(catalog, NULL, 0, &unknown, &ignored))) {
        catalog_destroy(catalog);
        return NULL;
    }
    if (catalog)
        catalog->most_members = RECORDING_MAX_MEMBERS;
    return catalog;
}

void catalog_destroy(struct catalog *catalog)
{
    if (!catalog)
        return;
    for (size_t index = 0; index < catalog->groups.count; index++)
        free(catalog->groups.items[index]->group);
    clear(&catalog->texts);
    clear(&catalog->functions);
    clear(&catalog->modules);
    clear(&catalog->sites);
    clear(&catalog->groups);
    free(catalog);
}

const char *catalog_text(struct catalog *catalog, struct text text)
{
    char clean[4096];
    size_t length = text.length < sizeof clean ? text.length : sizeof clean;
    for (size_t at = 0; at < length; at++) {
        clean[at] = text.bytes[at];
        if ((unsigned char)clean[at] < ' ')
            clean[at] = clean[at] == '\t' ? ' ' : '?';
    }
    const struct item *item = shelve(&catalog->texts, clean, length);
    return item ? item->key : "";
}

int catalog_function(struct catalog *catalog, struct text name, uint32_t function_class,
                     uint32_t *number, struct error *error)
{
    struct item *item = shelve(&catalog->functions, name.bytes, name.length);
    if (!item)
        return error_set(error, "out of memory");
    if (!item->function.name)
        item->function = (struct function_info){catalog_text(catalog, name), function_class,
                                                strcasestr(item->key, "barrier"), item->hash};
    *number = item->number;
    return 0;
}

int catalog_module(struct catalog *catalog, struct text path, struct text build_id,
                   uint32_t *number, struct error *error)
{
    const struct item *id = shelve(&catalog->texts, build_id.bytes, build_id.length);
    const char *key[] = {catalog_text(catalog, path), id ? id->key : NULL};
    struct item *item = id ? shelve(&catalog->modules, key, sizeof key) : NULL;
    if (!item)
        return error_set(error, "out of memory");
    item->module = (struct module_info){key[0], (const uint8_t *)key[1], build_id.length};
    item->hash = random_mix(hash_bytes(key[0], strlen(key[0])) ^ id->hash);
    *number = item->number;
    return 0;
}

int catalog_site(struct catalog *catalog, const struct frame *frames, size_t depth,
                 uint32_t *number, struct error *error)
{
    uint64_t site[1 + 2 * STACK_MAX_FRAMES] = {depth};
    if (depth)
        memcpy(site + 1, frames, depth * sizeof *frames);
    size_t known_count = catalog->sites.count;
    struct item *item = shelve(&catalog->sites, site, sizeof *site + depth * sizeof *frames);
    if (!item)
        return error_set(error, "out of memory");
    if (item->number == known_count) {
        item->hash = 0;
        for (const struct frame *frame = frames; depth--; frame++)
            item->hash = random_mix(item->hash + catalog->modules.items[frame->module]->hash) ^
                         frame->offset;
    }
    *number = item->number;
    return 0;
}

void catalog_limit_members(struct catalog *catalog, uint64_t files_bytes)
{
    if (files_bytes < (RECORDING_MAX_MEMBERS - RECORDING_FREE_MEMBERS) / RECORDING_MEMBERS_A_BYTE)
        catalog->most_members = RECORDING_FREE_MEMBERS + files_bytes * RECORDING_MEMBERS_A_BYTE;
}

static int count_members(const struct member_run *runs, size_t run_count, size_t bound,
                         size_t *size, struct error *error)
{
    for (const struct member_run *run = runs; run < runs + run_count; run++) {
        int64_t last = run->first + run->stride * (int64_t)(run->count ? run->count - 1 : 0);
        if (run->first >= (int64_t)bound || last >= (int64_t)bound)
            return error_set(error,
                             "damaged: a communicator names a rank that the run does not have");
        *size += run->count;
    }
    return 0;
}

const struct group *catalog_group(struct catalog *catalog, const struct member_run *runs,
                                  size_t run_count, size_t bound, struct error *error)
{
    size_t size = 0;
    if (count_members(runs, run_count, bound, &size, error))
        return NULL;
    struct item *item = shelve(&catalog->groups, runs, run_count * sizeof *runs);
    if (item && item->group)
        return item->group;
    catalog->member_count += size;
    if (size > RECORDING_MAX_RANKS || catalog->member_count > catalog->most_members) {
        error_format(error, "a communicator may have %d members, and all of this recording %zu",
                     RECORDING_MAX_RANKS, catalog->most_members);
        return NULL;
    }
    if (!item || !(item->group = calloc(1, sizeof *item->group + size * sizeof(int32_t)))) {
        error_format(error, "out of memory");
        return NULL;
    }
    struct group *group = item->group;
    for (const struct member_run *run = runs; run < runs + run_count; run++)
        for (int64_t step = 0; step < (int64_t)run->count; step++) {
            int64_t member = run->first + step * run->stride;
            group->members[group->size++] = member < 0 ? -1 : (int32_t)member;
        }
    return group;
}

const struct function_info *recording_function(const struct recording *recording, uint32_t number)
{
    return &recording->catalog->functions.items[number]->function;
}

const struct site_info *recording_site(const struct recording *recording, uint32_t number)
{
    return (const struct site_info *)recording->catalog->sites.items[number]->key;
}

uint64_t recording_call_site_key(const struct recording *recording, uint32_t function,
                                 uint32_t site)
{
    const struct catalog *catalog = recording->catalog;
    return random_mix(catalog->sites.items[site]->hash) ^ catalog->functions.items[function]->hash;
}

const struct module_info *recording_module(const struct recording *recording, uint64_t number)
{
    return &recording->catalog->modules.items[number]->module;
}

size_t recording_module_count(const struct recording *recording)
{
    return recording->catalog->modules.count - 1;
}
