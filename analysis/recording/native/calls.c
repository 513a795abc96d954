/* From a thread's records to its calls, each with four times. */
#include "analysis/recording/native/stream.h"
#include "core/base/array.h"

#include <inttypes.h>

enum {
    LOOP_MAX_SPINS = 64,
    /* A coarse clock makes some gaps shorter than a probe; later gaps repay this many probes. */
    DEBT_PROBES = 8,
};

/* Kept out of line: the record is large, and most calls meet none. */
static __attribute__((noinline)) int take_definition(struct native_stream *stream,
                                                     struct error *error)
{
    struct record record;
    return stream_take_typed(stream, &record, error);
}

/* Reads up to the record that opens the next call, and sums the AFTERs on the way. */
static inline int read_ahead(struct native_stream *stream, double *after_ticks, struct error *error)
{
    int found;
    while ((found = cursor_read(&stream->cursor, &stream->raw, error)) > 0) {
        if (stream->raw.tag == TAG_TYPED) {
            if (take_definition(stream, error))
                return -1;
        } else if (stream->raw.tag == TAG_AFTER) {
            *after_ticks += (double)stream->raw.numbers[0];
        } else if (stream->begun) {
            break;
        }
    }
    stream->held = found > 0;
    stream->ended = !found;
    return found < 0 ? -1 : 0;
}

static inline int look_up(struct native_stream *stream, uint64_t slot, struct operation *operation,
                          struct error *error)
{
    const struct definitions *definitions = &stream->definitions;
    if (slot >= definitions->signature_capacity || !definitions->signatures[slot].defined)
        return cursor_damaged(&stream->cursor, error, "signature %" PRIu64 " was never defined",
                              slot);
    if (stream->retag)
        definitions->signatures[slot].operation.tag ^= (int32_t)stream->retag;
    stream->retag = 0;
    *operation = definitions->signatures[slot].operation;
    return 0;
}

/* The probe's cost between the two timestamps is taken to lie half on each side of the call. */
static inline void place_call(struct native_stream *stream, const struct probe_cost *cost,
                              double enter_ns, double leave_ns, double before_ns, double after_ns,
                              struct call *call)
{
    double half_ns = cost->inside_ns / 2;
    before_ns += cost->before_ns + half_ns + stream->debt_ns;
    after_ns += cost->after_ns;
    call->enter_ns = later(enter_ns + half_ns, stream->free_ns);
    call->probe_enter_ns = later(call->enter_ns - before_ns, stream->free_ns);
    call->leave_ns = later(leave_ns - half_ns, call->enter_ns);
    call->probe_leave_ns = stream->free_ns = later(leave_ns + after_ns, call->leave_ns);
    double owed_ns = before_ns + after_ns + half_ns - call_before_ns(call) - call_after_ns(call);
    double most_ns = DEBT_PROBES * (cost->before_ns + cost->inside_ns + cost->after_ns);
    stream->debt_ns = earlier(later(owed_ns, 0), most_ns);
    call->count = 1;
    call->between_ns = 0;
    call->hooks = (struct hooks){0};
    call->error_ns = cost->error_ns;
}

/* A step's hooks are mostly estimated, so the next step takes what does not fit in this one. */
static void place_hooks(struct native_stream *stream, struct hooks hooks, double free_ns,
                        struct call *call)
{
    call->hooks =
        (struct hooks){hooks.visits, earlier(hooks.tare_ns, call->probe_enter_ns - free_ns)};
    stream->hooks.tare_ns += hooks.tare_ns - call->hooks.tare_ns;
}

static double spin_probes_ns(const struct native_stream *stream, const struct spin *spin)
{
    const struct probe_cost *cost = &stream->cost;
    return (double)spin->probe_ticks * stream->timebase.tick_ns +
           (double)spin->calls * (cost->before_ns + cost->inside_ns + cost->after_ns);
}

