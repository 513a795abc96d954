/* A row for each call. There may be billions, so rows are written as they come. */
#include "analysis/export/format.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define SECONDS_FORMAT "%" PRIu64 ".%09" PRIu64
#define SECONDS_OF(ns) (ns) / 1000000000, (ns) % 1000000000

static char *quote(const char *text)
{
    char *cell = malloc(2 * strlen(text) + 4), *at = cell;
    if (!cell)
        return NULL;
    const char *mark = strpbrk(text, ",\"") ? "\"" : "";
    at = stpcpy(at, mark);
    /* A spreadsheet would run such text as a formula. */
    at = stpcpy(at, *text && strchr("=+-@", *text) ? "'" : "");
    for (; *text; text++)
        at = *text == '"' ? stpcpy(at, "\"\"") : mempcpy(at, text, 1);
    stpcpy(at, mark);
    return cell;
}

static int begin(struct export *export, struct error *error)
{
    (void)error;
    fputs("rank,thread,function,calls,start_s,end_s,peer,tag,bytes_sent,bytes_received,site\n",
          export->file);
    return 0;
}

static void put_slice(struct export *export, const struct slice *slice)
{
    const struct timeline *timeline = &export->timelines[slice->timeline];
    const struct operation *main = slice->operations;
    struct traffic traffic = slice_traffic(slice);
    char peer[32] = ",";
    if (main->partner >= 0)
        snprintf(peer, sizeof peer, "%" PRId32 ",", main->partner);
    if (main->partner >= 0 && main->action < ACTION_WAIT && main->tag >= 0)
        snprintf(peer, sizeof peer, "%" PRId32 ",%" PRId32, main->partner, main->tag);
    fprintf(export->file,
            "%" PRIu32 ",%" PRIu32 ",%s,%" PRIu64 "," SECONDS_FORMAT "," SECONDS_FORMAT
            ",%s,%" PRIu64 ",%" PRIu64 ",%s\n",
            timeline->rank, timeline->thread, export_function(export, main->function, quote),
            slice->count, SECONDS_OF(slice->begin_ns), SECONDS_OF(slice->end_ns), peer,
            traffic.sent_bytes, traffic.received_bytes, export_site(export, main, quote));
}

const struct export_format csv_export = {.name = "csv", .begin = begin, .slice = put_slice};
