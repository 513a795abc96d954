#include "core/files/suite.h"

#include "core/base/quantity.h"
#include "core/files/catalogue.h"
#include "core/files/document.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Also those of a list written as in TOML or Python. */
#define SEPARATORS ",; \t[]\"'"

struct setting {
    const char *key;
    const char *fallback;
    json_t *(*parse)(const struct setting *setting, char *text, const json_t *former,
                     struct error *error);
    const char *choices; /* joined by ", " */
};

static json_t *refuse(json_t *partial)
{
    json_decref(partial);
    return NULL;
}

static void list_operations(struct error *error)
{
    error_append(error, "; choose from all, the families");
    for (size_t id = 0; id < CATALOGUE_COUNT; id++)
        if (!id || strcmp(catalogue[id].family, catalogue[id - 1].family) != 0)
            error_append(error, " %s,", catalogue[id].family);
    error_append(error, " and the operations");
    for (size_t id = 0; id < CATALOGUE_COUNT; id++)
        error_append(error, "%s %s", id ? "," : "", catalogue[id].name);
}

static json_t *parse_operations(const struct setting *setting, char *text, const json_t *former,
                                struct error *error)
{
    (void)setting;
    bool chosen[CATALOGUE_COUNT] = {false};
    size_t index;
    const json_t *name;
    json_array_foreach (former, index, name)
        chosen[catalogue_find(json_string_value(name)) - catalogue] = true;
    for (char *rest, *word = strtok_r(text, SEPARATORS, &rest); word;
         word = strtok_r(NULL, SEPARATORS, &rest)) {
        bool known = false;
        for (size_t id = 0; id < CATALOGUE_COUNT; id++)
            if (!strcasecmp(word, "all") || !strcasecmp(word, catalogue[id].name) ||
                !strcasecmp(word, catalogue[id].family))
                chosen[id] = known = true;
        if (!known) {
            error_format(error, "no operation is called '%.60s'", word);
            list_operations(error);
            return NULL;
        }
    }
    json_t *names = json_array();
    for (size_t id = 0; id < CATALOGUE_COUNT; id++)
        if (chosen[id])
            json_array_append_new(names, json_string(catalogue[id].name));
    return names;
}

static int insert_number(json_t *numbers, uint64_t number, struct error *error)
{
    size_t index = 0, count = json_array_size(numbers);
    while (index < count && json_integer_value(json_array_get(numbers, index)) < (json_int_t)number)
        index++;
    if (index < count && json_integer_value(json_array_get(numbers, index)) == (json_int_t)number)
        return 0;
    if (count == SUITE_MAX_NUMBERS)
        return error_set(error, "there are more than %d values", SUITE_MAX_NUMBERS);
    return json_array_insert_new(numbers, index, json_integer((json_int_t)number));
}

static int parse_number(const char *text, bool is_size, uint64_t *number, struct error *error)
{
    if (text[0] == '0' && isdigit((unsigned char)text[1]))
        return error_set(error, "'%s' starts with 0: write numbers with no thousands separator",
                         text);
    return is_size ? quantity_parse_bytes(text, 0, SUITE_MAX_BYTES, number, error)
                   : quantity_parse_count(text, 1, SUITE_MAX_RANKS, number, error);
}

/* N, or FIRST..LAST, or FIRST..LAST*FACTOR. */
static int add_range(json_t *numbers, char *word, bool is_size, struct error *error)
{
    char *dots = strstr(word, ".."), *star = dots ? strchr(dots, '*') : NULL;
    uint64_t number, last, factor = 2;
    if (dots)
        *dots = '\0';
    if (star)
        *star = '\0';
    if (parse_number(word, is_size, &number, error) < 0 ||
        parse_number(dots ? dots + 2 : word, is_size, &last, error) < 0 ||
        (star && quantity_parse_count(star + 1, 2, 1 << 20, &factor, error) < 0))
        return -1;
    if (last < number)
        return error_set(error, "the range %s..%s runs backwards", word, dots + 2);
    for (; number < last; number = number ? number * factor : 1)
        if (insert_number(numbers, number, error) < 0)
            return -1;
    return insert_number(numbers, last, error);
}

/* Blanks part two numbers; those in "4 KiB" and "8 .. 64" go. */
static void close_up(char *text)
{
    char *out = text;
    for (const char *at = text; *at; at++) {
        char next = at[strspn(at, " \t")];
        if (!isblank((unsigned char)*at) ||
            (isdigit((unsigned char)next) && out > text && isalnum((unsigned char)out[-1])))
            *out++ = *at;
    }
    *out = '\0';
}

static json_t *parse_numbers(const struct setting *setting, char *text, const json_t *former,
                             struct error *error)
{
    json_t *numbers = former ? json_deep_copy(former) : json_array();
    close_up(text);
    for (char *rest, *word = strtok_r(text, SEPARATORS, &rest); word;
         word = strtok_r(NULL, SEPARATORS, &rest))
        if (add_range(numbers, word, !strcmp(setting->key, "bytes"), error) < 0)
            return refuse(numbers);
    return numbers;
}

static json_t *parse_seconds(const struct setting *setting, char *text, const json_t *former,
                             struct error *error)
{
    (void)setting, (void)former;
    static const struct quantity_unit units[] = {{"", 1},     {"s", 1},    {"m", 60},
                                                 {"min", 60}, {"h", 3600}, {0}};
    double time_s = quantity_measure(text, units);
    if (time_s > 0 && time_s <= 1e6)
        return json_real(time_s);
    error_format(error, "'%s' is not a time such as 30, 2.5 s or 5 min, up to 1000000 s", text);
    return NULL;
}

