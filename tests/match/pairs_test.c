/* Which receive takes which send, on a few calls each. A wrong pair leaves a probe in the net time.
 */
#include "analysis/races/races.h"
#include "tests/replay/stage.h"

TestSuite(match_pairs, .init = scratch_enter, .fini = stage_forget);

#define CANCEL(handle) with(staged("MPI_Cancel", ACTION_CANCEL, PEER_NONE, 0), 0, handle)
#define UNNAMED_CANCEL staged("MPI_Cancel", ACTION_LOCAL, PEER_NONE, 0)
#define FREE(handle) with(staged("MPI_Request_free", ACTION_FREE_REQUEST, PEER_NONE, 0), 0, handle)
#define ALLREDUCE staged("MPI_Allreduce", ACTION_ALL_TO_ALL, PEER_NONE, 8)

static void assert_sure(uint64_t messages)
{
    const struct correction *result = corrected(STAGED);
    cr_assert_eq(result->messages, messages);
    cr_assert_eq(result->unsure_share, 0, "%s", result->doubts.items->text);
}

/* Rank 0 sends at 20 us, and after a probe of 10 us at 60 us. Rank 1 waits for the second. */
static void stage_second_message(void)
{
    stage_call(0, 0, 20 * US, 21 * US, SEND(1));
    stage_call(0, 10 * US, 60 * US, 61 * US, SEND(1));
    stage_call(1, 0, 15 * US, 62 * US, RECEIVE(0));
}

Test(match_pairs, a_cancel_that_came_too_late_is_not_laid_on_a_later_request)
{
    for (int named = 0; named < 2; named++) {
        stage_begin(2);
        stage_call(0, 0, 1 * US, 2 * US, SEND(1));
        stage_call(1, 0, 3 * US, 4 * US, IRECV(0, 0, 1));
        stage_call(1, 0, 5 * US, 6 * US, named ? CANCEL(1) : UNNAMED_CANCEL);
        stage_call(1, 0, 7 * US, 8 * US, WAIT(0, 0, 1));
        stage_call(1, 0, 9 * US, 10 * US, IRECV(0, 0, 1));
        stage_call(1, 0, 11 * US, 12 * US, FREE(1));
        stage_second_message();
        stage_end();
        assert_sure(3);
        assert_near(staged_tare_ns(1), 10 * US, 1);
    }
}

Test(match_pairs, a_cancel_is_that_of_its_own_request)
{
    stage_begin(2);
    stage_call(1, 0, 1 * US, 2 * US, IRECV(0, 0, 1));
    stage_call(1, 0, 3 * US, 4 * US, IRECV(1, 0, 2));
    stage_call(1, 0, 5 * US, 6 * US, CANCEL(2));
    stage_call(1, 0, 7 * US, 8 * US, FREE(1));
    stage_call(1, 0, 9 * US, 10 * US, FREE(2));
    stage_second_message();
    stage_end();
    assert_sure(2);
    assert_near(staged_tare_ns(1), 10 * US, 1);
}

Test(match_pairs, a_freed_wildcard_takes_the_first_message_that_fits)
{
    for (uint32_t first = 0; first <= 2; first += 2)
        for (uint64_t sent_ns = 1 * US; sent_ns <= 20 * US; sent_ns += 19 * US) {
            stage_begin(3);
            stage_call(1, 0, 3 * US, 4 * US, IRECV(PEER_ANY, OPERATION_ANY_SOURCE, 1));
            stage_call(1, 0, 5 * US, 6 * US, FREE(1));
            stage_call(first, 0, sent_ns, sent_ns + US, SEND(1));
            stage_call(0, 10 * US, 60 * US, 61 * US, SEND(1));
            stage_call(1, 0, 15 * US, 62 * US, RECEIVE(0));
            stage_end();
            assert_sure(2);
            assert_near(staged_tare_ns(1), 10 * US, 1);
        }
}

Test(match_pairs, a_wildcard_that_ends_last_has_still_taken_the_first_message)
{
    stage_begin(2);
    stage_call(1, 0, 1 * US, 2 * US, IRECV(PEER_ANY, OPERATION_ANY_SOURCE, 1));
    stage_second_message();
    stage_call(1, 0, 70 * US, 71 * US, WAIT(0, 0, 1));
    stage_end();
    assert_sure(2);
    assert_near(staged_tare_ns(1), 10 * US, 1);
}

