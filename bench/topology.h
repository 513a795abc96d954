/* Where ranks go on one machine, and how near two of them are. No MPI. */
#ifndef MPITARE_BENCH_TOPOLOGY_H
#define MPITARE_BENCH_TOPOLOGY_H

#include <hwloc.h>

/* Nearest first. */
enum placement {
    PLACEMENT_SELF,
    PLACEMENT_SAME_CORE,
    PLACEMENT_SHARED_CACHE,
    PLACEMENT_SAME_NUMA,
    PLACEMENT_OTHER_NUMA,
    PLACEMENT_UNBOUND,
    PLACEMENT_OTHER_HOST,
    PLACEMENT_COUNT,
};

extern const char *const placement_names[PLACEMENT_COUNT];

/*
 * The hardware thread (its number in the system) for the index-th of `sharers` ranks that may all
 * run in `allowed`, or -1 if there are too few. `policy` is "cores" (a core each, while they
 * last), "threads" (fill each core) or "spread" (as far apart as can be).
 */
int topology_choose(hwloc_topology_t topology, hwloc_const_cpuset_t allowed, const char *policy,
                    unsigned index, unsigned sharers);

/* Of two hardware threads; a negative one is unbound. */
enum placement topology_relate(hwloc_topology_t topology, int first, int second);

/* The size of the data cache at `level` (0: the last) above a hardware thread, or `fallback`. */
size_t topology_cache_bytes(hwloc_topology_t topology, int thread, unsigned level, size_t fallback);

#endif
