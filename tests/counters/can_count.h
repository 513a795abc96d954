#ifndef MPITARE_TESTS_COUNTERS_CAN_COUNT_H
#define MPITARE_TESTS_COUNTERS_CAN_COUNT_H

#include "tests/support/run.h"

/* The monitor has no say in this, so a fault of its own cannot pass for the machine's. */
static inline void skip_unless_papi_counts(const char *event)
{
    struct run asked = run(TEST_BIN "/can_count %s", event);
    if (asked.status == 1)
        cr_skip_test("PAPI is absent, or cannot count %s on this machine", event);
    cr_assert_eq(asked.status, 0, "%s", asked.err);
}

#endif
