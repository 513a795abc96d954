#include "core/base/spec.h"

#include "config.h"
#include "core/base/counts.h"
#include "core/base/quantity.h"
#include "core/base/word.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static char *trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    for (size_t end = strlen(text); end && isspace((unsigned char)text[end - 1]); end--)
        text[end - 1] = '\0';
    return text;
}

static int find_option(const struct spec_layer *layer, const char *key)
{
    const struct strategy_option *options = strategy_infos[layer->strategy].options;
    for (int index = 0; options[index].key; index++)
        if (word_is(options[index].key, key))
            return index;
    return -1;
}

static int parse_number(const struct strategy_option *option, const char *value, uint64_t *number,
                        struct error *error)
{
    return (option->type == OPTION_SIZE ? quantity_parse_bytes : quantity_parse_count)(
        value, option->least, option->most, number, error);
}

/* 1 if the list holds the rank, 0 if not, and -1 if it is no list of ranks. */
static int find_rank(const char *list, uint64_t rank)
{
    int found = 0;
    for (char *end;; list = end + 1) {
        if (!isdigit((unsigned char)*list))
            return -1;
        uint64_t first = strtoull(list, &end, 10), last = first;
        if (*end == '-' && isdigit((unsigned char)end[1]))
            last = strtoull(end + 1, &end, 10);
        if (last < first || (*end && *end != '/'))
            return -1;
        found |= first <= rank && rank <= last;
        if (!*end)
            return found;
    }
}

static int check_value(const struct strategy_option *option, const char *value, struct error *error)
{
    uint64_t number;
    if (option->type == OPTION_COUNT || option->type == OPTION_SIZE)
        return parse_number(option, value, &number, error);
    if (option->type == OPTION_RANKS && find_rank(value, 0) < 0)
        return error_set(error, "'%s' is not a list of ranks such as 0/4-7", value);
    if (option->type == OPTION_TEXT || option->type == OPTION_RANKS)
        return 0;
    for (;; value++) {
        size_t length = option->type == OPTION_LIST ? strcspn(value, "/") : strlen(value);
        if (!word_is_among(option->values, value, length))
            return error_set(error, "'%.*s' is not one of %s", (int)length, value, option->values);
        value += length;
        if (!*value)
            return 0;
    }
}

static int parse_option(struct spec_layer *layer, char *text, struct error *error)
{
    const struct strategy_info *info = &strategy_infos[layer->strategy];
    char *key = trim(strsep(&text, "="));
    int index = find_option(layer, key);
    if (index < 0) {
        error_format(error, "%s has no option '%s'; it takes", info->name, key);
        for (const struct strategy_option *option = info->options; option->key; option++)
            error_append(error, "%s %s", option == info->options ? "" : ",", option->key);
        if (!info->options[0].key)
            error_append(error, " none");
        return -1;
    }
    if (!text || !*(text = trim(text)))
        return error_set(error, "option '%s' needs a value: %s=%s", key, key,
                         info->options[index].values);
    if (layer->values[index])
        return error_set(error, "option '%s' is given twice", key);
    if (check_value(&info->options[index], text, error) < 0)
        return error_prefix(error, "option '%s'", key);
    layer->values[index] = text;
    return 0;
}

static int check_events(const char *events, struct error *error)
{
    size_t count = 1;
    for (; *events; events++)
        count += *events == '/';
    if (count > COUNTERS_MAX_EVENTS)
        return error_set(error, "at most %d events can be counted", COUNTERS_MAX_EVENTS);
#ifdef HAVE_PAPI
    return 0;
#else
    return error_set(error, "this mpitare was built without PAPI");
#endif
}

static int check_layer(const struct spec_layer *layer, struct error *error)
{
    const struct strategy_info *info = &strategy_infos[layer->strategy];
    for (size_t index = 0; info->options[index].key; index++)
        if (!info->options[index].fallback && !layer->values[index])
            return error_set(error, "%s needs %s=%s (%s)", info->name, info->options[index].key,
                             info->options[index].values, info->options[index].help);
    if (layer->strategy == STRATEGY_sample && spec_number(layer, "hz") &&
        layer->values[find_option(layer, "every")])
        return error_set(error, "give either every or hz, not both");
    if (spec_text(layer, "events"))
        return check_events(spec_text(layer, "events"), error);
    if (spec_number(layer, "flip") && spec_has(layer, "order", "net"))
        return error_set(error, "give either order=net or flip, not both");
    if (!spec_has(layer, "compress", "zstd"))
        return 0;
    if (spec_has(layer, "to", "map") || spec_has(layer, "to", "ring"))
        return error_set(error, "a file mapping cannot be compressed: add to=full, or another "
                                "destination that is not map or ring");
#ifdef HAVE_ZSTD
    return 0;
#else
    return error_set(error, "this mpitare was built without zstd");
#endif
}

static int find_strategy(const char *name, size_t length)
{
    for (int id = 0; id < STRATEGY_COUNT; id++)
        if (word_is_among(strategy_infos[id].name, name, length))
            return id;
    return -1;
}

