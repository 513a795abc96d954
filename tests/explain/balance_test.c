/* Against the same programs with their computation really balanced. */
#include "core/files/document.h"
#include "tests/explain/explained.h"

enum {
    ROUNDS = 50,
};

TestSuite(explain_balance, .init = scratch_enter, .fini = finish);

/* Whatever the run, no part exceeds the whole and no gain is negative. */
static void explain_soundly(const char *folder)
{
    explain(folder, (struct explanation_options){.suggestions = 9});
    const struct imbalance *whole = &explanation->imbalance;
    double parts_s = 0;
    for (size_t index = 0; index < explanation->imbalance_count; index++) {
        const struct imbalance *part = &explanation->imbalances[index];
        cr_assert(part->net_s.value <= whole->net_s.value &&
                  part->net_s.high <= whole->net_s.high && part->gross_s <= whole->gross_s &&
                  part->net_s.low >= 0);
        parts_s += part->net_s.value;
    }
    cr_assert_leq(parts_s, whole->net_s.value + 1e-12);
    for (size_t index = 0; index < explanation->what_if_count; index++)
        cr_assert_geq(explanation->what_ifs[index].gain_s.low, 0);
    cr_assert_leq(explanation->balanced.net_s.value, explanation->correction->net_s);
}

enum meeting {
    IN_A_COLLECTIVE,
    IN_MESSAGES, /* each rank with its neighbours, and from lines that differ by rank */
};

/* Each row of `work_us` is a step, with one figure for each of four ranks. */
static struct program write_program(const uint64_t work_us[][4], size_t step_count,
                                    enum meeting meeting, bool balanced, struct statement *room)
{
    size_t count = 0;
    for (const uint64_t(*step)[4] = work_us; step < work_us + step_count; step++) {
        const uint64_t *us = *step, mean_ns = (us[0] + us[1] + us[2] + us[3]) * US / 4;
        for (uint32_t rank = 0; rank < 4; rank++)
            room[count++] =
                (struct statement){STEP_WORK, rank, .size = balanced ? mean_ns : us[rank] * US};
        if (meeting == IN_A_COLLECTIVE)
            room[count++] = (struct statement){STEP_ALLREDUCE, .line = 10};
        for (uint32_t rank = 0; meeting == IN_MESSAGES && rank < 3; rank++) {
            room[count++] = (struct statement){STEP_MESSAGE, rank, 2, rank + 1, 8};
            room[count++] = (struct statement){STEP_MESSAGE, rank + 1, 4, rank, 8};
        }
    }
    return (struct program){4, room, count, ROUNDS};
}

static void expect_predicted(const uint64_t work_us[][4], size_t step_count, enum meeting meeting)
{
    struct statement room[64];
    struct program model = write_program(work_us, step_count, meeting, false, room);
    cr_assert_eq(model_record(&model, 2000, "run", &error), 0, "%s", error.text);
    explain_soundly("run");
    model = write_program(work_us, step_count, meeting, true, room);
    double truth_s = model_run(&model, &(struct setting){0}).run_ns * 1e-9;
    struct estimate balanced_s = explanation->balanced.net_s;
    assert_near(balanced_s.value, truth_s, 0.01 * truth_s);
    cr_assert(balanced_s.low <= truth_s && truth_s <= balanced_s.high);
}

Test(explain_balance, ranks_that_take_turns_to_be_slow_are_imbalanced)
{
    static const uint64_t turns[][4] = {
        {500, 100, 100, 100}, {100, 500, 100, 100}, {100, 100, 500, 100}, {100, 100, 100, 500}};
    expect_predicted(turns, 4, IN_MESSAGES);
    cr_assert(explanation->imbalance.in_turn);
    expect_predicted(turns, 4, IN_A_COLLECTIVE);
    assert_near(explanation->imbalance.net_s.value, ROUNDS * 4 * 300e-6, 1e-5);
    assert_contains(run_ok(MPITARE " explain run").out,
                    "If each step were balanced, the run would take 40.");
}

