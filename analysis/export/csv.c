/* A row for each call. There may be billions, so rows are written as they come. */
#include "core/files/csv.h"
#include "analysis/export/format.h"

#include <inttypes.h>
#include <stdlib.h>

#define SECONDS_FORMAT "%" PRIu64 ".%09" PRIu64
#define SECONDS_OF(ns) (ns) / 1000000000, (ns) % 1000000000

static char *quote(const char *text)
{
    char *cell = NULL;
    size_t length;
    FILE *out = open_memstream(&cell, &length);
    if (!out)
        return NULL;
    csv_print_text(out, text);
    if (fclose(out) == 0)
        return cell;
    free(cell);
    return NULL;
}

static int begin(struct export *export, struct error *error)
{
    (void)error;
    if (export->leads)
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
