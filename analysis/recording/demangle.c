#include "analysis/recording/demangle.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Of the Itanium C++ ABI, whose header is for C++ only. */
// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
char *__cxa_demangle(const char *symbol, char *buffer, size_t *size, int *status);

#define LOWER_CASE_WORD "abcdefghijklmnopqrstuvwxyz0123456789_"
#define WORD "ABCDEFGHIJKLMNOPQRSTUVWXYZ$" LOWER_CASE_WORD

static bool begins(const char *text, const char *start)
{
    return !strncmp(text, start, strlen(start));
}

static void copy_cut(char *to, size_t size, const char *text)
{
    if ((size_t)snprintf(to, size, "%s", text) < size)
        return;
    size_t end = size - sizeof "...";
    while (end && (to[end] & 0xc0) == 0x80) /* within a character of UTF-8 */
        end--;
    memcpy(to + end, "...", sizeof "...");
}

/* Cuts off what compilers and linkers append: ".constprop.0", ".cold", "@GLIBC_2.2.5". */
static void drop_suffix(char *symbol)
{
    static const char *const suffixes[] = {".cold",     ".constprop", ".isra",       ".part",
                                           ".lto_priv", ".llvm",      ".localalias", "._omp_fn"};
    char *end = symbol + strspn(symbol, WORD);
    bool appended =
        (*end == '@' && (end[1] == '@' || isupper(end[1] & 255))) || begins(symbol, "_Z");
    for (size_t index = 0; index < sizeof suffixes / sizeof *suffixes; index++)
        appended |= begins(end, suffixes[index]);
    if (appended && end > symbol && !end[strspn(end, WORD ".@")])
        *end = '\0';
}

/* No library reads Fortran's symbols, whose form is each compiler's own. */
static bool spell_fortran(const char *symbol, char *text, size_t size)
{
    static const struct {
        const char *before, *between, *after;
    } forms[] = {
        {"__", "_MOD_", ""}, /* GNU */
        {"_QM", "P", ""},    /* LLVM */
        {"", "_mp_", "_"},   /* Intel */
    };
    size_t length = strlen(symbol);
    if (strspn(symbol, WORD) < length)
        return false;
    for (size_t index = 0; index < sizeof forms / sizeof *forms; index++) {
        const char *module = symbol + strlen(forms[index].before);
        const char *joint =
            begins(symbol, forms[index].before) ? strstr(module, forms[index].between) : NULL;
        const char *name = joint ? joint + strlen(forms[index].between) : "";
        size_t after = strlen(forms[index].after);
        if (strlen(name) > after && !strcmp(symbol + length - after, forms[index].after))
            return snprintf(text, size, "%.*s::%.*s", (int)(joint - module), module,
                            (int)(strlen(name) - after), name);
    }
    if (!strcmp(symbol, "MAIN__") || !strcmp(symbol, "_QQmain"))
        return snprintf(text, size, "MAIN");
    if (begins(symbol, "_QP"))
        return snprintf(text, size, "%s", symbol + strlen("_QP"));
    bool external = islower(*symbol & 255) && strspn(symbol, LOWER_CASE_WORD) == length &&
                    symbol[length - 1] == '_';
    return external && snprintf(text, size, "%.*s", (int)length - 1, symbol);
}

/* Cython's "__pyx_pw_8petsc4py_5PETSc_3KSP_107solve" is "KSP.solve". */
static bool spell_cython(const char *symbol, char *text, size_t size)
{
    if (!begins(symbol, "__pyx_f_") && !begins(symbol, "__pyx_pf_") && !begins(symbol, "__pyx_pw_"))
        return false;
    const char *at = strchr(symbol + strlen("__pyx_"), '_') + 1, *scope = "";
    for (size_t scope_length = 0;;) {
        char *word;
        size_t length = strtoul(at, &word, 10);
        if (!length || length >= strlen(word) || word[length] != '_')
            return scope_length && snprintf(text, size, "%.*s.%s", (int)scope_length, scope, word);
        scope = word;
        scope_length = length;
        at = word + length + 1;
    }
}

/* Expressions, with their < and >, are in (). */
const char *demangle_skip_brackets(const char *at)
{
    size_t angles = 0, others = 0;
    const char *start = at;
    do {
        bool compares = at > start && strchr(")<", at[-1]);
        others += (size_t)(!!strchr("([{", *at) - (others && strchr(")]}", *at)));
        if (!others)
            angles += (size_t)((*at == '<' && !compares) - (angles && *at == '>'));
    } while (*++at && (angles || others));
    return at;
}

size_t demangle_operator_length(const char *at)
{
    size_t word = strlen("operator");
    if (begins(at + word, "()"))
        return word + 2;
    if (at[word] == ' ')
        return word + strcspn(at + word, "(<");
    return word + strspn(at + word, at[word] == '<' ? "<=>" : ">=!+-*/%^&|~[],");
}

/* A function's name and the scope around it, with no types, parameters or template arguments. */
static void shorten(const char *at, char *brief, size_t size)
{
    struct piece {
        const char *text;
        size_t length;
    } scope = {"", 0}, name = scope;
    while (*at) {
        struct piece next = {at, strspn(at, WORD "~")};
        bool is_operator = next.length == strlen("operator") && begins(at, "operator");
        if (is_operator)
            next.length = demangle_operator_length(at);
        if (begins(at, "{lambda"))
            next = (struct piece){"{lambda}", strlen("{lambda}")};
        if (next.length && !(is_operator && *name.text == '{')) {
            scope = name;
            name = next;
        }
        bool parameters = *at == '(' && name.length && at[-1] != ' ' && at[-1] != ':';
        if (*at == ' ' && at[1] != '<') /* what came before was the type that it returns */
            scope = name = (struct piece){"", 0};
        at =
            strchr("(<[{", *at) ? demangle_skip_brackets(at) : at + (next.length ? next.length : 1);
        if (parameters && begins(at, " const"))
            at += strlen(" const");
        if (parameters && !begins(at, "::"))
            break;
    }
    char text[256];
    if (scope.length + strlen("::") + name.length >= size)
        scope.length = 0;
    snprintf(text, sizeof text, "%.*s%s%.*s", (int)scope.length, scope.text,
             scope.length ? "::" : "", (int)name.length, name.text);
    copy_cut(brief, size, text);
}

/* As Score-P and TAU name functions: "void Mesh::refine(int) const". */
static bool is_signature(const char *text)
{
    const char *open = strrchr(text, ')') ? strchr(text, '(') : NULL;
    while (open && (open == text || strchr(" :", open[-1])))
        open = strchr(open + 1, '(');
    return open && !isdigit(open[1] & 255);
}

struct function_name demangle(const char *symbol)
{
    struct function_name name = {0};
    char *bare = strdup(symbol), *spelled = NULL;
    if (bare) {
        drop_suffix(bare);
        spelled = begins(bare, "_Z") ? __cxa_demangle(bare, NULL, NULL, NULL) : NULL;
    }
    const char *whole = spelled ? spelled : bare ? bare : symbol;
    if (spelled || !(spell_cython(whole, name.full, sizeof name.full) ||
                     spell_fortran(whole, name.full, sizeof name.full)))
        copy_cut(name.full, sizeof name.full, whole);
    if (spelled || is_signature(whole))
        shorten(whole, name.brief, sizeof name.brief);
    if (!*name.brief)
        copy_cut(name.brief, sizeof name.brief, name.full);
    free(spelled);
    free(bare);
    return name;
}
