/*
 * GCC leaves out each function whose qualified name, with no parameters, holds one of the list's
 * texts. It spells types in its own way, so no rule may hold one: std::vector<T>::size is
 * ">::size".
 */
#include "analysis/filter/syntax.h"
#include "analysis/recording/demangle.h"

#include <ctype.h>
#include <string.h>

#define ANONYMOUS "(anonymous namespace)"

struct outline {
    char text[sizeof(struct function_name)]; /* as GCC would spell it, with all brackets empty */
    size_t length;
    size_t rule;             /* where the part after the last of those brackets starts */
    const char *start, *end; /* of the name in the signature */
};

static bool begins(const char *text, const char *start)
{
    return !strncmp(text, start, strlen(start));
}

static void append(struct outline *outline, const char *text, size_t length)
{
    if (outline->length + length >= sizeof outline->text)
        return;
    memcpy(outline->text + outline->length, text, length);
    outline->text[outline->length += length] = '\0';
}

static size_t word_length(const char *at)
{
    size_t length = 0;
    while (isalnum(at[length] & 255) || at[length] & 128 || at[length] == '_' || at[length] == '$')
        length++;
    return length;
}

/* Of a conversion only the word stays, and of "operator new[]" the first two. */
static const char *take_operator(struct outline *outline, const char *at)
{
    const size_t word = strlen("operator ");
    size_t length = demangle_operator_length(at), kept = length;
    if (at[word - 1] == ' ') {
        bool allocates = !strchr("<:", at[word + word_length(at + word)]) &&
                         (begins(at + word, "new") || begins(at + word, "delete"));
        kept = word + (allocates ? word_length(at + word) : 0);
    }
    append(outline, at, kept);
    return at + length + strcspn(at + length, "(");
}

/* Gives what follows the brackets; NULL if they hold the function's own parameters. */
static const char *take_brackets(struct outline *outline, const char *at)
{
    const char *next = demangle_skip_brackets(at);
    if (begins(at, ANONYMOUS)) {
        append(outline, "{anonymous}", strlen("{anonymous}"));
    } else if (*at == '(') {
        next += begins(next, " const") ? strlen(" const") : 0;
        if (!begins(next, "::"))
            return NULL;
        append(outline, "()", 2);
        outline->rule = outline->length;
    } else if (*at != '[') {
        append(outline, "<>", begins(next, "::") ? 2 : 1);
        outline->rule = begins(next, "::") ? outline->length - 1 : outline->rule;
    }
    return next;
}

static void draw_outline(struct outline *outline, const char *signature)
{
    *outline = (struct outline){.start = signature, .end = signature};
    for (const char *at = signature; at && *at; outline->end = at ? at : outline->end) {
        size_t length = word_length(at);
        if (length == strlen("operator") && begins(at, "operator")) {
            at = take_operator(outline, at);
        } else if (strchr("(<[{", *at)) {
            at = take_brackets(outline, at);
        } else if (*at == '.' && isdigit(at[1] & 255)) { /* the number of a nested function */
            at = NULL;
        } else if (*at == ' ') { /* what came before was the type that it returns */
            at += 1 + strspn(at + 1, "*&");
            *outline = (struct outline){.start = at};
        } else {
            append(outline, at, length ? length : 1);
            at += length ? length : 1;
        }
    }
}

/* GCC knows a Fortran procedure without its module. */
static const char *signature_of(const struct region *region, const struct function_name *name)
{
    const char *colon = strrchr(name->full, ':');
    return colon && !strchr(name->full, '(') && !strchr(region->symbol, ':') ? colon + 1
                                                                             : name->full;
}

static void spell_rule(FILE *out, const struct region *region)
{
    struct function_name name = demangle(region->symbol);
    struct outline outline;
    draw_outline(&outline, signature_of(region, &name));
    /* The number of a nested function, as in "inner.0", is no part of its name. */
    const char *rule = outline.text + outline.rule;
    if (!region->manual && strcmp(name.full, "MAIN") != 0)
        fwrite(rule, 1, strcspn(rule, "."), out);
}

/* A rule may also occur in a template's arguments. */
static void spell_subject(FILE *out, const struct region *region)
{
    struct function_name name = demangle(region->symbol);
    struct outline outline;
    draw_outline(&outline, signature_of(region, &name));
    if (!region->manual)
        fprintf(out, "%s\n%.*s", outline.text, (int)(outline.end - outline.start), outline.start);
}

/* A response file, whose reader takes one backslash off before the option's parser sees it. */
static void write_filter(FILE *out, const char *const *rules, const char *const *names,
                         size_t count)
{
    (void)names;
    for (size_t index = 0; index < count; index++) {
        fputs(index ? "," : "-finstrument-functions-exclude-function-list=", out);
        for (const char *at = rules[index]; *at; at++)
            fprintf(out, "%s%c", *at == ',' ? "\\\\" : strchr(" '\"\\", *at) ? "\\" : "", *at);
    }
    fputc('\n', out);
}

const struct filter_syntax gcc_syntax = {
    .name = "gcc",
    .applied_by = "-finstrument-functions @",
    .spell_rule = spell_rule,
    .spell_subject = spell_subject,
    .write = write_filter,
};
