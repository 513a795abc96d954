#include "monitor/strategies/polls.h"

#include "monitor/engine/monitor.h"

/* A spin keeps only the mean gap, in which work between bursts of polls would not show. */
enum {
    LONGEST_GAP_NS = 2000,
    BURST_GAP_NS = 250,
    BURST_POLLS = 4,
};

static bool follows_closely(struct polls *polls, uint64_t begin_ticks)
{
    double gap_ticks = (double)ticks_between(polls->probe_end_ticks, begin_ticks);
    double burst_ticks = BURST_GAP_NS * monitor.ticks_per_ns;
    if (gap_ticks < burst_ticks) {
        polls->burst_polls++;
        polls->burst_gap_ticks = gap_ticks;
        return true;
    }
    /* A gap holds some of the probe too, so a slow one would end bursts by its jitter alone. */
    bool ends_burst =
        polls->burst_polls >= BURST_POLLS && gap_ticks >= polls->burst_gap_ticks + burst_ticks;
    polls->burst_polls = 1;
    return !ends_burst && gap_ticks < LONGEST_GAP_NS * monitor.ticks_per_ns;
}

static uint64_t position(const struct stream *stream)
{
    return (uint64_t)stream->next_header.sequence << 32 | stream_used_bytes(stream);
}

static struct spin *find_spin(struct polls *polls, struct stream *stream, uint16_t slot,
                              uint64_t begin_ticks)
{
    for (size_t index = 0; index < polls->spin_count; index++)
        if (polls->spins[index]->signature == slot)
            return polls->spins[index];
    if (polls->spin_count == POLLS_MAX_SPINS)
        return NULL;
    struct spin *spin = (struct spin *)(stream->cursor + 1);
    *spin = (struct spin){.signature = slot, .begin_ticks = begin_ticks};
    return polls->spins[polls->spin_count++] = spin;
}

bool polls_fold(struct polls *polls, struct stream *stream, uint16_t slot, const struct call *call,
                uint64_t hook_ticks)
{
    uint64_t begin_ticks = call->enter_ticks - call->before_ticks;
    uint64_t gap_ticks = ticks_between(polls->probe_end_ticks, begin_ticks);
    begin_ticks -= hook_ticks < gap_ticks ? hook_ticks : gap_ticks;
    polls->last_was_empty = call->operation.flags & OPERATION_EMPTY;
    polls->last_spin = NULL;
    if (polls->last_was_empty && polls->loop_end == position(stream) &&
        begin_ticks >= stream->clock_ticks && call->leave_ticks >= call->enter_ticks &&
        follows_closely(polls, begin_ticks))
        polls->last_spin = find_spin(polls, stream, slot, begin_ticks);
    struct spin *spin = polls->last_spin;
    if (!spin) {
        polls->spin_count = 0;
        return false;
    }
    stream->clock_ticks = spin->end_ticks = call->leave_ticks;
    spin->inside_ticks += call->leave_ticks - call->enter_ticks;
    spin->probe_ticks += call->enter_ticks - begin_ticks;
    if (spin->calls++ == 0) {
        tag_commit(stream->cursor, TAG_SPIN);
        stream->cursor += 1 + sizeof *spin;
    }
    return true;
}

bool polls_fold_after(struct polls *polls, struct stream *stream, uint64_t after_ticks)
{
    struct spin *spin = polls->last_spin;
    if (!spin)
        return false;
    stream->clock_ticks = spin->end_ticks += after_ticks;
    spin->probe_ticks += after_ticks;
    return true;
}

void polls_mark(struct polls *polls, const struct stream *stream, uint64_t probe_end_ticks)
{
    polls->loop_end = polls->last_was_empty ? position(stream) : 0;
    polls->probe_end_ticks = probe_end_ticks;
}
