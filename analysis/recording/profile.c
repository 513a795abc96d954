#include "analysis/recording/profile.h"

#include "analysis/recording/activity.h"
#include "analysis/stats/stats.h"
#include "core/base/array.h"

#include <fnmatch.h>
#include <stdlib.h>

enum {
    CALLS_BETWEEN_REPORTS = 1 << 16,
};

struct builder {
    struct recording *recording;
    struct profile *profile;
    unsigned keys;
    double *ends_ns; /* of each rank's last call */
    void (*progress)(void *context, double done);
    void *context;
    struct error *error;
};

unsigned profile_keys_kept(const struct recording *recording)
{
    uint32_t flags = recording->stream_count ? recording->streams->flags : 0;
    if (recording->detail == DETAIL_TRACE)
        flags = (recording->foreign ? 0 : BEGIN_BY_SITE) | BEGIN_BY_PEER;
    return (flags & BEGIN_BY_SITE ? PROFILE_BY_SITE : 0U) |
           (flags & BEGIN_BY_PEER ? PROFILE_BY_PEER : 0U);
}

static struct profile_row *find_row(struct profile *profile, unsigned keys, uint32_t rank,
                                    uint32_t function, uint32_t site, int32_t partner)
{
    rank = keys & PROFILE_BY_RANK ? rank : 0;
    site = keys & PROFILE_BY_SITE ? site : 0;
    partner = keys & PROFILE_BY_PEER ? partner : PEER_NONE;
    struct map_key key = {rank, (uint64_t)function << 32 | site, (uint32_t)partner};
    struct profile_row *row = map_get(&profile->index, key);
    if (row)
        return row;
    if (!array_reserve(&profile->rows, &profile->row_capacity, profile->row_count,
                       sizeof(void *)) ||
        !(row = map_obtain(&profile->index, key, sizeof *row)))
        return NULL;
    *row = (struct profile_row){rank,           function,    site, partner, .least_ns = NAN,
                                .most_ns = NAN, .tick_ns = 1};
    return profile->rows[profile->row_count++] = row;
}

static bool is_one_sided(uint32_t action)
{
    return action >= ACTION_PUT && action <= ACTION_FLUSH;
}

static void count_action(struct profile_row *row, uint32_t action, uint64_t calls)
{
    row->calls += calls;
    if (!is_one_sided(action))
        return;
    row->puts += action == ACTION_PUT ? calls : 0;
    row->gets += action == ACTION_GET ? calls : 0;
    row->accumulates += action == ACTION_ACCUMULATE ? calls : 0;
    row->synchronises |= action >= ACTION_FENCE;
}

static void time_call(struct profile_row *row, const struct call *call)
{
    double gross_ns = call_gross_ns(call), each_ns = gross_ns / (double)call->count;
    row->timed_ns += gross_ns;
    row->probes_ns += call_before_ns(call) + call_after_ns(call);
    row->error_ns += call->error_ns;
    if (!(each_ns >= row->least_ns))
        row->least_ns = each_ns;
    if (!(each_ns <= row->most_ns))
        row->most_ns = each_ns;
    int bin = each_ns < 1 ? 0 : ilogb(each_ns);
    row->histogram[bin >= 0 && bin < HISTOGRAM_BINS ? bin : HISTOGRAM_BINS - 1] += call->count;
}

static bool add_call(struct builder *builder, uint32_t rank, const struct call *call)
{
    const struct operation *main = call->operations;
    for (const struct operation *part = main; part < main + call->operation_count; part++) {
        if (part != main && !(part->flags & (OPERATION_SENDS | OPERATION_RECEIVES)))
            continue;
        struct profile_row *row = find_row(builder->profile, builder->keys, rank, main->function,
                                           main->site, part->partner);
        if (!row)
            return false;
        row->told_bytes |= part->flags;
        row->bytes_sent += operation_moved_bytes(part, OPERATION_SENDS);
        row->bytes_received += operation_moved_bytes(part, OPERATION_RECEIVES);
        if (part == main) {
            count_action(row, main->action, call->count);
            time_call(row, call);
        }
    }
    return true;
}

static int add_calls(struct builder *builder, struct stream *stream, size_t index)
{
    const struct stream_info *info = &builder->recording->streams[index];
    struct call call;
    int found;
    for (uint64_t count = 0; (found = stream_next_call(stream, &call, builder->error)) > 0;
         count++) {
        if (!(call.probe_leave_ns <= builder->ends_ns[info->rank]))
            builder->ends_ns[info->rank] = call.probe_leave_ns;
        if ((!(builder->keys & PROFILE_ONE_SIDED) || is_one_sided(call.operations->action)) &&
            !add_call(builder, info->rank, &call))
            return error_set(builder->error, "out of memory");
        double done = (double)stream_position_bytes(stream) / (double)(info->size_bytes + 1);
        if (builder->progress && count % CALLS_BETWEEN_REPORTS == 0)
            builder->progress(builder->context,
                              ((double)index + done) / (double)builder->recording->stream_count);
    }
    return found;
}

