#include "analysis/export/export.h"

#include "analysis/export/format.h"
#include "analysis/recording/sharing.h"
#include "analysis/workers/shared_output.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct export_format *const formats[] = {&otf2_export, &perfetto_export, &csv_export};

struct exporting {
    struct export export;
    const struct export_format *format;
    bool gross;
    double origin_ns;
    size_t *timelines; /* by stream */
};

const struct export_format *export_find_format(const char *name, struct error *error)
{
    error_format(error, "no format is called '%s'; choose from", name);
    for (size_t index = 0; index < sizeof formats / sizeof(void *); index++) {
        if (!strcasecmp(formats[index]->name, name))
            return formats[index];
        error_append(error, "%s %s", index ? "," : "", formats[index]->name);
    }
    return NULL;
}

bool export_is_shareable(const struct export_format *format)
{
    return !format->belongs;
}

static const char *keep_text(struct export *export, struct map_key key, const char *text,
                             export_quote *quote)
{
    struct map_entry *entry = map_place(&export->texts, key);
    char *quoted = entry ? quote(text) : NULL;
    export->out_of_memory |= !quoted;
    if (quoted)
        map_fill(&export->texts, entry, quoted);
    return quoted ? quoted : "";
}

const char *export_function(struct export *export, uint32_t function, export_quote *quote)
{
    struct map_key key = {function, 0, 0};
    const char *known = map_get(&export->texts, key);
    return known ? known
                 : keep_text(export, key, recording_function(export->recording, function)->name,
                             quote);
}

const char *export_site(struct export *export, const struct operation *call, export_quote *quote)
{
    struct map_key key = {call->function, 1, call->site};
    const char *known = map_get(&export->texts, key);
    if (known)
        return known;
    char text[1024];
    source_lines_describe(export->lines, call->site,
                          recording_function(export->recording, call->function)->name, text,
                          sizeof text);
    return keep_text(export, key, text, quote);
}

struct traffic slice_traffic(const struct slice *slice)
{
    struct traffic traffic = {0};
    for (size_t index = 0; index < slice->operation_count; index++) {
        const struct operation *operation = &slice->operations[index];
        traffic.sent_bytes += operation_moved_bytes(operation, OPERATION_SENDS);
        traffic.received_bytes += operation_moved_bytes(operation, OPERATION_RECEIVES);
    }
    return traffic;
}

static uint64_t whole_ns(const struct exporting *exporting, double ns)
{
    ns -= exporting->origin_ns;
    return ns > 0 && ns < 1e18 ? (uint64_t)(int64_t)(ns + 0.5) : 0;
}

static uint64_t not_before(uint64_t ns, uint64_t least_ns)
{
    return ns > least_ns ? ns : least_ns;
}

static void put_slice(struct exporting *exporting, struct slice *slice, double begin_ns,
                      double end_ns)
{
    struct timeline *timeline = &exporting->export.timelines[slice->timeline];
    slice->begin_ns = not_before(whole_ns(exporting, begin_ns), timeline->end_ns);
    slice->end_ns = timeline->end_ns = not_before(whole_ns(exporting, end_ns), slice->begin_ns);
    exporting->format->slice(&exporting->export, slice);
}

static void on_enter(void *context, const struct step *step, const double *entry_ns)
{
    (void)entry_ns;
    struct exporting *exporting = context;
    exporting->format->enter(&exporting->export, step->rank, step->call);
}

static void on_call(void *context, const struct replayed_call *event)
{
    struct exporting *exporting = context;
    const struct step *step = event->step;
    const struct call *call = event->call;
    struct slice slice = {exporting->timelines[step->stream], call->count,
                          .operations = call->operations, .operation_count = call->operation_count};
    struct timeline *timeline = &exporting->export.timelines[slice.timeline];
    if (exporting->gross)
        put_slice(exporting, &slice, call->probe_enter_ns + timeline->shift_ns,
                  call->probe_leave_ns + step->shift_ns);
    else
        put_slice(exporting, &slice, event->net_enter_ns, event->net_leave_ns);
    timeline->shift_ns = step->shift_ns;
    for (size_t index = 0; exporting->format->arrow && index < replayed_message_count(event);
         index++) {
        const struct message *message = step->messages[index];
        struct arrow arrow = {
            message->sent->stream == JOINED ? message->sent->caller.rank
                                            : exporting->timelines[message->sent->stream],
            slice.timeline, .receive = &slice,
            .sent_ns = whole_ns(exporting, exporting->gross ? message->sent->gross_ns
                                                            : replayed_sent_ns(message))};
        /* A viewer ties an arrow to the slice that it ends inside. */
        arrow.received_ns =
            not_before(slice.end_ns - (slice.end_ns > slice.begin_ns), arrow.sent_ns);
        exporting->format->arrow(&exporting->export, &arrow);
    }
}

