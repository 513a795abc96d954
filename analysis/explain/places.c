#include "analysis/explain/places.h"

#include "analysis/recording/source_lines.h"
#include "core/base/array.h"
#include "core/base/map.h"

#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct places {
    struct recording *recording;
    struct source_lines *lines;
    struct map by_site;
    void *by_text; /* a tsearch tree, which owns the places */
    const struct place **numbered;
    size_t count, capacity;
};

struct places *places_create(struct recording *recording, struct error *error)
{
    struct places *places = calloc(1, sizeof *places);
    if (!places) {
        error_format(error, "out of memory");
        return NULL;
    }
    places->recording = recording;
    if ((places->lines = source_lines_create(recording, error)))
        return places;
    free(places);
    return NULL;
}

void places_destroy(struct places *places)
{
    if (!places)
        return;
    source_lines_destroy(places->lines);
    map_clear(&places->by_site, NULL);
    tdestroy(places->by_text, free);
    free(places->numbered);
    free(places);
}

static int compare_places(const void *left, const void *right)
{
    const struct place *a = left, *b = right;
    int order = strcmp(a->function, b->function);
    order = order ? order : strcmp(a->site, b->site);
    return order ? order : strcmp(a->file ? a->file : "", b->file ? b->file : "");
}

static const struct place *intern(struct places *places, struct place wanted)
{
    struct place **known = tfind(&wanted, &places->by_text, compare_places);
    if (known)
        return *known;
    size_t site_bytes = strlen(wanted.site) + 1;
    struct place *place = malloc(sizeof *place + site_bytes);
    if (!place)
        return NULL;
    *place = wanted;
    place->site = memcpy(place + 1, wanted.site, site_bytes);
    place->number = (uint32_t)places->count;
    if (!array_reserve(&places->numbered, &places->capacity, places->count, sizeof(void *)) ||
        !tsearch(place, &places->by_text, compare_places)) {
        free(place);
        return NULL;
    }
    return places->numbered[places->count++] = place;
}

const struct place *places_find(struct places *places, uint32_t function, uint32_t site)
{
    struct map_entry *entry = map_place(&places->by_site, (struct map_key){function, site, 0});
    if (!entry || entry->value)
        return entry ? entry->value : NULL;
    const char *name = recording_function(places->recording, function)->name;
    char text[512];
    struct source_place source =
        source_lines_describe(places->lines, site, name, text, sizeof text);
    const struct place *place =
        intern(places, (struct place){name, source.file, source.line, text, 0});
    if (place)
        map_fill(&places->by_site, entry, (void *)place);
    return place;
}

const struct place *places_name(struct places *places, const char *function)
{
    return intern(places, (struct place){.function = function, .site = ""});
}

size_t places_count(const struct places *places)
{
    return places->count;
}

const struct place *places_at(const struct places *places, size_t number)
{
    return places->numbered[number];
}

bool place_matches(const struct place *place, const char *text)
{
    size_t length = strlen(text);
    if (!strcasecmp(place->function, text))
        return true;
    if (length && !strncmp(place->site, text, length) && strchr(" ", place->site[length]))
        return true;
    char whole[4200];
    size_t whole_length = (size_t)snprintf(whole, sizeof whole, "/%s:%d",
                                           place->file ? place->file : "", place->line);
    if (!place->file || whole_length >= sizeof whole || length >= whole_length)
        return false;
    const char *tail = whole + whole_length - length;
    return tail[-1] == '/' && !strcmp(tail, text);
}

struct place_words place_spell(const struct place *place)
{
    struct place_words words;
    snprintf(words.text, sizeof words.text, "%s%s%s", place->function, *place->site ? " at " : "",
             place->site);
    return words;
}
