#include "analysis/foreign/sums.h"

#include "analysis/foreign/speed.h"
#include "core/base/array.h"

#include <stdlib.h>

struct sums_stream {
    struct stream stream;
    const struct sum *next, *end;
};

struct sum *sums_add(struct sums *sums, struct sum row, struct error *error)
{
    if (!array_reserve(&sums->rows, &sums->row_capacity, sums->row_count, sizeof row)) {
        error_format(error, "out of memory");
        return NULL;
    }
    sums->rows[sums->row_count] = row;
    return &sums->rows[sums->row_count++];
}

static int compare_threads(const struct sum *a, const struct sum *b)
{
    uint64_t first = (uint64_t)a->rank << 32 | a->thread;
    uint64_t second = (uint64_t)b->rank << 32 | b->thread;
    return (first > second) - (first < second);
}

static int compare_rows(const void *left, const void *right)
{
    const struct sum *a = left, *b = right;
    int order = compare_threads(a, b);
    return order ? order : (a->key > b->key) - (a->key < b->key);
}

struct sum *sums_find(const struct sums *sums, uint32_t rank, uint32_t thread, uint64_t key)
{
    struct sum wanted = {rank, thread, .key = key};
    return sums->row_count
               ? bsearch(&wanted, sums->rows, sums->row_count, sizeof wanted, compare_rows)
               : NULL;
}

void sums_note_lifecycle(struct rank_info *info, enum mpi_role role, uint32_t function, double ns)
{
    *(role == ROLE_INIT ? &info->start : &info->stop) =
        (struct lifecycle){.entered = true, .function = function, .leave_ns = ns};
}

void sums_span_rank(struct rank_info *info, double whole_ns)
{
    double wall_ns = fmax(whole_ns - info->start.leave_ns - info->stop.leave_ns, 0);
    info->complete = !info->start.entered || info->stop.entered;
    info->start.enter_ns = -info->start.leave_ns;
    info->start.leave_ns = 0;
    info->stop.implied = !info->stop.entered;
    info->stop.enter_ns = wall_ns;
    info->stop.leave_ns += wall_ns;
    info->present = info->start.left = info->stop.entered = info->stop.left = true;
}

int sums_settle(struct recording *recording, uint32_t begin_flags, struct error *error)
{
    struct sums *sums = recording->source;
    if (sums->row_count)
        qsort(sums->rows, sums->row_count, sizeof *sums->rows, compare_rows);
    size_t count = 0;
    for (size_t index = 0; index < sums->row_count; index++)
        count += !index || compare_threads(&sums->rows[index - 1], &sums->rows[index]);
    recording->streams = calloc(count + 1, sizeof *recording->streams);
    sums->threads = calloc(count + 1, sizeof *sums->threads);
    if (!recording->streams || !sums->threads)
        return error_set(error, "out of memory");
    for (size_t index = 0; index < sums->row_count; index++) {
        const struct sum *row = &sums->rows[index];
        struct rank_info *rank = &recording->ranks[row->rank];
        if (!index || compare_threads(row - 1, row)) {
            if (!rank->stream_count++)
                rank->first_stream = recording->stream_count;
            sums->threads[recording->stream_count] = (struct sums_thread){
                index, .wall_ns = rank->stop.enter_ns - rank->start.leave_ns, .kept_share = 1};
            recording->streams[recording->stream_count++] =
                (struct stream_info){row->rank, row->thread, DETAIL_PROFILE, .flags = begin_flags};
        }
        sums->threads[recording->stream_count - 1].row_count++;
        sums->threads[recording->stream_count - 1].mpi_ns += row->timed_ns;
    }
    recording->detail = DETAIL_PROFILE;
    recording->complete = true;
    for (size_t rank = 0; rank < recording->rank_count; rank++)
        recording->complete &= recording->ranks[rank].complete;
    return 0;
}