static void add_tally(struct profile_row *row, const struct tally *tally, uint32_t detail,
                      double sample_ns)
{
    count_action(row, tally->action, tally->calls);
    row->unknown_bytes |= tally->unknown_bytes;
    row->bytes_sent += tally->bytes_sent;
    row->bytes_received += tally->bytes_received;
    row->samples += tally->samples;
    row->sample_ns = fmax(row->sample_ns, sample_ns);
    row->timed_ns += detail == DETAIL_TIMER ? (double)tally->samples * sample_ns : tally->timed_ns;
    row->squared_ns += tally->squared_ns;
    row->error_ns += tally->error_ns;
    double inside_ns = tally->inside_ns;
    /* Only the timed samples hold the inside cost, so it is not to be scaled up with them. */
    if (detail == DETAIL_SAMPLED && tally->calls)
        inside_ns *= (double)tally->samples / (double)tally->calls;
    row->probes_ns += tally->outside_ns + inside_ns;
    if (detail != DETAIL_TIMER)
        row->untimed_ns += tally->outside_ns + inside_ns - tally->inside_ns;
    if (detail != DETAIL_PROFILE || !tally->calls)
        return;
    row->weighed_ns += tally->weighed_ns;
    row->least_ns = fmin(row->least_ns, tally->least_ns);
    row->most_ns = fmax(row->most_ns, tally->most_ns);
    row->tick_ns = tally->tick_ns;
    for (size_t bin = 0; bin < HISTOGRAM_BINS; bin++)
        row->histogram[bin] += tally->histogram[bin];
}

/* A timer's ticks share out the rank's wall time. */
static int measure_timer(struct builder *builder, size_t index, double *sample_ns)
{
    const struct rank_info *info =
        &builder->recording->ranks[builder->recording->streams[index].rank];
    struct stream *stream = stream_open(builder->recording, index, builder->error);
    struct tally tally;
    double samples = 0;
    int found = -1;
    while (stream && (found = stream_next_tally(stream, &tally, builder->error)) > 0)
        samples += (double)tally.samples;
    stream_close(stream);
    *sample_ns = samples != 0 ? (info->stop.enter_ns - info->start.leave_ns) / samples : NAN;
    return found;
}

static int add_tallies(struct builder *builder, struct stream *stream, size_t index)
{
    const struct stream_info *info = &builder->recording->streams[index];
    double sample_ns = 0;
    if (info->detail == DETAIL_TIMER && measure_timer(builder, index, &sample_ns))
        return -1;
    struct tally tally;
    int found;
    while ((found = stream_next_tally(stream, &tally, builder->error)) > 0) {
        if (tally.function == FUNCTION_OUTSIDE_MPI ||
            !(tally.calls | tally.bytes_sent | tally.bytes_received) ||
            ((builder->keys & PROFILE_ONE_SIDED) && !is_one_sided(tally.action)))
            continue;
        struct profile_row *row = find_row(builder->profile, builder->keys, info->rank,
                                           tally.function, tally.site, tally.partner);
        if (!row)
            return error_set(builder->error, "out of memory");
        add_tally(row, &tally, info->detail, sample_ns);
    }
    return found;
}

static bool add_lifecycle(struct builder *builder, uint32_t rank, const struct lifecycle *call)
{
    if (!call->entered || call->implied || (builder->keys & PROFILE_ONE_SIDED))
        return true;
    struct profile_row *row =
        find_row(builder->profile, builder->keys, rank, call->function, 0, PEER_NONE);
    if (!row)
        return false;
    double gross_ns = call->leave_ns - call->enter_ns;
    row->outside_run = !row->calls++;
    row->timed_ns += gross_ns;
    row->probes_ns += call->monitor_ns;
    row->least_ns = fmin(row->least_ns, gross_ns);
    row->most_ns = fmax(row->most_ns, gross_ns);
    return true;
}

static struct estimate estimate_from_samples(const struct profile_row *row)
{
    double samples = (double)row->samples, calls = (double)row->calls;
    if (!row->samples)
        return ESTIMATE_UNKNOWN;
    double mean_ns = row->timed_ns / samples, gross_ns = calls * mean_ns + row->untimed_ns;
    if (row->samples < 2)
        return (struct estimate){gross_ns, NAN, NAN};
    double variance = fmax(row->squared_ns - samples * mean_ns * mean_ns, 0) / (samples - 1);
    double error_ns = calls * sqrt(variance / samples * fmax(1 - samples / calls, 0));
    struct estimate interval =
        stats_interval((struct stats_summary){gross_ns, error_ns, samples - 1}, STATS_CONFIDENCE);
    interval.low = fmax(interval.low, fmin(row->timed_ns, gross_ns));
    return interval;
}

