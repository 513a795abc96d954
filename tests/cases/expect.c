#include "tests/cases/expect.h"

#include "analysis/recording/recording.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_LINES = 256,
    LINE_BYTES = 96,
};

struct lines {
    size_t count;
    char items[MAX_LINES][LINE_BYTES];
    char joined[MAX_LINES * LINE_BYTES];
};

static char *add_line(struct lines *lines)
{
    cr_assert(lines->count < MAX_LINES);
    return lines->items[lines->count++];
}

static int compare_lines(const void *first, const void *second)
{
    return strcmp(first, second);
}

static const char *sorted(struct lines *lines, const char *separator)
{
    char *end = lines->joined;
    qsort(lines->items, lines->count, LINE_BYTES, compare_lines);
    for (size_t index = 0; index < lines->count; index++)
        end += sprintf(end, "%s%s", index ? separator : "", lines->items[index]);
    return lines->joined;
}

static void add_expected(struct lines *lines, int rank, const struct row *rows,
                         const struct row *first)
{
    struct row sum = {0};
    for (const struct row *row = rows; row->function; row++) {
        if ((row->rank != EACH && row->rank != rank) || strcmp(row->function, first->function) != 0)
            continue;
        if (row < first)
            return;
        sum.calls += row->calls;
        sum.bytes_sent += row->bytes_sent;
    }
    snprintf(add_line(lines), LINE_BYTES, "%d,MPI_%s,%lld,%lld", rank, first->function, sum.calls,
             sum.bytes_sent);
}

void expect_rows(int ranks, const struct row *rows)
{
    static struct lines expected;
    expected.count = 0;
    for (int rank = 0; rank < ranks; rank++)
        for (const struct row *row = rows; row->function; row++)
            if (row->rank == EACH || row->rank == rank)
                add_expected(&expected, rank, rows, row);
    FILE *file = fopen("expected", "w");
    cr_assert(file && fprintf(file, "%s\n", sorted(&expected, "\n")) > 0 && fclose(file) == 0);
    const char *csv = run_ok(MPITARE " show --format csv out > shown.csv && cat shown.csv").out;
    assert_contains(csv, "rank,function,calls,bytes_sent,gross_s");
    struct run difference =
        run("tail -n +2 shown.csv | cut -d, -f1-4 | LC_ALL=C sort | diff expected -");
    cr_assert(difference.status == 0, "rank,function,calls,bytes: < expected, > shown\n%s",
              difference.out);
}

static json_int_t whole_number(const json_t *document, const char *key)
{
    const json_t *value = json_object_get(document, key);
    cr_assert(json_is_integer(value), "%s is not a whole number", key);
    return json_integer_value(value);
}

void expect_messages(int messages, bool complete)
{
    json_t *result = run_json(MPITARE " correct --format json out");
    json_int_t matched = whole_number(result, "messages");
    cr_assert(matched == messages, "%lld messages, not %d", matched, messages);
    for (const char *const *key =
             (const char *[]){"unmatched", "unmatched_collectives", "clock_repairs", NULL};
         *key; key++)
        cr_assert(whole_number(result, *key) == 0, "%s is %lld", *key, whole_number(result, *key));
    cr_assert(json_object_get(result, "complete") == json_boolean(complete));
    double net_s = json_number_value(json_object_get(result, "net_s"));
    cr_assert(json_number_value(json_object_get(result, "net_low_s")) <= net_s && net_s > 0 &&
              json_number_value(json_object_get(result, "net_high_s")) >= net_s);
    json_decref(result);
}

int count_warnings(const char *text)
{
    int count = 0;
    for (const char *at = text; (at = strstr(at, "mpitare")); at++)
        count += at == text || at[-1] == '\n';
    return count;
}

void expect_program(int ranks, const char *command, const struct row *rows, int messages)
{
    for (const char *const *monitor = (const char *[]){"profile", "trace", NULL}; *monitor;
         monitor++) {
        const char *err = run_ok("rm -rf out && " RECORD "%s", ranks, *monitor, command).err;
        cr_assert(count_warnings(err) == 0, "under %s:\n%s", *monitor, err);
        expect_rows(ranks, rows);
    }
    expect_messages(messages, true);
}

void skip_unless_mpi_has(const char *scenario)
{
    char entry[128];
    snprintf(entry, sizeof entry, "<%s>", scenario);
    const char *known = run_ok(SCENARIOS).out;
    if (!strstr(known, entry) && strstr(known, "before MPI 4"))
        cr_skip_test("this MPI lacks the calls of %s", scenario);
    assert_contains(known, entry);
}

void expect_scenario(int ranks, const char *name, const struct row *rows, int messages)
{
    char text[4096];
    skip_unless_mpi_has(name);
    snprintf(text, sizeof text, SCENARIOS " %s", name);
    expect_program(ranks, text, rows, messages);
}

struct inbox {
    size_t posted_count;
    struct operation posted[MAX_LINES];
    struct lines lines;
};

/* A completion gives the envelope, and the receive that it completes gives the communicator. */
static void note_operation(void *context, const struct operation *operation)
{
    struct inbox *inbox = context;
    const struct scope *scope = NULL;
    if (operation->action == ACTION_RECEIVE && operation->flags & OPERATION_NONBLOCKING) {
        cr_assert(inbox->posted_count < MAX_LINES);
        inbox->posted[inbox->posted_count++] = *operation;
    } else if (operation->action == ACTION_RECEIVE || operation->action == ACTION_MATCHED_PROBE) {
        scope = &operation->scope;
    } else if (operation->action == ACTION_COMPLETION) {
        for (struct operation *posted = inbox->posted + inbox->posted_count;
             !scope && posted-- > inbox->posted;)
            if (posted->action == ACTION_RECEIVE && posted->handle == operation->handle) {
                posted->action = ACTION_LOCAL;
                scope = &posted->scope;
            }
    }
    if (scope && operation->peer != PEER_NULL && !(operation->flags & OPERATION_CANCELLED))
        snprintf(add_line(&inbox->lines), LINE_BYTES, "%d:%d:%ju",
                 scope_world_rank(scope, operation->peer), operation->tag,
                 (uintmax_t)operation->bytes);
}

void visit_operations(unsigned rank, void (*visit)(void *, const struct operation *), void *context)
{
    struct error error;
    struct call call;
    struct recording *recording = recording_open("out", &error);
    cr_assert(recording != NULL, "%s", error.text);
    struct stream *stream = stream_open(recording, recording->ranks[rank].first_stream, &error);
    cr_assert(stream != NULL, "%s", error.text);
    while (stream_next_call(stream, &call, &error) > 0)
        for (size_t index = 0; index < call.operation_count; index++)
            visit(context, &call.operations[index]);
    stream_close(stream);
    recording_close(recording);
}

static void keep_if_wanted(void *context, const struct operation *operation)
{
    struct operations *kept = context;
    if (operation->action != kept->action)
        return;
    cr_assert(kept->count < sizeof kept->items / sizeof *kept->items);
    kept->items[kept->count++] = *operation;
}

struct operations recorded_operations(unsigned rank, enum action action)
{
    struct operations kept = {.action = action};
    visit_operations(rank, keep_if_wanted, &kept);
    return kept;
}

void expect_received(unsigned rank, const char *expected)
{
    static struct inbox inbox;
    memset(&inbox, 0, sizeof inbox);
    visit_operations(rank, note_operation, &inbox);
    const char *found = sorted(&inbox.lines, " ");
    cr_assert(!strcmp(found, expected), "rank %u received\n%s, not\n%s", rank, found, expected);
}
