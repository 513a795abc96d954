#include "cli/recording/regions_view.h"

#include "analysis/correct/hooks.h"
#include "analysis/recording/demangle.h"
#include "cli/recording/presenting.h"

#include <stdlib.h>
#include <string.h>

#define LEAST_PATH_SHARE 0.01

enum {
    MOST_INDENT = 20,
};

static json_t *describe(const struct region *region, const struct region_sums *sums)
{
    struct estimate net = hooks_net_ns(sums);
    return json_pack(
        "{so so so so so so so so so}", "name", sheet_string(region->name), "file",
        sheet_string(region->file), "line", region->line ? json_integer(region->line) : json_null(),
        "visits", present_count(sums->visits), "gross_s", sheet_number(sums->gross_ns * SECONDS),
        "tare_s", sheet_number(sums->tare_ns * SECONDS), "net_s", sheet_number(net.value * SECONDS),
        "net_low_s", sheet_number(net.low * SECONDS), "net_high_s",
        sheet_number(net.high * SECONDS));
}

/* Text has room only for the brief name. */
static json_t *describe_briefly(const struct region *region, const struct region_sums *sums,
                                size_t depth)
{
    char text[256];
    int indent = depth < MOST_INDENT ? (int)depth : MOST_INDENT;
    snprintf(text, sizeof text, "%*s%s", indent, "",
             region->manual ? region->name : demangle(region->symbol).brief);
    json_t *row = describe(region, sums);
    struct estimate net = hooks_net_ns(sums);
    json_object_update_new(row, json_pack("{so so}", "name", sheet_string(text), "error_s",
                                          sheet_number((net.high - net.value) * SECONDS)));
    return row;
}

static void print_table(const char *title, json_t *rows, size_t most)
{
    const struct sheet_column columns[] = {
        {"name", title, UNIT_TEXT},
        {"visits", "visits", UNIT_COUNT},
        {"gross_s", "gross", UNIT_SECONDS},
        {"tare_s", "tare", UNIT_SECONDS},
        {"net_s", "net", UNIT_SECONDS},
        {"error_s", "give or take", UNIT_SECONDS},
        {0},
    };
    if (json_array_size(rows))
        present_rows(columns, rows, most);
    json_decref(rows);
}

static json_t *list_regions(const struct regions *regions, bool briefly)
{
    const struct region **sorted = regions_by_gross_time(regions);
    json_t *rows = sorted ? json_array() : NULL;
    for (size_t index = 0; rows && index < regions->region_count; index++)
        if (sorted[index]->sums.visits)
            json_array_append_new(rows,
                                  briefly ? describe_briefly(sorted[index], &sorted[index]->sums, 0)
                                          : describe(sorted[index], &sorted[index]->sums));
    free(sorted);
    return rows;
}

json_t *regions_view_rows(const struct regions *regions)
{
    return list_regions(regions, false);
}

static json_t *list_paths(const struct regions *regions, bool briefly, double least_ns)
{
    const struct region_path **sorted = regions_in_tree_order(regions);
    json_t *rows = sorted ? json_array() : NULL;
    for (size_t index = 0; rows && index < regions->path_count; index++) {
        const struct region_path *path = sorted[index];
        const struct region *region = &regions->regions[path->region];
        if (!path->inclusive_visits || path->inclusive_ns < least_ns)
            continue;
        json_t *row = briefly ? describe_briefly(region, &path->sums, path->depth)
                              : describe(region, &path->sums);
        json_object_set_new(row, "depth", present_count(path->depth));
        json_array_append_new(rows, row);
    }
    free(sorted);
    return rows;
}

json_t *regions_view_paths(const struct regions *regions)
{
    return list_paths(regions, false, -INFINITY);
}

/* The list goes by gross time, which is what the tool itself would report. */
static void name_dearest(const struct regions *regions)
{
    const struct region *gross = regions->regions, *net = gross;
    for (const struct region *region = gross; region < regions->regions + regions->region_count;
         region++) {
        gross = region->sums.gross_ns > gross->sums.gross_ns ? region : gross;
        net = region_net_ns(&region->sums) > region_net_ns(&net->sums) ? region : net;
    }
    if (net == gross || !(region_net_ns(&net->sums) > region_net_ns(&gross->sums)))
        return;
    sheet_paragraph("", "In net time the dearest region is %s, with %s.",
                    demangle(net->symbol).brief,
                    sheet_spell(UNIT_NS, region_net_ns(&net->sums)).text);
}

void regions_view_print(const struct regions *regions, size_t most)
{
    if (!regions->sums.visits)
        return;
    print_table("region (exclusive, all ranks summed)", list_regions(regions, true), most);
    name_dearest(regions);
}

void regions_view_print_paths(const struct regions *regions, bool all)
{
    double least_ns = all ? -INFINITY : LEAST_PATH_SHARE * regions->sums.gross_ns;
    print_table("call path (exclusive, all ranks summed)", list_paths(regions, true, least_ns),
                SIZE_MAX);
    if (!all)
        puts("Paths that hold under 1% of the gross time are left out; --all lists them.");
}

void regions_view_print_csv(const struct regions *regions, bool by_path)
{
    static const char *const keys[] = {"depth",   "name",   "file",  "line",      "visits",
                                       "gross_s", "tare_s", "net_s", "net_low_s", "net_high_s"};
    struct sheet_column columns[sizeof keys / sizeof *keys + 1] = {{0}};
    for (size_t index = 0; index < sizeof keys / sizeof *keys; index++)
        columns[index].key = keys[index];
    json_t *rows = by_path ? regions_view_paths(regions) : regions_view_rows(regions);
    sheet_print(stdout, SHEET_CSV, columns + !by_path, rows);
    json_decref(rows);
}
