#include "tests/cases/expect.h"

#include "core/files/document.h"

#include <stdio.h>
#include <stdlib.h>

#define HOLD_UP "delay:ns=200000000,only=MPI_Comm_size"

TestSuite(races_command, .init = scratch_enter, .fini = scratch_leave);

static const json_t *first_of(const json_t *object, const char *key)
{
    const json_t *item = json_array_get(json_object_get(object, key), 0);
    cr_assert(item != NULL, "%s is empty", key);
    return item;
}

/* The second receive has only one message left, so there is one race. */
static json_t *expect_race(const char *paths, size_t winner, size_t flipped)
{
    json_t *found = run_json(MPITARE " races --format json %s", paths);
    const json_t *race = first_of(found, "list");
    cr_assert(document_count(found, "wildcards") == 2 && document_count(found, "races") == 1);
    cr_assert(document_number(found, "flipped") == (double)flipped);
    cr_assert(document_count(race, "winner") == winner && document_count(race, "net_winner") == 1);
    cr_assert(json_integer_value(first_of(race, "rivals")) == 3 - (json_int_t)winner);
    return found;
}

Test(races_command, a_delay_that_changes_the_winner_is_found_by_line_and_by_comparison)
{
    char site[64];
    snprintf(site, sizeof site, "racing.c:%ld",
             strtol(run_ok(RECORD SCENARIOS " racing && mv out free", 3, "trace").out, NULL, 10));
    json_decref(expect_race("free", 1, 0));
    run_ok(RECORD SCENARIOS " racing", 3, "trace+" HOLD_UP);
    json_t *found = expect_race("out free", 2, 1);
#ifdef HAVE_LIBDW
    assert_contains(document_text(first_of(found, "sites"), "site"), site);
#endif
    const json_t *comparison = json_object_get(found, "comparison");
    const json_t *parting = first_of(comparison, "partings");
    cr_assert(document_count(comparison, "differing") == 2 &&
              document_number(comparison, "distance") == 1);
    cr_assert(document_number(parting, "rank") == 0 && document_count(parting, "place") == 1);
    cr_assert(document_number(parting, "first") == 0 && document_number(parting, "second") == 1);
    json_decref(found);
    const char *text = run_ok(MPITARE " races out out").out;
    assert_contains(text, "changed the winner of 1.");
    assert_contains(text, "the same order, in all 2 choices");
    const char *csv = run_ok(MPITARE " races --format csv out").out;
    assert_contains(csv, ",MPI_Recv,1,1,1\n");
}

Test(races_command, wildcards_that_a_barrier_keeps_apart_do_not_race)
{
    const char *text =
        run_ok(RECORD SCENARIOS " taking_turns && " MPITARE " races out", 3, "trace").out;
    assert_contains(text, "\n0 of 2 receives");
}

Test(races_command, a_recording_that_lacks_calls_is_refused)
{
    static const char *const cases[][2] = {{"profile", "need every call"},
                                           {"trace:skip=MPI_Send", "calls are missing"}};
    for (size_t index = 0; index < 2; index++) {
        struct run outcome =
            run("rm -rf out && " RECORD SCENARIOS " plain && " MPITARE " races out", 2,
                cases[index][0]);
        cr_assert(outcome.status == 2);
        assert_contains(outcome.err, cases[index][1]);
    }
    cr_assert(run(MPITARE " races").status == 2 && run(MPITARE " races out absent").status == 2);
}

Test(races_command, validate_sees_a_monitor_shift_the_order)
{
    json_t *found =
        run_json(MPITARE " validate -n 3 --orders --launches 4 --format json -m slow=" HOLD_UP
                         " -- " SCENARIOS " racing");
    const json_t *result = first_of(found, "results");
    cr_assert(!strcmp(document_text(result, "monitor"), "slow"));
    cr_assert(!strcmp(document_text(result, "verdict"), "shifted"));
    json_decref(found);
}
