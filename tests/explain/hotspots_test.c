/* Samples that are laid out on paper. Each "function" is a module, named by a letter. */
#include "analysis/explain/explain.h"
#include "core/base/container.h"
#include "tests/replay/stage.h"

enum {
    RANKS = 2,
    PERIOD_NS = 100000,
    LETTER_SHIFT = 20,
};

#define MS (1000 * US)
#define BARRIER staged("MPI_Barrier", ACTION_ALL_TO_ALL, PEER_NONE, 0)

static struct chunk {
    uint8_t bytes[1 << 20];
    size_t size_bytes;
} samples[RANKS], other_samples;
static struct sampling_record sampling = {.period_ns = PERIOD_NS};
static struct recording *recording;
static struct explanation *explanation;

static void forget(void)
{
    explanation_destroy(explanation);
    recording_close(recording);
    stage_forget();
}

TestSuite(hotspots, .init = scratch_enter, .fini = forget);

static void put(struct chunk *chunk, struct record record)
{
    cr_assert_lt(chunk->size_bytes + RECORD_MAX_BYTES, sizeof chunk->bytes);
    chunk->size_bytes =
        (size_t)(record_encode(chunk->bytes + chunk->size_bytes, &record) - chunk->bytes);
}

static void sample(struct chunk *chunk, uint64_t at_ns, char letter)
{
    if (!chunk->size_bytes)
        put(chunk, (struct record){RECORD_BEGIN, .begin.detail = DETAIL_HOTSPOTS});
    put(chunk, (struct record){RECORD_SAMPLE,
                               .sample = {START_TICKS + at_ns, (uint64_t)letter << LETTER_SHIFT}});
}

/* The timer strikes in the middle of each period. Gives the end. */
static uint64_t spend(struct chunk *chunk, uint64_t from_ns, uint64_t ns, char letter)
{
    for (uint64_t at_ns = PERIOD_NS / 2; at_ns < ns; at_ns += PERIOD_NS)
        sample(chunk, from_ns + at_ns, letter);
    return from_ns + ns;
}

static void append(struct chunk_header header, const struct chunk *chunk)
{
    char path[64];
    snprintf(path, sizeof path, STAGED "/rank-%u" RECORDING_SUFFIX, header.rank);
    header.magic = CHUNK_MAGIC;
    header.span_bytes = (uint32_t)chunk->size_bytes;
    chunk_seal(&header, chunk->bytes, chunk->size_bytes, chunk->size_bytes);
    FILE *file = fopen(path, "ae");
    cr_assert(file);
    if (chunk->size_bytes) {
        fwrite(&header, sizeof header, 1, file);
        fwrite(chunk->bytes, 1, chunk->size_bytes, file);
    }
    cr_assert_eq(fclose(file), 0);
}

static void end_sampled(void)
{
    static struct chunk process;
    stage_end();
    put(&process, (struct record){RECORD_SAMPLING, .sampling = sampling});
    for (char letter = 'a'; letter <= (char)'z'; letter++) {
        uint64_t start = (uint64_t)letter << LETTER_SHIFT;
        put(&process, (struct record){RECORD_MODULE,
                                      .module = {start, start, start + 1, .path = {&letter, 1}}});
    }
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        append((struct chunk_header){.rank = rank, .thread = PROCESS_STREAM, .sequence = 1},
               &process);
        append((struct chunk_header){.rank = rank, .layer = SAMPLES_LAYER}, &samples[rank]);
    }
    append((struct chunk_header){.thread = OTHER_THREADS, .layer = SAMPLES_LAYER}, &other_samples);
}

static void explain(void)
{
    struct error error;
    end_sampled();
    cr_assert(recording = recording_open(STAGED, &error), "%s", error.text);
    cr_assert(explanation = explanation_create(recording, NULL, &error), "%s", error.text);
}

static const struct hotspot *hotspot_of(char letter)
{
    for (size_t index = 0; index < explanation->hotspots.count; index++)
        if (*explanation->hotspots.items[index].name == letter)
            return &explanation->hotspots.items[index];
    return NULL;
}

