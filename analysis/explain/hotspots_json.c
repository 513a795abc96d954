/* An explanation's hotspots as JSON (docs/scripting.md). */
#include "analysis/explain/hotspots.h"
#include "core/files/document.h"

static json_t *known_text(const char *text)
{
    return text ? document_string(text) : json_null();
}

static json_t *line_json(const struct hotspot_line *line, struct estimate net_s)
{
    json_t *row = json_pack("{so so so}", "file", known_text(line->file), "line",
                            line->file && line->line ? json_integer(line->line) : json_null(),
                            "inlined", known_text(line->inlined));
    document_set_estimate(row, "net_s", net_s);
    return row;
}

static json_t *hotspot_json(const struct hotspot *hotspot, struct estimate net_s)
{
    json_t *row = json_pack("{so}", "name", document_string(hotspot->name));
    json_object_update_new(row, line_json(hotspot->lines, net_s));
    return row;
}

void hotspots_set_json(json_t *document, const struct hotspots *hotspots)
{
    static const char *const sources[] = {
        [HOTSPOTS_NONE] = NULL, [HOTSPOTS_SAMPLES] = "samples", [HOTSPOTS_REGIONS] = "regions"};
    json_t *rows = json_array();
    for (size_t index = 0; index < hotspots->count; index++) {
        const struct hotspot *hotspot = &hotspots->items[index];
        json_t *row = hotspot_json(hotspot, hotspot->net_s), *lines = json_array();
        document_set_number(row, "share_percent", 100 * hotspot->net_s.value / hotspots->whole_s);
        document_set_estimate(row, "path_s", hotspot->path_s);
        json_object_set_new(row, "symbol", known_text(hotspot->symbol));
        json_object_set_new(row, "module", known_text(hotspot->module));
        for (size_t at = 0; at < hotspot->line_count; at++)
            json_array_append_new(lines, line_json(&hotspot->lines[at], hotspot->lines[at].net_s));
        json_object_set_new(row, "lines", lines);
        json_array_append_new(rows, row);
    }
    json_object_set_new(document, "hotspots", rows);
    json_object_set_new(document, "hotspots_from", known_text(sources[hotspots->source]));
    json_object_set_new(document, "samples",
                        hotspots->source == HOTSPOTS_SAMPLES
                            ? json_integer((json_int_t)hotspots->samples)
                            : json_null());
    if (hotspots->rest_s.value > 0)
        document_set_estimate(document, "elsewhere_s", hotspots->rest_s);
}

void hotspot_parts_set_json(json_t *finding, const struct hotspot_parts *parts)
{
    if (parts->source == HOTSPOTS_NONE)
        return;
    json_t *rows = json_array();
    for (const struct hotspot_part *part = parts->items; part < parts->items + parts->count; part++)
        json_array_append_new(rows, hotspot_json(part->hotspot, part->net_s));
    json_object_set_new(finding, "hotspots", rows);
    json_object_set_new(finding, "hotspots_are_excess", json_boolean(parts->is_excess));
    if (parts->rest_s.value > 0)
        document_set_estimate(finding, "elsewhere_s", parts->rest_s);
}
