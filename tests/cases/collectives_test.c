#include "tests/cases/expect.h"

TestSuite(cases_collectives, .init = scratch_enter, .fini = scratch_leave);

Test(cases_collectives, in_place_takes_bytes_from_the_arguments_that_count)
{
    const struct row rows[] = {
        INIT_AND_FINALIZE,
        {EACH, "Allreduce", 1, 12},
        {EACH, "Reduce", 1, 20},
        {EACH, "Reduce_scatter_block", 1, 16},
        {EACH, "Reduce_scatter", 1, 12},
        {EACH, "Scan", 1, 4},
        {EACH, "Allgather", 1, 12},
        {EACH, "Iallgather", 1, 28},
        {EACH, "Wait", 1, 0},
        {0, "Allgatherv", 1, 4},
        {1, "Allgatherv", 1, 8},
        {EACH, "Alltoall", 1, 16},
        {0, "Alltoallv", 1, 12},
        {1, "Alltoallv", 1, 20},
        {0, "Alltoallw", 1, 12},
        {1, "Alltoallw", 1, 20},
        {EACH, "Gather", 1, 8},
        {0, "Gatherv", 1, 4},
        {1, "Gatherv", 1, 8},
        {0, "Scatter", 1, 0},
        {1, "Scatter", 1, 16},
        {0, "Scatterv", 1, 0},
        {1, "Scatterv", 1, 12},
        {0},
    };
    expect_scenario(2, "in_place", rows, 0);
}

Test(cases_collectives, what_matters_only_at_the_root_is_not_read_elsewhere)
{
    expect_scenario(3, "root_only",
                    ROWS(INIT_AND_FINALIZE, {EACH, "Gather", 1, 8}, {0, "Gatherv", 1, 4},
                         {1, "Gatherv", 1, 8}, {2, "Gatherv", 1, 12}, {EACH, "Reduce", 1, 16},
                         {EACH, "Scatter", 1, 0}, {2, "Scatter", 0, 24}, {EACH, "Scatterv", 1, 0},
                         {2, "Scatterv", 0, 24}, {0, "Igatherv", 1, 4}, {1, "Igatherv", 1, 8},
                         {2, "Igatherv", 1, 12}, {EACH, "Iscatterv", 1, 0}, {2, "Iscatterv", 0, 24},
                         {EACH, "Waitall", 1, 0}),
                    0);
}

Test(cases_collectives, each_counts_what_its_send_arguments_describe)
{
    expect_scenario(3, "collectives",
                    ROWS(INIT_AND_FINALIZE, {EACH, "Barrier", 1, 0}, {EACH, "Bcast", 1, 0},
                         {1, "Bcast", 0, 20}, {EACH, "Allreduce", 1, 12}, {EACH, "Allgather", 1, 8},
                         {EACH, "Alltoall", 1, 24}, {EACH, "Alltoallv", 1, 24},
                         {EACH, "Exscan", 1, 8}, {EACH, "Ibcast", 1, 0}, {0, "Ibcast", 0, 24},
                         {EACH, "Iallreduce", 1, 4}, {EACH, "Ibarrier", 1, 0},
                         {EACH, "Waitall", 1, 0}),
                    0);
}

Test(cases_collectives, neighbourhood_exchanges_count_a_block_for_each_destination)
{
    expect_scenario(3, "neighbours",
                    ROWS(INIT_AND_FINALIZE, {EACH, "Cart_create", 1, 0},
                         {EACH, "Neighbor_allgather", 1, 12}, {EACH, "Ineighbor_alltoall", 1, 40},
                         {EACH, "Wait", 1, 0}, {EACH, "Dist_graph_create_adjacent", 1, 0},
                         {EACH, "Neighbor_alltoall", 1, 0}, {0, "Neighbor_alltoall", 0, 16},
                         {EACH, "Neighbor_alltoallv", 1, 0}, {0, "Neighbor_alltoallv", 0, 12},
                         {EACH, "Comm_free", 2, 0}),
                    0);
}

Test(cases_collectives, a_persistent_one_counts_at_each_start)
{
    expect_scenario(2, "persistent_collective",
                    ROWS(INIT_AND_FINALIZE, {EACH, "Allreduce_init", 1, 0}, {EACH, "Start", 4, 48},
                         {EACH, "Wait", 4, 0}, {EACH, "Request_free", 1, 0}),
                    0);
}

Test(cases_collectives, a_started_one_is_tagged_with_its_place_among_the_persistent_ones)
{
    expect_scenario(2, "persistent_collectives_in_any_order",
                    ROWS(INIT_AND_FINALIZE, {EACH, "Barrier_init", 2, 0}, {EACH, "Start", 2, 0},
                         {EACH, "Wait", 2, 0}, {EACH, "Request_free", 2, 0}),
                    0);
    struct operations started = recorded_operations(1, ACTION_ALL_TO_ALL);
    cr_assert(started.count == 2 && started.items[0].tag == 2 && started.items[1].tag == 1);
}
