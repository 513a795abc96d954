#include "analysis/recording/recording.h"
#include "core/base/container.h"
#include "core/base/encoding.h"
#include "core/files/table.h"
#include "tests/support/run.h"

#include <stdio.h>

#define STORED SRCDIR "/tests/stored"

TestSuite(stored, .init = scratch_enter, .fini = scratch_leave);

Test(stored, files_of_version_1_give_the_counts_that_their_release_gave)
{
#ifndef HAVE_ZSTD
    cr_skip_test("one of the recordings is compressed");
#endif
    struct run result = run_ok(STORED "/counts.sh " MPITARE " " STORED "/1 >counts.txt &&"
                                      "diff " STORED "/1/counts.txt counts.txt");
    cr_assert(!strstr(result.err, "damaged"), "%s", result.err);
}

/* Returns how many chunks got it. Only an unsealed one has room, and no checksum. */
static int add_padding(const char *path)
{
    static uint8_t bytes[1 << 20];
    FILE *file = fopen(path, "r+");
    cr_assert(file != NULL);
    size_t size = fread(bytes, 1, sizeof bytes, file);
    int padded = 0;
    struct chunk_header chunk;
    for (size_t at = sizeof(struct file_header); at + sizeof chunk < size; at += chunk.span_bytes) {
        memcpy(&chunk, bytes + at, sizeof chunk);
        at += sizeof chunk;
        if (chunk.flags & CHUNK_SEALED || chunk.thread == PROCESS_STREAM)
            continue;
        memmove(bytes + at + 1, bytes + at, chunk.span_bytes - 1);
        bytes[at] = TAG_RETAG;
        padded++;
    }
    cr_assert(!fseek(file, 0, SEEK_SET) && fwrite(bytes, size, 1, file) && !fclose(file));
    return padded;
}

Test(stored, what_now_changes_a_tag_is_still_padding_in_version_1)
{
    run_ok("cp -r " STORED "/1/recordings/trace-killed out && chmod -R u+w out");
    const char *calls = run_ok(MPITARE " show out --format csv").out;
    cr_assert_gt(add_padding("out/rank-0.mpitare"), 0);
    cr_assert_str_eq(run_ok(MPITARE " show out --format csv").out, calls);
}

Test(stored, a_recording_of_version_2_has_its_rising_tags)
{
    struct error error;
    struct call call;
    struct recording *recording = recording_open(STORED "/2/recordings/trace-tags", &error);
    cr_assert(recording != NULL, "%s", error.text);
    struct stream *stream = stream_open(recording, recording->ranks[0].first_stream, &error);
    cr_assert(stream != NULL, "%s", error.text);
    int sends = 0;
    while (stream_next_call(stream, &call, &error) > 0)
        if (call.operations->action == ACTION_SEND)
            cr_assert_eq(call.operations->tag, sends++);
    cr_assert_eq(sends, 300);
    stream_close(stream);
    recording_close(recording);
}

Test(stored, a_table_of_version_1_gives_the_costs_that_it_holds)
{
    struct error error;
    struct table *table = table_read(STORED "/1/table.json", &error);
    cr_assert(table != NULL, "%s", error.text);
    struct table_cost cost;
    cr_assert(
        table_cost(table_find_monitor(table, "tool", &error), "MPI_Send", 2, 8, TABLE_WARM, &cost));
    cr_assert_eq(cost.match, TABLE_MEASURED);
    cr_assert_float_eq(cost.total_ns.value, 179.26, 0.01);
    cr_assert(table_has_host(table, "demo") && table_network(table, TABLE_WITHIN_NODE));
    table_destroy(table);
}
