#include "analysis/races/history.h"
#include "core/base/array.h"

#include <stdlib.h>

uint32_t history_grow(struct history *history, void *items, size_t *count, size_t *capacity,
                      size_t item_bytes)
{
    if (*count < *capacity || array_reserve(items, capacity, *count, item_bytes))
        return (uint32_t)(*count)++;
    history->out_of_memory = true;
    return 0;
}

struct history *history_create(const struct recording *recording)
{
    struct history *history = calloc(1, sizeof *history);
    if (!history)
        return NULL;
    history->chain_count = recording->stream_count;
    history->chains = calloc(recording->stream_count + 1, sizeof *history->chains);
    history->wildcards = calloc(recording->rank_count, sizeof *history->wildcards);
    history->out_of_memory = !history->chains || !history->wildcards;
    HISTORY_GROW(history, nodes);
    HISTORY_GROW(history, edges);
    HISTORY_GROW(history, sendings);
    HISTORY_GROW(history, receivings);
    HISTORY_GROW(history, channels);
    for (uint32_t chain = 0; !history->out_of_memory && chain < history->chain_count; chain++)
        history->chains[chain].entry = history_add_node(history, chain);
    if (!history->out_of_memory)
        return history;
    history_destroy(history);
    return NULL;
}

void history_destroy(struct history *history)
{
    if (!history)
        return;
    for (size_t number = 0; number < history->channels.count; number++) {
        struct channel *channel = &history->channels.items[number];
        free(channel->sendings.items);
        free(channel->reach.items);
        free(channel->takers.items);
        free(channel->feeders.items);
    }
    map_clear(&history->channel_numbers, NULL);
    free(history->meetings.items);
    free(history->nodes.items);
    free(history->edges.items);
    free(history->sendings.items);
    free(history->receivings.items);
    free(history->channels.items);
    free(history->chains);
    free(history->wildcards);
    free(history);
}

uint32_t history_add_node(struct history *history, uint32_t chain)
{
    uint32_t node = HISTORY_GROW(history, nodes);
    history->nodes.items[node].chain = chain;
    return node;
}

void history_add_edge(struct history *history, uint32_t cause, uint32_t effect)
{
    uint32_t edge = cause && effect ? HISTORY_GROW(history, edges) : 0;
    if (!edge)
        return;
    history->edges.items[edge] = (struct precedence){cause, history->nodes.items[effect].causes};
    history->nodes.items[effect].causes = edge;
}

/* Lists start at one item, as a program may give every message a tag of its own. */
void history_append(struct history *history, struct numbers *numbers, uint32_t number)
{
    if (numbers->count == numbers->capacity) {
        size_t capacity = 2 * numbers->capacity + 1;
        uint32_t *items = reallocarray(numbers->items, capacity, sizeof *items);
        history->out_of_memory |= !items;
        if (!items)
            return;
        numbers->items = items;
        numbers->capacity = capacity;
    }
    numbers->items[numbers->count++] = number;
}

static struct map_key channel_key(uint64_t scope, uint32_t receiver, int32_t source, int32_t tag)
{
    return (struct map_key){scope, (uint64_t)receiver << 32 | (uint32_t)source, (uint32_t)tag};
}

uint32_t history_obtain_channel(struct history *history, uint64_t scope, uint32_t receiver,
                                int32_t source, int32_t tag)
{
    struct map_entry *entry =
        map_place(&history->channel_numbers, channel_key(scope, receiver, source, tag));
    history->out_of_memory |= !entry;
    if (!entry || entry->value)
        return entry ? (uint32_t)(uintptr_t)entry->value : 0;
    uint32_t number = HISTORY_GROW(history, channels);
    history->channels.items[number].source = source;
    if (number)
        map_fill(&history->channel_numbers, entry, (void *)(uintptr_t)number);
    return number;
}

struct channel *history_find_channel(const struct history *history,
                                     const struct receiving *receiving, int32_t source, int32_t tag)
{
    struct map_key key = channel_key(receiving->scope, receiving->rank, source, tag);
    return &history->channels.items[(uintptr_t)map_get(&history->channel_numbers, key)];
}

uint32_t history_last_match(const struct history *history, uint32_t number, int32_t source,
                            int32_t tag)
{
    const struct receiving *receivings = history->receivings.items;
    const struct numbers *takers =
        &history_find_channel(history, &receivings[number], source, tag)->takers;
    size_t low = 0, high = takers->count;
    if (high && takers->items[high - 1] < number)
        low = high;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (takers->items[middle] < number)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? receivings[takers->items[low - 1]].match : 0;
}
