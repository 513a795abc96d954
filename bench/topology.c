#include "bench/topology.h"

#include <stdbool.h>

const char *const placement_names[PLACEMENT_COUNT] = {
    [PLACEMENT_SELF] = "self",
    [PLACEMENT_SAME_CORE] = "same_core",
    [PLACEMENT_SHARED_CACHE] = "shared_cache",
    [PLACEMENT_SAME_NUMA] = "same_numa",
    [PLACEMENT_OTHER_NUMA] = "other_numa",
    [PLACEMENT_UNBOUND] = "unbound",
    [PLACEMENT_OTHER_HOST] = "other_host",
};

static hwloc_obj_t core_of(hwloc_topology_t topology, hwloc_obj_t thread)
{
    hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_CORE, thread);
    return core ? core : thread;
}

/* The index-th thread, taking the first of every core, then the second of every core, and so on. */
static int across_cores(hwloc_topology_t topology, hwloc_const_cpuset_t allowed, unsigned index)
{
    for (unsigned turn = 0;; turn++) {
        hwloc_obj_t thread = NULL, core = NULL;
        unsigned position = 0;
        while ((thread = hwloc_get_next_obj_inside_cpuset_by_type(topology, allowed, HWLOC_OBJ_PU,
                                                                  thread))) {
            position = core == core_of(topology, thread) ? position + 1 : 0;
            core = core_of(topology, thread);
            if (position == turn && index-- == 0)
                return (int)thread->os_index;
        }
    }
}

int topology_choose(hwloc_topology_t topology, hwloc_const_cpuset_t allowed, const char *policy,
                    unsigned index, unsigned sharers)
{
    int threads = hwloc_get_nbobjs_inside_cpuset_by_type(topology, allowed, HWLOC_OBJ_PU);
    if (threads < (int)sharers)
        return -1;
    if (!strcmp(policy, "cores"))
        return across_cores(topology, allowed, index);
    if (!strcmp(policy, "spread"))
        index = index * (unsigned)threads / sharers;
    return (int)hwloc_get_obj_inside_cpuset_by_type(topology, allowed, HWLOC_OBJ_PU, index)
        ->os_index;
}

static hwloc_obj_t find_thread(hwloc_topology_t topology, int number)
{
    return number < 0 ? NULL : hwloc_get_pu_obj_by_os_index(topology, (unsigned)number);
}

enum placement topology_relate(hwloc_topology_t topology, int first, int second)
{
    hwloc_obj_t one = find_thread(topology, first), other = find_thread(topology, second);
    if (!one || !other)
        return PLACEMENT_UNBOUND;
    if (core_of(topology, one) == core_of(topology, other))
        return PLACEMENT_SAME_CORE;
    if (!hwloc_bitmap_isequal(one->nodeset, other->nodeset))
        return PLACEMENT_OTHER_NUMA;
    for (hwloc_obj_t above = hwloc_get_common_ancestor_obj(topology, one, other); above;
         above = above->parent)
        if (hwloc_obj_type_is_dcache(above->type))
            return PLACEMENT_SHARED_CACHE;
    return PLACEMENT_SAME_NUMA;
}

size_t topology_cache_bytes(hwloc_topology_t topology, int thread, unsigned level, size_t fallback)
{
    hwloc_obj_t above = find_thread(topology, thread);
    size_t size_bytes = 0;
    for (above = above ? above : hwloc_get_obj_by_type(topology, HWLOC_OBJ_PU, 0); above;
         above = above->parent)
        if (hwloc_obj_type_is_dcache(above->type) && (!level || above->attr->cache.depth == level))
            size_bytes = above->attr->cache.size;
    return size_bytes ? size_bytes : fallback;
}
