#include "perturb/workloads/workload.h"

#include "core/base/random.h"

void workload_compute(uint64_t rounds)
{
    static volatile uint64_t kept = 1;
    uint64_t value = kept;
    for (uint64_t round = 0; round < rounds; round++)
        value = random_mix(value + round);
    kept = value;
}
