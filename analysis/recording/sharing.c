#include "analysis/recording/sharing.h"

#include "analysis/recording/format.h"

#include <dirent.h>
#include <stdlib.h>
#include <sys/stat.h>

#define MEASURED_FILES 64 /* they stand for the rest */

void sharing_measure(const char *folder, const char *suffix, struct recording_extent *extent)
{
    DIR *entries = opendir(folder);
    uint64_t measured_count = 0;
    for (const struct dirent *entry; entries && (entry = readdir(entries));) {
        const char *end = strrchr(entry->d_name, '.');
        struct stat status;
        if (!end || strcmp(end, suffix) != 0 || extent->file_count++ >= MEASURED_FILES ||
            fstatat(dirfd(entries), entry->d_name, &status, 0))
            continue;
        extent->size_bytes += (uint64_t)status.st_size;
        measured_count++;
    }
    if (measured_count)
        extent->size_bytes = extent->size_bytes / measured_count * extent->file_count;
    if (entries)
        closedir(entries);
}

int recording_end_pass(struct recording *recording, struct error *error)
{
    return recording->format->end_pass ? recording->format->end_pass(recording, error) : 0;
}

int recording_need_order(struct recording *recording, const char *reason, struct error *error)
{
    recording->needs_order = reason;
    return error_set(error, "%s cannot be shared among workers: %s", recording->path, reason);
}

int recording_share_ranks(const struct recording *recording, void *items, size_t item_bytes,
                          struct error *error)
{
    struct workers *workers = recording->workers;
    if (!workers)
        return 0;
    for (size_t rank = 0; rank < recording->rank_count; rank++)
        if (recording_owns(recording, rank))
            parcel_put(&workers->common, (char *)items + rank * item_bytes, item_bytes);
    if (workers_share(workers, error))
        return -1;
    for (size_t rank = 0; rank < recording->rank_count; rank++)
        delivery_take(&workers->incoming[recording->ranks[rank].worker],
                      (char *)items + rank * item_bytes, item_bytes);
    return 0;
}

const char *recording_take_text(struct recording *recording, struct delivery *delivery)
{
    const char *text = delivery_take_text(delivery);
    return text ? catalog_text(recording->catalog, text_of(text)) : NULL;
}

void recording_put_function(const struct recording *recording, struct parcel *parcel,
                            uint32_t number)
{
    const struct function_info *function = recording_function(recording, number);
    parcel_put_text(parcel, function->name);
    PARCEL_PUT(parcel, function->function_class);
}

int recording_take_function(struct recording *recording, struct delivery *delivery,
                            uint32_t *number, struct error *error)
{
    const char *name = delivery_take_text(delivery);
    uint32_t function_class;
    DELIVERY_TAKE(delivery, function_class);
    return catalog_function(recording->catalog, text_of(name), function_class, number, error);
}

enum {
    RANK_TEXTS = 8,
};

static const char **rank_text(struct rank_info *info, size_t index)
{
    const char **texts[RANK_TEXTS] = {&info->host,
                                      &info->processor,
                                      &info->fault,
                                      &info->monitor,
                                      &info->boot_id,
                                      &info->affinity,
                                      &info->outsider_function,
                                      &info->sampling.refusal};
    return texts[index];
}

static void put_rank(const struct recording *recording, struct parcel *parcel, uint32_t rank)
{
    struct rank_info *info = &recording->ranks[rank];
    PARCEL_PUT(parcel, rank);
    PARCEL_PUT(parcel, *info);
    for (size_t index = 0; index < RANK_TEXTS; index++)
        parcel_put_text(parcel, *rank_text(info, index));
    if (info->start.entered)
        recording_put_function(recording, parcel, info->start.function);
    if (info->stop.entered)
        recording_put_function(recording, parcel, info->stop.function);
}

static int take_rank(struct recording *recording, uint32_t worker, const bool *owns,
                     struct error *error)
{
    struct delivery *delivery = &recording->workers->incoming[worker];
    uint32_t rank;
    DELIVERY_TAKE(delivery, rank);
    if (owns[rank])
        return recording_need_order(recording, "a rank's calls lie in several files", error);
    struct rank_info *info = &recording->ranks[rank];
    DELIVERY_TAKE(delivery, *info);
    info->worker = worker;
    for (size_t index = 0; index < RANK_TEXTS; index++)
        *rank_text(info, index) = recording_take_text(recording, delivery);
    if (info->start.entered &&
        recording_take_function(recording, delivery, &info->start.function, error))
        return -1;
    return info->stop.entered
               ? recording_take_function(recording, delivery, &info->stop.function, error)
               : 0;
}

int sharing_describe_ranks(struct recording *recording, const bool *owns, struct error *error)
{
    struct workers *workers = recording->workers;
    for (uint32_t rank = 0; rank < recording->rank_count; rank++)
        if (owns[rank]) {
            recording->ranks[rank].worker = workers->own;
            put_rank(recording, &workers->common, rank);
        }
    if (workers_share(workers, error))
        return -1;
    for (uint32_t worker = 0; worker < workers->count; worker++)
        while (worker != workers->own && delivery_has_more(&workers->incoming[worker]))
            if (take_rank(recording, worker, owns, error))
                return -1;
    return 0;
}

/* Of `count` texts, only the first few are kept. */
static int merge_texts(struct recording *recording, const char **texts, size_t *count,
                       struct error *error)
{
    struct workers *workers = recording->workers;
    for (size_t index = 0; index < *count; index++)
        parcel_put_text(&workers->common, index < RECORDING_MAX_WARNINGS ? texts[index] : NULL);
    if (workers_share(workers, error))
        return -1;
    *count = 0;
    for (uint32_t worker = 0; worker < workers->count; worker++) {
        size_t earlier_count = *count < RECORDING_MAX_WARNINGS ? *count : RECORDING_MAX_WARNINGS;
        while (delivery_has_more(&workers->incoming[worker])) {
            const char *text = recording_take_text(recording, &workers->incoming[worker]);
            bool is_new = text || *count >= RECORDING_MAX_WARNINGS;
            for (size_t index = 0; index < earlier_count; index++)
                is_new &= texts[index] != text;
            if (is_new && *count < RECORDING_MAX_WARNINGS)
                texts[*count] = text;
            *count += is_new;
        }
    }
    return 0;
}

int sharing_merge_warnings(struct recording *recording, struct error *error)
{
    if (merge_texts(recording, recording->warnings, &recording->warning_count, error) ||
        merge_texts(recording, recording->unweighed, &recording->unweighed_count, error))
        return -1;
    if (recording->unweighed_count > RECORDING_MAX_WARNINGS)
        recording->unweighed_count = RECORDING_MAX_WARNINGS;
    return 0;
}
