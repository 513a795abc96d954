/* Small files that claim much. Each must be refused within 2 s of processor time and 200 MB. */
#include "analysis/recording/format.h"
#include "core/base/container.h"
#include "core/base/encoding.h"
#include "core/files/document.h"
#include "tests/replay/stage.h"

#include <stdio.h>
#ifdef HAVE_ZSTD
#include <zstd.h>
#endif

#define STORED SRCDIR "/tests/stored/1"

#ifdef __SANITIZE_ADDRESS__
#define CAPPED "" /* the sanitizer reserves terabytes */
#else
#define CAPPED "ulimit -v 200000; ulimit -t 2; "
#endif

TestSuite(limits, .init = scratch_enter, .fini = stage_forget);

static struct error error;

static void assert_refused(const char *arguments, const char *cause)
{
    struct run result = run(CAPPED MPITARE " %s", arguments);
    cr_assert_eq(result.status, 2, "%s: status %d: %s", arguments, result.status, result.err);
    assert_contains(result.err, cause);
}

static void write_text(const char *path, const char *text)
{
    cr_assert_eq(document_write_text(text, path, &error), 0, "%s", error.text);
}

/* Rank 0 alone, with a load map of so many modules. */
static void write_lone_rank(uint64_t world_size, size_t modules)
{
    run_ok("rm -rf lone; mkdir lone");
    struct writer_target target = {"lone", NULL, WRITER_CHUNK_BYTES, false};
    struct writer *writer = writer_open(&target, 0, PROCESS_STREAM, false);
    writer_put(writer, &(struct record){RECORD_PROCESS, .process = {1, .world_size = world_size}});
    writer_put(writer, &(struct record){RECORD_RATE, .rate = {1000000000}});
    while (modules--)
        writer_put(writer, &(struct record){.type = RECORD_MODULE});
    cr_assert_eq(writer_close(writer, &error), 0);
}

Test(limits, a_recording_must_show_some_of_the_ranks_that_it_claims)
{
    write_lone_rank(INT32_MAX, 0);
    assert_refused("show lone", "the limit is 1048576");
    write_lone_rank(RECORDING_FREE_RANKS + 1, 0);
    assert_refused("show lone", "65537 ranks, and only 1 left a file");
    write_lone_rank(RECORDING_FREE_RANKS, 0);
    assert_contains(run_ok(CAPPED MPITARE " show lone").err, "65536 of 65536 ranks");
}

Test(limits, a_load_map_has_a_limit)
{
    write_lone_rank(1, RECORDING_MAX_MODULES + 1);
    assert_refused("show lone", "a rank may load 16384 libraries");
}

static void stage_group(uint64_t size)
{
    stage_record(0, (struct record){RECORD_SCOPE, .scope = {1, size, .local_count = size}});
    stage_record(0,
                 (struct record){RECORD_MEMBERS, .members = {MEMBERS_LOCAL, 1, {{-1, 0, size}}}});
}

Test(limits, communicators_cannot_outgrow_their_recording)
{
    stage_begin(1);
    for (uint64_t group = 0; group < 100; group++)
        stage_group(1000000 - group);
    stage_end();
    assert_refused("correct " STAGED, "a communicator may have");
}

Test(limits, empty_runs_of_members_cost_nothing)
{
    stage_begin(1);
    stage_group(1);
    for (size_t count = 0; count < 10000; count++)
        stage_record(0, (struct record){RECORD_MEMBERS, .members = {.run_count = 1}});
    stage_end();
    run_ok(CAPPED MPITARE " show " STAGED);
}

Test(limits, a_compressed_chunk_cannot_expand_without_bound)
{
#ifdef HAVE_ZSTD
    static uint8_t raw[4 << 20], stored[1024];
    memset(raw, TAG_RETAG, sizeof raw);
    size_t size = ZSTD_compress(stored, sizeof stored, raw, sizeof raw, 1);
    cr_assert(!ZSTD_isError(size));
    struct chunk_header chunk = {CHUNK_MAGIC, .flags = CHUNK_ZSTD, .span_bytes = (uint32_t)size};
    chunk_seal(&chunk, stored, size, sizeof raw);
    write_lone_rank(1, 0);
    FILE *file = fopen("lone/rank-0.mpitare", "a");
    cr_assert(file && fwrite(&chunk, sizeof chunk, 1, file) && fwrite(stored, size, 1, file) &&
              !fclose(file));
    assert_refused("show lone", "may expand 1000 times");
#else
    cr_skip_test("built without zstd");
#endif
}

Test(limits, other_tools_files_must_show_their_ranks_too)
{
    run_ok("sed 's/: 1 right/: 1048575 right/' " SRCDIR "/tests/fuzz/seeds/report.mpiP >report;"
           "mkdir tau; cp " SRCDIR "/tests/fuzz/seeds/profile.0.0.0 tau/profile.1048575.0.0");
    assert_refused("show report", "report:6: the report is too short");
    assert_refused("show tau", "only 1 left a file");
    run_ok("rm tau/*; sed '1s/^7/999999999999/' " SRCDIR
           "/tests/fuzz/seeds/profile.0.0.0 >tau/profile.0.0.0");
    assert_refused("show tau", "profile.0.0.0:10: ");
}

Test(limits, a_suites_lists_cannot_multiply_without_bound)
{
    run_ok("{ echo ops = all; echo bytes = $(seq 500); echo ranks = $(seq 500); } >cells.ini");
    assert_refused("bench --mpiexec true --dry-run --suite cells.ini",
                   "cells.ini:3: ops, bytes and ranks make");
    write_text("launches.ini",
               "launches = 1000\nranks = 1..1048576\nmonitors = delay:ns={1,2,3,4}");
    assert_refused("bench --mpiexec true --dry-run --suite launches.ini",
                   "launches.ini:3: monitors, ranks and launches make");
}

Test(limits, results_cannot_claim_launches_without_bound)
{
    json_t *manifest = json_load_file(STORED "/results/results.json", 0, NULL);
    json_t *groups = json_object_get(manifest, "groups");
    document_set_count(manifest, "launches", 1000);
    while (json_array_size(groups) < 2000)
        json_array_append(groups, json_array_get(groups, 0));
    cr_assert_eq(document_write(manifest, "results.json", 0, &error), 0);
    json_decref(manifest);
    assert_refused("table .", "\"launches\" is missing or out of range");
}

Test(limits, huge_deep_and_endless_files_are_refused)
{
    run_ok("truncate -s 300M huge; head -c 100000 /dev/zero | tr '\\0' '[' >deep;"
           "echo '@ mpiP' >report; truncate -s 2G report");
    assert_refused("correct . --table huge", "larger than 256 MiB");
    assert_refused("correct . --table deep", "depth");
    assert_refused("correct . --table /dev/zero", "JSON");
    assert_refused("show report", "larger than the limit");
    assert_refused("bench --mpiexec true --dry-run --suite deep", "the line is longer");
    assert_refused("compare /dev/zero /dev/zero", "not plain text");
}
