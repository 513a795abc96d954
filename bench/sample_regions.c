/*
 * The functions whose visits `mpitare bench` times. The driver's own copy calls the hooks of
 * -finstrument-functions. To weigh any other instrumentation, such as a compiler plug-in, compile
 * this file with the tool as you would your program, and link it into the driver, as
 * docs/benchmarking.md shows.
 */
#ifdef MPITARE_IN_DRIVER
#include "bench/sample_regions.h"
struct sample_hooks sample_hooks;
#define HOOK(which, function) sample_hooks.which((void *)(function), __builtin_return_address(0))
#define SAMPLES sample_regions
#else
#define HOOK(which, function) (void)0
#define SAMPLES mpitare_instrumented_regions
#endif

static volatile unsigned work;

#define REGION(name, body)                                                                         \
    static __attribute__((noinline)) void name(void)                                               \
    {                                                                                              \
        HOOK(enter, name);                                                                         \
        body;                                                                                      \
        work++;                                                                                    \
        HOOK(exit, name);                                                                          \
    }

/* Eight visits, in three levels. */
#define TREE(root)                                                                                 \
    REGION(root##_leaf_a, (void)0)                                                                 \
    REGION(root##_leaf_b, (void)0)                                                                 \
    REGION(root##_leaf_c, (void)0)                                                                 \
    REGION(root##_left, root##_leaf_a(); root##_leaf_b())                                          \
    REGION(root##_right, root##_leaf_c(); root##_leaf_a())                                         \
    REGION(root, root##_left(); root##_right(); root##_leaf_b())

TREE(mpitare_sample)
REGION(mpitare_lone_sample, (void)0)

/*
 * Score-P leaves out every function whose name starts with scorep_, and TAU every one that holds
 * Tau_Profile_Wrapper. Their hooks then take the path that a filter sends them on. Only Score-P's
 * plug-in needs a real filter, which `bench` gives it.
 */
TREE(scorep_Tau_Profile_Wrapper_sample)

/* In the order of enum sample_kind. */
void (*const SAMPLES[])(void) = {mpitare_sample, scorep_Tau_Profile_Wrapper_sample,
                                 mpitare_lone_sample};
