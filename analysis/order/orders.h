/* How far the orders of runs differ, and whether a monitor shifts them. */
#ifndef MPITARE_ANALYSIS_ORDER_ORDERS_H
#define MPITARE_ANALYSIS_ORDER_ORDERS_H

#include "analysis/order/outcomes.h"

/* How often a poll misses is left out: it differs in every run, and changes no path. */
enum order_kind {
    ORDER_SOURCES, /* that won wildcard receives and probes */
    ORDER_INDICES, /* that waits and tests for any or some requests chose */
    ORDER_KIND_COUNT,
};

struct order_list {
    size_t count;
    struct order_item {
        int64_t value;
        double time_ns; /* NaN if the recording has no times */
    } * items;
    size_t *places; /* of the items, by value and then by place */
};

struct order {
    size_t rank_count, item_count;
    struct order_list lists[][ORDER_KIND_COUNT];
};

struct order *order_create(const struct outcomes *outcomes, struct error *error);
struct order *order_read(const char *path, bool *complete, struct error *error);
void order_destroy(struct order *order);

struct order_difference {
    size_t parting;      /* the first place that differs, or that only one list has; or SIZE_MAX */
    size_t places;       /* of the longer list */
    size_t differing;    /* ... and how many of them differ */
    double displacement; /* Spearman's footrule: how far the k-th of each value moved, summed */
};

struct order_difference order_compare(const struct order_list *first,
                                      const struct order_list *second);

/* The displacement for each place, over all lists. Both must have the same number of ranks. */
double order_distance(const struct order *first, const struct order *second);

enum {
    SHIFT_MAX_RUNS = 100, /* on each side */
};

/* Mean distances, and how often chance alone would set two such groups as far apart. */
struct order_shift {
    double among_bare, among_monitored, between;
    double p_value;
};

/*
 * A permutation test on the energy statistic of Székely and Rizzo, with 9,999 seeded shuffles.
 * It takes `count` runs of each kind, at least two.
 */
struct order_shift order_test_shift(struct order *const *bare, struct order *const *monitored,
                                    size_t count);

#endif
