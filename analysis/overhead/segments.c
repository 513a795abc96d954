#include "analysis/overhead/segments.h"

#include "analysis/counters/counters.h"
#include "analysis/overhead/ledger.h"
#include "analysis/recording/recording.h"
#include "core/files/document.h"
#include "core/files/results.h"

#include <string.h>

static int read_calls(struct recording *recording, struct stream *stream, json_t *ledger,
                      struct error *error)
{
    struct call call;
    int segment = -1, status;
    while ((status = stream_next_call(stream, &call, error)) > 0) {
        const struct operation *operation = call.operations;
        const char *function = recording_function(recording, operation->function)->name;
        if (operation->peer == PEER_NULL && operation->tag > 0 && !strcmp(function, "MPI_Send")) {
            segment = operation->tag - RESULTS_FIRST_SEGMENT_TAG;
        } else if (segment >= 0 && !(operation->flags & OPERATION_UNGAUGED)) {
            json_t *account =
                ledger_open(ledger, json_pack("{si ss}", "segment", segment, "function", function));
            account_add(account, "before_ns", call_before_ns(&call) / (double)call.count);
            account_add(account, "after_ns", call_after_ns(&call) / (double)call.count);
        }
    }
    return status;
}

/* A cell's warm segment is twice its index, and its cold one follows. */
static void attach(const json_t *account, json_t *launch)
{
    const json_t *identity = account_identity(account);
    size_t segment = document_count(identity, "segment");
    json_t *cell = json_array_get(json_object_get(launch, "cells"), segment / 2);
    json_t *row =
        json_pack("{ss sb sI}", "function", document_text(identity, "function"), "cold",
                  (int)(segment % 2), "calls", (json_int_t)account_count(account, "before_ns"));
    document_set_number(row, "before_ns", account_midmean(account, "before_ns"));
    document_set_number(row, "after_ns", account_midmean(account, "after_ns"));
    if (!json_object_get(cell, "gauged"))
        json_object_set_new(cell, "gauged", json_array());
    json_array_append_new(json_object_get(cell, "gauged"), row);
}

static int attach_counts(const struct recording *recording, json_t *launch, struct error *error)
{
    struct counters counters;
    if (counters_read(recording, &counters, error) < 0)
        return -1;
    for (const struct counted_event *event = counters.events;
         event < counters.events + counters.event_count; event++) {
        if (!event->is_counted)
            continue;
        json_t *row = json_object();
        document_set_text(row, "event", event->name);
        document_set_number(row, "program_count", event->probe_per_call[SHARE_PROGRAM].value);
        document_set_number(row, "mpi_count", event->probe_per_call[SHARE_MPI].value);
        document_set_number(row, "probe_count", event->probe_per_call[SHARE_PROBE].value);
        if (!json_object_get(launch, "probe_counts"))
            json_object_set_new(launch, "probe_counts", json_array());
        json_array_append_new(json_object_get(launch, "probe_counts"), row);
    }
    return 0;
}

int segments_read(const char *recording_path, json_t *launch, struct error *error)
{
    struct recording *recording = recording_open(recording_path, error);
    if (!recording)
        return -1;
    json_t *ledger = json_object(), *account;
    int result = 0;
    if (recording->detail == DETAIL_TRACE && recording->ranks[0].stream_count) {
        struct stream *stream = stream_open(recording, recording->ranks[0].first_stream, error);
        result = stream ? read_calls(recording, stream, ledger, error) : -1;
        if (stream)
            stream_close(stream);
    }
    if (result == 0)
        result = attach_counts(recording, launch, error);
    if (result == 0 && !json_object_size(ledger) && !json_object_get(launch, "probe_counts"))
        result = error_set(error, "the recording shows none of the driver's calls");
    const char *key;
    json_object_foreach (ledger, key, account)
        attach(account, launch);
    json_decref(ledger);
    recording_close(recording);
    return result;
}
