/*
 * A receive could have taken another message if nothing which that takes had to wait for its own
 * match. Vector clocks run backwards tell: for each chain, the first node that comes after a match.
 */
#include "analysis/races/history.h"
#include "core/base/array.h"

#include <stdlib.h>
#include <string.h>

/* Clocks are whole blocks long, so that compilers use vector instructions on them. */
enum {
    BLOCK_CHAINS = 8,
};

struct visit {
    enum {
        UNSEEN,
        OPEN,
        ORDERED,
        DONE,
    } stage;
    uint32_t latest; /* the highest node on a chain that it comes after, or is */
    uint32_t mark;
    uint32_t *future; /* a node for each chain, or NEVER */
};

struct search {
    struct history *history;
    struct races *races;
    struct visit *visits;
    struct numbers order, stack;
    size_t width; /* of a clock */
    size_t race_capacity, rival_count, rival_capacity;

    /* Of the match in hand. */
    const uint32_t *future;
    uint32_t earliest, mark;
};

/* Depth first, so that each node stands after its causes. The stack holds nodes and next edges. */
static void order_from(struct search *search, uint32_t root)
{
    struct history *history = search->history;
    struct numbers *stack = &search->stack;
    for (uint32_t found = root; !history->out_of_memory;) {
        if (found) {
            search->visits[found].stage = OPEN;
            search->visits[found].latest =
                history->nodes.items[found].chain == NO_CHAIN ? 0 : found;
            history_append(history, stack, found);
            history_append(history, stack, history->nodes.items[found].causes);
        }
        if (!stack->count || history->out_of_memory)
            return;
        uint32_t node = stack->items[stack->count - 2], *edge = &stack->items[stack->count - 1];
        struct visit *visit = &search->visits[node];
        found = history->edges.items[*edge].cause;
        if (!found) {
            visit->stage = ORDERED;
            stack->count -= 2;
            history_append(history, &search->order, node);
        } else if (search->visits[found].stage != UNSEEN) {
            search->races->cycles += search->visits[found].stage == OPEN;
            if (search->visits[found].latest > visit->latest)
                visit->latest = search->visits[found].latest;
            *edge = history->edges.items[*edge].next;
            found = 0;
        }
    }
}

/* Whether a node off the chains comes after the match in hand. What does not stays marked. */
static bool comes_after(struct search *search, uint32_t start)
{
    struct history *history = search->history;
    search->stack.count = 0;
    if (start && search->visits[start].latest >= search->earliest)
        history_append(history, &search->stack, start);
    while (search->stack.count) {
        uint32_t number = search->stack.items[--search->stack.count];
        const struct node *node = &history->nodes.items[number];
        struct visit *visit = &search->visits[number];
        if (node->chain != NO_CHAIN && number >= search->future[node->chain]) {
            search->mark++;
            return true;
        }
        if (node->chain != NO_CHAIN || visit->latest < search->earliest || visit->stage != DONE ||
            visit->mark == search->mark)
            continue;
        visit->mark = search->mark;
        for (uint32_t edge = node->causes; edge; edge = history->edges.items[edge].next)
            history_append(history, &search->stack, history->edges.items[edge].cause);
    }
    return false;
}

/* The channel's first message that no receive before `number` took. */
static const struct sending *first_left(const struct history *history, struct channel *channel,
                                        uint32_t number)
{
    const uint32_t *reach = channel->reach.items;
    size_t low = 0, high = channel->reach.count, near = channel->cursor;
    /* Receives come in falling order, so the answer is mostly the last one, or just before it. */
    if (near < high && reach[near] >= number)
        high = near;
    if (near > 1 && reach[near - 2] < number)
        low = near - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (reach[middle] < number)
            low = middle + 1;
        else
            high = middle;
    }
    channel->cursor = low;
    return low < channel->reach.count ? &history->sendings.items[channel->sendings.items[low]]
                                      : NULL;
}

static bool could_have_won(struct search *search, uint32_t number, int32_t source,
                           const struct sending *rival)
{
    const struct history *history = search->history;
    const struct receiving *receiving = &history->receivings.items[number];
    if (rival->node >= search->future[history->nodes.items[rival->node].chain])
        return false;
    if (receiving->any_tag && comes_after(search, rival->cleared))
        return false;
    /*
     * Earlier receives that fit it must be out of the way. Those that fit the winner too already
     * are, and one that names both its source and its tag waits only for those asked about here.
     */
    if (rival->tag != receiving->tag &&
        comes_after(search, history_last_match(history, number, ANY, rival->tag)))
        return false;
    return !comes_after(search, history_last_match(history, number, source, ANY));
}

static void add_rival(struct search *search, struct race *race, const struct sending *winner,
                      int32_t source, const struct sending *rival)
{
    struct races *races = search->races;
    if (search->rival_count >= search->rival_capacity &&
        !array_reserve((void *)&races->rivals, &search->rival_capacity, search->rival_count,
                       sizeof *races->rivals)) {
        search->history->out_of_memory = true;
        return;
    }
    races->rivals[search->rival_count++] = source;
    race->rival_count++;
    double lead_ns = winner->time.net_ns - rival->time.net_ns;
    if (race_is_flipped(winner->time, rival->time) && lead_ns > race->net_lead_ns) {
        race->flipped = true;
        race->net_winner = source;
        race->net_lead_ns = lead_ns;
    }
}

