/* An explanation as JSON (docs/scripting.md). */
#include "analysis/explain/explain.h"
#include "core/files/document.h"

static json_t *add_list(json_t *object, const char *key)
{
    json_t *list = json_array();
    return json_object_set_new(object, key, list) ? NULL : list;
}

static json_t *add_object(json_t *object, const char *key)
{
    json_t *inner = json_object();
    return json_object_set_new(object, key, inner) ? NULL : inner;
}

static json_t *add_row(json_t *list)
{
    json_t *row = json_object();
    return json_array_append_new(list, row) ? NULL : row;
}

static void set_known_text(json_t *object, const char *prefix, const char *name, const char *text)
{
    char key[32];
    snprintf(key, sizeof key, "%s%s", prefix, name);
    if (text && *text)
        document_set_text(object, key, text);
    else
        json_object_set_new(object, key, json_null());
}

static void set_place(json_t *object, const char *prefix, const struct place *place)
{
    static const struct place nowhere;
    place = place ? place : &nowhere;
    char key[32];
    snprintf(key, sizeof key, "%sline", prefix);
    set_known_text(object, prefix, "function", place->function);
    set_known_text(object, prefix, "file", place->file);
    json_object_set_new(object, key, place->file ? json_integer(place->line) : json_null());
    set_known_text(object, prefix, "site", place->site);
    set_known_text(object, prefix, "routine", place->routine);
    set_known_text(object, prefix, "inside", place->inside);
    set_known_text(object, prefix, "caller", place->caller);
}

static void set_parts(json_t *object, const char *key, const char *count_key,
                      const struct rank_parts *parts)
{
    document_set_count(object, count_key, parts->total_count);
    json_t *list = add_list(object, key);
    for (const struct rank_part *part = parts->items; part < parts->items + parts->count; part++) {
        json_t *row = add_row(list);
        document_set_count(row, "rank", part->rank);
        document_set_number(row, "net_s", part->net_s);
        if (!isnan(part->gross_s))
            document_set_number(row, "gross_s", part->gross_s);
    }
}

static void set_wait(json_t *row, const struct wait_finding *wait)
{
    document_set_text(row, "kind", wait_kind_name(wait->kind));
    set_place(row, "", wait->place);
    set_place(row, "cause_", wait->cause);
    document_set_estimate(row, "net_s", wait->net_s);
    document_set_number(row, "gross_s", wait->gross_s);
    document_set_count(row, "count", wait->count);
    document_set_count(row, "gross_count", wait->gross_count);
    json_object_set_new(row, "monitor_made", json_boolean(wait->monitor_made));
    set_parts(row, "ranks", "rank_count", &wait->ranks);
    set_parts(row, "cause_ranks", "cause_rank_count", &wait->cause_ranks);
    hotspot_parts_set_json(row, &wait->hotspots);
    json_t *worst = add_object(row, "worst");
    document_set_count(worst, "rank", wait->worst.rank);
    document_set_count(worst, "cause_rank", wait->worst_cause_rank);
    document_set_number(worst, "gross_begin_s", wait->worst.gross_begin_ns * SECONDS);
    document_set_number(worst, "gross_end_s", wait->worst.gross_end_ns * SECONDS);
    document_set_number(worst, "net_begin_s", wait->worst.net_begin_ns * SECONDS);
    document_set_number(worst, "net_end_s", wait->worst.net_end_ns * SECONDS);
}

static void set_path(json_t *path, const struct explanation *explanation)
{
    document_set_estimate(path, "work_s", explanation->path_work_s);
    document_set_estimate(path, "mpi_s", explanation->path_mpi_s);
    json_t *steps = add_list(path, "steps");
    for (size_t index = 0; index < explanation->step_count; index++) {
        const struct path_step *step = &explanation->steps[index];
        json_t *row = add_row(steps);
        document_set_text(row, "kind", step->from ? "work" : "call");
        set_place(row, "", step->to);
        set_place(row, "from_", step->from);
        document_set_estimate(row, "net_s", step->net_s);
        set_parts(row, "ranks", "rank_count", &step->ranks);
        hotspot_parts_set_json(row, &step->hotspots);
    }
}

static json_t *set_imbalance(json_t *row, const struct imbalance *imbalance)
{
    if (imbalance->to) {
        set_place(row, "", imbalance->to);
        set_place(row, "from_", imbalance->from);
    }
    document_set_count(row, "rank", imbalance->rank);
    json_object_set_new(row, "in_turn", json_boolean(imbalance->in_turn));
    document_set_number(row, "mean_s", imbalance->mean_s);
    document_set_estimate(row, "net_s", imbalance->net_s);
    document_set_count(row, "gross_rank", imbalance->gross_rank);
    document_set_number(row, "gross_s", imbalance->gross_s);
    json_object_set_new(row, "monitor_made", json_boolean(imbalance->monitor_made));
    hotspot_parts_set_json(row, &imbalance->hotspots);
    return row;
}

