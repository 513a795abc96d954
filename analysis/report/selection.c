#include "analysis/report/selection.h"

#include "core/base/quantity.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

int selection_parse_time(const char *text, double *time_ns, struct error *error)
{
    static const struct quantity_unit units[] = {{"", 1e9},   {"s", 1e9}, {"ms", 1e6}, {"us", 1e3},
                                                 {"µs", 1e3}, {"ns", 1},  {0}};
    *time_ns = quantity_measure(text, units);
    if (!isnan(*time_ns))
        return 0;
    return error_set(
        error, "'%s' is not a time such as 1.5, 250ms or 40us; the units are s, ms, us and ns",
        text);
}

/* Moves past the rank and the blanks around it. */
static bool read_rank(const char **text, uint32_t *rank)
{
    char *end;
    *text += strspn(*text, " ");
    if (!isdigit((unsigned char)**text))
        return false;
    unsigned long long value = strtoull(*text, &end, 10);
    *rank = (uint32_t)value;
    *text = end + strspn(end, " ");
    return value <= INT32_MAX;
}

static bool read_range(const char **text, struct rank_range *range)
{
    if (!read_rank(text, &range->first))
        return false;
    size_t dash = **text == '-' ? 1 : strncmp(*text, "..", 2) ? 0 : 2;
    range->last = range->first;
    *text += dash;
    return !dash || (read_rank(text, &range->last) && range->first <= range->last);
}

int selection_parse_ranks(struct selection *selection, const char *text, struct error *error)
{
    for (const char *at = text;; at++) {
        if (selection->range_count == SELECTION_MAX_RANGES)
            return error_set(error, "give at most %d ranks or ranges", SELECTION_MAX_RANGES);
        if (!read_range(&at, &selection->ranges[selection->range_count++]) || (*at && *at != ','))
            return error_set(error, "'%s' is not a list of ranks and rising ranges such as 0-3,8",
                             text);
        if (!*at)
            return 0;
    }
}

int selection_check_ranks(const struct selection *selection, size_t rank_count, struct error *error)
{
    for (size_t index = 0; index < selection->range_count; index++)
        if (selection->ranges[index].last >= rank_count)
            return error_set(error, "there is no rank %u: its ranks are 0 to %zu",
                             selection->ranges[index].last, rank_count - 1);
    return 0;
}

bool selection_has_rank(const struct selection *selection, uint32_t rank)
{
    for (size_t index = 0; index < selection->range_count; index++)
        if (rank >= selection->ranges[index].first && rank <= selection->ranges[index].last)
            return true;
    return !selection->range_count;
}