static void assert_only_part(const struct hotspot_parts *parts, char letter, uint64_t ns)
{
    cr_assert_eq(parts->count, 1);
    cr_assert_eq(parts->items->hotspot, hotspot_of(letter));
    assert_ns(parts->items->net_s.value, ns);
    cr_assert_lt(parts->items->net_s.low, parts->items->net_s.value);
    cr_assert_eq(parts->rest_s.value, 0);
}

/* Both ranks' barriers end with the later entry, and the one that waits is sampled in MPI. */
static uint64_t meet(uint64_t first_ns, uint64_t second_ns)
{
    const uint64_t entries_ns[] = {first_ns, second_ns};
    uint64_t end_ns = first_ns > second_ns ? first_ns : second_ns;
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        stage_call(rank, 0, entries_ns[rank], end_ns, BARRIER);
        spend(&samples[rank], entries_ns[rank], end_ns - entries_ns[rank], 'm');
    }
    return end_ns;
}

Test(hotspots, a_function_has_its_samples_time_less_their_cost_and_mpi_has_none)
{
    sampling.cost_ns = PERIOD_NS / 10;
    stage_begin(RANKS);
    uint64_t first_ns = spend(&samples[0], spend(&samples[0], 0, 30 * MS, 'a'), 10 * MS, 'b');
    meet(first_ns, spend(&samples[1], 0, 10 * MS, 'b'));
    explain();
    assert_ns(explanation->correction->net_s, 36 * MS);
    cr_assert_eq(explanation->hotspots.count, 2);
    cr_assert_eq(explanation->hotspots.items, hotspot_of('a'));
    assert_ns(hotspot_of('a')->net_s.value, 27 * MS);
    assert_ns(hotspot_of('b')->net_s.value, 18 * MS);
    assert_ns(hotspot_of('b')->path_s.value, 9 * MS);
    cr_assert_eq(explanation->hotspots.rest_s.value, 0);
}

/* The late rank's last work before its send is the same as the other's, and is not to blame. */
Test(hotspots, a_wait_is_blamed_on_what_the_late_rank_ran_longer_since_they_last_met)
{
    stage_begin(RANKS);
    uint64_t now_ns =
        meet(spend(&samples[0], 0, 50 * MS, 'z'), spend(&samples[1], 0, 50 * MS, 'y'));
    for (int round = 0; round < 100; round++) {
        uint64_t middle_ns = spend(&samples[0], now_ns, 2 * MS, 'x');
        stage_call(0, 0, middle_ns, middle_ns, staged("MPI_Send", ACTION_SEND, PEER_NULL, 0));
        uint64_t sent_ns = spend(&samples[0], middle_ns, 3 * MS, 'c');
        stage_call(0, 0, sent_ns, sent_ns, SEND(1));
        stage_call(1, 0, spend(&samples[1], now_ns, 3 * MS, 'c'), sent_ns, RECEIVE(0));
        now_ns = sent_ns;
    }
    explain();
    cr_assert(explanation->waits->hotspots.is_excess);
    assert_only_part(&explanation->waits->hotspots, 'x', 200 * MS);
}

/* The step is the same in all rounds, and so are the ranks' sums. The path is long, and is thinned.
 */
Test(hotspots, the_critical_path_holds_only_the_samples_that_were_taken_on_it)
{
    enum {
        ROUNDS = 4000
    };
    stage_begin(RANKS);
    for (uint64_t round = 0, now_ns = 0; round < ROUNDS; round++) {
        uint64_t ends_ns[RANKS];
        for (uint32_t rank = 0; rank < RANKS; rank++)
            ends_ns[rank] = round % RANKS == rank ? spend(&samples[rank], now_ns, 300 * US, 's')
                                                  : spend(&samples[rank], now_ns, 100 * US, 'f');
        now_ns = meet(ends_ns[0], ends_ns[1]);
    }
    explain();
    assert_ns(hotspot_of('s')->path_s.value, 300 * US * ROUNDS);
    assert_ns(hotspot_of('f')->net_s.value, 100 * US * ROUNDS);
    cr_assert_eq(hotspot_of('f')->path_s.value, 0);
    assert_only_part(&explanation->steps->hotspots, 's', 300 * US * (ROUNDS - 1));
    /* The other rank ran something else meanwhile, yet no part exceeds its whole. */
    assert_only_part(&explanation->waits->hotspots, 's', 200 * US * ROUNDS);
    assert_only_part(&explanation->imbalance.hotspots, 's', 100 * US * ROUNDS);
}

