/* Suites in INI files. inih splits the lines; this gives them meaning, and errors a line number. */
#include "core/files/suite.h"

#include "core/files/document.h"
#include "core/files/lines.h"

#include <ctype.h>
#include <ini.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    MAX_LINE_BYTES = 4096,
};

/* Debian's inih takes its limit from here; other builds keep their 200 characters. */
extern int ini_max_line __attribute__((weak)); /* NOLINT(readability-redundant-declaration) */

struct parser {
    struct lines lines;
    json_t *suite;
    json_t *given;   /* the keys that the file has set */
    json_t *listed;  /* [line, text] of each of `monitors`, which may name a later section */
    json_t *monitor; /* the [monitor NAME] being read, or NULL */
    size_t monitor_line;
    size_t fault_line; /* 0 while all is well */
    struct error *error;
};

static int finish_monitor(struct parser *parser)
{
    json_t *monitor = parser->monitor;
    if (!monitor)
        return 0;
    const char *spec = document_text(monitor, "spec");
    int result =
        *spec || *document_text(monitor, "driver")
            ? suite_add_monitor(parser->suite, *spec ? spec : "none", monitor, parser->error)
            : error_set(parser->error, "the monitor needs a spec or a driver");
    if (result < 0)
        parser->fault_line = parser->monitor_line;
    json_decref(monitor);
    parser->monitor = NULL;
    return result;
}

static char *unquote(char *text)
{
    size_t length = strlen(text);
    if (length < 2 || !strchr("\"'", *text) || strchr(text + 1, *text) != text + length - 1)
        return text;
    text[length - 1] = '\0';
    return text + 1;
}

/* inih is silent about a section with no keys, so sections are met here. */
static int begin_section(struct parser *parser, const char *line)
{
    char name[MAX_LINE_BYTES];
    size_t length = strcspn(line, "]");
    if (finish_monitor(parser) < 0)
        return -1;
    if (!line[length])
        return error_set(parser->error, "the section's name lacks its ']'");
    while (length > 1 && isblank((unsigned char)line[length - 1]))
        length--;
    snprintf(name, sizeof name, "%.*s", (int)length - 1, line + 1);
    char *kind = name + strspn(name, " \t"), *label = kind + strcspn(kind, " \t:.");
    if (!strcasecmp(kind, "suite"))
        return 0;
    if (label - kind != (int)strlen("monitor") || strncasecmp(kind, "monitor", 7) != 0 || !*label)
        return error_set(parser->error,
                         "no section is called [%s]; write [suite] or [monitor NAME]", kind);
    parser->monitor = json_object();
    parser->monitor_line = parser->lines.number;
    document_set_text(parser->monitor, "monitor", unquote(label + strspn(label, " \t:.")));
    return 0;
}

/* Word processors and web pages curl quotes: U+2018, U+2019, U+201C and U+201D. */
static void straighten_quotes(char *line)
{
    for (char *at = line; (at = strstr(at, "\xe2\x80")); at++)
        if (at[2] && strchr("\x98\x99\x9c\x9d", at[2])) {
            *at = strchr("\x98\x99", at[2]) ? '\'' : '"';
            memmove(at + 1, at + 3, strlen(at + 3) + 1);
        }
}

/* Without its indent, a line cannot be taken to continue the one before. */
static char *give_line(char *buffer, int size, void *context)
{
    struct parser *parser = context;
    char *line = NULL;
    int status = parser->fault_line ? 0 : lines_next(&parser->lines, &line, parser->error);
    for (char *at = line; status > 0 && *at; at++)
        if (isblank((unsigned char)at[0]) && at[1] == '#')
            at[1] = ';';
    if (status > 0 && snprintf(buffer, (size_t)size, "%s\n", line) >= size - 1)
        status = error_set(parser->error, "the line is longer than %d characters", size - 3);
    if (status > 0 && *line == '[' && begin_section(parser, line) < 0)
        status = -1;
    if (status < 0 && !parser->fault_line)
        parser->fault_line = parser->lines.number;
    return status > 0 ? buffer : NULL;
}

/* Where a spec in a list ends. A comma inside one is followed at once by an option. */
static size_t spec_length(const char *text)
{
    bool has_options = false, in_sweep = false;
    for (size_t at = 0;; at++) {
        has_options = has_options || text[at] == ':';
        in_sweep = text[at] == '{' || (in_sweep && text[at] != '}');
        if (!text[at] || (!in_sweep && strchr(" \t;", text[at])))
            return at;
        if (!in_sweep && text[at] == ',' &&
            (!has_options || text[at + 1 + strcspn(text + at + 1, "=,: \t")] != '='))
            return at;
    }
}