Test(match_pairs, a_wildcard_that_never_ends_is_doubted)
{
    stage_begin(2);
    stage_call(1, 0, 1 * US, 2 * US, IRECV(PEER_ANY, OPERATION_ANY_SOURCE, 1));
    stage_second_message();
    stage_end();
    cr_assert(has_doubt(corrected(STAGED), "guessed"));
}

Test(match_pairs, the_thread_that_entered_second_may_get_the_first_message)
{
    struct stage_setting *setting = stage_begin(2);
    stage_call(0, 0, 20 * US, 21 * US, SEND(1));
    stage_call(0, 10 * US, 60 * US, 61 * US, SEND(1));
    stage_call(1, 0, 1 * US, 62 * US, RECEIVE(0));
    setting->thread = 1;
    stage_call(1, 0, 2 * US, 22 * US, RECEIVE(0));
    stage_end();
    assert_sure(2);
    assert_near(staged_tare_ns(1), 10 * US, 1);
}

Test(match_pairs, a_request_is_not_ended_before_another_thread_has_made_it)
{
    struct stage_setting *setting = stage_begin(2);
    stage_call(0, 0, 1 * US, 2 * US, SEND(1));
    stage_call(1, 0, 1 * US, 2 * US, LOCAL);
    stage_call(1, 0, 40 * US, 41 * US, IRECV(0, 0, 1));
    setting->thread = 1;
    stage_call(1, 30 * US, 33 * US, 34 * US, LOCAL);
    stage_call(1, 0, 50 * US, 51 * US, WAIT(0, 0, 1));
    stage_end();
    run_ok(MPITARE " correct " STAGED " -o net");
    cr_assert_eq(corrected("net")->messages, 1);
    cr_assert_eq(corrected("net")->unmatched, 0);
    assert_ns(corrected(STAGED)->net_s, 42 * US);
}

/* With no tags, as older recordings have them, their kinds tell them apart. */
Test(match_pairs, persistent_collectives_match_by_their_making_and_not_by_their_starts)
{
    for (int32_t tagged = 0; tagged < 2; tagged++) {
        stage_begin(2);
        struct operation parts[] = {
            with(ALLREDUCE, OPERATION_NONBLOCKING, 1),
            with(tagged ? ALLREDUCE : staged("MPI_Bcast", ACTION_ROOT_TO_ALL, 0, 8),
                 OPERATION_NONBLOCKING, 2)};
        parts[0].tag = tagged;
        parts[1].tag = 2 * tagged;
        struct operation start = staged("MPI_Start", ACTION_LOCAL, PEER_NONE, 0);
        stage_call(0, 0, 1 * US, 2 * US, start, parts[1]);
        stage_call(0, 10 * US, 50 * US, 51 * US, start, parts[0]);
        stage_call(1, 0, 1 * US, 2 * US, start, parts[0]);
        stage_call(1, 0, 3 * US, 4 * US, start, parts[1]);
        stage_call(1, 0, 5 * US, 52 * US, WAIT(PEER_NONE, 0, 1));
        stage_end();
        assert_sure(0);
        assert_near(staged_tare_ns(1), 10 * US, 1);
    }
}

static double interval_ns(bool loses_the_last)
{
    stage_begin(2);
    for (uint64_t call = 0; call < 2000; call++)
        for (uint32_t rank = 0; rank < 2U - (loses_the_last && call == 1999); rank++)
            stage_call(rank, US, (2 * call + 1) * US, (2 * call + 2) * US, ALLREDUCE);
    stage_end();
    const struct correction *result = corrected(STAGED);
    cr_assert_eq(result->unmatched_collectives, loses_the_last);
    return (result->net_high_s - result->net_low_s) * 1e9;
}

Test(match_pairs, one_unmatched_collective_among_thousands_hardly_widens_the_interval)
{
    double whole_ns = interval_ns(false), lacking_ns = interval_ns(true);
    cr_assert(lacking_ns > whole_ns && lacking_ns < 1.02 * whole_ns, "%g, %g", whole_ns,
              lacking_ns);
}

