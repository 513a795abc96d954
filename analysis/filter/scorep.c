/* Score-P splits its filter file at blanks, cuts it at '#', and gives each word to fnmatch. */
#include "analysis/filter/syntax.h"
#include "analysis/recording/demangle.h"

#include <stdlib.h>
#include <string.h>

static bool is_mangled(const char *symbol)
{
    return !strncmp(symbol, "_Z", 2);
}

/*
 * A constructor or destructor has several symbols for one address, which differ in one digit, and
 * stays unless all are filtered. Gives that digit, or NULL.
 */
static const char *find_variant_digit(const char *symbol)
{
    char *other = is_mangled(symbol) ? strdup(symbol) : NULL;
    const char *digit = NULL;
    for (size_t at = 1; other && other[at] && !digit; at++) {
        if (!strchr("CD", other[at - 1]) || !strchr("012", other[at]))
            continue;
        other[at] = other[at] == '1' ? '2' : '1';
        if (!strcmp(demangle(other).full, demangle(symbol).full))
            digit = symbol + at;
        other[at] = symbol[at];
    }
    free(other);
    return digit;
}

static bool is_keyword(const char *word)
{
    return !strcmp(word, "EXCLUDE") || !strcmp(word, "INCLUDE") || !strcmp(word, "MANGLED") ||
           !strncmp(word, "SCOREP_", strlen("SCOREP_"));
}

static void spell_rule(FILE *out, const struct region *region)
{
    const char *digit = find_variant_digit(region->symbol);
    if (is_keyword(region->symbol))
        fputc('\\', out);
    for (const char *at = region->symbol; *at; at++)
        if (at == digit)
            fputs("[012]", out);
        else if (*at == '\\') /* doubled, it would escape a blank or the line's end too */
            fputs("[\\\\]", out);
        else
            fprintf(out, "%s%c", strchr(" \t#*?[]", *at) ? "\\" : "", *at);
}

/* From a file with no symbols, as TAU's, a C++ function is known only by its signature. */
static bool is_symbol(const char *rule)
{
    return !strpbrk(rule, "( ");
}

static void write_filter(FILE *out, const char *const *rules, const char *const *names,
                         size_t count)
{
    fputs("SCOREP_REGION_NAMES_BEGIN\n", out);
    for (size_t index = 0; index < count; index++) {
        fprintf(out, "  EXCLUDE %s%s", is_symbol(rules[index]) ? "MANGLED " : "", rules[index]);
        if (is_mangled(rules[index]))
            fprintf(out, "  # %s", names[index]);
        fputc('\n', out);
    }
    fputs("SCOREP_REGION_NAMES_END\n", out);
}

const struct filter_syntax scorep_syntax = {
    .name = "scorep",
    .tool = "Score-P",
    .applied_by = "export SCOREP_FILTERING_FILE=",
    .spell_rule = spell_rule,
    .write = write_filter,
};