static double spin_real_ns(const struct native_stream *stream, const struct spin *spin)
{
    return later((double)spin->inside_ticks * stream->timebase.tick_ns -
                     (double)spin->calls * stream->cost.inside_ns,
                 0);
}

static int give_spin(struct native_stream *stream, struct call *call)
{
    const struct loop_spin *entry = &stream->spins[stream->spins_given++];
    double probes_ns = spin_probes_ns(stream, &entry->spin) * stream->loop_scale;
    double real_ns = spin_real_ns(stream, &entry->spin) * stream->loop_scale;
    double calls = (double)entry->spin.calls;
    *call = (struct call){.operations = &entry->operation,
                          .operation_count = 1,
                          .count = entry->spin.calls,
                          .probe_enter_ns = stream->free_ns,
                          .enter_ns = stream->free_ns + probes_ns / 2,
                          .between_ns = stream->loop_between_ns * calls,
                          .error_ns = stream->cost.error_ns * calls};
    call->leave_ns = call->enter_ns + real_ns + call->between_ns;
    call->probe_leave_ns = call->leave_ns + probes_ns / 2;
    if (stream->spins_given == stream->spin_count)
        call->probe_leave_ns = later(call->probe_leave_ns, stream->loop_end_ns);
    stream->free_ns = call->probe_leave_ns;
    return 1;
}

/* Gathers the spins that overlap. What is left of their span is the program's, between polls. */
static __attribute__((noinline)) int read_loop(struct native_stream *stream, struct call *call,
                                               struct error *error)
{
    uint64_t begin_ticks = UINT64_MAX, end_ticks = 0;
    double after_ticks = 0, busy_ns = 0, calls = 0;
    stream->spin_count = stream->spins_given = 0;
    while (stream->held && stream->raw.tag == TAG_SPIN && stream->spin_count < LOOP_MAX_SPINS) {
        struct spin spin;
        memcpy(&spin, stream->raw.body, sizeof spin);
        if (stream->spin_count && spin.begin_ticks >= end_ticks)
            break;
        if (!array_reserve(&stream->spins, &stream->spin_capacity, stream->spin_count,
                           sizeof *stream->spins))
            return error_set(error, "out of memory");
        struct loop_spin *entry = &stream->spins[stream->spin_count++];
        spin.calls += !spin.calls;
        entry->spin = spin;
        if (look_up(stream, spin.signature, &entry->operation, error))
            return -1;
        begin_ticks = spin.begin_ticks < begin_ticks ? spin.begin_ticks : begin_ticks;
        end_ticks = spin.end_ticks > end_ticks ? spin.end_ticks : end_ticks;
        stream->clock_ticks = end_ticks;
        if (read_ahead(stream, &after_ticks, error))
            return -1;
    }
    for (size_t index = 0; index < stream->spin_count; index++) {
        const struct spin *spin = &stream->spins[index].spin;
        busy_ns += spin_probes_ns(stream, spin) + spin_real_ns(stream, spin);
        calls += (double)spin->calls;
    }
    const struct timebase *base = &stream->timebase;
    stream->free_ns =
        later(stream->free_ns, timebase_ns(base, begin_ticks) - stream->cost.before_ns);
    double end_ns = timebase_ns(base, end_ticks) + stream->cost.after_ns;
    double span_ns = later(end_ns - stream->free_ns, 0);
    stream->loop_end_ns = end_ns + after_ticks * base->tick_ns;
    stream->loop_scale = busy_ns > span_ns ? span_ns / busy_ns : 1;
    stream->loop_between_ns = later(span_ns - busy_ns, 0) / calls;
    return give_spin(stream, call);
}