/* Rank 1 came first in gross time, and last in net time. Only a rendezvous makes the root wait. */
static double broadcast_root_net_ns(bool own_hosts)
{
    stage_begin(2)->own_hosts = own_hosts;
    stage_call(1, 0, 40 * US, 60 * US, staged("MPI_Bcast", ACTION_ROOT_TO_ALL, 0, 32 << 10));
    stage_call(0, 30 * US, 50 * US, 60 * US, staged("MPI_Bcast", ACTION_ROOT_TO_ALL, 0, 32 << 10));
    stage_end();
    json_t *table =
        json_pack("{ss si s[] s[{ss si} {ss si}]}", "format", "mpitare-table", "version", 1,
                  "monitors", "network", "placement", "shared_cache", "eager_limit_bytes", 8 << 10,
                  "placement", "other_host", "eager_limit_bytes", 64 << 10);
    cr_assert_eq(json_dump_file(table, "table.json", 0), 0);
    json_decref(table);
    json_t *result = run_json(MPITARE " correct " STAGED " --table table.json --format json");
    const json_t *root = json_array_get(json_object_get(result, "ranks"), 0);
    double net_ns = json_number_value(json_object_get(root, "net_s")) * 1e9;
    json_decref(result);
    return net_ns;
}

Test(match_pairs, a_collective_between_hosts_has_the_eager_limit_between_hosts)
{
    assert_near(broadcast_root_net_ns(false), 50 * US, 1);
    assert_near(broadcast_root_net_ns(true), 30 * US, 1);
}

static size_t count_flipped(const char *folder)
{
    struct error error;
    struct recording *recording = recording_open(folder, &error);
    struct races *races = recording ? races_find(recording, NULL, &error) : NULL;
    cr_assert(races, "%s", error.text);
    size_t count = races->flipped_count;
    races_destroy(races);
    recording_close(recording);
    return count;
}

Test(match_pairs, a_changed_race_is_found_among_threads_and_behind_a_probe)
{
    for (int probes = 0; probes < 2; probes++) {
        struct stage_setting *setting = stage_begin(3);
        stage_call(1, 0, 20 * US, 21 * US, SEND(0));
        stage_call(2, 20 * US, 30 * US, 31 * US, SEND(0));
        for (int32_t source = 1; source <= 2; source++) {
            uint64_t ns = (uint64_t)source * 10 * US;
            if (probes)
                stage_call(
                    0, 0, ns + 4 * US, ns + 11 * US,
                    with(staged("MPI_Probe", ACTION_PROBE, source, 8), OPERATION_ANY_SOURCE, 0));
            stage_call(0, 0, ns + 11 * US, ns + 12 * US,
                       with(RECEIVE(source), probes ? 0 : OPERATION_ANY_SOURCE, 0));
        }
        setting->thread = 1;
        stage_call(2, 0, 40 * US, 41 * US, LOCAL);
        stage_end();
        cr_assert(has_doubt(corrected(STAGED), "race"));
        cr_assert_eq(count_flipped(STAGED), 1);
    }
}

Test(match_pairs, the_caution_agrees_with_the_search_on_whether_a_race_was_changed)
{
    size_t changed = 0;
    for (uint32_t seed = 0; seed < 60; seed++) {
        simulated("run", (struct simulation){seed, 3 + seed % 3, 8, 1U << PATTERN_FARM,
                                             .work_ns = 20000, .before_ns = 1500, .after_ns = 500,
                                             .threads = seed % 4 == 0});
        bool flipped = count_flipped("run") > 0;
        cr_assert_eq(has_doubt(corrected("run"), "race"), flipped, "seed %u", seed);
        changed += flipped;
    }
    cr_assert(changed >= 10 && changed <= 50, "%zu", changed);
}

Test(match_pairs, a_race_that_could_not_be_checked_is_doubted)
{
    stage_begin(3);
    for (uint64_t index = 0; index < 5000; index++) {
        stage_call(1, 0, (10 + index) * US, (10 + index) * US + 100, SEND(0));
        stage_call(0, 0, (10 + index) * US, (10 + index) * US + 500,
                   with(RECEIVE(1), OPERATION_ANY_SOURCE, 0));
    }
    stage_call(2, 0, 1 * US, 2 * US, SEND(0));
    stage_call(0, 0, 6000 * US, 6001 * US, RECEIVE(2));
    stage_end();
    assert_contains(corrected(STAGED)->doubts.items->text, "to check here");
}