static struct tabled_probe price_row(const struct recording *recording, const struct sum *row,
                                     double coldness, double inside_share)
{
    const struct foreign *foreign = recording->source;
    struct table_query query = {recording_function(recording, row->function)->name,
                                (row->bytes_sent ? row->bytes_sent : row->bytes_received) /
                                    row->calls,
                                .cache = TABLE_WARM};
    struct tabled_probe warm = costs_price(&foreign->costs, query);
    query.cache = TABLE_COLD;
    struct tabled_probe cold = costs_price(&foreign->costs, query);
    struct tabled_probe price = price_cooled(&warm, &cold, coldness);
    if (isnan(price.inside_share))
        price.inside_share = inside_share;
    return price;
}

/*
 * Where the probe between the timestamps dwarfs a quick call, the row with the quickest calls shows
 * what it cost in this run. If even those are slower than the table's error allows, they all
 * waited.
 */
static double slowness_of(const struct recording *recording, const struct sum *first,
                          const struct sum *end, double coldness, double inside_share)
{
    double quick_ns = ((const struct foreign *)recording->source)->costs.quick_call_ns;
    double least = INFINITY;
    for (const struct sum *row = first; row < end; row++) {
        if (row->calls < TELLING_CALLS)
            continue;
        struct tabled_probe price = price_row(recording, row, coldness, inside_share);
        double cost_ns = price.before_ns + price.after_ns, inside_ns = cost_ns * price.inside_share;
        double slowness = (row->timed_ns / (double)row->calls - quick_ns) / inside_ns;
        if (!price.guessed && inside_ns > DWARFING_FACTOR * quick_ns && slowness < least &&
            slowness < 1 + 2 * price.error_ns / cost_ns)
            least = slowness;
    }
    return isinf(least) ? 1 : fmax(least, 1 / SPEED_MOST_FACTOR);
}

void sums_price(struct recording *recording, size_t stream, double inside_share, uint64_t regions)
{
    struct sums *sums = recording->source;
    struct foreign *foreign = &sums->foreign;
    struct sums_thread *thread = &sums->threads[stream];
    struct sum *first = sums->rows + thread->first_row, *end = first + thread->row_count;
    double calls = 0, inside_ns = 0;
    double wanted_ns = foreign_visits_ns(foreign, (double)regions, thread->cold_visits);
    for (const struct sum *row = first; row < end; row++)
        calls += (double)row->calls;
    double coldness = coldness_after((thread->wall_ns - thread->mpi_ns) / calls, LINE_BEST);
    double slowness = slowness_of(recording, first, end, coldness, inside_share);
    thread->error_ns = foreign->region_error_share * wanted_ns;
    for (struct sum *row = first; row < end; row++) {
        if (!row->calls)
            continue;
        struct tabled_probe price = price_row(recording, row, coldness, inside_share);
        price_scale(&price, slowness);
        row->probes_ns = (double)row->calls * (price.before_ns + price.after_ns);
        row->inside_ns = fmin(row->probes_ns * price.inside_share, row->timed_ns);
        foreign->scaled_ns += row->probes_ns;
        foreign->tabled_ns += row->probes_ns / slowness;
        wanted_ns += row->probes_ns;
        inside_ns += row->inside_ns;
        thread->error_ns += (double)row->calls * price.error_ns;
        foreign->guessed_ns += price.guessed ? row->probes_ns : 0;
    }
    thread->probes_ns = fmin(wanted_ns, fmax(thread->wall_ns, inside_ns));
    thread->kept_share = wanted_ns != 0 ? thread->probes_ns / wanted_ns : 1;
    foreign->wanted_ns += wanted_ns;
    foreign->fitted_ns += thread->probes_ns;
    foreign->regions += regions;
}

/*
 * Every probe may have hidden in a wait, or every probe may have delayed everyone; and no rank ends
 * before its own work is done, which is least if none of its probes lay between the timestamps.
 */
