/* Turns what the matcher notes into each thread's chain, the sends and the receives. */
#include "analysis/races/history.h"

static uint32_t exit_of(struct history *history, const struct step *step)
{
    struct chain *chain = &history->chains[step->stream];
    if (!chain->exit) {
        chain->exit = history_add_node(history, step->stream);
        history_add_edge(history, chain->entry, chain->exit);
    }
    return chain->exit;
}

static void join_channel(struct history *history, const struct operation *operation, int32_t tag,
                         uint32_t sending)
{
    uint64_t scope = operation->scope.identity;
    uint32_t receiver = (uint32_t)operation->partner;
    uint32_t own =
        history_obtain_channel(history, scope, receiver, (int32_t)operation->scope.rank, tag);
    if (!history->channels.items[own].sendings.count) {
        uint32_t inbox = history_obtain_channel(history, scope, receiver, ANY, tag);
        history_append(history, &history->channels.items[inbox].feeders, own);
    }
    history_append(history, &history->channels.items[own].sendings, sending);
}

static void add_send(struct history *history, const struct step *step,
                     const struct operation *operation)
{
    const struct chain *chain = &history->chains[step->stream];
    uint32_t sending = HISTORY_GROW(history, sendings);
    history->sendings.items[sending] =
        (struct sending){.node = chain->entry,
                         .taker = NEVER,
                         .source = (int32_t)operation->scope.rank,
                         .tag = operation->tag,
                         .time = {step->entry->gross_ns, chain->net_ns}};
    if (operation->flags & OPERATION_PARTITIONED)
        return;
    join_channel(history, operation, operation->tag, sending);
    join_channel(history, operation, ANY, sending);
}

static void add_receive(struct history *history, const struct step *step,
                        const struct operation *operation)
{
    bool any_source = operation_takes_any_source(operation);
    uint32_t receiving = HISTORY_GROW(history, receivings);
    history->receivings.items[receiving] = (struct receiving){
        .rank = step->rank,
        .function = operation->function,
        .site = operation->site,
        .post = history->chains[step->stream].entry,
        .any_source = any_source,
        .any_tag = operation->flags & OPERATION_ANY_TAG,
        .takes = operation->action != ACTION_PROBE,
        .withdrawn = operation->flags & OPERATION_PARTITIONED,
        .scope = operation->scope.identity,
        .ordinal = history->wildcards[step->rank],
        .senders = operation->scope.remote ? operation->scope.remote : operation->scope.local,
        .time_ns = step_leave_ns(step),
    };
    history->wildcards[step->rank] += any_source;
}

static void end_receive(struct history *history, const struct match_note *note)
{
    uint32_t finish =
        note->operation->flags & OPERATION_CANCELLED ? 0 : exit_of(history, note->step);
    struct receiving *receiving = &history->receivings.items[note->number];
    receiving->withdrawn |= !finish;
    receiving->finish = finish;
    receiving->time_ns = step_leave_ns(note->step);
}

static uint32_t meeting_node(struct history *history, uint64_t number)
{
    while (history->meetings.count <= number && !history->out_of_memory)
        history_append(history, &history->meetings, history_add_node(history, NO_CHAIN));
    return history->out_of_memory ? 0 : history->meetings.items[number];
}

/* The matcher numbers sends and receives as the history does. */
void history_note(void *context, const struct match_note *note)
{
    struct history *history = context;
    const struct step *step = note->step;
    history->event_count +=
        note->kind == NOTE_SEND || note->kind == NOTE_RECEIVE || note->kind == NOTE_GIVES;
    if (history->event_count > RACES_MAX_EVENTS || history->out_of_memory)
        return;
    switch (note->kind) {
    case NOTE_SEND:
        add_send(history, step, note->operation);
        break;
    case NOTE_RECEIVE:
        add_receive(history, step, note->operation);
        break;
    case NOTE_PAIR:
        history->receivings.items[note->number].sending = (uint32_t)note->send_number;
        break;
    case NOTE_RECEIVED:
        end_receive(history, note);
        break;
    case NOTE_DELIVERED: /* any other send may be buffered, and then waits for nothing */
        history->sendings.items[note->number].finish = exit_of(history, step);
        break;
    case NOTE_GIVES:
        history_add_edge(history, history->chains[step->stream].entry,
                         meeting_node(history, note->number));
        break;
    case NOTE_TAKES:
        history_add_edge(history, meeting_node(history, note->number), exit_of(history, step));
        break;
    }
}

void history_enter(void *context, const struct step *step, const double *entry_ns)
{
    struct chain *chain = &((struct history *)context)->chains[step->stream];
    *chain = (struct chain){chain->exit ? chain->exit : chain->entry, 0, entry_ns[LINE_BEST]};
}
