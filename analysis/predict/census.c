#include "analysis/predict/census.h"
#include "analysis/model/visits.h"
#include "analysis/recording/sharing.h"
#include "core/base/array.h"

#include <stdlib.h>

/* One stream's calls of one kind, with sizes within a factor of two. */
struct call_group {
    size_t stream;
    struct call_kind kind;
    double calls, bytes, further_requests;
    double cold_calls[LINE_COUNT];
};

static void add_function(struct census_function *function, struct census_function sums)
{
    function->calls += sums.calls;
    function->records += sums.records;
    function->further_requests += sums.further_requests;
    function->mpi_ns += sums.mpi_ns;
}

/* `gap_ns` is the mean time before each of the calls. */
static bool add_calls(struct census *census, size_t stream, struct call_kind kind,
                      struct census_function sums, double gap_ns)
{
    uint64_t size_class = kind.bytes ? 64U - (unsigned)__builtin_clzll(kind.bytes) : 0;
    struct map_key key = {stream, kind.function, size_class << 4 | call_kind_bits(&kind)};
    struct call_group *group = map_obtain(&census->groups, key, sizeof *group);
    if (!group || !array_reserve(&census->functions, &census->function_count, kind.function,
                                 sizeof *census->functions))
        return false;
    group->stream = stream;
    group->kind = kind;
    group->calls += sums.calls;
    group->bytes += sums.calls * (double)kind.bytes;
    group->further_requests += kind.further_requests;
    FOR_EACH_LINE (line)
        group->cold_calls[line] += sums.calls * coldness_after(gap_ns, line);
    sums.further_requests = kind.further_requests;
    add_function(&census->functions[kind.function], sums);
    return true;
}

static int count_calls(struct census *census, size_t index, struct stream *stream,
                       struct error *error)
{
    uint32_t rank = census->recording->streams[index].rank;
    double free_ns = census->recording->ranks[rank].start.leave_ns;
    struct call_sorter sorter = {census->recording, .rank = rank};
    struct call call;
    int found;
    while ((found = stream_next_call(stream, &call, error)) > 0) {
        struct census_function sums = {(double)call.count, 1,
                                       .mpi_ns = call.leave_ns - call.enter_ns - call.between_ns};
        if (!add_calls(census, index, call_sorter_next(&sorter, &call), sums,
                       (call.probe_enter_ns - free_ns - call.hooks.tare_ns + call.between_ns) /
                           sums.calls))
            return error_set(error, "out of memory");
        free_ns = call.probe_leave_ns;
    }
    return found;
}

static int count_tallies(struct census *census, size_t index, struct stream *stream,
                         struct error *error)
{
    const struct recording *recording = census->recording;
    uint32_t rank = recording->streams[index].rank;
    const struct rank_info *info = &recording->ranks[rank];
    double work_ns = info->stop.enter_ns - info->start.leave_ns;
    bool timed = recording->detail == DETAIL_PROFILE;
    struct tally tally;
    int found;
    while ((found = stream_next_tally(stream, &tally, error)) > 0) {
        if (tally.function == FUNCTION_OUTSIDE_MPI || !tally.calls)
            continue;
        struct call_kind kind = {
            tally.function, tally.partner == PEER_NULL ? TABLE_NO_PEER : TABLE_PLAIN_CALL,
            call_is_remote(recording, rank, tally.partner),
            .bytes = (tally.bytes_sent ? tally.bytes_sent : tally.bytes_received) / tally.calls};
        struct census_function sums = {(double)tally.calls, (double)tally.calls,
                                       .mpi_ns =
                                           timed ? later(tally.timed_ns - tally.inside_ns, 0) : 0};
        if (!add_calls(census, index, kind, sums, 0))
            return error_set(error, "out of memory");
        work_ns -= tally.timed_ns + tally.outside_ns + tally.error_ns;
    }
    /* Another thread may have lived for only a part of the run. */
    if (timed && info->stream_count == 1 && info->stop.entered)
        census->work_ns[index] = later(work_ns, 0);
    return found;
}

/* Sums hold no gaps, so each thread's calls are taken to be evenly spread over the run. */
static bool spread_calls(struct census *census, const struct regions *regions)
{
    const struct map_entry *entries = census->groups.entries;
    double first_ns, last_ns, *calls = calloc(census->recording->stream_count + 1, sizeof *calls);
    if (!calls)
        return false;
    recording_span_ns(census->recording, &first_ns, &last_ns);
    last_ns -= fmax(regions->sums.tare_ns, 0) / (double)census->recording->rank_count;
    for (size_t at = 0; at < census->groups.capacity; at++) {
        const struct call_group *group = entries[at].value;
        if (group)
            calls[group->stream] += group->calls;
    }
    for (size_t at = 0; at < census->groups.capacity; at++) {
        struct call_group *group = entries[at].value;
        for (enum line line = LINE_LOW; group && line < LINE_COUNT; line++)
            group->cold_calls[line] =
                group->calls * coldness_after((last_ns - first_ns) / calls[group->stream], line);
    }
    free(calls);
    return true;
}

static int count_visits(struct census *census, const struct regions *regions, struct error *error)
{
    struct map threads = {0};
    const struct region_share *share = regions->shares, *end = share + regions->share_count;
    for (double *own;
         share < end &&
         (own = map_obtain(&threads, (struct map_key){share->rank, share->thread, 0}, sizeof *own));
         share++) {
        double visits = (double)share->sums.visits;
        *own += visits;
        census->visits += visits;
        census->cold_visits += cold_visits(visits, region_net_ns(&share->sums));
        census->busiest_visits = later(census->busiest_visits, *own);
    }
    map_clear(&threads, free);
    return share < end ? error_set(error, "out of memory") : 0;
}

