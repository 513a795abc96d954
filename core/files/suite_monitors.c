/* A suite's monitors, and the sweeps that make several of one spec. */
#include "core/files/suite.h"

#include "core/base/spec.h"
#include "core/files/document.h"

#include <stdbool.h>
#include <string.h>

static json_t *find_monitor(const json_t *monitors, const char *label)
{
    size_t index;
    json_t *monitor;
    json_array_foreach (monitors, index, monitor)
        if (!strcmp(document_text(monitor, "monitor"), label))
            return monitor;
    return NULL;
}

static int add_once(json_t *suite, json_t *monitor, struct error *error)
{
    json_t *monitors = json_object_get(suite, "monitors");
    const char *label = document_text(monitor, "monitor");
    const json_t *namesake = find_monitor(monitors, label);
    if (namesake && !json_equal(namesake, monitor))
        return error_set(error, "two different monitors are called '%s'", label);
    if (!namesake && json_array_size(monitors) == SUITE_MAX_MONITORS)
        return error_set(error, "there are more than %d monitors", SUITE_MAX_MONITORS);
    if (!namesake)
        json_array_append(monitors, monitor);
    return suite_check_size(suite, error);
}

void suite_name_linked_tool(json_t *monitor)
{
    if (json_object_get(monitor, "driver") && !strcmp(document_text(monitor, "spec"), "none"))
        document_set_text(monitor, "spec", "linked");
}

/* `choices` are what the sweeps gave, to tell named monitors apart. */
static int add_swept(json_t *suite, const char *typed, const char *choices, const json_t *extras,
                     struct error *error)
{
    struct spec *spec = spec_create(typed, error);
    if (!spec)
        return -1;
    const char *name = document_text(extras, "monitor");
    bool named = *name || strcmp(spec->label, spec->text) != 0;
    char label[2 * SPEC_MAX_LENGTH + 4];
    snprintf(label, sizeof label, named && *choices ? "%s[%s]" : "%s", *name ? name : spec->label,
             choices);
    json_t *monitor = extras ? json_deep_copy(extras) : json_object();
    document_set_text(monitor, "monitor", label);
    /* However it was typed, the control is known by this spelling. */
    document_set_text(monitor, "spec", spec->layer_count || spec->foreign ? spec->text : "none");
    suite_name_linked_tool(monitor);
    int result = add_once(suite, monitor, error);
    json_decref(monitor);
    spec_destroy(spec);
    return result;
}

struct sweep {
    const char *open, *close;
    const char *choice;
};

enum {
    MAX_SWEEPS = 8,
};

/* Braces in a foreign tool's path or command are its own. */
static size_t find_sweeps(const char *typed, struct sweep sweeps[MAX_SWEEPS])
{
    const char *foreign = strstr(typed, "wrap:"), *open, *close;
    foreign = foreign ? foreign : strstr(typed, "preload:");
    size_t count = 0;
    for (const char *at = typed; count < MAX_SWEEPS && (open = strchr(at, '{')) &&
                                 (close = strchr(open, '}')) && (!foreign || open < foreign);
         at = close)
        sweeps[count++] = (struct sweep){open, close, open + 1};
    return count;
}

/* Counts on like an odometer; false once every combination has come up. */
static bool advance(struct sweep *sweeps, size_t count)
{
    while (count--) {
        struct sweep *sweep = &sweeps[count];
        sweep->choice += strcspn(sweep->choice, ",}") + 1;
        if (sweep->choice <= sweep->close)
            return true;
        sweep->choice = sweep->open + 1;
    }
    return false;
}

int suite_add_monitor(json_t *suite, const char *typed, const json_t *extras, struct error *error)
{
    if (strlen(typed) > SPEC_MAX_LENGTH)
        return error_set(error, "a monitor is longer than %d characters", SPEC_MAX_LENGTH);
    struct sweep sweeps[MAX_SWEEPS];
    size_t count = find_sweeps(typed, sweeps), combinations = 0;
    do {
        char text[SPEC_MAX_LENGTH + 1], choices[SPEC_MAX_LENGTH + 1] = "";
        char *text_end = text, *choices_end = choices;
        const char *rest = typed;
        for (const struct sweep *sweep = sweeps; sweep < sweeps + count; sweep++) {
            const char *choice = sweep->choice + strspn(sweep->choice, " ");
            int length = (int)strcspn(choice, ",} ");
            text_end +=
                sprintf(text_end, "%.*s%.*s", (int)(sweep->open - rest), rest, length, choice);
            choices_end +=
                sprintf(choices_end, "%s%.*s", sweep == sweeps ? "" : "/", length, choice);
            rest = sweep->close + 1;
        }
        memcpy(text_end, rest, strlen(rest) + 1);
        if (++combinations > SUITE_MAX_MONITORS)
            return error_set(error, "there are more than %d monitors", SUITE_MAX_MONITORS);
        if (add_swept(suite, text, choices, extras, error) < 0)
            return -1;
    } while (advance(sweeps, count));
    return 0;
}

/* A swept monitor's labels are its name, with the choices in brackets. */
static bool is_called(const json_t *monitor, const char *name)
{
    const char *label = document_text(monitor, "monitor");
    size_t length = strlen(name);
    return !strncmp(label, name, length) && (!label[length] || label[length] == '[');
}

int suite_add_named(json_t *suite, const char *typed, const json_t *defined, struct error *error)
{
    bool is_defined = false;
    size_t index;
    json_t *monitor;
    json_array_foreach (defined, index, monitor)
        if (is_called(monitor, typed)) {
            is_defined = true;
            if (add_once(suite, monitor, error) < 0)
                return -1;
        }
    return is_defined ? 0 : suite_add_monitor(suite, typed, NULL, error);
}

int suite_choose_monitors(json_t *suite, const json_t *typed, struct error *error)
{
    json_t *defined = json_incref(json_object_get(suite, "monitors")), *word;
    json_object_set_new(suite, "monitors", json_pack("[O]", json_array_get(defined, 0)));
    int result = 0;
    size_t index;
    json_array_foreach (typed, index, word)
        if (result == 0)
            result = suite_add_named(suite, json_string_value(word), defined, error);
    json_decref(defined);
    return result;
}

int suite_give_driver(json_t *suite, const char *driver, struct error *error)
{
    bool is_given = false;
    size_t index;
    json_t *monitor;
    json_array_foreach (json_object_get(suite, "monitors"), index, monitor) {
        struct spec *spec = spec_create(document_text(monitor, "spec"), error);
        if (spec && spec->foreign == SPEC_FOREIGN_LINKED) {
            document_set_text(monitor, "driver", driver);
            is_given = true;
        }
        spec_destroy(spec);
    }
    return is_given ? 0 : error_set(error, "a driver is for a linked tool: add -m linked");
}
