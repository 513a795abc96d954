/* One place for each MPI function and source line, however many call sites the compiler made. */
#ifndef MPITARE_ANALYSIS_EXPLAIN_PLACES_H
#define MPITARE_ANALYSIS_EXPLAIN_PLACES_H

#include "analysis/explain/explain.h"

struct places;

struct places *places_create(struct recording *recording, struct library_patterns libraries,
                             struct error *error);
void places_destroy(struct places *places);

/* The look-up that they use. */
struct source_lines *places_source_lines(const struct places *places);

/* Both are NULL when out of memory. The second is for a call that no stream holds. */
const struct place *places_find(struct places *places, uint32_t function, uint32_t site);
const struct place *places_name(struct places *places, const char *function);

/* They are numbered from 0, as they are found. */
size_t places_count(const struct places *places);
const struct place *places_at(const struct places *places, size_t number);

/* `text` is FILE:LINE, with any tail of the path; MODULE+OFFSET; or a function of the place. */
bool place_matches(const struct place *place, const char *text);

#endif