static int read_parts(struct native_stream *stream, size_t *count, double *before_ticks,
                      struct error *error)
{
    while (stream->held && stream->raw.tag != TAG_CALL && stream->raw.tag != TAG_SPIN) {
        if (stream->raw.tag == TAG_BEFORE) {
            *before_ticks += (double)stream->raw.numbers[0];
        } else if (stream->raw.tag == TAG_RETAG) {
            stream->retag = (uint32_t)stream->raw.numbers[0];
        } else {
            if (*count > RECORDING_MAX_PARTS)
                return cursor_refuse(&stream->cursor, error,
                                     "the limit is %d requests in one call; record with -m "
                                     "profile, or wait for fewer at a time",
                                     RECORDING_MAX_PARTS);
            if (*count >= stream->operation_capacity &&
                !array_reserve(&stream->operations, &stream->operation_capacity, *count,
                               sizeof *stream->operations))
                return error_set(error, "out of memory");
            if (look_up(stream, stream->raw.numbers[0], &stream->operations[(*count)++], error))
                return -1;
        }
        /* A flush between a call's parts still came after the call. */
        double stray_ticks = 0;
        if (read_ahead(stream, &stray_ticks, error))
            return -1;
        *before_ticks += stray_ticks;
    }
    return 0;
}

static __attribute__((noinline)) int read_any_call(struct native_stream *stream, struct call *call,
                                                   struct error *error)
{
    if (stream->spins_given < stream->spin_count)
        return give_spin(stream, call);
    size_t count = 1;
    double before_ticks = 0, after_ticks = 0;
    if (!stream->held && !stream->ended && read_ahead(stream, &before_ticks, error))
        return -1;
    if (stream->raw.tag != TAG_CALL && read_parts(stream, &count, &before_ticks, error))
        return -1;
    if (!stream->held) {
        stream->base.last_hooks = stream->hooks;
        return 0;
    }
    if (stream->raw.tag == TAG_SPIN)
        return read_loop(stream, call, error);

    const uint64_t *numbers = stream->raw.numbers;
    if (look_up(stream, numbers[0], stream->operations, error))
        return -1;
    const struct timebase *timebase = &stream->timebase;
    double enter_ns = timebase_ns(timebase, stream->clock_ticks += numbers[1]);
    double leave_ns = timebase_ns(timebase, stream->clock_ticks += numbers[2]);
    struct probe_cost cost = stream->cost;
    struct hooks hooks = stream->hooks;
    double free_ns = stream->free_ns;
    stream->hooks = (struct hooks){0};
    if (read_ahead(stream, &after_ticks, error))
        return -1;
    place_call(stream, &cost, enter_ns, leave_ns, before_ticks * timebase->tick_ns,
               after_ticks * timebase->tick_ns, call);
    place_hooks(stream, hooks, free_ns, call);
    call->operations = stream->operations;
    call->operation_count = count;
    stream->base.position_bytes = stream->cursor.read_bytes;
    return 1;
}

/* Mostly a call has no parts, and a short one follows. Nothing can then define its slot anew. */
int native_next_call(struct stream *base, struct call *call, struct error *error)
{
    struct native_stream *stream = (struct native_stream *)base;
    const struct definitions *definitions = &stream->definitions;
    const uint64_t *numbers = stream->raw.numbers;
    if (!stream->held || stream->raw.tag != TAG_CALL || stream->spins_given < stream->spin_count ||
        stream->hooks.tare_ns + stream->hooks.visits > 0 ||
        !cursor_has_short_call(&stream->cursor) || numbers[0] >= definitions->signature_capacity ||
        !definitions->signatures[numbers[0]].defined)
        return read_any_call(stream, call, error);
    call->operations = &definitions->signatures[numbers[0]].operation;
    call->operation_count = 1;
    double enter_ns = timebase_ns(&stream->timebase, stream->clock_ticks += numbers[1]);
    double leave_ns = timebase_ns(&stream->timebase, stream->clock_ticks += numbers[2]);
    cursor_take_short_call(&stream->cursor, &stream->raw);
    place_call(stream, &stream->cost, enter_ns, leave_ns, 0, 0, call);
    base->position_bytes = stream->cursor.read_bytes;
    return 1;
}
