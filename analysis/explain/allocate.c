/*
 * The task graph's sums (each rank's work, and each pair's traffic) suggest a few allocations.
 * The replay times them, and then times exchanges of two ranks, for as long as its budget lasts.
 */
#include "analysis/explain/allocate.h"

#include "core/base/map.h"
#include "core/base/random.h"

#include <stdlib.h>
#include <string.h>

enum {
    BUDGET_CALLS = 40000000, /* replayed, in all */
    STREAM_CALLS = 1500,     /* opening a stream costs as much as this many */
    MOST_REPLAYS = 600,
    MESSAGE_BYTES = 8192, /* a message's latency costs about as much as this many of its bytes */
    KICK_EXCHANGES = 2,
    TRIES_A_REPLAY = 200, /* small searches end because all that they think of is known */
};

#define TIE_WEIGHT 1e-3 /* of the mean rank's time: it leads the search across plateaus */

struct search {
    const struct baseline *baseline;
    const struct explained_rank *ranks;
    struct allocation *allocation;
    struct network_change change;
    size_t rank_count, most_replays;
    uint32_t *hosts, *kept_hosts; /* for each rank: those being tried, and a copy */
    uint32_t *loads, *by_speed;   /* for each host */
    uint32_t *order;              /* ranks, to be given to the hosts in turn */
    double *slowness, *keys;
    struct map traffic, scores; /* doubles, by pair of ranks and by hash of `hosts` */
    double best_score;
    uint64_t random;
    bool out_of_memory;
    struct error *error;
};

int allocation_check(const struct host *hosts, size_t host_count, size_t rank_count,
                     struct error *error)
{
    size_t slots = 0;
    for (size_t host = 0; host < host_count; host++)
        slots += hosts[host].slots;
    if (rank_count > ALLOCATION_MAX_RANKS)
        return error_set(error, "at most %d ranks can be allocated to hosts, and the run has %zu",
                         ALLOCATION_MAX_RANKS, rank_count);
    if (slots < rank_count)
        return error_set(error,
                         "the hosts have %zu slot%s for %zu ranks: give each host's number, as in "
                         "NAME:SLOTS:SPEED",
                         slots, slots == 1 ? "" : "s", rank_count);
    return 0;
}

static struct map_key pair_of(uint32_t a, uint32_t b)
{
    return (struct map_key){a < b ? a : b, a < b ? b : a, 0};
}

static void note_messages(void *context, const struct replayed_call *event)
{
    struct search *search = context;
    for (size_t index = 0; index < replayed_message_count(event); index++) {
        const struct message *message = event->step->messages[index];
        double *bytes =
            map_obtain(&search->traffic, pair_of(message->sent->caller.rank, event->step->rank),
                       sizeof *bytes);
        search->out_of_memory |= !bytes;
        if (bytes)
            *bytes += MESSAGE_BYTES + (double)message->bytes;
    }
}

/* Sets the loads too. Gives a hash of the allocation. */
static uint64_t take_hosts(struct search *search)
{
    const struct allocation *allocation = search->allocation;
    uint64_t hash = 0;
    memset(search->loads, 0, allocation->host_count * sizeof *search->loads);
    search->change.host_count = 0;
    for (size_t rank = 0; rank < search->rank_count; rank++) {
        uint32_t host = search->hosts[rank];
        search->change.host_count += !search->loads[host]++;
        search->slowness[rank] = 1 / allocation->hosts[host].speed;
        hash = random_mix(hash + host + 1);
    }
    return hash;
}

/* Lower is better. The first replay also sums the traffic. */
static int score_hosts(struct search *search, double *score)
{
    struct allocation *allocation = search->allocation;
    struct map_key key = {take_hosts(search), 0, 0};
    double *known = map_get(&search->scores, key);
    if (known) {
        *score = *known;
        return 0;
    }
    struct replay_observer observer = {search, .call = allocation->replays ? NULL : note_messages};
    struct scenario scenario = {.slowness = search->slowness, .network = &search->change};
    struct supposed_run forecast;
    if (what_if_replay(search->baseline, &scenario, 1, &observer, &forecast, search->error))
        return -1;
    if (search->out_of_memory || !(known = map_obtain(&search->scores, key, sizeof *known)))
        return error_set(search->error, "out of memory");
    *score = *known = forecast.net_s.value + TIE_WEIGHT * forecast.mean_rank_s;
    if (!allocation->replays++)
        allocation->in_order_s = forecast.net_s;
    if (allocation->replays == 1 ||
        (*score < search->best_score && !(forecast.net_s.value > allocation->in_order_s.value))) {
        search->best_score = *score;
        allocation->net_s = forecast.net_s;
        memcpy(allocation->rank_hosts, search->hosts, search->rank_count * sizeof *search->hosts);
    }
    const struct correction_options *options = search->baseline->options;
    if (options->progress)
        options->progress(options->context,
                          fmin((double)allocation->replays / (double)search->most_replays, 1));
    return 0;
}

static int compare_keys(const void *left, const void *right, void *keys)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    const double *key = keys;
    return key[a] != key[b] ? (key[a] > key[b] ? -1 : 1) : (a > b) - (a < b);
}

/* The numbers below `count`, by falling key. */
static void sort_by_keys(uint32_t *numbers, size_t count, double *keys)
{
    for (uint32_t number = 0; number < count; number++)
        numbers[number] = number;
    qsort_r(numbers, count, sizeof *numbers, compare_keys, keys);
}

/* Fills the hosts with the ranks of `order`, one after another. */
static int score_order(struct search *search)
{
    const uint32_t *host = search->by_speed;
    for (size_t index = 0, load = 0; index < search->rank_count; index++, load++) {
        for (; load == search->allocation->hosts[*host].slots; load = 0)
            host++;
        search->hosts[search->order[index]] = *host;
    }
    double score;
    return score_hosts(search, &score);
}

