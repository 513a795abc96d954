#include "cli/races/listing.h"

#include "analysis/recording/source_lines.h"
#include "cli/recording/presenting.h"
#include "core/base/map.h"
#include "core/files/document.h"

#include <stdlib.h>
#include <string.h>

enum {
    SPELLED_RIVALS = 6,
};

struct survey {
    const struct race_listing *listing;
    struct recording *recording;
    struct source_lines *lines;
    struct map rows_by_site;
    json_t *sites, *rows_by_line;
};

/* Several call sites may lie on one line. */
static json_t *site_row(struct survey *survey, const struct race *race, size_t number)
{
    struct map_entry *entry =
        map_place(&survey->rows_by_site, (struct map_key){race->site, race->function, 0});
    if (!entry || entry->value)
        return entry ? entry->value : NULL;
    char site[1024], key[1200];
    const char *function = recording_function(survey->recording, race->function)->name;
    source_lines_describe(survey->lines, race->site, function, site, sizeof site);
    snprintf(key, sizeof key, "%s %s", function, site);
    json_t *row = json_object_get(survey->rows_by_line, key);
    if (!row) {
        row = json_pack("{so so si si so}", "site", sheet_string(site), "function",
                        sheet_string(function), "races", 0, "flipped", 0, "first_race",
                        present_count(number));
        json_object_set_nocheck(survey->rows_by_line, key, row);
        json_array_append_new(survey->sites, row);
    }
    if (row)
        map_fill(&survey->rows_by_site, entry, row);
    return row;
}

static int32_t world_rank(const struct race *race, int32_t source)
{
    return scope_world_rank(&(struct scope){.local = race->senders}, source);
}

static json_t *describe_rivals(const struct race *race, enum sheet_format format)
{
    json_t *ranks = json_array();
    size_t count = format == SHEET_TEXT && race->rival_count > SPELLED_RIVALS ? SPELLED_RIVALS
                                                                              : race->rival_count;
    for (size_t index = 0; index < count; index++)
        json_array_append_new(ranks, json_integer(world_rank(race, race->rivals[index])));
    if (format == SHEET_JSON)
        return ranks;
    char *list = json_dumps(ranks, 0);
    json_t *text = list ? json_sprintf("%.*s%s", (int)strlen(list) - 2, list + 1,
                                       count < race->rival_count ? ", ..." : "")
                        : NULL;
    free(list);
    json_decref(ranks);
    return text;
}

static json_t *describe_race(const struct race *race, size_t number, const json_t *site,
                             enum sheet_format format)
{
    return json_pack("{so sf si sO? si so sb si so}", "race", present_count(number), "time_s",
                     race->time_ns * 1e-9, "rank", (int)race->rank, "site",
                     json_object_get(site, "site"), "winner", world_rank(race, race->winner),
                     "rivals", describe_rivals(race, format), "flipped", race->flipped,
                     "net_winner", world_rank(race, race->net_winner), "net_lead_s",
                     sheet_number(race->flipped ? race->net_lead_ns * 1e-9 : NAN));
}

static bool is_listed(const struct race_listing *listing, const struct race *race, size_t counts[2])
{
    if (listing->admits && !listing->admits(listing->context, race))
        return false;
    bool room = counts[0] + counts[1] < listing->most ||
                (race->flipped && counts[1] < listing->most_flipped);
    counts[race->flipped] += room;
    return room;
}

static void describe_races(struct survey *survey, const struct races *races, json_t *document)
{
    size_t listed[2] = {0}; /* by whether they flipped */
    json_t *list = json_array();
    for (size_t index = 0; index < races->count; index++) {
        const struct race *race = &races->items[index];
        json_t *site = site_row(survey, race, index + 1);
        json_integer_set(json_object_get(site, "races"),
                         (json_int_t)document_count(site, "races") + 1);
        if (race->flipped)
            document_set_count(site, "flipped", document_count(site, "flipped") + 1);
        if (is_listed(survey->listing, race, listed))
            json_array_append_new(list,
                                  describe_race(race, index + 1, site, survey->listing->format));
    }
    document_set_count(document, "wildcards", races->wildcards);
    document_set_count(document, "races", races->count);
    document_set_count(document, "flipped", races->flipped_count);
    document_set_count(document, "unknown", races->unknown);
    json_object_set(document, "sites", survey->sites);
    json_object_set_new(document, "list", list);
}

int listing_add_races(json_t *document, const struct races *races, struct recording *recording,
                      const struct race_listing *listing, struct error *error)
{
    struct survey survey = {listing, recording, .lines = source_lines_create(recording, error)};
    if (!survey.lines)
        return -1;
    survey.sites = json_array();
    survey.rows_by_line = json_object();
    describe_races(&survey, races, document);
    json_decref(survey.sites);
    json_decref(survey.rows_by_line);
    map_clear(&survey.rows_by_site, NULL);
    source_lines_destroy(survey.lines);
    return 0;
}

json_t *listing_doubts(const struct races *races)
{
    json_t *doubts = json_array();
    for (size_t index = 0; index < races->doubts.count; index++)
        json_array_append_new(doubts, json_string(races->doubts.items[index].text));
    return doubts;
}
