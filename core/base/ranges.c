#include "core/base/ranges.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

size_t ranges_spell(size_t bound, bool (*is_member)(size_t number, const void *context),
                    const void *context, char *text, size_t size)
{
    size_t count = 0, used = 0;
    bool is_cut = false;
    *text = '\0';
    for (size_t first = 0, end; first < bound; first = end + 1) {
        for (end = first; end < bound && is_member(end, context);)
            end++;
        count += end - first;
        if (end == first || is_cut)
            continue;
        char range[48];
        int length = snprintf(range, sizeof range, "%s%zu", used ? "," : "", first);
        if (end - first > 1)
            snprintf(range + length, sizeof range - (size_t)length, "-%zu", end - 1);
        is_cut = used + strlen(range) + sizeof "..." > size;
        used = (size_t)(stpcpy(text + used, is_cut ? "..." : range) - text);
    }
    return count;
}

static bool take_number(const char **at, size_t bound, size_t *number)
{
    if (**at < '0' || **at > '9')
        return false;
    *number = strtoul(*at, (char **)at, 10);
    return *number < bound;
}

bool ranges_parse(const char *text, bool *members, size_t bound)
{
    for (size_t first, last, least = 0;; least = last + 1, text++) {
        if (!take_number(&text, bound, &first) || first < least)
            return false;
        last = first;
        if (*text == '-' && (text++, !take_number(&text, bound, &last) || last < first))
            return false;
        memset(members + first, true, last - first + 1);
        if (*text != ',')
            return !*text;
    }
}
