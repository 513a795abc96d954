#include "library/mpitare.h"
#include "tests/library/script.h"
#include "tests/support/run.h"

#include <math.h>
#include <pthread.h>

static struct mpitare_table *table;
static const struct mpitare_monitor *monitor;

static void open_table(void)
{
    scratch_enter();
    table = mpitare_table_open(SRCDIR "/tests/library/table.json", NULL, 0);
    monitor = mpitare_monitor_find(table, "example", NULL, 0);
    cr_assert_not_null(monitor);
}

static void close_table(void)
{
    mpitare_table_close(table);
    scratch_leave();
}

TestSuite(lookup, .init = open_table, .fini = close_table);

static struct mpitare_cost look_up(const char *function, uint64_t size_bytes, unsigned ranks,
                                   unsigned flags)
{
    struct mpitare_cost cost;
    cr_assert_eq(mpitare_lookup(monitor, function, size_bytes, ranks, flags, &cost, sizeof cost),
                 MPITARE_OK);
    return cost;
}

Test(lookup, a_measured_cost_comes_whole)
{
    struct mpitare_cost cost = look_up("MPI_Send", 8, 2, 0);
    cr_assert(cost.typical_ns.value == 100 && cost.typical_ns.low == 90 &&
              cost.typical_ns.high == 120);
    cr_assert(cost.amortized_ns.value == 110 && cost.amortized_ns.high == 130);
    cr_assert(cost.before_ns.value == 30 && cost.after_ns.value == 70);
    cr_assert(isnan(cost.before_ns.low) && isnan(look_up("MPI_Recv", 8, 2, 0).after_ns.value));
}

Test(lookup, a_regions_cost_comes_as_far_as_it_was_measured_and_asked_for)
{
    struct mpitare_region_cost cost;
    cr_assert_eq(mpitare_lookup_region(monitor, &cost, sizeof cost), MPITARE_OK);
    cr_assert(cost.warm_ns.value == 120 && cost.warm_ns.low == 110 && cost.warm_ns.high == 130);
    cr_assert(cost.cold_ns.value == 900 && isnan(cost.filtered_ns.value));
    cost.cold_ns.value = -1;
    cr_assert_eq(mpitare_lookup_region(monitor, &cost, sizeof cost.warm_ns), MPITARE_OK);
    cr_assert(cost.cold_ns.value == -1);
    cr_assert_eq(mpitare_lookup_region(mpitare_monitor_at(table, 1), &cost, sizeof cost),
                 MPITARE_NO_COSTS);
    cr_assert_eq(mpitare_lookup_region(NULL, &cost, sizeof cost), MPITARE_BAD_ARGUMENT);
}

Test(lookup, costs_are_interpolated_and_extrapolation_is_told)
{
    static const struct {
        const char *function;
        uint64_t size_bytes;
        unsigned ranks, flags;
        double cost_ns;
        unsigned interpolated, extrapolated;
    } cases[] = {
        {"MPI_Send", 8, 2, 0, 100, 0, 0},
        {"MPI_Send", 1008, 2, 0, 200, 0, 0},
        {"MPI_Send", 258, 2, 0, 125, 1, 0},
        {"MPI_Send", 8, 3, 0, 150, 1, 0},
        {"MPI_Send", 508, 4, 0, 275, 1, 0},
        {"MPI_Send", 508, 2, MPITARE_COLD, 700, 1, 0},
        {"MPI_Send", 8, 2, MPITARE_OTHER_HOST, 150, 0, 0},
        {"MPI_Send", 0, 2, MPITARE_NO_PEER, 40, 0, 0},
        {"MPI_Send", 0, 2, 0, 100, 0, MPITARE_EXTRAPOLATED_SIZE},
        {"MPI_Send", UINT64_MAX, 2, 0, 200, 0, MPITARE_EXTRAPOLATED_SIZE},
        {"MPI_Send", 2008, 4, 0, 450, 0, MPITARE_EXTRAPOLATED_SIZE},
        {"MPI_Send", 8, 1, 0, 100, 0, MPITARE_EXTRAPOLATED_RANKS},
        {"MPI_Send", 8, 4096, 0, 300, 0, MPITARE_EXTRAPOLATED_RANKS},
        {"MPI_Recv", 8, 2, MPITARE_OTHER_HOST, 50, 0, MPITARE_EXTRAPOLATED_PLACEMENT},
        {"MPI_Recv", 8, 2, MPITARE_COLD, 50, 0, MPITARE_EXTRAPOLATED_COLD},
        {"MPI_Recv", 8, 2, MPITARE_NO_PEER, 50, 0, MPITARE_EXTRAPOLATED_VARIANT},
        {"MPI_Waitany", 8, 2, 0, 60, 0, MPITARE_EXTRAPOLATED_VARIANT},
    };
    for (size_t at = 0; at < sizeof cases / sizeof *cases; at++) {
        struct mpitare_cost cost =
            look_up(cases[at].function, cases[at].size_bytes, cases[at].ranks, cases[at].flags);
        cr_expect_float_eq(cost.typical_ns.value, cases[at].cost_ns, 1e-9, "case %zu", at);
        cr_expect_eq(cost.interpolated, cases[at].interpolated, "case %zu", at);
        cr_expect_eq(cost.extrapolated, cases[at].extrapolated, "case %zu", at);
    }
}

