#include "cli/recording/one_sided.h"

#include "cli/recording/presenting.h"

bool one_sided_is_used(const struct profile *profile)
{
    for (size_t index = 0; profile->detail >= DETAIL_PROFILE && index < profile->row_count;
         index++) {
        const struct profile_row *row = profile->rows[index];
        if (row->puts || row->gets || row->accumulates || row->synchronises)
            return true;
    }
    return false;
}

static void add_count(json_t *sums, const char *key, uint64_t count)
{
    uint64_t before = (uint64_t)json_integer_value(json_object_get(sums, key));
    json_object_set_new(sums, key, present_count(before + count));
}

static void add_time(json_t *sums, const char *key, double ns)
{
    json_object_set_new(sums, key,
                        sheet_number(json_number_value(json_object_get(sums, key)) + ns * 1e-9));
}

/* Rows come by falling time, and the sums keep the order in which they first appear. */
static json_t *sum_by(const struct recording *recording, const struct profile *profile,
                      enum profile_keys key, struct source_lines *lines, struct error *error)
{
    struct profile *merged = profile_merge(profile, key, error);
    if (!merged)
        return NULL;
    json_t *rows = json_array(), *by_name = json_object();
    for (size_t index = 0; index < merged->row_count; index++) {
        const struct profile_row *row = merged->rows[index];
        char name[1024];
        snprintf(name, sizeof name, "%d",
                 row->partner < 0 && row->partner != PEER_NULL ? PEER_ANY : row->partner);
        if (key == PROFILE_BY_SITE)
            source_lines_describe(lines, row->site,
                                  recording_function(recording, row->function)->name, name,
                                  sizeof name);
        json_t *sums = json_object_get(by_name, name);
        if (!sums) {
            bool all = row->partner < 0 && row->partner != PEER_NULL;
            sums = key == PROFILE_BY_SITE
                       ? json_pack("{so}", "site", sheet_string(name))
                       : json_pack("{so}", "target",
                                   all ? json_string("all") : present_peer(row->partner));
            json_object_set_nocheck(by_name, name, sums);
            json_array_append_new(rows, sums);
        }
        double gross_ns = profile_gross_ns(merged, row).value;
        add_count(sums, "puts", row->puts);
        add_count(sums, "gets", row->gets);
        add_count(sums, "accumulates", row->accumulates);
        add_count(sums, "bytes_sent", row->bytes_sent);
        add_count(sums, "bytes_received", row->bytes_received);
        add_time(sums, "access_s", row->synchronises ? 0 : gross_ns);
        add_count(sums, "synchronisations", row->synchronises ? row->calls : 0);
        add_time(sums, "synchronisation_s", row->synchronises ? gross_ns : 0);
    }
    json_decref(by_name);
    profile_destroy(merged);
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
        {"site", "one-sided, by line", UNIT_TEXT},
        {"puts", "puts", UNIT_COUNT},
        {"gets", "gets", UNIT_COUNT},
        {"accumulates", "accumulates", UNIT_COUNT},
        {"bytes_sent", "sent", UNIT_BYTES},
        {"bytes_received", "fetched", UNIT_BYTES},
        {"access_s", "in those", UNIT_SECONDS},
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
