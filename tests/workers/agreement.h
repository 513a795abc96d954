/* Whether two answers are the same. */
#ifndef MPITARE_TESTS_WORKERS_AGREEMENT_H
#define MPITARE_TESTS_WORKERS_AGREEMENT_H

#include "tests/replay/stage.h"

/* All but those that cancel or free receives, whose pairs turn on the order of the turns. */
#define SHARED_PATTERNS WAITING_PATTERNS

/* Texts and counts are equal, seconds agree to a nanosecond, and other numbers to a millionth. */
void assert_agree(const json_t *one, const json_t *other, const char *what);

/* Of seed 1, 2 and so on: each has another kind of machine, monitor or clock. */
struct simulation varied_simulation(uint64_t seed, uint32_t ranks, uint64_t calls);

#endif