static struct estimate estimate_from_timer(const struct profile_row *row)
{
    double samples = (double)row->samples;
    double each_ns = samples != 0 ? row->timed_ns / samples : row->sample_ns;
    if (isnan(row->timed_ns))
        return ESTIMATE_UNKNOWN;
    struct estimate count = stats_of_count(samples);
    return (struct estimate){row->timed_ns, count.low * each_ns, count.high * each_ns};
}

struct estimate profile_gross_ns(const struct profile *profile, const struct profile_row *row)
{
    if (row->outside_run || profile->detail >= DETAIL_PROFILE)
        return (struct estimate){row->timed_ns + row->untimed_ns, NAN, NAN};
    if (profile->detail == DETAIL_SAMPLED)
        return estimate_from_samples(row);
    return profile->detail == DETAIL_TIMER ? estimate_from_timer(row) : ESTIMATE_UNKNOWN;
}

static int compare_rows(const void *left, const void *right)
{
    const struct profile_row *a = *(void *const *)left, *b = *(void *const *)right;
    const double keys[][2] = {{a->rank, b->rank},         {a->outside_run, b->outside_run},
                              {b->order, a->order},       {(double)b->calls, (double)a->calls},
                              {a->function, b->function}, {a->site, b->site},
                              {a->partner, b->partner}};
    for (size_t index = 0; index < sizeof keys / sizeof keys[0]; index++)
        if (keys[index][0] != keys[index][1])
            return keys[index][0] < keys[index][1] ? -1 : 1;
    return 0;
}

static void sort_rows(struct profile *profile)
{
    for (size_t index = 0; index < profile->row_count; index++)
        profile->rows[index]->order =
            fmax(profile_gross_ns(profile, profile->rows[index]).value, 0);
    if (profile->row_count)
        qsort(profile->rows, profile->row_count, sizeof(void *), compare_rows);
}

static void sum_ranks(const struct builder *builder)
{
    const struct recording *recording = builder->recording;
    struct profile *profile = builder->profile;
    double first_ns, last_ns;
    recording_span_ns(recording, &first_ns, &last_ns);
    for (size_t rank = 0; rank < recording->rank_count; rank++) {
        const struct rank_info *info = &recording->ranks[rank];
        double end_ns = info->stop.entered ? info->stop.enter_ns : builder->ends_ns[rank];
        last_ns = fmax(last_ns, end_ns);
        profile->ranks[rank].wall_ns = info->start.left ? end_ns - info->start.leave_ns : NAN;
        /* In a trace too, this counts the samples that fell in a wait. */
        double samples = info->sampling.opener_ns / later(info->sampling.period_ns, 1);
        profile->ranks[rank].probes_ns = samples * sample_tare_ns(&info->sampling);
        profile->ranks[rank].error_ns = samples * sample_tare_error_ns(&info->sampling);
        profile->ranks[rank].mpi_ns = info->present && profile->detail > DETAIL_COUNT ? 0 : NAN;
    }
    profile->gross_ns = last_ns - first_ns;
    for (size_t index = 0; index < profile->row_count; index++) {
        const struct profile_row *row = profile->rows[index];
        struct profile_rank *rank = &profile->ranks[row->rank];
        rank->calls += row->calls;
        if (row->outside_run)
            continue;
        rank->mpi_ns +=
            profile->detail == DETAIL_SAMPLED ? row->order : row->timed_ns + row->untimed_ns;
        rank->probes_ns += row->probes_ns;
        rank->error_ns += row->error_ns;
    }
}

/* OPERATION_SENDS and OPERATION_RECEIVES, as far as a call of this name may move data. */
static uint32_t directions_of(const struct function_info *function)
{
    const int how = FNM_EXTMATCH | FNM_CASEFOLD;
    if (!fnmatch("*@(_init?(_c)|barrier)", function->name, how))
        return 0;
    if (function->function_class == CLASS_COLLECTIVE)
        return OPERATION_SENDS | OPERATION_RECEIVES;
    bool sends =
        !fnmatch("MPI_@(*send*|Start*|?(R)put*|*accumulate*|Fetch_*|Compare_*|File_*write*)",
                 function->name, how);
    bool receives = !fnmatch("MPI_@(?(Send|M)recv*|@(Wait|Test)?(all|any|some)|?(R)get?(_acc*|_c)|"
                             "Fetch_*|Compare_*|File_*read*)",
                             function->name, how);
    return (sends ? OPERATION_SENDS : 0U) | (receives ? OPERATION_RECEIVES : 0U);
}

