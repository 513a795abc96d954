/*
 * The replay keeps the time from one probe's exit to the next one's entry as the program's work.
 * So a view of the recording that reports an entry later than it was adds that much work there,
 * while the real calls, which say who waited for whom, stay where they were.
 */
#include "analysis/predict/laden.h"

#include "analysis/recording/format.h"
#include "analysis/replay/engine.h"

#include <stdlib.h>

struct laden {
    struct recording *recording;
    struct tariff *tariff;
};

struct laden_stream {
    struct stream base;
    struct stream *inner;
    struct call_sorter sorter;
    double free_ns; /* when the last call's probe ended */
    double owed_ns; /* probes that have not been put on yet */

    /* A loop's polls cost their probes if it is work, but only end later if it is a wait. */
    bool polling;
    struct poll_loop loop;
    double polls_ns;

    /* A call that has been read, and follows a filler. */
    enum {
        HELD_NOTHING_YET,
        HELD_NOTHING,
        HELD_UNLADEN,
        HELD_LADEN,
    } holding;
    struct call held;
    struct operation filler;
};

static struct stream *open_stream(struct recording *view, size_t index, struct error *error)
{
    const struct laden *laden = view->source;
    struct laden_stream *stream = calloc(1, sizeof *stream);
    if (!stream) {
        error_format(error, "out of memory");
        return NULL;
    }
    stream->base.recording = view;
    stream->sorter = (struct call_sorter){laden->recording, .rank = view->streams[index].rank};
    stream->free_ns = view->ranks[stream->sorter.rank].start.leave_ns;
    stream->filler = (struct operation){.peer = PEER_NONE, .partner = PEER_NONE};
    stream->inner = stream_open(laden->recording, index, error);
    if (stream->inner)
        return &stream->base;
    free(stream);
    return NULL;
}

static void close_stream(struct stream *stream)
{
    stream_close(((struct laden_stream *)stream)->inner);
    free(stream);
}

static double take_owed_ns(struct laden_stream *stream)
{
    double owed_ns = stream->owed_ns + stream->polls_ns;
    stream->owed_ns = stream->polls_ns = 0;
    return owed_ns;
}

/* A local call of no length, for probes with no call to go with: polls are timed as a whole. */
static int give_filler(struct laden_stream *stream, double at_ns, struct call *call)
{
    *call = (struct call){.operations = &stream->filler,
                          .operation_count = 1,
                          .count = 1,
                          .probe_enter_ns = at_ns + take_owed_ns(stream),
                          .enter_ns = at_ns,
                          .leave_ns = at_ns,
                          .probe_leave_ns = at_ns};
    return 1;
}

static void note_polls(struct laden_stream *stream, const struct call *call, bool continues)
{
    if (!continues) {
        stream->loop.begin_ns = call->probe_enter_ns;
        stream->loop.polls = 0;
    }
    stream->loop.polls += call->count;
    stream->loop.end_ns = call->probe_leave_ns;
}

static void put_probe_on(struct laden_stream *stream, struct call *call)
{
    const struct laden *laden = stream->base.recording->source;
    double calls = (double)call->count;
    double gap_ns = (call->probe_enter_ns - stream->free_ns + call->between_ns) / calls;
    struct price price = tariff_price(laden->tariff, call_sorter_next(&stream->sorter, call),
                                      coldness_after(gap_ns, laden->tariff->line));
    double probe_ns = price.before_ns + price.after_ns;
    uint32_t flags = call->operations->flags;
    bool empty = (flags & OPERATION_EMPTY) || call->count > 1;
    bool continues = stream->polling && (empty || (flags & OPERATION_POLL)) &&
                     polling_continues(&stream->loop, call);
    stream->free_ns = call->probe_leave_ns;
    stream->polling = empty;
    if (empty)
        note_polls(stream, call, continues);

    if (continues && empty) {
        stream->polls_ns += calls * probe_ns;
    } else if (continues) {
        /* The message came, on average, halfway through a probe. */
        stream->polls_ns = 0;
        stream->owed_ns = probe_ns / 2 + price.after_ns;
    } else if (empty) {
        stream->holding = HELD_LADEN;
        stream->held = *call;
        stream->owed_ns += price.before_ns;
        give_filler(stream, call->probe_enter_ns, call);
        stream->polls_ns = calls * probe_ns - price.before_ns;
    } else {
        call->probe_enter_ns += take_owed_ns(stream) + price.before_ns;
        stream->owed_ns = price.after_ns;
    }
}

static int next_call(struct stream *base, struct call *call, struct error *error)
{
    struct laden_stream *stream = (struct laden_stream *)base;
    if (stream->holding >= HELD_UNLADEN) {
        bool unladen = stream->holding == HELD_UNLADEN;
        stream->holding = HELD_NOTHING;
        *call = stream->held;
        if (unladen)
            put_probe_on(stream, call);
        return 1;
    }
    int found = stream_next_call(stream->inner, call, error);
    if (!found && stream->owed_ns + stream->polls_ns > 0)
        return give_filler(stream, stream->free_ns, call);
    if (found <= 0)
        return found;
    if (stream->holding == HELD_NOTHING) {
        put_probe_on(stream, call);
        return 1;
    }
    /* The first entry says when the thread starts, so it must stay where it is. */
    stream->holding = HELD_UNLADEN;
    stream->held = *call;
    stream->filler.function = call->operations->function;
    return give_filler(stream, call->probe_enter_ns, call);
}

static const struct recording_format laden_format = {
    .open_stream = open_stream,
    .close_stream = close_stream,
    .next_call = next_call,
};

int laden_replay(struct recording *recording, const struct table *table, struct tariff *tariff,
                 double *run_ns, struct error *error)
{
    struct laden laden = {recording, tariff};
    struct recording view = *recording;
    view.format = &laden_format;
    view.source = &laden;
    struct replay_counts counts;
    struct replayed_rank *ranks = calloc(recording->rank_count, sizeof *ranks);
    int result = ranks ? replay_run(&view, table, NULL, ranks, &counts, error)
                       : error_set(error, "out of memory");
    if (!result) {
        struct replayed_span span = replay_span(ranks, recording->rank_count);
        *run_ns = span.net_end_ns[LINE_BEST] - span.start_ns;
    }
    free(ranks);
    return result;
}
