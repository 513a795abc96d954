#include "analysis/explain/delays.h"

#include "core/base/array.h"

#include <stdlib.h>

enum {
    REMEMBERED = 2048, /* a longer time between meetings is judged by its end */
};

struct history {
    struct memory {
        const struct code *code;
        struct amount amount;
        double end_ns;
    } * ring;
    size_t count, capacity;
    double level_ns;     /* with all members of a collective */
    double forgotten_ns; /* nothing is known up to then */
};

bool delays_open(struct delays *delays)
{
    size_t count = delays->recording->stream_count;
    if (!(delays->histories = calloc(count + 1, sizeof *delays->histories)))
        return false;
    for (size_t index = 0; index < count; index++) {
        const struct rank_info *rank =
            &delays->recording->ranks[delays->recording->streams[index].rank];
        delays->histories[index].level_ns = delays->histories[index].forgotten_ns =
            rank->start.leave_ns;
    }
    return true;
}

void delays_close(struct delays *delays)
{
    for (size_t index = 0; delays->histories && index < delays->recording->stream_count; index++)
        free(delays->histories[index].ring);
    free(delays->histories);
    map_clear(&delays->levels, free);
    map_clear(&delays->sums, free);
}

bool delays_remember(struct delays *delays, uint32_t stream, const struct code *code,
                     struct amount amount, double end_ns)
{
    struct history *history = &delays->histories[stream];
    size_t at = history->count % REMEMBERED;
    if (!array_reserve(&history->ring, &history->capacity, at, sizeof *history->ring))
        return false;
    if (history->count++ >= REMEMBERED)
        history->forgotten_ns = history->ring[at].end_ns;
    history->ring[at] = (struct memory){code, amount, end_ns};
    return true;
}

static bool add(struct delays *delays, const struct wait_sums *wait, bool is_late,
                const struct memory *memory)
{
    struct map_key key = {(uintptr_t)wait, (uintptr_t)memory->code, 0};
    struct delay *delay = map_obtain(&delays->sums, key, sizeof *delay);
    if (!delay)
        return false;
    delay->wait = wait;
    delay->code = memory->code;
    amount_add(is_late ? &delay->late : &delay->waiting, memory->amount, 1);
    return true;
}

static bool add_side(struct delays *delays, const struct wait_sums *wait, bool is_late,
                     const struct history *history, double from_ns, double to_ns)
{
    size_t oldest = history->count > REMEMBERED ? history->count - REMEMBERED : 0;
    for (size_t at = history->count; at-- > oldest;) {
        const struct memory *memory = &history->ring[at % REMEMBERED];
        if (memory->end_ns <= from_ns)
            break;
        if (memory->end_ns <= to_ns && !add(delays, wait, is_late, memory))
            return false;
    }
    return add(delays, wait, is_late, &(struct memory){.amount.ns = to_ns - from_ns});
}

/* Of a collective only the late rank is known, and its first thread stands for it. */
static uint32_t late_stream(const struct delays *delays, const struct replayed_call *event)
{
    uint32_t stream = event->net_cause->cause->stream;
    return stream != JOINED
               ? stream
               : (uint32_t)delays->recording->ranks[event->net_caller->rank].first_stream;
}

bool delays_compare(struct delays *delays, const struct replayed_call *event,
                    const struct wait_sums *wait)
{
    uint32_t stream = event->step->stream;
    struct history *own = &delays->histories[stream];
    double entry_ns = event->entry_ns[LINE_BEST], needed_ns = event->needed_ns[LINE_BEST];
    double from_ns = own->level_ns;
    bool is_collective = event->net_cause->kind == WAIT_COLLECTIVE;
    if (is_collective && (wait || event->call->operations->action == ACTION_ALL_TO_ALL))
        own->level_ns = later(entry_ns, needed_ns);
    if (!wait)
        return true;
    uint32_t other = late_stream(delays, event);
    const struct history *late = &delays->histories[other];
    struct map_key pair = {stream < other ? stream : other, stream < other ? other : stream, 0};
    double *level_ns = is_collective ? map_get(&delays->levels, pair)
                                     : map_obtain(&delays->levels, pair, sizeof *level_ns);
    if (level_ns) {
        from_ns = later(from_ns, *level_ns);
        *level_ns = needed_ns;
    }
    from_ns = earlier(later(from_ns, later(own->forgotten_ns, late->forgotten_ns)), entry_ns);
    return (level_ns || is_collective) && add_side(delays, wait, true, late, from_ns, needed_ns) &&
           add_side(delays, wait, false, own, from_ns, entry_ns);
}
