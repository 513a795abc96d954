/* One place for each MPI function and source line, however many call sites the compiler made. */
#ifndef MPITARE_ANALYSIS_EXPLAIN_PLACES_H
#define MPITARE_ANALYSIS_EXPLAIN_PLACES_H

#include "analysis/explain/explain.h"
#include "analysis/recording/call_sites.h"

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

/* One call that is at the place. False if no stream holds any. */
bool places_origin(const struct places *places, size_t number, struct call_site *call);

/* To and from another worker. NULL when out of memory. */
void places_put(const struct places *places, struct parcel *parcel, size_t number);
const struct place *places_take(struct places *places, struct delivery *delivery);

/* By their texts: their numbers turn on the order in which the ranks were read. */
int place_compare(const struct place *one, const struct place *other);

/* `text` is FILE:LINE, with any tail of the path; MODULE+OFFSET; or a function of the place. */
bool place_matches(const struct place *place, const char *text);

#endif
