#include "analysis/correct/doubts.h"

#include "core/files/document.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static __attribute__((format(printf, 4, 0))) void
insert(struct doubts *doubts, size_t place, const char *kind, const char *format, va_list arguments)
{
    if (place == DOUBTS_MAX)
        return;
    doubts->count += doubts->count < DOUBTS_MAX;
    struct doubt *doubt = &doubts->items[place];
    memmove(doubt + 1, doubt, (doubts->count - 1 - place) * sizeof *doubt);
    doubt->kind = kind;
    vsnprintf(doubt->text, sizeof doubt->text, format, arguments);
}

void doubts_add(struct doubts *doubts, const char *kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    insert(doubts, doubts->count, kind, format, arguments);
    va_end(arguments);
}

void doubts_add_first(struct doubts *doubts, const char *kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    insert(doubts, 0, kind, format, arguments);
    va_end(arguments);
}

void doubts_drop(struct doubts *doubts, const char *kind)
{
    size_t kept = 0;
    for (size_t index = 0; index < doubts->count; index++)
        if (strcmp(doubts->items[index].kind, kind) != 0)
            doubts->items[kept++] = doubts->items[index];
    doubts->count = kept;
}

bool doubts_have(const struct doubts *doubts, const char *kind)
{
    for (size_t index = 0; index < doubts->count; index++)
        if (!strcmp(doubts->items[index].kind, kind))
            return true;
    return false;
}

json_t *doubts_json(const struct doubts *doubts)
{
    json_t *list = json_array();
    for (size_t index = 0; index < doubts->count; index++)
        json_array_append_new(list, json_pack("{ss so}", "kind", doubts->items[index].kind, "text",
                                              document_string(doubts->items[index].text)));
    return list;
}
