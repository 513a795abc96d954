/*
 * MPI's two rules against overtaking, as edges: a message goes to the first posted receive that
 * fits it, and a receive takes the first message of a sender that fits it.
 */
#include "analysis/races/history.h"

static void order_receive(struct history *history, uint32_t number)
{
    struct receiving *receiving = &history->receivings.items[number];
    if (receiving->withdrawn || !receiving->sending)
        return;
    struct sending *sending = &history->sendings.items[receiving->sending];
    receiving->source = sending->source;
    receiving->tag = sending->tag;
    uint32_t match = receiving->match = history_add_node(history, NO_CHAIN);
    history->nodes.items[match].receive = number;
    history_add_edge(history, sending->node, match);
    history_add_edge(history, receiving->post, match);
    history_add_edge(history, match, receiving->finish);
    for (int wild = 0; wild < 4; wild++)
        history_add_edge(history,
                         history_last_match(history, number, wild & 1 ? ANY : receiving->source,
                                            wild & 2 ? ANY : receiving->tag),
                         match);
    if (!receiving->takes)
        return;
    sending->taker = number;
    history_add_edge(history, match, sending->finish);
    uint32_t asked = history_obtain_channel(history, receiving->scope, receiving->rank,
                                            receiving->any_source ? ANY : receiving->source,
                                            receiving->any_tag ? ANY : receiving->tag);
    history_append(history, &history->channels.items[asked].takers, number);
}

static void note_reach(struct history *history, struct channel *channel)
{
    uint32_t reach = 0;
    for (size_t index = 0; index < channel->sendings.count; index++) {
        uint32_t taker = history->sendings.items[channel->sendings.items[index]].taker;
        reach = taker > reach ? taker : reach;
        history_append(history, &channel->reach, reach);
    }
}

static void chain_clearances(struct history *history, const struct channel *channel)
{
    for (size_t index = 1; index < channel->sendings.count; index++) {
        const struct sending *former = &history->sendings.items[channel->sendings.items[index - 1]];
        uint32_t cleared = history_add_node(history, NO_CHAIN);
        history_add_edge(history, former->cleared, cleared);
        if (former->taker != NEVER)
            history_add_edge(history, history->receivings.items[former->taker].match, cleared);
        history->sendings.items[channel->sendings.items[index]].cleared = cleared;
    }
}

/* A receive of any tag fits all that a sender sent before, and so comes after all their matches. */
static void follow_clearance(struct history *history, const struct receiving *receiving)
{
    struct channel *inbox = history_find_channel(history, receiving, ANY, ANY);
    if (!inbox->cursor++)
        for (size_t index = 0; index < inbox->feeders.count; index++)
            chain_clearances(history, &history->channels.items[inbox->feeders.items[index]]);
    history_add_edge(history, history->sendings.items[receiving->sending].cleared,
                     receiving->match);
}

void history_order(struct history *history)
{
    for (uint32_t number = 1; number < history->receivings.count && !history->out_of_memory;
         number++)
        order_receive(history, number);
    for (size_t number = 1; number < history->channels.count; number++)
        note_reach(history, &history->channels.items[number]);
    for (size_t number = 1; number < history->receivings.count; number++)
        if (history->receivings.items[number].any_tag && history->receivings.items[number].match)
            follow_clearance(history, &history->receivings.items[number]);
}
