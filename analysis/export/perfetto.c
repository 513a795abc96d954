/* The Trace Event format in JSON: a process for each rank, and a flow for each message. */
#include "analysis/export/format.h"
#include "analysis/workers/workers.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#define MICROSECONDS_FORMAT "%" PRIu64 ".%03" PRIu64
#define MICROSECONDS_OF(ns) (ns) / 1000, (ns) % 1000

struct flows {
    uint64_t count;
    bool arrived; /* the last slice has one for its arrivals inside it */
};

static char *quote(const char *text)
{
    json_t *string = json_string(text);
    if (!string) {
        char *plain = strdup(text);
        for (char *at = plain; at && *at; at++)
            if (*at & 0x80)
                *at = '?';
        string = json_string(plain);
        free(plain);
    }
    char *quoted = json_dumps(string, JSON_ENCODE_ANY);
    json_decref(string);
    return quoted;
}

/* Viewers take 0 for the kernel's idle task, and a thread's number to be the machine's only one. */
static void put_place(const struct export *export, const char *phase, size_t timeline)
{
    fprintf(export->file, ",\n{\"ph\":\"%s\",\"pid\":%" PRIu32 ",\"tid\":%zu,", phase,
            export->timelines[timeline].rank + 1, timeline + 1);
}

static int begin(struct export *export, struct error *error)
{
    char *monitor = quote(export->recording->label), *command = quote(export->recording->command);
    export->state = calloc(1, sizeof(struct flows));
    bool ready = monitor && command && export->state;
    if (ready && export->leads)
        fprintf(export->file,
                "{\"displayTimeUnit\":\"ns\",\"otherData\":{\"format\":\"mpitare-perfetto\","
                "\"version\":1,\"time\":\"%s\",\"monitor\":%s,\"command\":%s},\"traceEvents\":[\n"
                "{\"ph\":\"M\",\"pid\":1,\"tid\":1,\"name\":\"process_labels\","
                "\"args\":{\"labels\":\"%s time\"}}",
                export->net ? "net" : "gross", monitor, command, export->net ? "net" : "gross");
    free(monitor);
    free(command);
    for (size_t index = 0; ready && export->leads && index < export->timeline_count; index++) {
        const struct timeline *timeline = &export->timelines[index];
        if (index == timeline->rank) {
            put_place(export, "M", index);
            fprintf(export->file, "\"name\":\"process_name\",\"args\":{\"name\":\"rank %zu\"}}",
                    index);
        }
        put_place(export, "M", index);
        fprintf(export->file,
                "\"name\":\"thread_name\",\"args\":{\"name\":\"thread %" PRIu32 "\"}}",
                timeline->thread);
    }
    return ready ? 0 : error_set(error, "out of memory");
}

static void put_slice(struct export *export, const struct slice *slice)
{
    const struct operation *main = slice->operations;
    struct traffic traffic = slice_traffic(slice);
    ((struct flows *)export->state)->arrived = false;
    put_place(export, "X", slice->timeline);
    fprintf(export->file,
            "\"ts\":" MICROSECONDS_FORMAT ",\"dur\":" MICROSECONDS_FORMAT
            ",\"cat\":\"mpi\",\"name\":%s,\"args\":{\"calls\":%" PRIu64,
            MICROSECONDS_OF(slice->begin_ns), MICROSECONDS_OF(slice->end_ns - slice->begin_ns),
            export_function(export, main->function, quote), slice->count);
    if (main->partner >= 0)
        fprintf(export->file, ",\"peer\":%" PRId32, main->partner);
    if (traffic.sent_bytes)
        fprintf(export->file, ",\"bytes_sent\":%" PRIu64, traffic.sent_bytes);
    if (traffic.received_bytes)
        fprintf(export->file, ",\"bytes_received\":%" PRIu64, traffic.received_bytes);
    if (main->site)
        fprintf(export->file, ",\"site\":%s", export_site(export, main, quote));
    fputs("}}", export->file);
}

/*
 * Perfetto draws a flow from whichever of its two slices began first. So where the receive began
 * before the send, the arrow ends on a slice of its own, in the receive's last nanosecond.
 */
static void put_arrow(struct export *export, const struct arrow *arrow)
{
    struct flows *flows = export->state;
    const struct workers *workers = export->recording->workers;
    uint64_t number = ++flows->count, end_ns = arrow->receive->end_ns;
    if (workers)
        number = number * workers->count + workers->own;
    if (arrow->sent_ns > arrow->receive->begin_ns && !flows->arrived) {
        flows->arrived = true;
        put_place(export, "X", arrow->to);
        fprintf(export->file,
                "\"ts\":" MICROSECONDS_FORMAT ",\"dur\":" MICROSECONDS_FORMAT
                ",\"cat\":\"message\",\"name\":\"arrival\"}",
                MICROSECONDS_OF(arrow->received_ns),
                MICROSECONDS_OF((uint64_t)(end_ns > arrow->received_ns)));
    }
    for (int head = 0; head < 2; head++) {
        put_place(export, head ? "f" : "s", head ? arrow->to : arrow->from);
        fprintf(export->file,
                "\"ts\":" MICROSECONDS_FORMAT
                ",\"cat\":\"message\",\"name\":\"message\",\"id\":%" PRIu64 "%s}",
                MICROSECONDS_OF(head ? arrow->received_ns : arrow->sent_ns), number,
                head ? ",\"bp\":\"e\"" : "");
    }
}

static int end(struct export *export, int result, struct error *error)
{
    (void)error;
    if (export->leads)
        fputs("\n]}\n", export->file);
    free(export->state);
    return result;
}

const struct export_format perfetto_export = {
    .name = "perfetto", .begin = begin, .slice = put_slice, .arrow = put_arrow, .end = end};