/* Each host starts with the busiest rank left, and takes those that talk most with its own. */
static void order_by_traffic(struct search *search)
{
    uint32_t *order = search->order;
    double *pulls = search->keys;
    const uint32_t *host = search->by_speed;
    for (size_t index = 0, load = 0; index < search->rank_count; index++, load++) {
        for (; load == search->allocation->hosts[*host].slots; load = 0)
            host++;
        size_t best = index;
        for (size_t other = index; other < search->rank_count; other++) {
            uint32_t rank = order[other];
            const double *bytes =
                load ? map_get(&search->traffic, pair_of(order[index - 1], rank)) : NULL;
            pulls[rank] = (load ? pulls[rank] : 0) + (bytes ? *bytes : 0);
            best = pulls[rank] > pulls[order[best]] ? other : best;
        }
        uint32_t taken = order[best];
        memmove(order + index + 1, order + index, (best - index) * sizeof *order);
        order[index] = taken;
    }
}

static int score_suggestions(struct search *search)
{
    enum {
        AS_GIVEN,
        FASTEST_FIRST,
        BY_WORK,
        BY_TRAFFIC,
        BY_PATH,
        SUGGESTIONS,
    };
    const struct allocation *allocation = search->allocation;
    for (int suggestion = 0; suggestion < SUGGESTIONS; suggestion++) {
        for (size_t host = 0; host < allocation->host_count; host++)
            search->keys[host] = suggestion == AS_GIVEN ? 0 : allocation->hosts[host].speed;
        sort_by_keys(search->by_speed, allocation->host_count, search->keys);
        for (size_t rank = 0; rank < search->rank_count; rank++)
            search->keys[rank] = (suggestion >= BY_WORK ? search->ranks[rank].work_s.value : 0) +
                                 (suggestion == BY_PATH ? search->ranks[rank].path_s.value : 0);
        sort_by_keys(search->order, search->rank_count, search->keys);
        if (suggestion == BY_TRAFFIC)
            order_by_traffic(search);
        if (score_order(search))
            return -1;
    }
    return 0;
}

/* A rank moves to a host with a free slot, or else changes places with another rank. */
static void exchange(struct search *search)
{
    const struct allocation *allocation = search->allocation;
    uint32_t *hosts = search->hosts;
    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a recording has at least one rank */
    size_t rank = random_next(&search->random) % search->rank_count;
    size_t other = random_below(&search->random, search->rank_count + allocation->host_count);
    if (other < search->rank_count) {
        uint32_t host = hosts[rank];
        hosts[rank] = hosts[other];
        hosts[other] = host;
        return;
    }
    uint32_t host = (uint32_t)(other - search->rank_count);
    take_hosts(search);
    if (search->loads[host] < allocation->hosts[host].slots)
        hosts[rank] = host;
}

/* Keeps each exchange that helps; when none does for long, starts again near the best so far. */
static int improve(struct search *search)
{
    struct allocation *allocation = search->allocation;
    size_t size_bytes = search->rank_count * sizeof *search->hosts;
    size_t patience = search->rank_count * (search->rank_count + allocation->host_count);
    size_t failures = 0, kick = 0;
    double kept_score = search->best_score, score;
    memcpy(search->kept_hosts, allocation->rank_hosts, size_bytes);
    for (size_t tries = 0; allocation->replays < search->most_replays &&
                           tries < TRIES_A_REPLAY * search->most_replays;
         tries++) {
        bool stuck = failures++ >= patience;
        memcpy(search->hosts, stuck ? allocation->rank_hosts : search->kept_hosts, size_bytes);
        for (size_t count = stuck ? KICK_EXCHANGES + kick++ : 1; count--;)
            exchange(search);
        if (kick == search->rank_count)
            kick = 0;
        if (score_hosts(search, &score))
            return -1;
        if (stuck || score < kept_score) {
            memcpy(search->kept_hosts, search->hosts, size_bytes);
            kept_score = score;
            failures = 0;
        }
    }
    return 0;
}

int allocation_search(const struct baseline *baseline, const struct explained_rank *ranks,
                      struct network_change network, struct allocation *allocation,
                      struct error *error)
{
    size_t count = baseline->recording->rank_count, host_count = allocation->host_count;
    size_t affordable = BUDGET_CALLS / (baseline->correction->calls + 1 +
                                        STREAM_CALLS * baseline->recording->stream_count);
    uint32_t *numbers = calloc(3 * count + 2 * host_count, sizeof *numbers);
    double *figures = calloc(2 * count + host_count, sizeof *figures);
    allocation->rank_hosts = calloc(count, sizeof *allocation->rank_hosts);
    if (!numbers || !figures || !allocation->rank_hosts) {
        free(numbers);
        free(figures);
        return error_set(error, "out of memory");
    }
    struct search search = {
        .baseline = baseline,
        .ranks = ranks,
        .allocation = allocation,
        .change = network,
        .rank_count = count,
        .most_replays = affordable < MOST_REPLAYS ? affordable + 1 : MOST_REPLAYS,
        .hosts = numbers,
        .kept_hosts = numbers + count,
        .order = numbers + 2 * count,
        .loads = numbers + 3 * count,
        .by_speed = numbers + 3 * count + host_count,
        .slowness = figures,
        .keys = figures + count,
        .error = error,
    };
    search.change.hosts = search.hosts;
    int result = score_suggestions(&search) || improve(&search) ? -1 : 0;
    map_clear(&search.traffic, free);
    map_clear(&search.scores, free);
    free(numbers);
    free(figures);
    return result;
}
