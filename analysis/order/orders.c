#include "analysis/order/orders.h"

#include "core/base/random.h"

#include <math.h>
#include <stdlib.h>

enum {
    SHUFFLES = 9999,
};

static int compare_places(const void *first, const void *second, void *list)
{
    const struct order_item *items = ((struct order_list *)list)->items;
    size_t a = *(const size_t *)first, b = *(const size_t *)second;
    if (items[a].value != items[b].value)
        return items[a].value < items[b].value ? -1 : 1;
    return (a > b) - (a < b);
}

static void add_item(struct order_list *list, int64_t value, double time_ns)
{
    list->places[list->count] = list->count;
    list->items[list->count++] = (struct order_item){value, time_ns};
}

static bool fill_lists(struct order_list *lists, const struct rank_outcomes *rank, bool timed)
{
    size_t most[] = {[ORDER_SOURCES] = rank->source_count, [ORDER_INDICES] = rank->choice_count};
    for (size_t kind = 0; kind < ORDER_KIND_COUNT; kind++)
        if (!(lists[kind].items = calloc(most[kind] + 1, sizeof *lists->items)) ||
            !(lists[kind].places = calloc(most[kind] + 1, sizeof *lists->places)))
            return false;
    for (size_t index = 0; index < rank->source_count; index++)
        add_item(&lists[ORDER_SOURCES], rank->sources[index].source,
                 timed ? rank->sources[index].time_ns : NAN);
    for (size_t index = 0; index < rank->choice_count; index++) {
        const struct timed_choice *choice = &rank->choices[index];
        if (choice->outcome.kind == OUTCOME_INDEX || choice->outcome.kind == OUTCOME_LAST_INDEX)
            add_item(&lists[ORDER_INDICES], (int64_t)choice->outcome.value,
                     timed ? choice->time_ns : NAN);
    }
    for (struct order_list *list = lists; list < lists + ORDER_KIND_COUNT; list++)
        qsort_r(list->places, list->count, sizeof *list->places, compare_places, list);
    return true;
}

struct order *order_create(const struct outcomes *outcomes, struct error *error)
{
    struct order *order = calloc(1, sizeof *order + outcomes->rank_count * sizeof *order->lists);
    while (order && order->rank_count < outcomes->rank_count) {
        size_t rank = order->rank_count++;
        struct order_list *lists = order->lists[rank];
        if (fill_lists(lists, &outcomes->ranks[rank], outcomes->from_trace)) {
            order->item_count += lists[ORDER_SOURCES].count + lists[ORDER_INDICES].count;
        } else {
            order_destroy(order);
            order = NULL;
        }
    }
    if (!order)
        error_format(error, "out of memory");
    return order;
}

struct order *order_read(const char *path, bool *complete, struct error *error)
{
    struct outcomes *outcomes = outcomes_read(path, error);
    if (!outcomes)
        return NULL;
    struct order *order = order_create(outcomes, error);
    *complete = outcomes->complete;
    outcomes_destroy(outcomes);
    return order;
}

void order_destroy(struct order *order)
{
    for (size_t rank = 0; order && rank < order->rank_count; rank++)
        for (size_t kind = 0; kind < ORDER_KIND_COUNT; kind++) {
            free(order->lists[rank][kind].items);
            free(order->lists[rank][kind].places);
        }
    free(order);
}

/* An item that one list lacks is taken to stand just past the end of the longer. */
static double displacement(const struct order_list *first, const struct order_list *second,
                           size_t end)
{
    double sum = 0;
    for (size_t a = 0, b = 0; a < first->count || b < second->count;) {
        int64_t ours = a < first->count ? first->items[first->places[a]].value : INT64_MAX;
        int64_t theirs = b < second->count ? second->items[second->places[b]].value : INT64_MAX;
        size_t from = a < first->count && ours <= theirs ? first->places[a++] : end;
        size_t to = b < second->count && theirs <= ours ? second->places[b++] : end;
        sum += fabs((double)from - (double)to);
    }
    return sum;
}

struct order_difference order_compare(const struct order_list *first,
                                      const struct order_list *second)
{
    size_t places = first->count > second->count ? first->count : second->count;
    struct order_difference difference = {SIZE_MAX, places, 0, displacement(first, second, places)};
    for (size_t place = places; place--;)
        if (place >= first->count || place >= second->count ||
            first->items[place].value != second->items[place].value) {
            difference.parting = place;
            difference.differing++;
        }
    return difference;
}

double order_distance(const struct order *first, const struct order *second)
{
    double sum = 0, places = 0;
    for (size_t rank = 0; rank < first->rank_count; rank++)
        for (size_t kind = 0; kind < ORDER_KIND_COUNT; kind++) {
            struct order_difference difference =
                order_compare(&first->lists[rank][kind], &second->lists[rank][kind]);
            sum += difference.displacement;
            places += (double)difference.places;
        }
    return places != 0 ? sum / places : 0;
}

typedef double distance_row[2 * SHIFT_MAX_RUNS];

/* The mean distance from a run of one group to a different run of another, or of the same. */
static double mean_distance(distance_row *distances, const size_t *first, const size_t *second,
                            size_t count)
{
    double sum = 0;
    for (size_t a = 0; a < count; a++)
        for (size_t b = 0; b < count; b++)
            sum += distances[first[a]][second[b]];
    return sum / (double)(count * (count - (first == second)));
}

struct order_shift order_test_shift(struct order *const *bare, struct order *const *monitored,
                                    size_t count)
{
    distance_row distances[2 * SHIFT_MAX_RUNS] = {{0}};
    size_t runs[2 * SHIFT_MAX_RUNS] = {0}, *others = runs + count;
    for (size_t a = 0; a < 2 * count; a++) {
        runs[a] = a;
        for (size_t b = 0; b < a; b++)
            distances[a][b] = distances[b][a] =
                order_distance(a < count ? bare[a] : monitored[a - count],
                               b < count ? bare[b] : monitored[b - count]);
    }
    struct order_shift shift = {
        .among_bare = mean_distance(distances, runs, runs, count),
        .among_monitored = mean_distance(distances, others, others, count),
        .between = mean_distance(distances, runs, others, count),
    };
    /* The distances' sum is fixed, so with equal groups the energy rises with `between` alone. */
    uint64_t random = 1;
    size_t as_far = 0;
    for (int shuffle = 0; shuffle < SHUFFLES; shuffle++) {
        for (size_t left = 2 * count; left > 1; left--) {
            size_t chosen = random_below(&random, left), run = runs[chosen];
            runs[chosen] = runs[left - 1];
            runs[left - 1] = run;
        }
        as_far += mean_distance(distances, runs, others, count) >= shift.between * (1 - 1e-12);
    }
    shift.p_value = (double)(as_far + 1) / (SHUFFLES + 1);
    return shift;
}