Test(lookup, an_unknown_function_has_the_range_of_all_the_others)
{
    for (const char *const *name = (const char *const[]){"MPI_Sendrecv", "MPI_Sen", "", NULL};
         *name; name++) {
        struct mpitare_cost cost = look_up(*name, 8, 2, 0);
        cr_assert_eq(cost.extrapolated, MPITARE_EXTRAPOLATED_FUNCTION);
        cr_assert(cost.typical_ns.low == 30 && cost.typical_ns.high == 1020);
    }
}

Test(lookup, monitors_are_listed_and_found_by_name_or_spec)
{
    char message[100];
    cr_assert_eq(mpitare_monitor_at(table, 0), monitor);
    cr_assert_str_eq(mpitare_monitor_name(mpitare_monitor_at(table, 1)), "empty");
    cr_assert_null(mpitare_monitor_at(table, 2));
    cr_assert_eq(mpitare_monitor_find(table, mpitare_monitor_spec(monitor), NULL, 0), monitor);
    cr_assert_null(mpitare_monitor_find(table, "tau", message, sizeof message));
    assert_contains(message, "'example', 'empty'");
}

Test(lookup, failures_are_told_and_leave_the_cost_alone)
{
    char message[300], tiny[8];
    run_ok("head -c 100 " SRCDIR "/tests/library/table.json >cut.json");
    cr_assert_null(mpitare_table_open("cut.json", message, sizeof message));
    assert_contains(message, "cut.json:2:");
    cr_assert_null(mpitare_table_open("absent", tiny, sizeof tiny));
    cr_assert_str_eq(tiny, "cannot ");
    cr_assert_null(mpitare_table_open(NULL, NULL, 0));
    struct mpitare_cost cost = {.extrapolated = 99};
    cr_assert_eq(
        mpitare_lookup(mpitare_monitor_at(table, 1), "MPI_Send", 8, 2, 0, &cost, sizeof cost),
        MPITARE_NO_COSTS);
    cr_assert_eq(mpitare_lookup(NULL, "MPI_Send", 8, 2, 0, &cost, sizeof cost),
                 MPITARE_BAD_ARGUMENT);
    cr_assert_eq(mpitare_lookup(monitor, "MPI_Send", 8, 0, 0, &cost, sizeof cost),
                 MPITARE_BAD_ARGUMENT);
    cr_assert_eq(mpitare_lookup(monitor, "MPI_Send", 8, 2, 1 << 20, &cost, sizeof cost),
                 MPITARE_BAD_ARGUMENT);
    cr_assert_eq(cost.extrapolated, 99);
}

Test(lookup, callers_with_a_shorter_or_longer_struct_are_served)
{
    struct {
        struct mpitare_cost cost;
        double later_field;
    } room = {.cost.amortized_ns.value = -1, .later_field = -1};
    mpitare_lookup(monitor, "MPI_Send", 8, 2, 0, &room.cost,
                   offsetof(struct mpitare_cost, amortized_ns));
    cr_assert(room.cost.typical_ns.high == 120 && room.cost.amortized_ns.value == -1);
    mpitare_lookup(monitor, "MPI_Send", 8, 2, 0, &room.cost, sizeof room);
    cr_assert(room.cost.amortized_ns.value == 110 && room.later_field == 0);
}

static void *count_wrong_answers(void *wrong)
{
    for (uint64_t turn = 0; turn < 100000; turn++) {
        struct mpitare_cost cost = {0};
        mpitare_lookup(monitor, "MPI_Send", 8 + turn % 1000, 2, 0, &cost, sizeof cost);
        *(int *)wrong += !(fabs(cost.typical_ns.value - 100 - (double)(turn % 1000) / 10) < 1e-9);
    }
    return NULL;
}

Test(lookup, threads_share_a_table)
{
    pthread_t threads[4];
    int wrong[4] = {0};
    for (size_t index = 0; index < 4; index++)
        cr_assert_eq(pthread_create(&threads[index], NULL, count_wrong_answers, &wrong[index]), 0);
    for (size_t index = 0; index < 4; index++) {
        pthread_join(threads[index], NULL);
        cr_assert_eq(wrong[index], 0);
    }
}

Test(lookup, a_script_written_from_the_page_agrees)
{
    assert_the_page_is_enough(SRCDIR "/tests/library/table.json");
}
