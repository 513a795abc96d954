#include "analysis/report/detail.h"

#include "analysis/recording/call_sites.h"
#include "analysis/recording/source_lines.h"
#include "core/base/map.h"
#include "core/files/document.h"

#include <stdlib.h>

struct kept_call {
    size_t lane;
    struct call_site call;
    uint64_t polls; /* that found nothing; 0 for any other call */
    struct instant stages[STAGE_COUNT];
};

struct kept_message {
    size_t from, to;
    uint64_t bytes;
    struct instant sent, received;
};

struct detail_list {
    const struct lanes *lanes;
    bool whole;
    size_t call_count, message_count;
    struct kept_call calls[DETAIL_MAX_CALLS];
    struct kept_message messages[DETAIL_MAX_CALLS];
};

struct detail_list *detail_create(const struct lanes *lanes)
{
    struct detail_list *detail = calloc(1, sizeof *detail);
    if (detail) {
        detail->lanes = lanes;
        detail->whole = !lanes->grouped;
    }
    return detail;
}

void detail_destroy(struct detail_list *detail)
{
    free(detail);
}

bool detail_is_whole(const struct detail_list *detail)
{
    return detail->whole;
}

static bool has_room(struct detail_list *detail, size_t count)
{
    return detail->whole = detail->whole && count < DETAIL_MAX_CALLS;
}

void detail_add_call(struct detail_list *detail, const struct passage *passage)
{
    /* Only the work before the call may be in the chosen time. */
    if (passage->stages[STAGE_PROBE_BEFORE].ns[GROSS] > detail->lanes->selection->to_ns ||
        !has_room(detail, detail->call_count))
        return;
    const struct call *call = passage->call;
    struct kept_call *kept = &detail->calls[detail->call_count++];
    *kept = (struct kept_call){passage->lane,
                               {call->operations->function, call->operations->site},
                               .polls = passage_polls(passage) ? call->count : 0};
    for (int stage = 0; stage < STAGE_COUNT; stage++)
        kept->stages[stage] = passage->stages[stage];
}

void detail_add_message(struct detail_list *detail, const struct replayed_call *event,
                        const struct message *message)
{
    struct instant sent = {{message->sent->gross_ns, replayed_sent_ns(message)}};
    struct instant received = {{step_leave_ns(event->step), event->net_leave_ns}};
    size_t from = lanes_find_rank(detail->lanes, message->sent->caller.rank);
    size_t to = lanes_find_rank(detail->lanes, event->step->rank);
    if (from != SIZE_MAX && to != SIZE_MAX &&
        selection_meets(detail->lanes->selection, sent.ns[GROSS], received.ns[GROSS]) &&
        has_room(detail, detail->message_count))
        detail->messages[detail->message_count++] =
            (struct kept_message){from, to, message->bytes, sent, received};
}

static bool take_detail(struct detail_list *detail, struct call_sites *sites, uint32_t worker)
{
    struct delivery *delivery = &sites->recording->workers->incoming[worker];
    size_t count;
    DELIVERY_TAKE(delivery, count);
    delivery_take(delivery, detail->messages + detail->message_count,
                  count * sizeof *detail->messages);
    detail->message_count += count;
    while (delivery_has_more(delivery)) {
        struct kept_call *call = &detail->calls[detail->call_count++];
        DELIVERY_TAKE(delivery, *call);
        if (!call_sites_take(sites, worker, delivery, &call->call))
            return false;
    }
    return true;
}

int detail_gather(struct detail_list *detail, struct recording *recording, struct error *error)
{
    struct workers *workers = recording->workers;
    uint64_t sums[] = {!detail->whole, detail->call_count, detail->message_count};
    if (workers_sum(workers, sums, 3, error))
        return -1;
    if (!(detail->whole = !sums[0] && sums[1] <= DETAIL_MAX_CALLS && sums[2] <= DETAIL_MAX_CALLS))
        return 0;
    struct call_sites sites = {.recording = recording};
    if (!workers_lead(workers)) {
        PARCEL_PUT(&workers->common, detail->message_count);
        parcel_put(&workers->common, detail->messages,
                   detail->message_count * sizeof *detail->messages);
        for (size_t index = 0; index < detail->call_count; index++) {
            PARCEL_PUT(&workers->common, detail->calls[index]);
            call_sites_put(&sites, 0, &workers->common, detail->calls[index].call);
        }
    }
    int result = workers_gather(workers, error);
    for (uint32_t worker = 1; !result && workers_lead(workers) && worker < workers->count; worker++)
        if (!take_detail(detail, &sites, worker))
            result = error_set(error, "out of memory");
    call_sites_clear(&sites);
    return result;
}

