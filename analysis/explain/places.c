#include "analysis/explain/places.h"

#include "core/base/array.h"
#include "core/base/map.h"

#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct places {
    struct recording *recording;
    struct source_lines *lines;
    struct library_patterns libraries;
    struct map by_site;
    struct map origins; /* by number, a call that was found there */
    void *by_text;      /* a tsearch tree, which owns the places */
    const struct place **numbered;
    size_t count, capacity;
};

struct places *places_create(struct recording *recording, struct library_patterns libraries,
                             struct error *error)
{
    struct places *places = calloc(1, sizeof *places);
    if (!places) {
        error_format(error, "out of memory");
        return NULL;
    }
    places->recording = recording;
    places->libraries = libraries;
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
    map_clear(&places->origins, free);
    tdestroy(places->by_text, free);
    free(places->numbered);
    free(places);
}

static int compare_places(const void *left, const void *right)
{
    const struct place *a = left, *b = right;
    int order = strcmp(a->function, b->function);
    order = order ? order : strcmp(a->site, b->site);
    order = order ? order : strcmp(a->inside, b->inside);
    return order ? order : strcmp(a->file ? a->file : "", b->file ? b->file : "");
}

int place_compare(const struct place *one, const struct place *other)
{
    return compare_places(one, other);
}

static const struct place *intern(struct places *places, struct place wanted)
{
    struct place **known = tfind(&wanted, &places->by_text, compare_places);
    if (known)
        return *known;
    struct place *place = malloc(sizeof *place + strlen(wanted.site) + strlen(wanted.location) +
                                 strlen(wanted.caller) + 3);
    if (!place)
        return NULL;
    *place = wanted;
    const char **texts[] = {&place->site, &place->location, &place->caller};
    char *room = (char *)(place + 1);
    for (size_t index = 0; index < sizeof texts / sizeof *texts; index++) {
        const char *text = *texts[index];
        *texts[index] = room;
        room = stpcpy(room, text) + 1;
    }
    place->number = (uint32_t)places->count;
    if (!array_reserve(&places->numbered, &places->capacity, places->count, sizeof(void *)) ||
        !tsearch(place, &places->by_text, compare_places)) {
        free(place);
        return NULL;
    }
    return places->numbered[places->count++] = place;
}

const struct place *places_name(struct places *places, const char *function)
{
    return intern(places, (struct place){function, .location = "", .routine = "", .inside = "",
                                         .caller = "", .site = ""});
}

static const char *name_or(const struct source_frame *frame, const char *otherwise)
{
    return frame->place.function ? frame->place.function : otherwise;
}

static const struct place *place_of(struct places *places, const char *function,
                                    struct user_frame user)
{
    struct source_words location = source_frame_spell(user.shown, false);
    struct source_words called_from =
        user.caller ? source_frame_spell(user.caller, false) : location;
    const char *caller = user.caller ? name_or(user.caller, called_from.text) : "";
    char site[2 * sizeof location.text + sizeof " < "];
    snprintf(site, sizeof site, "%s%s%s", source_frame_spell(user.shown, true).text,
             *caller ? " < " : "", caller);
    return intern(
        places,
        (struct place){
            .function = function,
            .file = user.shown->place.file,
            .line = user.shown->place.line,
            .location = location.text,
            .routine = name_or(user.shown, ""),
            .inside = user.inside ? name_or(user.inside, basename(user.inside->module)) : "",
            .caller = caller,
            .site = site,
            .shallow_module = user.too_shallow ? basename(user.shown->module) : NULL,
        });
}

const struct place *places_find(struct places *places, uint32_t function, uint32_t site)
{
    struct map_entry *entry = map_place(&places->by_site, (struct map_key){function, site, 0});
    if (!entry || entry->value)
        return entry ? entry->value : NULL;
    const char *name = recording_function(places->recording, function)->name;
    struct source_stack stack;
    source_lines_stack(places->lines, site, name, &stack);
    const struct place *place =
        stack.count ? place_of(places, name, user_frame_choose(&stack, places->libraries))
                    : places_name(places, name);
    if (!place)
        return NULL;
    map_fill(&places->by_site, entry, (void *)place);
    struct call_site *origin =
        map_obtain(&places->origins, map_word(place->number), sizeof *origin);
    if (origin)
        *origin = (struct call_site){function, site};
    return origin ? place : NULL;
}

bool places_origin(const struct places *places, size_t number, struct call_site *call)
{
    const struct call_site *origin = map_get(&places->origins, map_word(number));
    if (origin)
        *call = *origin;
    return origin;
}

void places_put(const struct places *places, struct parcel *parcel, size_t number)
{
    struct call_site call;
    bool has_origin = places_origin(places, number, &call);
    parcel_put_text(parcel, has_origin ? NULL : places->numbered[number]->function);
    if (has_origin)
        call_site_put(places->recording, parcel, call);
}

const struct place *places_take(struct places *places, struct delivery *delivery)
{
    const char *name = recording_take_text(places->recording, delivery);
    struct call_site call;
    if (name)
        return places_name(places, name);
    return call_site_take(places->recording, delivery, &call)
               ? places_find(places, call.function, call.site)
               : NULL;
}

struct source_lines *places_source_lines(const struct places *places)
{
    return places->lines;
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
    const char *names[] = {place->location, place->site, place->routine, place->inside,
                           place->caller};
    for (size_t index = 0; length && index < sizeof names / sizeof *names; index++)
        if (!strcmp(names[index], text))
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
    bool named = *place->routine;
    snprintf(words.text, sizeof words.text, "%s%s%s%s%s%s%s%s%s%s", place->function,
             *place->inside ? " in " : "", place->inside, *place->location ? " at " : "",
             place->location, named ? " (" : "", place->routine, *place->caller ? " < " : "",
             place->caller, named ? ")" : "");
    return words;
}