Test(hotspots, time_with_no_samples_is_not_given_to_the_functions_beside_it)
{
    stage_begin(RANKS);
    meet(spend(&samples[0], 0, 10 * MS, 'a') + 90 * MS, spend(&samples[1], 0, 10 * MS, 'a'));
    explain();
    assert_ns(hotspot_of('a')->net_s.value, 20 * MS);
    assert_ns(explanation->hotspots.rest_s.value, 90 * MS);
    assert_ns(explanation->steps->hotspots.items->net_s.value, 10 * MS);
    assert_ns(explanation->steps->hotspots.rest_s.value, 90 * MS);
    cr_assert_eq(explanation->waits->hotspots.count, 0);
    assert_ns(explanation->waits->hotspots.rest_s.value, 90 * MS);
}

Test(hotspots, a_difference_within_the_noise_is_not_called_a_cause)
{
    stage_begin(RANKS);
    meet(spend(&samples[0], 0, 10200 * US, 'a'), spend(&samples[1], 0, 10 * MS, 'a'));
    explain();
    cr_assert_not(explanation->waits->hotspots.is_excess);
    assert_only_part(&explanation->waits->hotspots, 'a', 200 * US);
    assert_contains(run_ok(MPITARE " explain " STAGED).out, "no function stands out");
}

Test(hotspots, other_threads_count_in_the_whole_run_and_in_no_step)
{
    sampling.watched_ns = 25 * MS;
    stage_begin(RANKS);
    spend(&other_samples, 0, 10 * MS, 'h');
    meet(spend(&samples[0], 0, 20 * MS, 'a'), spend(&samples[1], 0, 20 * MS, 'a'));
    explain();
    assert_ns(hotspot_of('h')->net_s.value, 10 * MS);
    assert_ns(explanation->hotspots.whole_s, 50 * MS);
    assert_only_part(&explanation->steps->hotspots, 'a', 20 * MS);
}

Test(hotspots, a_sample_in_a_call_is_tare_only_once_the_call_has_stopped_waiting)
{
    sampling.cost_ns = 20 * US;
    stage_begin(RANKS);
    stage_call(0, 0, 1000 * US, 1001 * US, SEND(1));
    stage_call(1, 0, 0, 1001 * US, RECEIVE(0));
    sample(&samples[1], 500 * US, 'm');
    stage_call(0, 0, 2000 * US, 2001 * US, SEND(1));
    stage_call(1, 0, 1001 * US, 2016 * US, RECEIVE(0));
    sample(&samples[1], 2005 * US, 'm');
    end_sampled();
    assert_near(staged_tare_ns(1), 15 * US, 1);
    assert_near(staged_tare_ns(0), 0, 1);
}

Test(hotspots, lost_samples_and_unsampled_threads_are_told)
{
    sampling.lost = 50;
    sampling.unwatched_ns = 10 * MS;
    stage_begin(RANKS);
    meet(spend(&samples[0], 0, 2 * MS, 'a'), spend(&samples[1], 0, 2 * MS, 'a'));
    end_sampled();
    const char *text = run_ok(MPITARE " explain " STAGED).out;
    assert_contains(text, "at least 100 samples");
    assert_contains(text, "Threads ran for 20.0 ms with no samples");
    assert_contains(text, "only 40 samples");
}

Test(hotspots, with_neither_samples_nor_regions_explain_says_how_to_get_them)
{
    stage_begin(RANKS);
    meet(2 * MS, 1 * MS);
    stage_end();
    assert_contains(run_ok(MPITARE " explain " STAGED).out, "trace+hotspots");
    json_t *document = run_json(MPITARE " explain " STAGED " --format json");
    cr_assert(json_is_array(json_object_get(document, "hotspots")));
    cr_assert(json_is_null(json_object_get(document, "hotspots_from")));
    json_decref(document);
}
