/* The program's own functions, as an explanation's text names them. */
#ifndef MPITARE_CLI_EXPLAIN_HOTSPOTS_H
#define MPITARE_CLI_EXPLAIN_HOTSPOTS_H

#include "cli/explain/words.h"

/* spell_stretch(), or "all computation" with no `to`, and the functions in it. */
struct words spell_work(const struct place *from, const struct place *to,
                        const struct hotspot_parts *parts, double whole_s);

/* Whole sentences, or "": where to start, why a rank was late, and how to learn more. */
struct words spell_dearest_code(const struct explanation *explanation);
struct words spell_delay(const struct wait_finding *wait);
struct words spell_missing_hotspots(const struct explanation *explanation);

/* The table of the whole run's, with a row for the time in none. Lines follow their function. */
json_t *hotspots_rows(const struct hotspots *hotspots, bool with_lines);
void hotspots_print(const struct explanation *explanation, bool all);

#endif
