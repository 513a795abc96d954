#include "core/base/functions.h"

#include "core/base/word.h"

#include <string.h>

const struct known_function function_infos[FUNCTION_COUNT] = {
#define FUNCTION(name, function_class) {"PMPI_" #name, function_class},
#include "generated/functions.def"
};

static const char *const class_names[CLASS_COUNT] = {
    [CLASS_OTHER] = "other", [CLASS_P2P] = "p2p",
    [CLASS_WAIT] = "wait",   [CLASS_COLLECTIVE] = "collective",
    [CLASS_COMM] = "comm",   [CLASS_RMA] = "rma",
    [CLASS_IO] = "io",
};

static int mark(const char *list, const char *others, bool value, bool selected[FUNCTION_COUNT],
                struct error *error)
{
    for (size_t length; *list; list += length + (list[length] == '/')) {
        length = strcspn(list, "/");
        bool known = *others && word_is_among(others, list, length);
        for (enum function function = 0; function < FUNCTION_COUNT; function++)
            if (word_is_among(function_name(function), list, length) ||
                word_is_among(class_names[function_infos[function].function_class], list, length)) {
                selected[function] = value;
                known = true;
            }
        if (!known) {
            error_format(error,
                         "'%.*s' is neither a recorded function of this MPI, such as MPI_Send, "
                         "nor a class:",
                         (int)length, list);
            for (size_t index = 0; index < CLASS_COUNT; index++)
                error_append(error, "%s %s", index ? "," : "", class_names[index]);
            return -1;
        }
    }
    return 0;
}

static int apply(const struct spec_layer *layer, const char *others, bool selected[FUNCTION_COUNT],
                 struct error *error)
{
    const char *only = spec_text(layer, "only"), *skip = spec_text(layer, "skip");
    memset(selected, !only || !*only, FUNCTION_COUNT);
    if (only && mark(only, others, true, selected, error) < 0)
        return error_prefix(error, "option 'only'");
    if (skip && mark(skip, others, false, selected, error) < 0)
        return error_prefix(error, "option 'skip'");
    return 0;
}

int functions_select(const struct spec_layer *layer, bool selected[FUNCTION_COUNT],
                     struct error *error)
{
    return apply(layer, "", selected, error);
}

int functions_check(const struct spec_layer *layer, const char *others, struct error *error)
{
    bool unused[FUNCTION_COUNT];
    return apply(layer, others, unused, error);
}