static void set_overlap(json_t *row, const struct overlap *overlap)
{
    set_place(row, "", overlap->place);
    document_set_count(row, "count", overlap->count);
    document_set_estimate(row, "blocked_s", overlap->blocked_s);
    document_set_estimate(row, "hidden_s", overlap->hidden_s);
    document_set_estimate(row, "most_gain_s", overlap->most_gain_s);
    json_object_set_new(row, "replayed", json_boolean(overlap->replayed));
}

static void set_what_if(json_t *row, const struct what_if *what_if)
{
    static const char *const kinds[] = {[WHAT_IF_SUPPOSED] = "supposed",
                                        [WHAT_IF_NO_WAIT] = "no_wait",
                                        [WHAT_IF_BALANCED] = "balanced"};
    static const struct supposition nothing = {
        .latency_s = NAN, .bandwidth_bytes_per_s = NAN, .send_overhead_s = NAN};
    const struct supposition *supposition = what_if->supposition ? what_if->supposition : &nothing;
    document_set_text(row, "kind", kinds[what_if->kind]);
    set_place(row, "", what_if->place);
    json_t *waits = add_list(row, "without_waits"), *ranks = add_list(row, "faster_ranks");
    for (size_t index = 0; index < supposition->without_wait_count; index++)
        json_array_append_new(waits, json_string(supposition->without_waits[index]));
    for (size_t index = 0; index < supposition->faster_rank_count; index++) {
        json_t *rank = add_row(ranks);
        document_set_count(rank, "rank", supposition->faster_ranks[index].rank);
        document_set_number(rank, "factor", supposition->faster_ranks[index].factor);
    }
    document_set_number(row, "latency_s", supposition->latency_s);
    document_set_number(row, "send_overhead_s", supposition->send_overhead_s);
    document_set_number(row, "bandwidth_bytes_per_s", supposition->bandwidth_bytes_per_s);
    document_set_estimate(row, "net_s", what_if->net_s);
    document_set_estimate(row, "gain_s", what_if->gain_s);
}

static void set_allocation(json_t *object, const struct allocation *allocation, size_t rank_count)
{
    document_set_estimate(object, "net_s", allocation->net_s);
    document_set_estimate(object, "in_order_s", allocation->in_order_s);
    document_set_count(object, "replays", allocation->replays);
    json_t *hosts = add_list(object, "hosts");
    for (size_t index = 0; index < allocation->host_count; index++) {
        json_t *row = add_row(hosts);
        document_set_text(row, "name", allocation->hosts[index].name);
        document_set_count(row, "slots", allocation->hosts[index].slots);
        document_set_number(row, "speed", allocation->hosts[index].speed);
        add_list(row, "ranks");
    }
    for (size_t rank = 0; rank < rank_count; rank++)
        json_array_append_new(
            json_object_get(json_array_get(hosts, allocation->rank_hosts[rank]), "ranks"),
            json_integer((json_int_t)rank));
}

static void set_rank(json_t *row, size_t number, const struct explained_rank *rank)
{
    document_set_count(row, "rank", number);
    document_set_estimate(row, "work_s", rank->work_s);
    document_set_number(row, "gross_work_s", rank->gross_work_s);
    document_set_estimate(row, "wait_s", rank->wait_s);
    document_set_estimate(row, "caused_s", rank->caused_s);
    document_set_estimate(row, "path_s", rank->path_s);
}

json_t *explanation_json(const struct explanation *explanation)
{
    const struct correction *correction = explanation->correction;
    json_t *document = json_object();
    json_object_set_new(document, "doubts", doubts_json(&correction->doubts));
    document_set_number(document, "gross_s", correction->gross_s);
    document_set_estimate(
        document, "net_s",
        (struct estimate){correction->net_s, correction->net_low_s, correction->net_high_s});
    document_set_estimate(document, "gauge_s", correction->gauge_s);
    hotspots_set_json(document, &explanation->hotspots);
    if (!explanation->is_traced)
        return document;
    json_t *list = add_list(document, "waits");
    for (size_t index = 0; index < explanation->wait_count; index++)
        set_wait(add_row(list), &explanation->waits[index]);
    set_path(add_object(document, "critical_path"), explanation);
    json_t *whole = set_imbalance(add_object(document, "imbalance"), &explanation->imbalance);
    document_set_estimate(whole, "balanced_s", explanation->balanced.net_s);
    document_set_number(whole, "noise_s", explanation->noise_s);
    list = add_list(whole, "lines");
    for (size_t index = 0; index < explanation->imbalance_count; index++)
        set_imbalance(add_row(list), &explanation->imbalances[index]);
    list = add_list(document, "overlaps");
    for (size_t index = 0; index < explanation->overlap_count; index++)
        set_overlap(add_row(list), &explanation->overlaps[index]);
    list = add_list(document, "what_if");
    for (size_t index = 0; index < explanation->what_if_count; index++)
        set_what_if(add_row(list), &explanation->what_ifs[index]);
    if (explanation->allocation)
        set_allocation(add_object(document, "allocation"), explanation->allocation,
                       correction->rank_count);
    list = add_list(document, "ranks");
    for (size_t rank = 0; rank < correction->rank_count; rank++)
        set_rank(add_row(list), rank, &explanation->ranks[rank]);
    return document;
}
