/* Sets of ranks or cores as text, in the form that taskset takes: "0-3,8". */
#ifndef MPITARE_CORE_BASE_RANGES_H
#define MPITARE_CORE_BASE_RANGES_H

#include <stdbool.h>
#include <stddef.h>

/*
 * Writes the numbers below `bound` that `is_member` accepts, and returns how many there are. A list
 * that does not fit ends in "...". `size` is at least 4.
 */
size_t ranges_spell(size_t bound, bool (*is_member)(size_t number, const void *context),
                    const void *context, char *text, size_t size);

/* Sets the members that the text lists. False if it is no such list, or goes past `bound`. */
bool ranges_parse(const char *text, bool *members, size_t bound);

#endif
