#include "bench/topology.h"

#include <criterion/criterion.h>

static hwloc_topology_t topology;
static hwloc_cpuset_t allowed;

/* 32 threads: 2 to a core, 4 to a cache, 8 to a NUMA node. */
static void load_machine(void)
{
    allowed = hwloc_bitmap_alloc_full();
    cr_assert(hwloc_topology_init(&topology) == 0 &&
              hwloc_topology_set_synthetic(topology, "package:2 numa:2 l3:2 l2:2 core:1 pu:2") ==
                  0 &&
              hwloc_topology_load(topology) == 0);
}

static void free_machine(void)
{
    hwloc_topology_destroy(topology);
    hwloc_bitmap_free(allowed);
}

TestSuite(topology, .init = load_machine, .fini = free_machine);

Test(topology, placements_follow_what_two_threads_share)
{
    cr_assert(topology_relate(topology, 0, 1) == PLACEMENT_SAME_CORE);
    cr_assert(topology_relate(topology, 0, 2) == PLACEMENT_SHARED_CACHE);
    cr_assert(topology_relate(topology, 0, 4) == PLACEMENT_SAME_NUMA);
    cr_assert(topology_relate(topology, 0, 8) == PLACEMENT_OTHER_NUMA);
    cr_assert(topology_relate(topology, 31, 0) == PLACEMENT_OTHER_NUMA);
    cr_assert(topology_relate(topology, 0, -1) == PLACEMENT_UNBOUND);
}

Test(topology, ranks_get_a_core_each_while_cores_last)
{
    cr_assert(topology_choose(topology, allowed, "cores", 1, 2) == 2);
    cr_assert(topology_choose(topology, allowed, "cores", 15, 20) == 30);
    cr_assert(topology_choose(topology, allowed, "cores", 17, 20) == 3);
    cr_assert(topology_choose(topology, allowed, "cores", 0, 33) == -1);
    cr_assert(topology_choose(topology, allowed, "threads", 1, 2) == 1);
    cr_assert(topology_choose(topology, allowed, "spread", 1, 2) == 16);
}

Test(topology, binding_stays_within_the_launchers)
{
    hwloc_bitmap_list_sscanf(allowed, "9-12");
    const int expected[] = {9, 10, 12, 11};
    for (unsigned index = 0; index < 4; index++)
        cr_assert(topology_choose(topology, allowed, "cores", index, 4) == expected[index]);
    cr_assert(topology_choose(topology, allowed, "spread", 4, 5) == -1);
}