static int lay_timelines(struct exporting *exporting, struct error *error)
{
    struct export *export = &exporting->export;
    const struct recording *recording = export->recording;
    export->timelines =
        calloc(recording->rank_count + recording->stream_count, sizeof *export->timelines);
    exporting->timelines = calloc(recording->stream_count + 1, sizeof *exporting->timelines);
    if (!export->timelines || !exporting->timelines)
        return error_set(error, "out of memory");
    exporting->origin_ns = NAN;
    for (uint32_t rank = 0; rank < recording->rank_count; rank++) {
        const struct lifecycle *start = &recording->ranks[rank].start;
        export->timelines[export->timeline_count++].rank = rank;
        if (start->entered || start->left)
            exporting->origin_ns =
                fmin(exporting->origin_ns, start->entered ? start->enter_ns : start->leave_ns);
    }
    exporting->origin_ns = isnan(exporting->origin_ns) ? 0 : exporting->origin_ns;
    for (size_t index = 0; index < recording->stream_count; index++) {
        const struct stream_info *info = &recording->streams[index];
        size_t timeline = exporting->timelines[index] =
            index == recording->ranks[info->rank].first_stream ? info->rank
                                                               : export->timeline_count++;
        export->timelines[timeline] = (struct timeline){info->rank, .thread = info->thread};
    }
    return 0;
}

static void put_lifecycle(struct exporting *exporting, size_t rank, const struct lifecycle *call,
                          double begin_ns, double end_ns)
{
    struct operation operation = {call->function, .peer = PEER_NONE, .partner = PEER_NONE};
    struct slice slice = {rank, 1, .operations = &operation, .operation_count = 1};
    if (call->entered && !call->implied && recording_owns(exporting->export.recording, rank))
        put_slice(exporting, &slice, begin_ns, end_ns);
}

static double monitor_ns(const struct exporting *exporting, const struct lifecycle *call)
{
    return exporting->gross ? 0 : fmax(call->monitor_ns, 0);
}

static void put_starts(struct exporting *exporting)
{
    const struct recording *recording = exporting->export.recording;
    for (size_t rank = 0; rank < recording->rank_count; rank++) {
        const struct lifecycle *start = &recording->ranks[rank].start;
        put_lifecycle(exporting, rank, start, start->enter_ns + monitor_ns(exporting, start),
                      start->leave_ns);
    }
}

static void put_stops(struct exporting *exporting, const struct correction *correction)
{
    const struct recording *recording = exporting->export.recording;
    for (size_t rank = 0; rank < recording->rank_count; rank++) {
        const struct rank_info *info = &recording->ranks[rank];
        const struct corrected_rank *sums = &correction->ranks[rank];
        double begin_ns =
            info->start.leave_ns + 1e9 * (exporting->gross ? sums->gross_s : sums->net_s);
        put_lifecycle(exporting, rank, &info->stop, begin_ns,
                      begin_ns + info->stop.leave_ns - info->stop.enter_ns -
                          monitor_ns(exporting, &info->stop));
    }
}

static struct correction *put_calls(struct exporting *exporting,
                                    const struct correction_options *options, struct error *error)
{
    struct recording *recording = exporting->export.recording;
    struct replay_observer observer = {exporting, exporting->format->enter ? on_enter : NULL,
                                       .call = on_call};
    struct correction_options replaying = *options;
    replaying.output = NULL;
    replaying.observer = &observer;
    put_starts(exporting);
    /* Gross times need no costs, and so no table. */
    struct correction *correction = exporting->gross
                                        ? correction_weigh(recording, &replaying, error)
                                        : correction_create(recording, &replaying, error);
    if (correction)
        put_stops(exporting, correction);
    return correction;
}

static int write_output(struct exporting *exporting, const struct correction_options *options,
                        struct correction **correction, struct error *error)
{
    struct export *export = &exporting->export;
    const struct export_format *format = exporting->format;
    struct workers *workers = export->recording->workers;
    if (!format->belongs && !(export->file = shared_output_open(&export->output, workers)))
        return error_set(error, "cannot write %s: %s", options->output, strerror(errno));
    int result =
        format->begin(export, error) || !(*correction = put_calls(exporting, options, error)) ? -1
                                                                                              : 0;
    if (!result && export->out_of_memory)
        result = error_set(error, "out of memory");
    if (!result && workers)
        result = shared_output_join(&export->output, export->file, workers, error);
    if (format->end)
        result = format->end(export, result, error);
    if (!result && export->out_of_memory)
        result = error_set(error, "out of memory");
    struct error ignored;
    if (export->file && output_close(&export->output, export->file, result ? &ignored : error))
        result = -1;
    return result;
}

struct correction *export_recording(struct recording *recording, const struct export_format *format,
                                    bool gross, const struct correction_options *options,
                                    struct error *error)
{
    if (recording->detail && recording->detail != DETAIL_TRACE) {
        error_format(error,
                     "%s holds the sums of '%s', and only a trace can be exported; 'show' and "
                     "'correct' print sums with --format csv",
                     recording->path, recording->label);
        return NULL;
    }
    if (recording->workers && !export_is_shareable(format)) {
        recording_need_order(recording, "one process writes an OTF2 archive", error);
        return NULL;
    }
    struct exporting exporting = {
        .export = {recording,
                   {options->output, recording->path, options->replace, .belongs = format->belongs},
                   .net = !gross || (recording->flags & PROCESS_NET),
                   .leads = workers_lead(recording->workers)},
        .format = format,
        .gross = gross,
    };
    struct export *export = &exporting.export;
    struct correction *correction = NULL;
    bool failed = lay_timelines(&exporting, error) ||
                  !(export->lines = source_lines_create(recording, error)) ||
                  shared_output_begin(&export->output, recording->workers, error) ||
                  write_output(&exporting, options, &correction, error);
    if (shared_output_end(&export->output, recording->workers, failed ? -1 : 0, error)) {
        correction_destroy(correction);
        correction = NULL;
    }
    source_lines_destroy(export->lines);
    map_clear(&export->texts, free);
    free(export->timelines);
    free(exporting.timelines);
    return correction;
}
