#include "analysis/correct/flips.h"

#include "analysis/workers/workers.h"
#include "core/base/array.h"

#include <stdlib.h>

/* How many messages are remembered: by all ranks, and at least and at most by each. */
enum {
    REMEMBERED = 1 << 19,
    LEAST_REMEMBERED = 64,
    MOST_REMEMBERED = 4096,
};

/* A ring of the last that one rank received. */
struct inbox {
    size_t count, capacity;
    struct received {
        struct send_time sent;
        double time_ns;
        uint64_t scope, number;
        uint32_t sender, flags;
        int32_t tag;

        /* Of this one and all before it: the last that won a wildcard, and the last posted. */
        double latest_winner_ns;
        uint64_t highest_number;
    } * items;
};

static void note_flip(struct flips *flips, double time_ns, double seen_ns)
{
    if (flips->found &&
        (seen_ns != flips->seen_ns ? seen_ns > flips->seen_ns : time_ns > flips->time_ns))
        return;
    flips->found = true;
    flips->time_ns = time_ns;
    flips->seen_ns = seen_ns;
}

static void compare(struct flips *flips, const struct received *winner,
                    const struct received *rival)
{
    if ((winner->flags & OPERATION_ANY_SOURCE) && winner->sender != rival->sender &&
        ((winner->flags & OPERATION_ANY_TAG) || winner->tag == rival->tag) &&
        race_is_flipped(winner->sent, rival->sent))
        note_flip(flips, winner->time_ns, later(winner->time_ns, rival->time_ns));
}

/* A message is a rival only of receives that were posted after its sender's last was taken. */
static void look_back(struct flips *flips, const struct inbox *inbox, size_t ring,
                      const struct received *newest)
{
    bool behind_another_tag = false;
    for (size_t back = 1; back <= inbox->count; back++) {
        const struct received *older = &inbox->items[(inbox->count - back) % ring];
        if (back > ring) {
            flips->unchecked = true;
            return;
        }
        if (older->latest_winner_ns <= newest->sent.net_ns + LEAST_LEAD_NS &&
            (older->highest_number < newest->number || !(newest->flags & OPERATION_ANY_SOURCE)))
            return;
        if (older->scope != newest->scope)
            continue;
        if (older->number > newest->number)
            compare(flips, newest, older);
        else if (older->sender == newest->sender && older->tag == newest->tag)
            return;
        else if (older->sender == newest->sender)
            behind_another_tag = true;
        else if (!behind_another_tag || !(older->flags & OPERATION_ANY_TAG))
            compare(flips, older, newest);
    }
}

void flips_add(struct flips *flips, const struct replayed_call *event,
               const struct message *message)
{
    if ((flips->found && step_leave_ns(event->step) > flips->seen_ns) ||
        (!flips->inboxes && (flips->out_of_memory |=
                             !(flips->inboxes = calloc(flips->rank_count, sizeof(struct inbox))))))
        return;
    size_t ring = REMEMBERED / flips->rank_count;
    ring = ring < LEAST_REMEMBERED  ? LEAST_REMEMBERED
           : ring > MOST_REMEMBERED ? MOST_REMEMBERED
                                    : ring;
    struct inbox *inbox = &flips->inboxes[event->step->rank];
    struct received newest = {{message->sent->gross_ns, replayed_sent_ns(message)},
                              step_leave_ns(event->step),
                              message_scope(message),
                              message->receive_number,
                              message->sent->caller.rank,
                              message->receive_flags,
                              message_tag(message),
                              -INFINITY,
                              message->receive_number};
    if (newest.flags & OPERATION_ANY_SOURCE)
        newest.latest_winner_ns = newest.sent.net_ns;
    if (inbox->count) {
        const struct received *last = &inbox->items[(inbox->count - 1) % ring];
        newest.latest_winner_ns = later(newest.latest_winner_ns, last->latest_winner_ns);
        if (last->highest_number > newest.number)
            newest.highest_number = last->highest_number;
    }
    look_back(flips, inbox, ring, &newest);
    if (array_reserve(&inbox->items, &inbox->capacity, inbox->count % ring, sizeof newest))
        inbox->items[inbox->count++ % ring] = newest;
    else
        flips->out_of_memory = true;
}

int flips_share(struct flips *flips, struct workers *workers, struct error *error)
{
    PARCEL_PUT(&workers->common, *flips);
    if (workers_share(workers, error))
        return -1;
    for (uint32_t worker = 0; worker < workers->count; worker++) {
        struct flips other;
        DELIVERY_TAKE(&workers->incoming[worker], other);
        flips->unchecked |= other.unchecked;
        if (other.found)
            note_flip(flips, other.time_ns, other.seen_ns);
    }
    return 0;
}

void flips_clear(struct flips *flips)
{
    for (size_t rank = 0; flips->inboxes && rank < flips->rank_count; rank++)
        free(flips->inboxes[rank].items);
    free(flips->inboxes);
}
