/* An explanation's figures, ranks and places, as its text spells them. */
#ifndef MPITARE_CLI_EXPLAIN_WORDS_H
#define MPITARE_CLI_EXPLAIN_WORDS_H

#include "analysis/explain/explain.h"
#include "cli/common/sheet.h"

#define SMALL_SHARE 0.01 /* of the run: text leaves out what is less */

struct words {
    char text[2400];
};

/* What does not fit is cut off. */
void words_append(struct words *words, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

struct sheet_words spell_seconds(double value_s);
struct sheet_words spell_percent(double part, double whole);

/* In one unit, rounded outwards, with one more digit where the ends would be close. */
struct words spell_interval(struct estimate estimate);
struct words spell_estimate(struct estimate estimate);

/* "rank 3", or "ranks 3 (60%), 1 (25%) and 14 more". */
struct words spell_ranks(const struct rank_parts *parts, double whole_s, bool in_gross);

/* The computation between two places, or with no `from`, the time in the call. */
struct words spell_stretch(const struct place *from, const struct place *to);

/* "Late sender", and so on. */
const char *spell_wait_kind(enum wait_kind kind);

/* "MPI_Recv at heat.c:9 (main), on rank 1, 4 times"; and the same of the late call, with no count.
 */
struct words spell_waiting(const struct wait_finding *wait, bool in_gross);
struct words spell_late(const struct wait_finding *wait, bool in_gross);

/* "rank 3", or "in turn". */
struct words spell_busiest(const struct imbalance *imbalance);

/* "the run would take 262 ms (243 to 266 ms): 4.5% less." */
struct words spell_forecast(const struct explanation *explanation, const struct what_if *what_if);

/* Whole sentences. All but the verdict are "" where there is nothing to say. */
struct words spell_verdict(const struct explanation *explanation, double rank_count);
struct words spell_suggestion(const struct explanation *explanation,
                              const struct wait_finding *wait);
struct words spell_balancing(const struct explanation *explanation);
struct words spell_shallow_stacks(const struct explanation *explanation);

#endif
