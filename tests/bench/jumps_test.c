#include "bench/jumps.h"

#include "core/base/random.h"

#include <criterion/criterion.h>

struct link {
    int switch_bytes;
    double switch_ns;
    uint64_t random;
};

static double time_ns(int size_bytes, void *context)
{
    struct link *link = context;
    return (300 + 0.1 * size_bytes + (size_bytes > link->switch_bytes ? link->switch_ns : 0)) *
           (0.98 + 0.04 * random_unit(&link->random));
}

Test(jumps, sizes_close_around_a_protocol_switch)
{
    for (int switch_bytes = 1100; switch_bytes < 32000; switch_bytes += 777) {
        struct link link = {switch_bytes, 2000, (uint64_t)switch_bytes};
        int below = 1024, above = 32768;
        cr_assert(jumps_find(&below, &above, time_ns, &link));
        cr_assert(below <= switch_bytes && switch_bytes < above && above - below <= below / 64);
    }
}

Test(jumps, a_steady_rise_is_no_jump)
{
    struct link link = {0};
    int below = 8, above = 1 << 20;
    cr_assert(!jumps_find(&below, &above, time_ns, &link) && below == 8 && above == 1 << 20);
}