static void append(json_t *list, uint64_t count)
{
    json_array_append_new(list, json_integer(count < INT64_MAX ? (json_int_t)count : INT64_MAX));
}

/* Each time is given as the step from the one before, which takes few digits. */
static void append_step(json_t *list, json_int_t *last_ns, double time_ns)
{
    json_array_append_new(list, json_integer(whole_ns(time_ns) - *last_ns));
    *last_ns = whole_ns(time_ns);
}

struct naming {
    const struct recording *recording;
    struct source_lines *lines;
    struct map numbers; /* from 1 */
    json_t *places;
};

/* SIZE_MAX if memory ran out. */
static size_t number_place(struct naming *naming, const struct kept_call *call)
{
    size_t *number =
        map_obtain(&naming->numbers, (struct map_key){call->call.function, call->call.site, 0},
                   sizeof *number);
    if (number && !*number) {
        char site[1024];
        json_t *place = json_object();
        const char *function = recording_function(naming->recording, call->call.function)->name;
        source_lines_describe(naming->lines, call->call.site, function, site, sizeof site);
        document_set_text(place, "function", function);
        document_set_text(place, "site", site);
        json_array_append_new(naming->places, place);
        *number = json_array_size(naming->places);
    }
    return number ? *number - 1 : SIZE_MAX;
}

static bool list_call(json_t *list, const struct kept_call *call, json_int_t *last_ns,
                      struct naming *naming)
{
    size_t place = number_place(naming, call);
    if (place == SIZE_MAX)
        return false;
    append(list, place);
    append(list, call->polls);
    for (int stage = STAGE_PROBE_BEFORE; stage <= STAGE_END; stage++)
        append_step(list, &last_ns[GROSS], call->stages[stage].ns[GROSS]);
    for (int stage = STAGE_WAIT; stage <= STAGE_PROBE_AFTER; stage++)
        append_step(list, &last_ns[NET], call->stages[stage].ns[NET]);
    return true;
}

static json_t *list_calls(const struct detail_list *detail, struct naming *naming)
{
    json_int_t last_ns[LANES_MAX_CHOSEN][TIMESCALE_COUNT] = {0};
    json_t *lists = json_array();
    for (size_t lane = 0; lane < detail->lanes->count; lane++) {
        json_t *list = json_array();
        json_array_append_new(lists, list);
        for (size_t index = 0; index < detail->call_count; index++)
            if (detail->calls[index].lane == lane &&
                !list_call(list, &detail->calls[index], last_ns[lane], naming)) {
                json_decref(lists);
                return NULL;
            }
    }
    return lists;
}

/* As they were received: the order in which they were met turns on how the ranks took turns. */
static int compare_messages(const void *left, const void *right)
{
    const struct kept_message *a = left, *b = right;
    const double keys[][2] = {{a->received.ns[GROSS], b->received.ns[GROSS]},
                              {(double)a->to, (double)b->to},
                              {a->sent.ns[GROSS], b->sent.ns[GROSS]},
                              {(double)a->from, (double)b->from},
                              {(double)a->bytes, (double)b->bytes}};
    for (size_t index = 0; index < sizeof keys / sizeof *keys; index++)
        if (keys[index][0] != keys[index][1])
            return keys[index][0] < keys[index][1] ? -1 : 1;
    return 0;
}

static json_t *list_messages(const struct detail_list *detail)
{
    json_int_t last_ns[TIMESCALE_COUNT] = {0};
    json_t *list = json_array();
    for (size_t index = 0; index < detail->message_count; index++) {
        const struct kept_message *message = &detail->messages[index];
        append(list, message->from);
        append(list, message->to);
        append(list, message->bytes);
        for (int scale = 0; scale < TIMESCALE_COUNT; scale++) {
            append_step(list, &last_ns[scale], message->sent.ns[scale]);
            append_step(list, &last_ns[scale], message->received.ns[scale]);
        }
    }
    return list;
}

json_t *detail_json(struct detail_list *detail, struct recording *recording, struct error *error)
{
    struct naming naming = {recording, .lines = source_lines_create(recording, error)};
    if (!naming.lines)
        return NULL;
    naming.places = json_array();
    qsort(detail->messages, detail->message_count, sizeof *detail->messages, compare_messages);
    json_t *described = json_pack("{so so so}", "calls", list_calls(detail, &naming), "places",
                                  naming.places, "messages", list_messages(detail));
    map_clear(&naming.numbers, free);
    source_lines_destroy(naming.lines);
    if (!described)
        error_format(error, "out of memory");
    return described;
}
