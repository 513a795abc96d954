#include "core/base/records.h"

#include "core/base/encoding.h"
#include "core/base/outcomes.h"

/* One description of each record serves both directions. */
struct codec {
    bool writing;
    uint8_t *out;
    const uint8_t *in, *end;
    bool damaged;
};

static void number(struct codec *codec, uint64_t *value)
{
    if (codec->writing) {
        codec->out = varint_put(codec->out, *value);
        return;
    }
    const uint8_t *next = varint_get(codec->in, codec->end, value);
    codec->damaged |= !next;
    codec->in = next ? next : codec->end;
}

static void number_below(struct codec *codec, uint64_t *value, uint64_t bound)
{
    number(codec, value);
    if (!codec->writing && *value >= bound) {
        codec->damaged = true;
        *value = 0;
    }
}

/* Zigzag: small negative numbers stay short. All of ours fit an int. */
static void signed_number(struct codec *codec, int64_t *value)
{
    uint64_t folded = codec->writing ? (uint64_t)*value << 1 ^ (*value < 0 ? UINT64_MAX : 0) : 0;
    number_below(codec, &folded, (uint64_t)UINT32_MAX + 1);
    if (!codec->writing)
        *value = (int64_t)(folded >> 1) ^ -(int64_t)(folded & 1);
}

static void text(struct codec *codec, struct text *value, size_t most_bytes)
{
    if (codec->writing) {
        size_t length = value->length < most_bytes ? value->length : most_bytes;
        codec->out = varint_put(codec->out, length);
        if (length)
            codec->out = mempcpy(codec->out, value->bytes, length);
        return;
    }
    uint64_t length = 0;
    number(codec, &length);
    if (length > (size_t)(codec->end - codec->in)) {
        codec->damaged = true;
        length = 0;
    }
    *value = (struct text){(const char *)codec->in, length};
    codec->in += length;
}

static void stack(struct codec *codec, struct call_stack *value)
{
    number_below(codec, &value->depth, STACK_MAX_FRAMES + 1);
    for (size_t frame = 0; frame < value->depth; frame++)
        number(codec, &value->frames[frame]);
}

static void process(struct codec *codec, struct process_record *value)
{
    number(codec, &value->run_id);
    number_below(codec, &value->world_size, (uint64_t)INT32_MAX + 1);
    number(codec, &value->flags);
    number(codec, &value->unix_time_s);
    text(codec, &value->monitor, 4000);
    text(codec, &value->label, 256);
    text(codec, &value->host, 256);
    text(codec, &value->boot_id, 64);
    text(codec, &value->processor, 128);
    text(codec, &value->clock, 32);
    text(codec, &value->mpi_library, 256);
    text(codec, &value->command, 768);
    text(codec, &value->file_system, 32);
}

static void module(struct codec *codec, struct module_record *value)
{
    number(codec, &value->bias);
    number(codec, &value->start);
    number(codec, &value->end);
    text(codec, &value->path, 4096);
    text(codec, &value->build_id, 64);
}

static void lifecycle(struct codec *codec, struct lifecycle_record *value)
{
    text(codec, &value->function, 128);
    number(codec, &value->enter_ticks);
    number(codec, &value->leave_ticks);
    number(codec, &value->real_ticks);
}

static void sampling(struct codec *codec, struct sampling_record *value)
{
    number(codec, &value->period_ns);
    number(codec, &value->cost_ns);
    number(codec, &value->cost_error_ns);
    text(codec, &value->refusal, 256);
    number(codec, &value->watched_ns);
    number(codec, &value->opener_ns);
    number(codec, &value->unwatched_ns);
    number(codec, &value->moving_ns);
    number(codec, &value->lost);
}

static void scope(struct codec *codec, struct scope_record *value)
{
    number_below(codec, &value->slot, SCOPE_SLOTS);
    number(codec, &value->identity);
    number_below(codec, &value->rank, INT32_MAX);
    number_below(codec, &value->local_count, INT32_MAX);
    number_below(codec, &value->remote_count, INT32_MAX);
    number_below(codec, &value->source_count, INT32_MAX);
}

