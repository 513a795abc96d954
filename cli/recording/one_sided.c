#include "cli/recording/one_sided.h"

#include "cli/recording/presenting.h"

static json_t *sum_by(const struct recording *recording, const struct profile *profile,
                      enum profile_keys key, struct source_lines *lines, struct error *error)
{
    struct one_sided *one_sided = one_sided_create(profile, key, lines, recording, error);
    json_t *rows = one_sided ? json_array() : NULL;
    for (size_t index = 0; one_sided && index < one_sided->count; index++) {
        const struct one_sided_sums *sums = &one_sided->items[index];
        json_t *name = key == PROFILE_BY_SITE     ? sheet_string(sums->site)
                       : sums->target == PEER_ANY ? json_string("all")
                                                  : present_peer(sums->target);
        json_array_append_new(
            rows,
            json_pack("{so so so so so so so so so}", key == PROFILE_BY_SITE ? "site" : "target",
                      name, "puts", present_count(sums->puts), "gets", present_count(sums->gets),
                      "accumulates", present_count(sums->accumulates), "bytes_sent",
                      present_count(sums->bytes_sent), "bytes_received",
                      present_count(sums->bytes_received), "access_s",
                      sheet_number(sums->access_ns * SECONDS), "synchronisations",
                      present_count(sums->synchronisations), "synchronisation_s",
                      sheet_number(sums->synchronisation_ns * SECONDS)));
    }
    one_sided_destroy(one_sided);
    return rows;
}

json_t *one_sided_summarize(struct recording *recording, struct source_lines *lines,
                            struct error *error)
{
    unsigned kept = profile_keys_kept(recording);
    struct profile *profile =
        profile_create(recording, kept | PROFILE_ONE_SIDED, NULL, NULL, error);
    if (!profile)
        return NULL;
    json_t *by_line = kept & PROFILE_BY_SITE
                          ? sum_by(recording, profile, PROFILE_BY_SITE, lines, error)
                          : json_null();
    json_t *by_target = kept & PROFILE_BY_PEER
                            ? sum_by(recording, profile, PROFILE_BY_PEER, lines, error)
                            : json_null();
    profile_destroy(profile);
    return json_pack("{so so}", "by_line", by_line, "by_target", by_target);
}

void one_sided_print(const json_t *summary, size_t most_rows)
{
    struct sheet_column columns[] = {
        {"site", "one-sided, by line", UNIT_PROSE},
        {"puts", "puts", UNIT_COUNT},
        {"gets", "gets", UNIT_COUNT},
        {"accumulates", "accumulates", UNIT_COUNT},
        {"bytes_sent", "sent", UNIT_BYTES},
        {"bytes_received", "fetched", UNIT_BYTES},
        {"access_s", "transferring", UNIT_SECONDS},
        {"synchronisation_s", "synchronising", UNIT_SECONDS},
        {0},
    };
    const json_t *by_line = json_object_get(summary, "by_line");
    const json_t *by_target = json_object_get(summary, "by_target");
    if (json_is_array(by_line))
        present_rows(columns, by_line, most_rows);
    columns[0] = (struct sheet_column){"target", "one-sided, by target", UNIT_COUNT};
    if (json_is_array(by_target))
        present_rows(columns, by_target, most_rows);
    if (!json_is_array(by_line) || !json_is_array(by_target))
        puts("\nFor one-sided calls by line and by target, record with -m profile:by=site/peer.");
}
