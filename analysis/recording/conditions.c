/* What a run's ranks say of their monitors, their cores and the processes that they met. */
#include "analysis/recording/conditions.h"

#include "analysis/recording/format.h"
#include "core/base/ranges.h"

#include <stdio.h>
#include <string.h>

void conditions_take(struct recording *recording, struct rank_info *info,
                     const struct record *record)
{
    if (record->type == RECORD_CORES) {
        info->affinity = catalog_text(recording->catalog, record->cores.affinity);
        info->core_watched_ns = (double)record->cores.watched_ns;
        info->core_wait_ns = (double)record->cores.waited_ns;
    } else if (record->type == RECORD_OUTSIDERS && !info->outsider_function) {
        info->outsider_function = catalog_text(recording->catalog, record->outsiders);
    } else if (record->type == RECORD_SAMPLING) {
        const struct sampling_record *sums = &record->sampling;
        info->sampling = (struct sampling_info){
            (double)sums->period_ns,
            (double)sums->cost_ns,
            (double)sums->cost_error_ns,
            sums->refusal.length ? catalog_text(recording->catalog, sums->refusal) : NULL,
            (double)sums->watched_ns,
            (double)sums->opener_ns,
            (double)sums->unwatched_ns,
            (double)sums->moving_ns,
            sums->lost};
    } else if (record->type == RECORD_UNWEIGHED &&
               recording->unweighed_count < RECORDING_MAX_WARNINGS) {
        recording->unweighed[recording->unweighed_count++] =
            catalog_text(recording->catalog, record->unweighed);
    }
}

static uint64_t whole_ns(double time_ns)
{
    return (uint64_t)earlier(time_ns, 1e19);
}

size_t rank_condition_records(const struct rank_info *info,
                              struct record records[RANK_CONDITION_RECORDS])
{
    size_t count = 0;
    if (info->affinity)
        records[count++] = (struct record){RECORD_CORES, .cores = {text_of(info->affinity),
                                                                   whole_ns(info->core_watched_ns),
                                                                   whole_ns(info->core_wait_ns)}};
    if (info->outsider_function)
        records[count++] =
            (struct record){RECORD_OUTSIDERS, .outsiders = text_of(info->outsider_function)};
    return count;
}

struct rank_list {
    char text[80];
};

static struct rank_list list_ranks(const struct recording *recording,
                                   bool (*is_member)(size_t rank, const void *recording))
{
    char numbers[64];
    struct rank_list list;
    size_t count =
        ranges_spell(recording->rank_count, is_member, recording, numbers, sizeof numbers);
    snprintf(list.text, sizeof list.text, "%s %s", count == 1 ? "rank" : "ranks", numbers);
    return list;
}

/* The catalog keeps one copy of each text. */
static bool has_first_monitor(size_t rank, const void *context)
{
    const struct recording *recording = context;
    return recording->ranks[rank].monitor == recording->monitor;
}

static bool has_other_monitor(size_t rank, const void *context)
{
    const struct recording *recording = context;
    return recording->ranks[rank].monitor && !has_first_monitor(rank, recording);
}

static void blame(struct recording *recording, struct rank_info *info, const char *cause,
                  const char *name)
{
    char text[256];
    snprintf(text, sizeof text, "%s%.160s", cause, name);
    if (!info->fault)
        info->fault = catalog_text(recording->catalog, text_of(text));
}

static void review_monitors(struct recording *recording)
{
    const char *other = NULL;
    bool has_third = false;
    for (size_t rank = 0; rank < recording->rank_count; rank++)
        if (has_other_monitor(rank, recording)) {
            has_third |= other && other != recording->ranks[rank].monitor;
            other = other ? other : recording->ranks[rank].monitor;
        }
    if (!other)
        return;
    recording_warn(recording, "the monitors are mixed: %s ran under '%s', and %s under '%s'%s",
                   list_ranks(recording, has_first_monitor).text, recording->monitor,
                   list_ranks(recording, has_other_monitor).text, other,
                   has_third ? " and others" : "");
    for (size_t rank = 0; recording->detail && rank < recording->rank_count; rank++) {
        struct rank_info *info = &recording->ranks[rank];
        if (info->present && !info->stream_count)
            blame(recording, info,
                  "its calls are left out, since its monitor kept less: ", info->monitor);
    }
}

static bool met_outsiders(size_t rank, const void *recording)
{
    return ((const struct recording *)recording)->ranks[rank].outsider_function != NULL;
}

static void review_outsiders(struct recording *recording)
{
    const char *function = NULL;
    for (size_t rank = 0; rank < recording->rank_count; rank++) {
        struct rank_info *info = &recording->ranks[rank];
        if (!info->outsider_function)
            continue;
        function = function ? function : info->outsider_function;
        blame(recording, info, "it has partners that are not recorded, through ",
              info->outsider_function);
    }
    if (!function)
        return;
    const char *who = strstr(function, "spawn")    ? "children"
                      : strstr(function, "parent") ? "parents"
                                                   : "processes";
    recording_warn(recording,
                   "the %s that %s reached through %s are not recorded here: messages to and from "
                   "them stay unmatched, and waits for them are not corrected",
                   who, list_ranks(recording, met_outsiders).text, function);
}

static bool was_refused_samples(size_t rank, const void *recording)
{
    return ((const struct recording *)recording)->ranks[rank].sampling.refusal != NULL;
}

static void review_sampling(struct recording *recording)
{
    for (struct rank_info *info = recording->ranks; info < recording->ranks + recording->rank_count;
         info++)
        if (sample_tare_ns(&info->sampling) > 0)
            info->hooks_error_share =
                later(info->hooks_error_share,
                      sample_tare_error_ns(&info->sampling) / sample_tare_ns(&info->sampling));
    for (size_t rank = 0; rank < recording->rank_count; rank++)
        if (was_refused_samples(rank, recording)) {
            recording_warn(recording, "hotspots could take no samples on %s: %s",
                           list_ranks(recording, was_refused_samples).text,
                           recording->ranks[rank].sampling.refusal);
            return;
        }
}

void conditions_review(struct recording *recording)
{
    review_monitors(recording);
    review_outsiders(recording);
    review_sampling(recording);
}