static int parse_layer(struct spec *spec, char *text, struct error *error)
{
    char *name = trim(strsep(&text, ":"));
    if (word_is("none", name))
        return text ? error_set(error, "none takes no options") : 0;
    int id = find_strategy(name, strlen(name));
    if (id < 0) {
        error_format(error, "no monitor is called '%s'; choose from none", name);
        for (id = 0; id < STRATEGY_COUNT; id++)
            error_append(error, ", %s", strategy_infos[id].name);
        error_append(error, ", preload:LIBRARY, wrap:COMMAND, linked");
        return -1;
    }
    if (spec->layer_count == SPEC_MAX_LAYERS)
        return error_set(error, "at most %d strategies can be stacked", SPEC_MAX_LAYERS);
    for (size_t index = 0; index < spec->layer_count; index++)
        if ((int)spec->layers[index].strategy == id &&
            (id == STRATEGY_order || id == STRATEGY_replay || id == STRATEGY_counters ||
             id == STRATEGY_hotspots))
            return error_set(error, "%s can stand only once in a stack", strategy_infos[id].name);
    struct spec_layer *layer = &spec->layers[spec->layer_count++];
    layer->strategy = (enum strategy_id)id;
    while (text)
        if (parse_option(layer, strsep(&text, ","), error) < 0)
            return -1;
    return check_layer(layer, error);
}

/* A foreign tool takes the rest of the text, since paths and commands may hold '+'. */
static int parse_foreign(struct spec *spec, enum spec_foreign kind, char *text, struct error *error)
{
    spec->foreign = kind;
    spec->foreign_text = *text ? trim(text + 1) : text;
    if (!*spec->foreign_text)
        return error_set(error, "write preload:LIBRARY or wrap:COMMAND");
    const char *plus = strrchr(spec->foreign_text, '+');
    if (plus && find_strategy(plus + 1, strcspn(plus + 1, ":")) >= 0)
        return error_set(error, "a foreign tool must come last in a stack");
    return 0;
}

static int parse_linked(struct spec *spec, const char *rest, struct error *error)
{
    spec->foreign = SPEC_FOREIGN_LINKED;
    spec->foreign_text = rest + strspn(rest, " \t");
    if (*spec->foreign_text == '+')
        return error_set(error, "a foreign tool must come last in a stack");
    return *spec->foreign_text ? error_set(error, "linked takes no options") : 0;
}

static int parse_stack(struct spec *spec, char *text, struct error *error)
{
    while (text) {
        text = trim(text);
        size_t length = strcspn(text, ":");
        if (word_is_among("preload", text, length))
            return parse_foreign(spec, SPEC_FOREIGN_PRELOAD, text + length, error);
        if (word_is_among("wrap", text, length))
            return parse_foreign(spec, SPEC_FOREIGN_WRAP, text + length, error);
        length = strcspn(text, ":+ \t");
        if (word_is_among("linked", text, length))
            return parse_linked(spec, text + length, error);
        if (parse_layer(spec, strsep(&text, "+"), error) < 0)
            return -1;
    }
    return 0;
}

struct spec *spec_create(const char *typed, struct error *error)
{
    size_t size = strlen(typed) + 1;
    if (size > SPEC_MAX_LENGTH) {
        error_format(error, "a monitor spec holds at most %d characters", SPEC_MAX_LENGTH - 1);
        return NULL;
    }
    struct spec *spec = calloc(1, sizeof *spec + 2 * size);
    if (!spec) {
        error_format(error, "out of memory");
        return NULL;
    }
    char *text = memcpy(spec->storage, typed, size);
    char *name = text[strcspn(text, ":=")] == '=' ? trim(strsep(&text, "=")) : "";
    spec->text = trim(text);
    spec->label = *name ? name : spec->text;
    char *pieces = memcpy(spec->storage + size, spec->text, strlen(spec->text) + 1);
    if (parse_stack(spec, pieces, error) < 0) {
        error_format_place(error, "monitor '%s'", typed);
        free(spec);
        return NULL;
    }
    return spec;
}

void spec_destroy(struct spec *spec)
{
    free(spec);
}

bool spec_has_strategy(const struct spec *spec, enum strategy_id strategy)
{
    for (size_t index = 0; index < spec->layer_count; index++)
        if (spec->layers[index].strategy == strategy)
            return true;
    return false;
}

const char *spec_text(const struct spec_layer *layer, const char *key)
{
    int index = find_option(layer, key);
    if (index < 0)
        return NULL;
    const char *given = layer->values[index];
    return given ? given : strategy_infos[layer->strategy].options[index].fallback;
}

uint64_t spec_number(const struct spec_layer *layer, const char *key)
{
    const char *value = spec_text(layer, key);
    uint64_t number = 0;
    struct error checked_already;
    if (value)
        parse_number(&strategy_infos[layer->strategy].options[find_option(layer, key)], value,
                     &number, &checked_already);
    return number;
}

bool spec_has(const struct spec_layer *layer, const char *key, const char *word)
{
    const char *value = spec_text(layer, key);
    return value && word_is(value, word);
}

bool spec_has_rank(const struct spec_layer *layer, const char *key, uint64_t rank)
{
    const char *list = spec_text(layer, key);
    return !list || !*list || find_rank(list, rank) > 0;
}
