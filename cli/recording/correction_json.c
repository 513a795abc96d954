#include "cli/recording/correction_json.h"

#include "cli/recording/presenting.h"
#include "cli/recording/regions_view.h"

static json_t *add_times(json_t *row, uint64_t calls, double gross_s, double net_s)
{
    json_object_set_new(row, "calls", present_count(calls));
    json_object_set_new(row, "gross_s", sheet_number(gross_s));
    json_object_set_new(row, "tare_s", sheet_number(gross_s - net_s));
    json_object_set_new(row, "net_s", sheet_number(net_s));
    return row;
}

json_t *correction_json_ranks(const struct correction *correction,
                              const struct recording *recording)
{
    json_t *rows = json_array();
    for (size_t index = 0; index < correction->rank_count; index++) {
        const struct corrected_rank *rank = &correction->ranks[index];
        const struct rank_info *info = &recording->ranks[index];
        json_t *row =
            json_pack("{so sb}", "rank", present_count(index), "complete", info->complete);
        json_array_append_new(rows, row);
        if (!info->present)
            continue;
        add_times(row, rank->calls, rank->gross_s, rank->net_s);
        json_object_update_new(row,
                               json_pack("{so so so so}", "probes_s", sheet_number(rank->probes_s),
                                         "threads", present_count(rank->threads), "clock_offset_s",
                                         sheet_number(info->clock_offset_s), "clock_drift_ppm",
                                         sheet_number(info->clock_drift_ppm)));
    }
    return rows;
}

json_t *correction_json_functions(const struct correction *correction, bool within_run)
{
    json_t *rows = json_array();
    for (size_t index = 0; index < correction->function_count; index++) {
        const struct corrected_function *function = &correction->functions[index];
        if (!within_run || !function->outside_run)
            json_array_append_new(rows,
                                  add_times(json_pack("{so}", "name", sheet_string(function->name)),
                                            function->calls, function->gross_s, function->net_s));
    }
    return rows;
}

json_t *correction_json(const struct correction *correction, const struct recording *recording)
{
    json_t *document = present_run_fields(recording);
    const struct {
        const char *key;
        json_t *value;
    } fields[] = {
        {"doubts", doubts_json(&correction->doubts)},
        {"method", json_string(correction->replayed ? "replay" : "bounds")},
        {"gross_s", sheet_number(correction->gross_s)},
        {"tare_s", sheet_number(correction->tare_s)},
        {"net_s", sheet_number(correction->net_s)},
        {"net_low_s", sheet_number(correction->net_low_s)},
        {"net_high_s", sheet_number(correction->net_high_s)},
        {"gauge_s", sheet_number(correction->gauge_s.value)},
        {"gauge_low_s", sheet_number(correction->gauge_s.low)},
        {"gauge_high_s", sheet_number(correction->gauge_s.high)},
        {"slowing_percent", sheet_number(100 * correction->slowing.value)},
        {"slowing_low_percent", sheet_number(100 * correction->slowing.low)},
        {"slowing_high_percent", sheet_number(100 * correction->slowing.high)},
        {"subtracted_net_s", sheet_number(correction->subtracted_net_s)},
        {"init_monitor_s", sheet_number(correction->init_monitor_s)},
        {"finalize_monitor_s", sheet_number(correction->finalize_monitor_s)},
        {"calls", present_count(correction->calls)},
        {"messages", correction->replayed ? present_count(correction->messages) : json_null()},
        {"unmatched", correction->replayed ? present_count(correction->unmatched) : json_null()},
        {"unmatched_collectives",
         correction->replayed ? present_count(correction->unmatched_collectives) : json_null()},
        {"unobserved_transfers",
         correction->replayed ? present_count(correction->unobserved_transfers) : json_null()},
        {"clock_error_s", sheet_number(correction->clock_error_s)},
        {"clock_repairs", present_count(correction->clock_repairs)},
        {"largest_repair_s", sheet_number(correction->largest_repair_s)},
        {"functions", correction_json_functions(correction, false)},
        {"regions", regions_view_rows(correction->regions)},
        {"ranks", correction_json_ranks(correction, recording)},
    };
    for (size_t index = 0; index < sizeof fields / sizeof *fields; index++)
        json_object_set_new(document, fields[index].key, fields[index].value);
    return document;
}
