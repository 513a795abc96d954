#include "monitor/strategies/tally.h"

#include "monitor/engine/calibrate.h"

struct tally_counters *tally_add_row(struct tallier *tallier, struct record *record)
{
    thread_stall(tallier->lane.thread);
    if (record->tally.function != TALLY_OUTSIDE_MPI)
        stream_define_function(&tallier->lane.stream, (enum function)record->tally.function);
    record->type = RECORD_TALLY;
    record->tally.counters = (struct tally_counters){.least_ticks = UINT64_MAX};
    return (struct tally_counters *)stream_write(&tallier->lane.stream, record) - 1;
}

struct tally_counters *tally_function_row(struct tallier *tallier, unsigned function)
{
    if (function < FUNCTION_COUNT && tallier->by_function[function])
        return tallier->by_function[function];
    struct record record = {.tally = {.function = function, .peer = PEER_NONE}};
    struct tally_counters *row = tally_add_row(tallier, &record);
    if (function < FUNCTION_COUNT)
        tallier->by_function[function] = row;
    return row;
}

void tally_count(struct tallier *tallier, struct tally_counters *row, const struct call *call)
{
    bool is_due = tally_is_due(row);
    tallier->current = row;
    row->calls++;
    row->probe_ticks += call->before_ticks;
    if (is_due)
        calibrate(&tallier->lane, CALIBRATE_BRIEFLY);
}

static void note_spread(struct tally_counters *row, uint64_t ticks)
{
    row->histogram[tally_bin(ticks < TALLY_LAST_BIN_TICKS ? ticks | 1 : TALLY_LAST_BIN_TICKS)]++;
    if (ticks < row->least_ticks)
        row->least_ticks = ticks;
    if (ticks > row->most_ticks)
        row->most_ticks = ticks;
}

void tally_time(struct tallier *tallier, struct tally_counters *row, uint64_t ticks,
                uint64_t before_ticks)
{
    row->ticks += ticks;
    tallier->is_timed = monitor.weighed;
    tallier->timed_ticks = before_ticks + ticks;
    if (!monitor.weighed)
        note_spread(row, ticks);
}

void tally_settle(struct lane *lane, uint64_t after_ticks)
{
    struct tallier *tallier = (struct tallier *)lane;
    if (tallier->is_timed)
        note_spread(tallier->current, tallier->timed_ticks + after_ticks);
    tallier->is_timed = false;
    tallier->current->probe_ticks += after_ticks;
}