static void members(struct codec *codec, struct members_record *value)
{
    number_below(codec, &value->list, MEMBERS_SOURCES + 1);
    number_below(codec, &value->run_count, MEMBERS_MAX_RUNS + 1);
    for (struct member_run *run = value->runs; run < value->runs + value->run_count; run++) {
        signed_number(codec, &run->first);
        signed_number(codec, &run->stride);
        number_below(codec, &run->count, INT32_MAX);
    }
}

static void signature(struct codec *codec, struct signature_record *value)
{
    number_below(codec, &value->slot, SIGNATURE_SLOTS);
    number_below(codec, &value->function, FUNCTION_SLOTS);
    number_below(codec, &value->action, 256);
    number(codec, &value->flags);
    number_below(codec, &value->scope, SCOPE_SLOTS);
    signed_number(codec, &value->peer);
    signed_number(codec, &value->tag);
    number(codec, &value->bytes);
    number(codec, &value->handle);
    stack(codec, &value->stack);
    number_below(codec, &value->position, INT32_MAX);
}

/* Words that end the record, aligned so that the writer can update them in place. */
static void words(struct codec *codec, void *value, size_t size_bytes)
{
    if (codec->writing) {
        while ((uintptr_t)codec->out % sizeof(uint64_t))
            *codec->out++ = 0;
        codec->out = mempcpy(codec->out, value, size_bytes);
    } else if ((size_t)(codec->end - codec->in) >= size_bytes) {
        memcpy(value, codec->end - size_bytes, size_bytes);
    } else {
        codec->damaged = true;
    }
}

static void tally(struct codec *codec, struct tally_record *value)
{
    number_below(codec, &value->function, FUNCTION_SLOTS);
    number_below(codec, &value->action, 256);
    signed_number(codec, &value->peer);
    stack(codec, &value->stack);
    words(codec, &value->counters, sizeof value->counters);
}

static void event(struct codec *codec, struct event_record *value)
{
    text(codec, &value->name, 128);
    number_below(codec, &value->place, COUNTERS_MAX_EVENTS + 1);
    for (size_t share = 0; share < SHARE_COUNT; share++) {
        number(codec, &value->probe_milli[share]);
        number(codec, &value->error_milli[share]);
    }
}

static void region(struct codec *codec, struct region_record *value)
{
    number(codec, &value->parent);
    number(codec, &value->home);
    number(codec, &value->flags);
    number(codec, &value->address);
    text(codec, &value->name, 1536);
    text(codec, &value->file, 768);
    number_below(codec, &value->line, (uint64_t)UINT32_MAX + 1);
    words(codec, &value->counters, sizeof value->counters);
}