/* Also as TOML or Python write a list. A quoted spec may hold blanks. */
static int list_monitors(struct parser *parser, char *list)
{
    size_t length = strlen(list);
    if (*list == '[' && list[length - 1] == ']') {
        list[length - 1] = '\0';
        list++;
    }
    while (*(list += strspn(list, ",; \t"))) {
        char *closing = strchr("\"'", *list) ? strchr(list + 1, *list) : NULL;
        char *end = closing ? closing : list + spec_length(list), separator = *end;
        *end = '\0';
        json_t *entry = json_pack("[Is]", (json_int_t)parser->lines.number, list + !!closing);
        if (json_array_append_new(parser->listed, entry) < 0)
            return error_set(parser->error, "monitors: the value is not UTF-8");
        *end = separator;
        list = end + !!closing;
    }
    return 0;
}

/* Those of the list come first, in its order, and then the sections that it does not name. */
static void add_listed(struct parser *parser)
{
    json_t *defined = json_incref(json_object_get(parser->suite, "monitors")), *item;
    json_object_set_new(parser->suite, "monitors", json_pack("[O]", json_array_get(defined, 0)));
    size_t index, line = 0;
    int result = 0;
    json_array_foreach (parser->listed, index, item)
        if (result == 0) {
            line = (size_t)json_integer_value(json_array_get(item, 0));
            result = suite_add_named(parser->suite, json_string_value(json_array_get(item, 1)),
                                     defined, parser->error);
        }
    json_array_foreach (defined, index, item)
        if (result == 0)
            result = suite_add_named(parser->suite, document_text(item, "monitor"), defined,
                                     parser->error);
    parser->fault_line = result < 0 ? line : 0;
    json_decref(defined);
}

static int set_in_monitor(struct parser *parser, const char *key, const char *value)
{
    json_t *monitor = parser->monitor;
    if (!strcmp(key, "env")) {
        size_t length = strcspn(value, "= \t");
        if (!length || value[length] != '=' || *value == '-')
            return error_set(parser->error, "env: '%s' is not NAME=VALUE", value);
        if (!json_object_get(monitor, key))
            json_object_set_new(monitor, key, json_array());
        if (json_array_append_new(json_object_get(monitor, key), json_string(value)) < 0)
            return error_set(parser->error, "env: the value is not UTF-8");
        return 0;
    }
    if (strcmp(key, "spec") != 0 && strcmp(key, "driver") != 0)
        return error_set(parser->error,
                         "a monitor has no setting '%s'; choose from spec, env, driver, or go back "
                         "to [suite]",
                         key);
    if (json_object_get(monitor, key))
        return error_set(parser->error, "%s is set twice", key);
    document_set_text(monitor, key, value);
    return 0;
}

static int set(struct parser *parser, const char *key, char *value)
{
    bool again = json_object_get(parser->given, key);
    json_object_set_new(parser->given, key, json_true());
    if (parser->monitor)
        return set_in_monitor(parser, key, value);
    if (!strcmp(key, "monitors"))
        return list_monitors(parser, value);
    return (again ? suite_extend : suite_set)(parser->suite, key, value, parser->error);
}

static int check_quote(const char *text, struct error *error)
{
    if (!*text || !strchr("\"'", *text) || strchr(text + 1, *text))
        return 0;
    return error_set(error, "the quote is not closed; a blank and then # or ; starts a comment, "
                            "even inside quotes");
}

static int take_pair(void *context, const char *section, const char *name, const char *value)
{
    (void)section;
    struct parser *parser = context;
    char key[64], text[MAX_LINE_BYTES];
    snprintf(key, sizeof key, "%s", name);
    snprintf(text, sizeof text, "%s", value);
    for (char *at = key; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    /* Elsewhere in a path or a variable, they are meant. */
    if (!strncmp(text + (*text == '['), "\xe2\x80", 2))
        straighten_quotes(text);
    if (check_quote(text, parser->error) < 0 || set(parser, key, unquote(text)) < 0)
        parser->fault_line = parser->lines.number;
    return 1;
}

json_t *suite_read(const char *path, struct error *error)
{
    struct parser parser = {.error = error};
    if (lines_open(&parser.lines, path, MAX_LINE_BYTES - 3, error) < 0)
        return NULL;
    if (&ini_max_line)
        ini_max_line = MAX_LINE_BYTES;
    parser.suite = suite_create();
    parser.given = json_object();
    parser.listed = json_array();
    int stray_line = ini_parse_stream(give_line, &parser, take_pair, &parser);
    if (!parser.fault_line)
        finish_monitor(&parser);
    if (stray_line > 0 && (!parser.fault_line || (size_t)stray_line < parser.lines.number)) {
        parser.fault_line = (size_t)stray_line;
        error_format(error, "this is not 'key = value', a [section] or a comment, which starts "
                            "with #; to continue a list, repeat its key");
    }
    if (!parser.fault_line)
        add_listed(&parser);
    bool empty = !json_object_size(parser.given);
    if (parser.fault_line)
        error_format_place(error, "%s:%zu", path, parser.fault_line);
    else if (empty)
        error_format(error, "%s has no settings, so it is not a suite", path);
    json_decref(parser.monitor);
    json_decref(parser.given);
    json_decref(parser.listed);
    lines_close(&parser.lines);
    if (!parser.fault_line && !empty)
        return parser.suite;
    json_decref(parser.suite);
    return NULL;
}
