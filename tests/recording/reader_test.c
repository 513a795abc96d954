#include "analysis/recording/profile.h"
#include "core/base/container.h"
#include "core/base/random.h"
#include "tests/replay/stage.h"

#include <stdio.h>

TestSuite(reader, .init = scratch_enter, .fini = stage_forget);

static const struct simulation small = {1, 3, 300, 0, 1000, 600, 400, .weighed = true};

static void assert_refused(const char *folder, const char *cause)
{
    static const char *const commands[] = {"show", "correct"};
    for (size_t index = 0; index < 2; index++) {
        struct run result = run(MPITARE " %s %s", commands[index], folder);
        cr_assert_eq(result.status, 2);
        cr_assert_str_empty(result.out);
        assert_contains(result.err, cause);
    }
}

Test(reader, chunk_sizes_and_compression_change_nothing)
{
    struct simulation simulation = small;
    simulation.calls = 6000;
    struct simulated_truth truth = simulated("rec", simulation);
    double net_s = corrected("rec")->net_s;
    for (size_t variant = 0; variant < 4; variant++) {
        simulation.chunk_bytes = variant % 2 ? 1 : 1000;
        simulation.compressed = variant / 2;
        simulated("rec", simulation);
        cr_assert_eq(corrected("rec")->calls, truth.calls);
        cr_assert_eq(corrected("rec")->net_s, net_s);
    }
}

Test(reader, many_ranks_need_few_open_files)
{
    struct simulation simulation = small;
    simulation.ranks = 1100;
    simulation.calls = 30;
    struct simulated_truth truth = simulated("rec", simulation);
    json_t *result = run_json("ulimit -n 200; " MPITARE " correct rec -o net --format json");
    cr_assert_eq(json_integer_value(json_object_get(result, "messages")),
                 (json_int_t)truth.messages);
    json_decref(result);
    cr_assert_str_eq(run_ok(MPITARE " correct rec | tail -n +31").out, "");
}

Test(reader, a_cut_file_opens_and_is_incomplete)
{
    struct simulated_truth truth = simulated("rec", small);
    run_ok("truncate -s -1001 rec/rank-1.mpitare");
    const struct correction *result = corrected("rec");
    cr_assert_not(result->complete);
    cr_assert(result->calls < truth.calls && result->calls > truth.calls - 300);
    assert_contains(result->doubts.items[0].text, "rank-1.mpitare is cut short");
    assert_contains(run_ok(MPITARE " show rec").err, "1 of 3 ranks is incomplete");
}

Test(reader, a_missing_rank_is_incomplete_even_if_it_is_rank_0)
{
    simulated("rec", small);
    run_ok("rm rec/rank-0.mpitare && ln -s /nowhere/rank-0.mpitare rec/");
    cr_assert_not(corrected("rec")->complete);
    cr_assert_gt(corrected("rec")->unmatched, 0);
    assert_contains(run_ok(MPITARE " correct rec").err, "staged as /nowhere/rank-0.mpitare");
}

Test(reader, files_of_another_run_are_kept_out)
{
    struct simulated_truth truth = simulated("rec", small);
    struct simulation other = small;
    other.seed = 2;
    other.ranks = 5;
    simulated("other", other);
    run_ok("cp other/rank-[34].mpitare rec/");
    cr_assert_eq(corrected("rec")->calls, truth.calls);
    cr_assert(corrected("rec")->complete);
    assert_contains(run_ok(MPITARE " show rec").err, "2 files are from another run");
}

Test(reader, what_is_no_recording_is_refused_with_the_cause)
{
    assert_refused("absent", "No such file");
    run_ok("mkdir rec");
    assert_refused("rec", "nothing was recorded");
    run_ok("echo 'just some text' > rec/rank-0.mpitare");
    assert_refused("rec", "rank-0.mpitare: damaged at offset 0");
    assert_refused("rec/rank-0.mpitare", "a recording is the folder");
    simulated("rec", small);
    run_ok("cp rec/rank-1.mpitare rec/copy.mpitare");
    assert_refused("rec", "repeats another of rank 1");
    run_ok("printf '\\011' | dd of=rec/copy.mpitare bs=1 seek=8 conv=notrunc");
    assert_refused("rec", "is 9, and this mpitare reads 1");
    simulated("rec", small);
    run_ok("printf 'damaged!' | dd of=rec/rank-2.mpitare bs=1 seek=2000 conv=notrunc");
    assert_refused("rec", "rank-2.mpitare: damaged in the chunk at offset");
}

/* Unsealed chunks have no checksum, so damage to them reaches every decoder and the replay. */
static void unseal(uint8_t *bytes, size_t size)
{
    struct chunk_header chunk;
    for (size_t at = sizeof(struct file_header); at < size; at += sizeof chunk + chunk.span_bytes) {
        memcpy(&chunk, bytes + at, sizeof chunk);
        chunk.flags = 0;
        memcpy(bytes + at, &chunk, sizeof chunk);
    }
}

static bool survives(const char *folder)
{
    struct error error = {""};
    struct recording *recording = recording_open(folder, &error);
    struct profile *profile =
        recording ? profile_create(recording, PROFILE_BY_PEER, NULL, NULL, &error) : NULL;
    struct correction *correction = profile ? correction_create(recording, NULL, &error) : NULL;
    bool opened = correction;
    cr_assert(opened || strstr(error.text, folder), "no place is named in '%s'", error.text);
    correction_destroy(correction);
    profile_destroy(profile);
    recording_close(recording);
    return opened;
}

Test(reader, seeded_damage_gives_figures_or_a_message, .timeout = 60)
{
    static uint8_t whole[1 << 16], damaged[sizeof whole];
    simulated("rec", small);
    FILE *file = fopen("rec/rank-1.mpitare", "r");
    size_t size = fread(whole, 1, sizeof whole, file), opened = 0, trials = 600;
    fclose(file);
    cr_assert_lt(size, sizeof whole);
    unseal(whole, size);
    uint64_t random = 1;
    for (size_t trial = 0; trial < trials; trial++) {
        memcpy(damaged, whole, size);
        for (size_t hit = 0; hit <= trial % 3; hit++)
            damaged[random_below(&random, trial % 2 ? size : 700)] = (uint8_t)random_next(&random);
        file = fopen("rec/rank-1.mpitare", "w");
        fwrite(damaged, 1, trial % 10 ? size : random_below(&random, size), file);
        fclose(file);
        opened += survives("rec");
    }
    cr_assert(opened > trials / 10 && opened < trials * 9 / 10, "%zu opened", opened);
}
