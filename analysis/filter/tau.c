/* TAU's select file has a name on each line, in which '#' is any text and '?' any character. */
#include "analysis/filter/syntax.h"
#include "analysis/recording/demangle.h"

#include <string.h>

enum {
    MOST_BYTES = 2000, /* a line of over 2,047 ends TAU's reading */
    SPARE_BYTES = 120, /* TAU cuts a signature that is much longer than this and its symbol */
};

/* Names that TAU spells out or not, by the demangler that it was built with. */
static size_t abbreviation_length(const char *at)
{
    static const char *const names[] = {"std::string", "std::istream", "std::ostream",
                                        "std::iostream"};
    for (size_t index = 0; index < sizeof names / sizeof *names; index++) {
        size_t length = strlen(names[index]);
        if (!strncmp(at, names[index], length) && strchr(" ,&*:>)", at[length]))
            return length;
    }
    return 0;
}

/* There is no escape, so a character that would mean something becomes '?'. */
static void spell_rule(FILE *out, const struct region *region)
{
    struct function_name name = demangle(region->symbol);
    const char *text = strncmp(region->symbol, "_Z", 2) ? region->symbol : name.full;
    /* TAU takes a name's first '[' for the start of " [{file}]", even that of operator[]. */
    const char *bracket = strchr(text, '[');
    if (bracket == text)
        return;
    const char *end = bracket ? bracket - 1 : strchr(text, '\0'), *at = text;
    size_t most = strlen(region->symbol) + SPARE_BYTES;
    most = most < MOST_BYTES ? most : MOST_BYTES;
    if (!strcmp(text, "END_EXCLUDE_LIST") || (*at && strchr("\" ", *at)))
        fputc('?', out), at++;
    for (size_t length; at < end && (size_t)(at - text) < most; at += length ? length : 1)
        if ((length = abbreviation_length(at)))
            fprintf(out, "std::#%.*s#", (int)(length - strlen("std::")), at + strlen("std::"));
        else
            fputc(*at == '#' ? '?' : *at, out);
    if (at < end)
        fputc('#', out);
}

static void write_filter(FILE *out, const char *const *rules, const char *const *names,
                         size_t count)
{
    (void)names;
    fputs("BEGIN_EXCLUDE_LIST\n", out);
    for (size_t index = 0; index < count; index++)
        fprintf(out, "%s\n", rules[index]);
    fputs("END_EXCLUDE_LIST\n", out);
}

const struct filter_syntax tau_syntax = {
    .name = "tau",
    .tool = "TAU",
    .applied_by = "export TAU_SELECT_FILE=",
    .spell_rule = spell_rule,
    .write = write_filter,
};