static void bound_run(const struct recording *recording, struct correction *correction)
{
    const struct sums *sums = recording->source;
    double probes_s = 0, work_s = 0;
    for (size_t rank = 0; rank < recording->rank_count; rank++)
        correction->ranks[rank].probes_s = 0;
    for (size_t index = 0; index < recording->stream_count; index++) {
        const struct sums_thread *thread = &sums->threads[index];
        correction->ranks[recording->streams[index].rank].probes_s += thread->probes_ns * SECONDS;
        probes_s += thread->probes_ns * SECONDS;
    }
    correction->subtracted_net_s = 0;
    for (size_t index = 0; index < recording->rank_count; index++) {
        const struct rank_info *info = &recording->ranks[index];
        double rest_s = correction->ranks[index].gross_s - correction->ranks[index].probes_s;
        correction->subtracted_net_s = fmax(correction->subtracted_net_s, rest_s);
        for (size_t at = info->first_stream; at < info->first_stream + info->stream_count; at++)
            rest_s -= (sums->threads[at].mpi_ns + sums->threads[at].error_ns) * SECONDS;
        work_s = fmax(work_s, rest_s);
    }
    double gross_s = correction->gross_s;
    correction->net_low_s = fmax(gross_s - probes_s, work_s);
    correction->net_high_s = gross_s;
    correction->net_s =
        fmax(gross_s - probes_s / fmax((double)recording->stream_count, 1), correction->net_low_s);
    correction->tare_s = gross_s - correction->net_s;
}

struct correction *sums_correct(struct recording *recording,
                                const struct correction_options *options, struct error *error)
{
    struct correction *correction =
        correction_weigh(recording, &(struct correction_options){.table = options->table}, error);
    if (!correction)
        return NULL;
    bound_run(recording, correction);
    doubts_drop(&correction->doubts, "bounds");
    doubts_drop(&correction->doubts, "heavy");
    if (!(recording->flags & PROCESS_NET))
        doubts_add_first(
            &correction->doubts, "bounds",
            "A profile holds sums, not dependencies, so the run's net time has only "
            "bounds, and a function's still holds its waits for other ranks' probes. The "
            "bounds take the table's costs as exact.");
    foreign_conclude(recording, correction);
    return correction;
}

void sums_close(struct recording *recording)
{
    struct sums *sums = recording->source;
    if (!sums)
        return;
    free(sums->rows);
    free(sums->threads);
    free(sums);
}

struct stream *sums_open_stream(struct recording *recording, size_t index, struct error *error)
{
    const struct sums *sums = recording->source;
    struct sums_stream *stream = malloc(sizeof *stream);
    if (!stream) {
        error_format(error, "out of memory");
        return NULL;
    }
    const struct sum *first = sums->rows + sums->threads[index].first_row;
    *stream = (struct sums_stream){
        {.recording = recording}, first, first + sums->threads[index].row_count};
    return &stream->stream;
}

void sums_close_stream(struct stream *stream)
{
    free(stream);
}

int sums_next_call(struct stream *stream, struct call *call, struct error *error)
{
    (void)call;
    return error_set(error, "%s holds sums, and no single calls", stream->recording->path);
}

/* Gross times stay as the tool reported them, so only the cost inside its timestamps is told. */
int sums_next_tally(struct stream *stream, struct tally *tally, struct error *error)
{
    (void)error;
    struct sums_stream *own = (struct sums_stream *)stream;
    if (own->next == own->end)
        return 0;
    const struct sum *row = own->next++;
    *tally = (struct tally){.function = row->function,
                            .site = row->site,
                            .partner = PEER_NONE,
                            .calls = row->calls,
                            .bytes_sent = row->bytes_sent,
                            .bytes_received = row->bytes_received,
                            .unknown_bytes = ~row->known_bytes,
                            .samples = row->calls,
                            .timed_ns = row->timed_ns,
                            .least_ns = row->least_ns,
                            .most_ns = row->most_ns,
                            .inside_ns = row->inside_ns,
                            .tick_ns = 1};
    return 1;
}