static void examine(struct search *search, uint32_t number, const uint32_t *future)
{
    struct history *history = search->history;
    struct races *races = search->races;
    const struct receiving *receiving = &history->receivings.items[number];
    struct race race = {receiving->rank,    receiving->function,
                        receiving->site,    receiving->ordinal,
                        receiving->time_ns, receiving->senders,
                        receiving->source,  .net_winner = receiving->source};
    search->future = future;
    search->mark++;
    search->earliest = NEVER;
    for (size_t chain = 0; chain < history->chain_count; chain++)
        search->earliest = future[chain] < search->earliest ? future[chain] : search->earliest;
    const struct numbers *feeders =
        &history_find_channel(history, receiving, ANY, receiving->any_tag ? ANY : receiving->tag)
             ->feeders;
    for (size_t index = 0; index < feeders->count; index++) {
        struct channel *channel = &history->channels.items[feeders->items[index]];
        const struct sending *rival =
            channel->source == race.winner ? NULL : first_left(history, channel, number);
        if (rival && could_have_won(search, number, channel->source, rival))
            add_rival(search, &race, &history->sendings.items[receiving->sending], channel->source,
                      rival);
    }
    if (!race.rival_count)
        return;
    if (array_reserve((void *)&races->items, &search->race_capacity, races->count, sizeof race))
        races->items[races->count++] = race;
    else
        history->out_of_memory = true;
    races->flipped_count += race.flipped;
}

static void merge_future(uint32_t *restrict future, const uint32_t *restrict later, size_t width)
{
    for (size_t block = 0; block < width; block += BLOCK_CHAINS)
        for (size_t chain = block; chain < block + BLOCK_CHAINS; chain++)
            future[chain] = later[chain] < future[chain] ? later[chain] : future[chain];
}

static uint32_t *create_future(struct search *search, const uint32_t *original)
{
    size_t size_bytes = search->width * sizeof *original;
    uint32_t *future = malloc(size_bytes);
    search->history->out_of_memory |= !future;
    if (!future)
        return NULL;
    return original ? memcpy(future, original, size_bytes) : memset(future, 0xff, size_bytes);
}

/* All that comes after a node comes after its causes. The last of them may inherit its clock. */
static void hand_back(struct search *search, uint32_t number)
{
    const struct history *history = search->history;
    const struct node *node = &history->nodes.items[number];
    struct visit *visit = &search->visits[number];
    uint32_t *future = visit->future ? visit->future : create_future(search, NULL);
    if (!future)
        return;
    if (node->chain != NO_CHAIN)
        future[node->chain] = number;
    if (node->receive && history->receivings.items[node->receive].any_source)
        examine(search, node->receive, future);
    visit->stage = DONE;
    visit->future = NULL;
    for (uint32_t edge = node->causes; edge; edge = history->edges.items[edge].next) {
        struct visit *cause = &search->visits[history->edges.items[edge].cause];
        if (cause->stage == DONE)
            continue;
        if (cause->future) {
            merge_future(cause->future, future, search->width);
        } else if (history->edges.items[edge].next) {
            cause->future = create_future(search, future);
        } else {
            cause->future = future;
            return;
        }
    }
    free(future);
}

static int compare_channels(const void *first, const void *second, void *channels)
{
    int32_t a = ((struct channel *)channels)[*(const uint32_t *)first].source;
    int32_t b = ((struct channel *)channels)[*(const uint32_t *)second].source;
    return (a > b) - (a < b);
}

static void prepare(struct search *search)
{
    struct history *history = search->history;
    for (size_t number = 1; number < history->channels.count; number++) {
        struct numbers *feeders = &history->channels.items[number].feeders;
        if (feeders->count > 1)
            qsort_r(feeders->items, feeders->count, sizeof *feeders->items, compare_channels,
                    history->channels.items);
    }
    for (size_t number = 1; number < history->receivings.count; number++) {
        const struct receiving *receiving = &history->receivings.items[number];
        if (receiving->any_source && !receiving->withdrawn)
            ++*(receiving->match ? &search->races->wildcards : &search->races->unknown);
    }
    for (uint32_t node = 1; node < history->nodes.count; node++)
        if (search->visits[node].stage == UNSEEN)
            order_from(search, node);
}

int history_search(struct history *history, struct races *races, struct error *error)
{
    struct search search = {
        history, races, .visits = calloc(history->nodes.count, sizeof(struct visit)),
        .width = (history->chain_count + BLOCK_CHAINS - 1) / BLOCK_CHAINS * BLOCK_CHAINS};
    history->out_of_memory |= !search.visits;
    if (search.visits && !history->out_of_memory)
        prepare(&search);
    while (search.order.count && !history->out_of_memory && search.rival_count <= RACES_MAX_RIVALS)
        hand_back(&search, search.order.items[--search.order.count]);
    for (size_t index = 0; index < search.order.count; index++)
        free(search.visits[search.order.items[index]].future);
    free(search.visits);
    free(search.order.items);
    free(search.stack.items);
    if (history->out_of_memory)
        return error_set(error, "out of memory");
    if (search.rival_count > RACES_MAX_RIVALS)
        return error_set(error, "its races have over %d rivals in all; record a shorter run",
                         RACES_MAX_RIVALS);
    for (size_t index = 0, first = 0; index < races->count;
         first += races->items[index++].rival_count)
        races->items[index].rivals = races->rivals + first;
    return 0;
}