static json_t *parse_percent(const struct setting *setting, char *text, const json_t *former,
                             struct error *error)
{
    (void)setting, (void)former;
    double percent = quantity_measure(text, (const struct quantity_unit[]){{"%", 1}, {0}});
    if (!strcasecmp(text, "none"))
        return json_null();
    if (percent > 0 && percent <= 100)
        return json_real(percent);
    error_format(error, "'%s' is not none, or a percentage such as 1%% or 0.5%%", text);
    return NULL;
}

static json_t *parse_launches(const struct setting *setting, char *text, const json_t *former,
                              struct error *error)
{
    (void)setting, (void)former;
    uint64_t count;
    if (!strcasecmp(text, "auto"))
        return json_null();
    if (quantity_parse_count(text, 1, SUITE_MAX_LAUNCHES, &count, error) < 0)
        return NULL;
    return json_integer((json_int_t)count);
}

static const char *spell_yes_or_no(const char *text)
{
    static const char *const words[] = {"yes", "no", "true", "false", "on", "off", "1", "0"};
    for (size_t index = 0; index < sizeof words / sizeof *words; index++)
        if (!strcasecmp(text, words[index]))
            return words[index % 2];
    return text;
}

static json_t *parse_choice(const struct setting *setting, char *text, const json_t *former,
                            struct error *error)
{
    (void)former;
    const char *word = spell_yes_or_no(text);
    for (const char *choice = setting->choices; *choice; choice += strspn(choice, ", ")) {
        size_t length = strcspn(choice, ",");
        if (strlen(word) == length && !strncasecmp(word, choice, length))
            return json_stringn(choice, length);
        choice += length;
    }
    error_format(error, "'%s' is not one of %s", text, setting->choices);
    return NULL;
}

static const struct setting settings[] = {
    {"ops", "probe, pingpong", parse_operations, NULL},
    {"bytes", "8", parse_numbers, NULL},
    {"ranks", "2", parse_numbers, NULL},
    {"time", "30", parse_seconds, NULL},
    {"timeout", "30", parse_seconds, NULL},
    {"launches", "auto", parse_launches, NULL},
    {"precision", "none", parse_percent, NULL},
    {"refine", "no", parse_choice, "yes, no"},
    {"start", "window", parse_choice, "window, barrier"},
    {"buffers", "warm", parse_choice, "warm, rotated"},
    {"bind", "cores", parse_choice, "cores, threads, spread, none"},
    {"costs", "yes", parse_choice, "yes, no"},
    {"network", "yes", parse_choice, "yes, no"},
    {"background", "yes", parse_choice, "yes, no"},
    {0},
};

int suite_check_size(const json_t *suite, struct error *error)
{
    size_t rank_counts = json_array_size(json_object_get(suite, "ranks"));
    size_t cells = rank_counts * json_array_size(json_object_get(suite, "ops")) *
                   json_array_size(json_object_get(suite, "bytes"));
    if (cells > SUITE_MAX_CELLS)
        return error_set(error, "ops, bytes and ranks make %zu combinations; the limit is %d",
                         cells, SUITE_MAX_CELLS);
    size_t rounds = document_count(suite, "launches");
    size_t launches = rank_counts * json_array_size(json_object_get(suite, "monitors")) *
                      (rounds ? rounds : SUITE_MAX_AUTO_LAUNCHES);
    if (launches > SUITE_MAX_ALL_LAUNCHES)
        return error_set(error, "monitors, ranks and launches make %zu launches; the limit is %d",
                         launches, SUITE_MAX_ALL_LAUNCHES);
    return 0;
}

static int assign(json_t *suite, const char *key, const char *text, bool extend,
                  struct error *error)
{
    const struct setting *setting = settings;
    while (setting->key && strcasecmp(setting->key, key) != 0)
        setting++;
    if (!setting->key) {
        error_format(error, "no setting is called '%s'; choose from monitors", key);
        for (setting = settings; setting->key; setting++)
            error_append(error, ", %s", setting->key);
        return -1;
    }
    const json_t *former = extend ? json_object_get(suite, setting->key) : NULL;
    if (extend && !json_is_array(former))
        return error_set(error, "%s is set twice", setting->key);
    if (!text[strspn(text, SEPARATORS)])
        return error_set(error, "%s has no value", setting->key);
    char *copy = strdup(text);
    if (!copy)
        return error_set(error, "out of memory");
    json_t *value = setting->parse(setting, copy, former, error);
    free(copy);
    if (!value)
        return error_prefix(error, "%s", setting->key);
    json_object_set_new(suite, setting->key, value);
    return suite_check_size(suite, error);
}

int suite_set(json_t *suite, const char *key, const char *text, struct error *error)
{
    return assign(suite, key, text, false, error);
}

int suite_extend(json_t *suite, const char *key, const char *text, struct error *error)
{
    return assign(suite, key, text, true, error);
}

json_t *suite_create(void)
{
    json_t *suite = json_pack("{s[]}", "monitors");
    struct error unused;
    for (const struct setting *setting = settings; setting->key; setting++)
        suite_set(suite, setting->key, setting->fallback, &unused);
    suite_add_monitor(suite, "none", NULL, &unused);
    return suite;
}