static void body(struct codec *codec, struct record *record)
{
    switch (record->type) {
    case RECORD_PROCESS:
        process(codec, &record->process);
        break;
    case RECORD_RATE:
        number(codec, &record->rate.ticks_per_s);
        break;
    case RECORD_CLOCK_SYNC:
        number(codec, &record->clock_sync.local_ticks);
        number(codec, &record->clock_sync.root_ticks);
        number(codec, &record->clock_sync.error_ticks);
        break;
    case RECORD_MODULE:
        module(codec, &record->module);
        break;
    case RECORD_STARTED:
    case RECORD_STOPPING:
    case RECORD_STOPPED:
        lifecycle(codec, &record->lifecycle);
        break;
    case RECORD_CORES:
        text(codec, &record->cores.affinity, AFFINITY_MAX_BYTES);
        number(codec, &record->cores.watched_ns);
        number(codec, &record->cores.waited_ns);
        break;
    case RECORD_OUTSIDERS:
        text(codec, &record->outsiders, 128);
        break;
    case RECORD_GAUGE:
        number(codec, &record->gauge.calls);
        number(codec, &record->gauge.timed_ticks);
        number(codec, &record->gauge.calibrated_ticks);
        break;
    case RECORD_SAMPLING:
        sampling(codec, &record->sampling);
        break;
    case RECORD_SAMPLE:
        number(codec, &record->sample.ticks);
        number(codec, &record->sample.address);
        break;
    case RECORD_BEGIN:
        number(codec, &record->begin.detail);
        number(codec, &record->begin.flags);
        number(codec, &record->begin.ticks);
        break;
    case RECORD_FUNCTION:
        number_below(codec, &record->function.number, FUNCTION_SLOTS);
        number(codec, &record->function.function_class);
        text(codec, &record->function.name, 128);
        break;
    case RECORD_SCOPE:
        scope(codec, &record->scope);
        break;
    case RECORD_MEMBERS:
        members(codec, &record->members);
        break;
    case RECORD_SIGNATURE:
        signature(codec, &record->signature);
        break;
    case RECORD_CALIBRATION:
        number(codec, &record->calibration.before_milliticks);
        number(codec, &record->calibration.inside_milliticks);
        number(codec, &record->calibration.after_milliticks);
        number(codec, &record->calibration.error_milliticks);
        break;
    case RECORD_STALL:
        number(codec, &record->stall.cause);
        number(codec, &record->stall.ticks);
        break;
    case RECORD_TALLY:
        tally(codec, &record->tally);
        break;
    case RECORD_OUTCOMES:
        text(codec, &record->outcomes, OUTCOMES_BLOCK_BYTES);
        break;
    case RECORD_EVENT:
        event(codec, &record->event);
        break;
    case RECORD_COUNTS:
        number_below(codec, &record->counts.function, FUNCTION_SLOTS);
        words(codec, &record->counts.counts, sizeof record->counts.counts);
        break;
    case RECORD_HOOKS:
        words(codec, &record->hooks, sizeof record->hooks);
        break;
    case RECORD_UNWEIGHED:
        text(codec, &record->unweighed, 256);
        break;
    case RECORD_STEP:
        number(codec, &record->step.visits);
        number(codec, &record->step.ticks);
        break;
    case RECORD_SLICES:
        number_below(codec, &record->slices.thread, UINT32_MAX);
        number_below(codec, &record->slices.path, UINT32_MAX);
        number_below(codec, &record->slices.count, UINT32_MAX);
        number(codec, &record->slices.ticks);
        break;
    case RECORD_REGION:
        region(codec, &record->region);
        break;
    default:
        break;
    }
}

struct text text_of(const char *string)
{
    return (struct text){string, strlen(string)};
}

uint8_t *record_encode(uint8_t at[RECORD_MAX_BYTES], const struct record *record)
{
    /* The length always takes two bytes, so that the body can be written in place. */
    uint8_t *length_at = varint_put(at + 1, record->type);
    struct codec codec = {.writing = true, .out = length_at + 2};
    body(&codec, (struct record *)record);
    size_t length = (size_t)(codec.out - length_at - 2);
    length_at[0] = (uint8_t)(length | 0x80);
    length_at[1] = (uint8_t)(length >> 7);
    tag_commit(at, TAG_TYPED);
    return codec.out;
}

bool record_decode(const uint8_t *bytes, size_t length, struct record *record)
{
    struct codec codec = {.in = bytes, .end = bytes + length};
    body(&codec, record);
    return !codec.damaged;
}

size_t members_fill(struct members_record *record, const int *ranks, size_t count)
{
    size_t taken = 0;
    for (record->run_count = 0; taken < count && record->run_count < MEMBERS_MAX_RUNS;) {
        struct member_run *run = &record->runs[record->run_count++];
        *run = (struct member_run){.first = ranks[taken]};
        if (taken + 1 < count)
            run->stride = ranks[taken + 1] - run->first;
        for (; taken < count && ranks[taken] == run->first + (int64_t)run->count * run->stride;
             taken++)
            run->count++;
    }
    return taken;
}