Test(explain_balance, small_differences_that_move_are_gained_only_at_the_intervals_end)
{
    static const uint64_t jitter[][4] = {{210, 190, 200, 200}, {190, 210, 200, 200}};
    struct statement room[64];
    struct program model = write_program(jitter, 2, IN_A_COLLECTIVE, false, room);
    cr_assert_eq(model_record(&model, 0, "run", &error), 0, "%s", error.text);
    explain_soundly("run");
    assert_near(explanation->noise_s, ROUNDS * 20e-6, 1e-6);
    assert_near(explanation->balanced.gain_s.value, 0, 1e-6);
    assert_near(explanation->balanced.gain_s.high, ROUNDS * 20e-6, 1e-5);
    expect_predicted((const uint64_t[][4]){{210, 190, 200, 200}}, 1, IN_A_COLLECTIVE);
    cr_assert_eq(explanation->balanced.gain_s.low, 0);
}

Test(explain_balance, a_serial_step_is_shared_out_and_the_even_ones_are_left_alone)
{
    static const uint64_t serial[][4] = {{300, 300, 300, 300}, {400, 0, 0, 0}};
    expect_predicted(serial, 2, IN_MESSAGES);
    expect_predicted(serial, 2, IN_A_COLLECTIVE);
    cr_assert(explanation->imbalance.rank == 0 && !explanation->imbalance.in_turn);
    json_t *document = run_json(MPITARE " explain run --quick --format json");
    assert_near(document_number(json_object_get(document, "imbalance"), "balanced_s"),
                ROUNDS * 400e-6, 1e-4);
    json_decref(document);
}

Test(explain_balance, a_root_that_calls_from_a_line_of_its_own_is_compared_with_the_others)
{
    /* A place is a function and a site, so another function stands for another line. */
    stage_begin(3);
    for (uint64_t round = 0; round < ROUNDS; round++)
        for (uint32_t rank = 0; rank < 3; rank++) {
            uint64_t start_ns = round * 132 * US;
            stage_call(rank, 0, start_ns + (rank ? 100 : 130) * US, start_ns + 131 * US,
                       staged(rank ? "MPI_Bcast" : "MPI_Bcast_c", ACTION_ROOT_TO_ALL, 0, 8));
            stage_call(rank, 0, start_ns + 131 * US, start_ns + 132 * US,
                       staged("MPI_Barrier", ACTION_ALL_TO_ALL, PEER_NONE, 0));
        }
    stage_end();
    explain_soundly(STAGED);
    assert_ns(explanation->imbalance.net_s.value, ROUNDS * 20 * US);
    cr_assert_eq(explanation->imbalance_count, 1);
    assert_ns(explanation->imbalances->net_s.value, ROUNDS * 20 * US);
    assert_ns(explanation->imbalances->mean_s, ROUNDS * 110 * US);
    cr_assert_str_eq(explanation->imbalances->to->function, "MPI_Bcast_c");
}

Test(explain_balance, computation_beside_another_ranks_long_call_gains_nothing)
{
    stage_begin(2);
    stage_call(1, 0, 100 * US, 500 * US,
               staged("MPI_File_write", ACTION_FILE_ACCESS, PEER_NONE, 0));
    for (uint32_t rank = 0; rank < 2; rank++)
        stage_call(rank, 0, (501 - rank) * US, 502 * US,
                   staged("MPI_Barrier", ACTION_ALL_TO_ALL, PEER_NONE, 0));
    stage_end();
    explain_soundly(STAGED);
    cr_assert_lt(explanation->balanced.gain_s.value, 1e-6);
}

Test(explain_balance, no_part_exceeds_the_whole_in_any_pattern)
{
    for (uint32_t seed = 0; seed < 8; seed++) {
        struct statement steps[100];
        struct program model = model_draw(seed, 2 + seed % 6, steps, 100);
        cr_assert_eq(model_record(&model, 1000 * (seed % 3), "run", &error), 0);
        explain_soundly("run");
        simulated("run",
                  (struct simulation){seed, 2 + seed, 300, .work_ns = 3000, .before_ns = 500});
        explain_soundly("run");
    }
}
