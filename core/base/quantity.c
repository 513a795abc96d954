#include "core/base/quantity.h"

#include "core/base/word.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The power of two that a unit stands for, or -1. */
static int unit_shift(const char *unit)
{
    static const char *const units[] = {"/b", "k/kb/kib", "m/mb/mib", "g/gb/gib"};
    for (size_t index = 0; index < sizeof units / sizeof *units; index++)
        if (word_is(units[index], unit + strspn(unit, " ")))
            return 10 * (int)index;
    return -1;
}

static int parse(const char *text, bool has_unit, uint64_t least, uint64_t most, uint64_t *value,
                 struct error *error)
{
    char *end;
    uint64_t number = strtoull(text, &end, 10);
    int shift = has_unit ? unit_shift(end) : *end ? -1 : 0;
    if (!isdigit((unsigned char)*text) || shift < 0)
        return error_set(error, "'%s' is not %s", text,
                         has_unit ? "a size such as 512, 4k or 1m" : "a whole number");
    if (number > most >> shift || number << shift < least)
        return error_set(error, "'%s' is not between %" PRIu64 " and %" PRIu64, text, least, most);
    *value = number << shift;
    return 0;
}

int quantity_parse_count(const char *text, uint64_t least, uint64_t most, uint64_t *count,
                         struct error *error)
{
    return parse(text, false, least, most, count, error);
}

int quantity_parse_bytes(const char *text, uint64_t least, uint64_t most, uint64_t *size_bytes,
                         struct error *error)
{
    return parse(text, true, least, most, size_bytes, error);
}

static bool names_unit(const char *typed, const char *name)
{
    return !strcasecmp(typed, name) &&
           (strcasestr(typed, "bit") || !strchr(typed, 'B') == !strchr(name, 'B'));
}

double quantity_measure(const char *text, const struct quantity_unit *units)
{
    char *end;
    double number = strtod(text, &end);
    if (end == text || end > text + strspn(text, "0123456789.eE+-"))
        return NAN;
    for (; units->name; units++)
        if (names_unit(end + strspn(end, " \t"), units->name))
            return isfinite(number * units->size) ? number * units->size : NAN;
    return NAN;
}

struct quantity_unit quantity_time_unit(double time_ns)
{
    static const struct quantity_unit units[] = {{"ns", 1}, {"us", 1e3}, {"ms", 1e6}, {"s", 1e9}};
    size_t unit = 0;
    while (unit < 3 && fabs(time_ns) / units[unit].size >= 999.5)
        unit++;
    return units[unit];
}

struct quantity_words quantity_spell_time(double time_ns)
{
    struct quantity_unit unit = quantity_time_unit(time_ns);
    double value = time_ns / unit.size;
    int decimals = fabs(value) >= 99.95 ? 0 : fabs(value) >= 9.995 || unit.size == 1 ? 1 : 2;
    struct quantity_words words;
    snprintf(words.text, sizeof words.text, "%.*f %s", decimals, value, unit.name);
    return words;
}