/* All add the workers' sums in one order, and so come to the same decisions. */
static int share_functions(struct census *census, struct error *error)
{
    struct workers *workers = census->recording->workers;
    for (uint32_t number = 0; number < census->function_count; number++) {
        if (census->functions[number].calls == 0)
            continue;
        recording_put_function(census->recording, &workers->common, number);
        PARCEL_PUT(&workers->common, census->functions[number]);
        census->functions[number] = (struct census_function){0};
    }
    if (workers_share(workers, error))
        return -1;
    for (struct delivery *from = workers->incoming; from < workers->incoming + workers->count;
         from++)
        while (delivery_has_more(from)) {
            uint32_t number;
            struct census_function sums;
            if (recording_take_function(census->recording, from, &number, error))
                return -1;
            if (!array_reserve(&census->functions, &census->function_count, number, sizeof sums))
                return error_set(error, "out of memory");
            DELIVERY_TAKE(from, sums);
            add_function(&census->functions[number], sums);
        }
    return 0;
}

static int share_sums(const struct census *census, struct probe_sums *sums, double *by_function_ns,
                      struct error *error)
{
    struct workers *workers = census->recording->workers;
    PARCEL_PUT(&workers->common, *sums);
    *sums = (struct probe_sums){0};
    for (uint32_t number = 0; by_function_ns && number < census->function_count; number++) {
        if (by_function_ns[number] == 0)
            continue;
        recording_put_function(census->recording, &workers->common, number);
        PARCEL_PUT(&workers->common, by_function_ns[number]);
        by_function_ns[number] = 0;
    }
    if (workers_share(workers, error))
        return -1;
    for (struct delivery *from = workers->incoming; from < workers->incoming + workers->count;
         from++) {
        struct probe_sums other;
        DELIVERY_TAKE(from, other);
        *sums = (struct probe_sums){
            sums->total_ns + other.total_ns, later(sums->busiest_ns, other.busiest_ns),
            later(sums->longest_work_ns, other.longest_work_ns),
            sums->guessed_ns + other.guessed_ns, sums->guessed | other.guessed};
        while (by_function_ns && delivery_has_more(from)) {
            uint32_t number;
            double ns;
            if (recording_take_function(census->recording, from, &number, error))
                return -1;
            DELIVERY_TAKE(from, ns);
            by_function_ns[number] += ns;
        }
    }
    return 0;
}

struct census *census_create(struct recording *recording, const struct regions *regions,
                             struct error *error)
{
    bool traced = recording->detail == DETAIL_TRACE;
    struct census *census = calloc(1, sizeof *census);
    if (census) {
        census->recording = recording;
        census->work_ns = calloc(recording->stream_count + 1, sizeof *census->work_ns);
    }
    int result = census && census->work_ns ? 0 : error_set(error, "out of memory");
    for (size_t index = 0; !result && index < recording->stream_count; index++) {
        if (!recording_owns(recording, recording->streams[index].rank))
            continue;
        struct stream *stream = stream_open(recording, index, error);
        result = stream ? (traced ? count_calls : count_tallies)(census, index, stream, error) : -1;
        stream_close(stream);
    }
    if (!result && recording->workers)
        result = share_functions(census, error);
    if (!result && !traced && !spread_calls(census, regions))
        result = error_set(error, "out of memory");
    if (!result && !count_visits(census, regions, error))
        return census;
    census_destroy(census);
    return NULL;
}

void census_destroy(struct census *census)
{
    if (!census)
        return;
    map_clear(&census->groups, free);
    free(census->functions);
    free(census->work_ns);
    free(census);
}

int census_sum(const struct census *census, struct monitor_costs *costs, enum line line,
               struct probe_sums *sums, double *by_function_ns, struct error *error)
{
    size_t streams = census->recording->stream_count;
    double *by_stream_ns = calloc(streams + 1, sizeof *by_stream_ns);
    if (!by_stream_ns)
        return error_set(error, "out of memory");
    *sums = (struct probe_sums){0};
    for (size_t at = 0; at < census->groups.capacity; at++) {
        const struct call_group *group = census->groups.entries[at].value;
        if (!group)
            continue;
        struct call_kind kind = group->kind;
        kind.bytes = (uint64_t)earlier(group->bytes / group->calls, 0x1p63);
        kind.further_requests = group->further_requests / group->calls;
        const struct kind_costs *found = monitor_costs_find(costs, &kind);
        struct price price = kind_price(found, &kind, line, group->cold_calls[line] / group->calls);
        double probes_ns = group->calls * (price.before_ns + price.after_ns);
        by_stream_ns[group->stream] += probes_ns;
        sums->total_ns += probes_ns;
        sums->guessed_ns += found->guessed ? probes_ns : 0;
        sums->guessed |= found->guessed;
        if (by_function_ns)
            by_function_ns[kind.function] += probes_ns;
    }
    for (size_t index = 0; index < streams; index++) {
        sums->busiest_ns = later(sums->busiest_ns, by_stream_ns[index]);
        sums->longest_work_ns =
            later(sums->longest_work_ns, census->work_ns[index] + by_stream_ns[index]);
    }
    free(by_stream_ns);
    return census->recording->workers ? share_sums(census, sums, by_function_ns, error) : 0;
}