/* Where another tool's trace tells no size for any call of a function, the sizes are not 0. */
static int mark_untold_bytes(const struct builder *builder)
{
    const struct profile *profile = builder->profile;
    struct profile *functions = profile_merge(profile, 0, builder->error);
    for (size_t index = 0; functions && index < profile->row_count; index++) {
        struct profile_row *row = profile->rows[index];
        const struct profile_row *all = find_row(functions, 0, 0, row->function, 0, PEER_NONE);
        row->unknown_bytes = directions_of(recording_function(builder->recording, row->function)) &
                             ~(all ? all->told_bytes : 0);
    }
    int result = functions ? 0 : -1;
    profile_destroy(functions);
    return result;
}

static int build(struct builder *builder)
{
    struct recording *recording = builder->recording;
    for (size_t rank = 0; rank < recording->rank_count; rank++)
        builder->ends_ns[rank] = NAN;
    for (size_t index = 0; index < recording->stream_count; index++) {
        struct stream *stream = stream_open(recording, index, builder->error);
        int result = !stream                             ? -1
                     : recording->detail == DETAIL_TRACE ? add_calls(builder, stream, index)
                                                         : add_tallies(builder, stream, index);
        stream_close(stream);
        if (result)
            return -1;
    }
    for (uint32_t rank = 0; rank < recording->rank_count; rank++)
        if (!add_lifecycle(builder, rank, &recording->ranks[rank].start) ||
            !add_lifecycle(builder, rank, &recording->ranks[rank].stop))
            return error_set(builder->error, "out of memory");
    builder->profile->detail = recording->detail;
    sort_rows(builder->profile);
    sum_ranks(builder);
    return recording->foreign && recording->detail == DETAIL_TRACE ? mark_untold_bytes(builder) : 0;
}

struct profile *profile_create(struct recording *recording, unsigned keys,
                               void (*progress)(void *context, double done), void *context,
                               struct error *error)
{
    struct profile *profile = calloc(1, sizeof *profile);
    double *ends_ns = calloc(recording->rank_count, sizeof *ends_ns);
    if (profile)
        profile->ranks = calloc(recording->rank_count, sizeof *profile->ranks);
    struct builder builder = {recording, profile, keys | PROFILE_BY_RANK, ends_ns, progress,
                              context,   error};
    int result =
        profile && profile->ranks && ends_ns ? build(&builder) : error_set(error, "out of memory");
    free(ends_ns);
    if (!result)
        return profile;
    profile_destroy(profile);
    return NULL;
}

static void merge_row(struct profile_row *to, const struct profile_row *from)
{
    to->outside_run |= from->outside_run;
    to->synchronises |= from->synchronises;
    to->calls += from->calls;
    to->told_bytes |= from->told_bytes;
    to->unknown_bytes |= from->unknown_bytes;
    to->bytes_sent += from->bytes_sent;
    to->bytes_received += from->bytes_received;
    to->puts += from->puts;
    to->gets += from->gets;
    to->accumulates += from->accumulates;
    to->probes_ns += from->probes_ns;
    to->error_ns += from->error_ns;
    to->least_ns = fmin(to->least_ns, from->least_ns);
    to->most_ns = fmax(to->most_ns, from->most_ns);
    to->tick_ns = from->calls ? from->tick_ns : to->tick_ns;
    for (size_t bin = 0; bin < HISTOGRAM_BINS; bin++)
        to->histogram[bin] += from->histogram[bin];
    to->samples += from->samples;
    to->weighed_ns += from->weighed_ns;
    to->timed_ns += from->timed_ns;
    to->squared_ns += from->squared_ns;
    to->untimed_ns += from->untimed_ns;
    to->sample_ns = fmax(to->sample_ns, from->sample_ns);
}

struct profile *profile_merge(const struct profile *profile, unsigned keys, struct error *error)
{
    struct profile *merged = calloc(1, sizeof *merged);
    for (size_t index = 0; merged && index < profile->row_count; index++) {
        const struct profile_row *from = profile->rows[index];
        struct profile_row *to =
            find_row(merged, keys, from->rank, from->function, from->site, from->partner);
        if (to) {
            merge_row(to, from);
        } else {
            profile_destroy(merged);
            merged = NULL;
        }
    }
    if (!merged) {
        error_format(error, "out of memory");
        return NULL;
    }
    merged->detail = profile->detail;
    merged->gross_ns = profile->gross_ns;
    sort_rows(merged);
    return merged;
}

void profile_destroy(struct profile *profile)
{
    if (!profile)
        return;
    map_clear(&profile->index, free);
    free(profile->rows);
    free(profile->ranks);
    free(profile);
}
