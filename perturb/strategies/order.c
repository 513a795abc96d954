#include "perturb/strategies/order.h"

#include "core/base/encoding.h"
#include "perturb/strategies/intercept.h"

bool order_is_on;

/* One list for the process, in the stream of the thread that started MPI. */
static struct {
    struct stream *stream;
    uint8_t *cursor, *limit;
    uint64_t next_ordinal, misses;
    unsigned flags;
} list;

static void configure(struct layer *layer)
{
    layer->detail = DETAIL_ORDER;
    layer->sink = &map_sink;
    intercept_install();
}

static void attach(struct lane *lane)
{
    if (list.stream || lane->thread->is_rehearsal)
        return;
    list.stream = &lane->stream;
    order_is_on = true;
    if (monitor.bypasses_c)
        monitor_fault("this MPI's Fortran binding does not pass through C, which order needs");
}

static void open_block(void)
{
    static const char zeros[OUTCOMES_BLOCK_BYTES];
    uint8_t *end = stream_write(
        list.stream, &(struct record){RECORD_OUTCOMES, .outcomes = {zeros, sizeof zeros}});
    list.cursor = end - OUTCOMES_BLOCK_BYTES;
    list.limit = end - VARINT_MAX_BYTES;
}

INLINE void put(enum outcome_kind kind, uint64_t value)
{
    if (UNLIKELY(list.cursor >= list.limit))
        open_block();
    list.cursor = varint_put(list.cursor, outcome_encode((struct outcome){kind, value}));
}

INLINE void put_misses(void)
{
    if (list.misses)
        put(OUTCOME_MISSES, list.misses);
    list.misses = 0;
}

void order_note_source(uint64_t ordinal, int source)
{
    if (!order_is_on || source < 0)
        return;
    if (UNLIKELY(ordinal != list.next_ordinal))
        put(OUTCOME_JUMP, ordinal > list.next_ordinal ? 2 * (ordinal - list.next_ordinal)
                                                      : 2 * (list.next_ordinal - ordinal) - 1);
    put(OUTCOME_SOURCE, (uint64_t)source);
    list.next_ordinal = ordinal + 1;
}

void order_note_poll(bool found)
{
    list.misses += !found;
    if (order_is_on && found) {
        put_misses();
        put(OUTCOME_HIT, 0);
    }
}

void order_note_index(int index, bool is_last)
{
    if (!order_is_on)
        return;
    put_misses();
    put(is_last ? OUTCOME_LAST_INDEX : OUTCOME_INDEX, (uint64_t)index);
}

void order_note_flags(enum outcome_flags flags)
{
    if (order_is_on && flags & ~list.flags)
        put(OUTCOME_FLAGS, list.flags |= flags);
}

static void detach(struct lane *lane)
{
    if (list.stream != &lane->stream)
        return;
    put_misses();
    /* The last wildcard receives may have been cancelled, and a jump past them says how many. */
    uint64_t posted = intercept_wildcards_posted();
    if (posted > list.next_ordinal)
        put(OUTCOME_JUMP, 2 * (posted - list.next_ordinal));
    order_is_on = false;
}

const struct strategy order_strategy = {
    .state_bytes = sizeof(struct lane), .configure = configure, .attach = attach, .detach = detach};
