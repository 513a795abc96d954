#include "cli/races/parting.h"

#include "analysis/order/orders.h"
#include "cli/common/command.h"
#include "cli/recording/presenting.h"
#include "core/files/document.h"

#include <stdlib.h>

enum {
    SCREEN_ROWS = 8,
};

static const struct sheet_column columns[] = {
    {"rank", "rank", UNIT_COUNT},
    {"kind", "choosing a", UNIT_TEXT},
    {"place", "part at choice", UNIT_COUNT},
    {"time_s", "time", UNIT_SECONDS},
    {"first", "first run", UNIT_COUNT},
    {"second", "second run", UNIT_COUNT},
    {"differing", "choices that differ", UNIT_COUNT},
    {"places", "of", UNIT_COUNT},
    {0},
};

struct parting {
    size_t rank, kind;
    struct order_difference difference;
    double time_ns;
};

static const struct order_item *item_at(const struct order *order, const struct parting *parting)
{
    const struct order_list *list = &order->lists[parting->rank][parting->kind];
    size_t place = parting->difference.parting;
    return place < list->count ? &list->items[place] : NULL;
}

/* By time where the recordings have it, and else by how soon in its list. */
static int compare_partings(const void *first, const void *second)
{
    const struct parting *a = first, *b = second;
    if (isnan(a->time_ns) != isnan(b->time_ns))
        return isnan(a->time_ns) ? 1 : -1;
    if (a->time_ns < b->time_ns || a->time_ns > b->time_ns)
        return a->time_ns < b->time_ns ? -1 : 1;
    if (a->difference.parting != b->difference.parting)
        return a->difference.parting < b->difference.parting ? -1 : 1;
    return a->rank * ORDER_KIND_COUNT + a->kind < b->rank * ORDER_KIND_COUNT + b->kind ? -1 : 1;
}

static json_t *describe_item(const struct order_item *item)
{
    return item && item->value >= 0 ? json_integer(item->value) : json_null();
}

static json_t *describe_parting(const struct order *first, const struct order *second,
                                const struct parting *parting)
{
    return json_pack("{so ss so so so so so so}", "rank", present_count(parting->rank), "kind",
                     parting->kind == ORDER_SOURCES ? "source" : "request", "place",
                     present_count(parting->difference.parting + 1), "time_s",
                     sheet_number(parting->time_ns * 1e-9), "first",
                     describe_item(item_at(first, parting)), "second",
                     describe_item(item_at(second, parting)), "differing",
                     present_count(parting->difference.differing), "places",
                     present_count(parting->difference.places));
}

static json_t *compare(const struct order *first, const struct order *second,
                       struct parting *partings)
{
    size_t count = 0, places = 0, differing = 0;
    for (size_t index = 0; index < first->rank_count * ORDER_KIND_COUNT; index++) {
        size_t rank = index / ORDER_KIND_COUNT, kind = index % ORDER_KIND_COUNT;
        struct parting parting = {
            rank, kind, order_compare(&first->lists[rank][kind], &second->lists[rank][kind]), NAN};
        const struct order_item *item = item_at(first, &parting);
        parting.time_ns = item ? item->time_ns : NAN;
        places += parting.difference.places;
        differing += parting.difference.differing;
        if (parting.difference.differing)
            partings[count++] = parting;
    }
    qsort(partings, count, sizeof *partings, compare_partings);
    json_t *rows = json_array();
    for (size_t index = 0; index < count; index++)
        json_array_append_new(rows, describe_parting(first, second, &partings[index]));
    return json_pack("{so so sf so}", "places", present_count(places), "differing",
                     present_count(differing), "distance", order_distance(first, second),
                     "partings", rows);
}

static struct order *read_order(const char *path, struct error *error)
{
    bool complete = true;
    struct order *order = order_read(path, &complete, error);
    if (order && !complete)
        command_warn("%s is incomplete, so its order ends early", path);
    return order;
}

json_t *parting_describe(const char *first_path, const char *second_path, struct error *error)
{
    struct order *first = read_order(first_path, error);
    struct order *second = first ? read_order(second_path, error) : NULL;
    struct parting *partings = NULL;
    json_t *result = NULL;
    if (second && first->rank_count != second->rank_count)
        error_format(error, "%s has %zu ranks and %s has %zu, so their orders cannot be compared",
                     first_path, first->rank_count, second_path, second->rank_count);
    else if (second &&
             (!(partings = calloc(first->rank_count * ORDER_KIND_COUNT, sizeof *partings)) ||
              !(result = compare(first, second, partings))))
        error_format(error, "out of memory");
    free(partings);
    order_destroy(first);
    order_destroy(second);
    return result;
}

void parting_print(const json_t *parting, enum sheet_format format, bool all)
{
    const json_t *rows = json_object_get(parting, "partings");
    struct sheet_words places = sheet_spell(UNIT_COUNT, document_number(parting, "places"));
    if (format == SHEET_CSV) {
        sheet_print(stdout, format, columns, rows);
    } else if (!json_array_size(rows)) {
        printf("The two runs have the same order, in all %s choices of a source or request.\n",
               places.text);
    } else {
        printf(
            "The two runs differ in %s of %s choices. On average, a winner moves by %.3g places.\n",
            sheet_spell(UNIT_COUNT, document_number(parting, "differing")).text, places.text,
            document_number(parting, "distance"));
        present_rows(columns, rows, all ? SIZE_MAX : SCREEN_ROWS);
        puts("Here a source is a rank in its communicator, and a request an index from 0.");
    }
}
