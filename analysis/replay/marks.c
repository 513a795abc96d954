/* Finds every moment that a later call may still wait for, so that observers can forget others. */
#include "analysis/replay/messages.h"

static void visit_message(void *context, const void *item)
{
    const struct message *message = item;
    struct mark_visit *visit = context;
    if (message->holders && message->has_send)
        mark_visit(visit, &message->sent);
    if (message->holders && message->awaited)
        mark_visit(visit, &message->collected);
    visit->count++;
}

size_t replay_visit_marks(const struct replay *replay, void (*visit)(void *context, uint32_t mark),
                          void *context)
{
    struct mark_visit marks = {visit, context, 0};
    for (size_t index = 0; index < replay->recording->stream_count; index++) {
        mark_visit(&marks, &replay->lanes[index].idle);
        mark_visit(&marks, &replay->lanes[index].entry);
    }
    for (size_t rank = 0; rank < replay->recording->rank_count; rank++) {
        mark_visit(&marks, &replay->ranks[rank].entered);
        mark_visit(&marks, &replay->ranks[rank].last_exit);
        mark_visit(&marks, &replay->ranks[rank].joined);
    }
    pool_visit(&replay->message_pool, sizeof(struct message), visit_message, &marks);
    collectives_visit_marks(replay, &marks);
    windows_visit_marks(replay, &marks);
    return marks.count;
}
