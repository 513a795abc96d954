/* Against programs whose waits and paths the model works out by itself. */
#include "tests/explain/explained.h"

TestSuite(explain_findings, .init = scratch_enter, .fini = finish);

static void explain_model(const struct program *model, double probe_ns,
                          struct explanation_options options)
{
    cr_assert_eq(model_record(model, probe_ns, "run", &error), 0, "%s", error.text);
    explain("run", options);
}

#define PLAIN ((struct explanation_options){0})
#define BARE (&(struct setting){0})
#define MODEL(ranks, rounds, steps)                                                                \
    {                                                                                              \
        ranks, steps, sizeof(steps) / sizeof *(steps), rounds                                      \
    }

static unsigned long line_of(const struct place *place)
{
    return strtoul(place->site + strlen("model+"), NULL, 16);
}

static void assert_holds(struct estimate estimate, double truth_ns)
{
    cr_assert(estimate.low * 1e9 <= truth_ns + 1 && truth_ns - 1 <= estimate.high * 1e9,
              "%g ns is not in %g to %g s", truth_ns, estimate.low, estimate.high);
}

Test(explain_findings, every_wait_is_charged_to_the_line_and_rank_that_the_bare_run_waits_for)
{
    for (uint32_t seed = 0; seed < 12; seed++) {
        struct statement steps[200];
        struct program model = model_draw(seed, 2 + seed % 6, steps, 200);
        model.rounds = 10;
        explain_model(&model, 3000 * (seed % 3), PLAIN);
        struct outcome truth = model_run(&model, BARE), found = {0};
        for (size_t index = 0; index < explanation->wait_count; index++) {
            const struct wait_finding *wait = &explanation->waits[index];
            unsigned long line = line_of(wait->place);
            cr_assert(!index || wait[-1].net_s.value >= wait->net_s.value);
            cr_assert_eq(line_of(wait->cause), line == 10 ? line : line ^ 1);
            cr_assert_eq(wait->kind, line == 10 ? WAIT_COLLECTIVE
                                     : line % 2 ? WAIT_SENDER
                                                : WAIT_RECEIVER);
            for (size_t part = 0; part < wait->cause_ranks.count; part++)
                found.wait_ns[line][wait->cause_ranks.items[part].rank] +=
                    wait->cause_ranks.items[part].net_s * 1e9;
        }
        for (size_t line = 0; line < MODEL_LINES; line++)
            for (size_t rank = 0; rank < model.rank_count; rank++)
                assert_near(found.wait_ns[line][rank], truth.wait_ns[line][rank],
                            0.002 * truth.run_ns);
    }
}

Test(explain_findings, the_critical_path_and_the_imbalance_are_the_bare_runs_however_long_it_is)
{
    for (uint32_t seed = 0; seed < 6; seed++) {
        struct statement steps[300];
        struct program model = model_draw(seed, 3 + seed, steps, 300);
        model.rounds = seed % 2 ? 100 : 1;
        explain_model(&model, 2000, PLAIN);
        struct outcome truth = model_run(&model, BARE);
        double path_ns[MODEL_RANKS] = {0}, excess_ns = 0;
        for (const struct path_step *step = explanation->steps;
             step < explanation->steps + explanation->step_count; step++)
            for (size_t part = 0; step->from && part < step->ranks.count; part++)
                path_ns[step->ranks.items[part].rank] += step->ranks.items[part].net_s * 1e9;
        for (size_t rank = 0; rank < model.rank_count; rank++) {
            assert_near(path_ns[rank], truth.path_work_ns[rank], 0.002 * truth.run_ns);
            assert_near(explanation->ranks[rank].work_s.value * 1e9, truth.work_ns[rank], 10);
            excess_ns += truth.path_work_ns[rank] - truth.work_ns[rank] / model.rank_count;
        }
        assert_near(explanation->imbalance.net_s.value * 1e9, excess_ns, 0.002 * truth.run_ns);
    }
}

static void assert_segments_tile(void)
{
    for (size_t index = 0; index < explanation->segment_count; index++) {
        const struct episode *segment = &explanation->segments[index].episode;
        const struct episode *last = &explanation->segments[index - (index > 0)].episode;
        cr_assert(!index || (segment->net_begin_ns == last->net_end_ns &&
                             segment->gross_begin_ns == last->gross_end_ns));
        cr_assert_geq(segment->net_end_ns, segment->net_begin_ns);
    }
}

Test(explain_findings, the_path_adds_up_to_the_net_time_through_every_pattern)
{
    for (uint32_t seed = 0; seed < 4; seed++) {
        uint32_t ranks = seed ? 2 + 3 * seed : 40;
        simulated("run", (struct simulation){seed, ranks, 60000 / ranks, .work_ns = 3000,
                                             .before_ns = 500, .after_ns = 300});
        explain("run", (struct explanation_options){.most_segments = 100});
        double net_s = explanation->correction->net_s, ranks_s = 0;
        for (size_t rank = 0; rank < ranks; rank++)
            ranks_s += explanation->ranks[rank].path_s.value;
        assert_near(explanation->path_work_s.value + explanation->path_mpi_s.value, net_s, 1e-9);
        assert_near(ranks_s, net_s, 1e-9);
        cr_assert(explanation->segment_count > 20 && explanation->segment_count <= 104, "%zu",
                  explanation->segment_count);
        assert_segments_tile();
        assert_near(explanation->segments[explanation->segment_count - 1].episode.net_end_ns -
                        explanation->segments->episode.net_begin_ns,
                    net_s * 1e9, 1);
    }
}

/* Each round takes 100.6 us, three quarters of it on rank 0. */
static const struct statement relay[] = {
    {STEP_WORK, 0, .size = 75 * US},
    {STEP_MESSAGE, 0, 2, 1, 8},
    {STEP_WORK, 1, .size = 25 * US},
    {STEP_MESSAGE, 1, 4, 0, 8},
};

Test(explain_findings, a_window_has_its_segments_exactly_and_a_summary_names_the_leading_rank)
{
    const struct program model = MODEL(2, 5000, relay);
    explain_model(
        &model, 0,
        (struct explanation_options){.most_segments = 200, .from_ns = 3e8, .to_ns = 3.01e8});
    assert_near(explanation->segment_count, 20, 1);
    assert_segments_tile();
    for (size_t index = 1; index + 1 < explanation->segment_count; index++) {
        const struct episode *segment = &explanation->segments[index].episode;
        cr_assert_not(explanation->segments[index].mixed);
        assert_near(segment->net_end_ns - segment->net_begin_ns, segment->rank ? 25300 : 75300, 1);
    }
    explain("run", (struct explanation_options){.most_segments = 20});
    size_t mixed = 0;
    for (size_t index = 0; index < explanation->segment_count; index++) {
        mixed += explanation->segments[index].mixed;
        cr_assert(!explanation->segments[index].mixed ||
                  !explanation->segments[index].episode.rank);
    }
    cr_assert_eq(mixed, 10);
}

Test(explain_findings, ranks_that_never_meet_keep_paths_of_their_own)
{
    /* Under the monitor ranks 0 and 1 end last; bare, ranks 2 and 3 do. */
    const struct statement steps[] = {{STEP_MESSAGE, 0, 2, 1, 8},     {STEP_MESSAGE, 1, 4, 0, 8},
                                      {STEP_CHATTER, 0, .line = 1},   {STEP_CHATTER, 0, .line = 1},
                                      {STEP_WORK, 2, .size = 2 * US}, {STEP_MESSAGE, 2, 6, 3, 8}};
    const struct program model = MODEL(4, 5000, steps);
    explain_model(&model, 1000, PLAIN);
    cr_assert_eq(explanation->ranks[0].path_s.value + explanation->ranks[1].path_s.value, 0);
    assert_ns(explanation->path_work_s.value, 2 * US * 5000);
}

Test(explain_findings, a_wait_that_probes_made_is_flagged_and_the_one_they_hid_comes_first)
{
    const struct statement steps[] = {{STEP_CHATTER, 0, .line = 1},   {STEP_CHATTER, 0, .line = 1},
                                      {STEP_CHATTER, 0, .line = 1},   {STEP_MESSAGE, 0, 2, 1, 8},
                                      {STEP_WORK, 3, .size = 5 * US}, {STEP_MESSAGE, 3, 4, 0, 8},
                                      {STEP_ALLREDUCE, .line = 10}};
    const struct program model = MODEL(4, 100, steps);
    explain_model(&model, 20000, PLAIN);
    const struct wait_finding *made = NULL, *hidden = NULL;
    for (const struct wait_finding *wait = explanation->waits;
         wait < explanation->waits + explanation->wait_count; wait++) {
        made = line_of(wait->place) == 3 ? wait : made;
        hidden = line_of(wait->place) == 5 ? wait : hidden;
    }
    cr_assert(made && made->monitor_made && made->gross_s > 5e-3);
    cr_assert_eq(made->cause_ranks.items->rank, 0);
    assert_near(made->worst.gross_end_ns - made->worst.gross_begin_ns, 60 * US, 500);
    cr_assert(hidden && !hidden->monitor_made && hidden->gross_s == 0 && hidden < made);
    assert_holds(hidden->net_s, model_run(&model, BARE).wait_ns[5][3]);
    cr_assert(explanation->imbalance.monitor_made || explanation->imbalance.gross_rank == 0);
    cr_assert_eq(explanation->imbalance.rank, 3);
}

Test(explain_findings, a_collective_blames_another_rank_in_gross_time_than_in_net_time)
{
    const struct statement steps[] = {{STEP_CHATTER, 0, .line = 1},
                                      {STEP_WORK, 2, .size = 10 * US},
                                      {STEP_ALLREDUCE, .line = 10}};
    const struct program model = MODEL(3, 50, steps);
    explain_model(&model, 30000, PLAIN);
    cr_assert_eq(explanation->wait_count, 1);
    const struct rank_parts *late = &explanation->waits->cause_ranks;
    cr_assert(late->total_count == 1 && late->items->rank == 2 && late->items->gross_s == 0);
    cr_assert_gt(explanation->waits->gross_s, 2e-3);
}

Test(explain_findings, overlap_gains_no_more_than_the_computation_beside_the_call)
{
    const struct statement steps[] = {{STEP_MESSAGE, 0, 2, 1, 10 * MODEL_LARGE_BYTES},
                                      {STEP_WORK, 0, .size = 30 * US},
                                      {STEP_WORK, 1, .size = 20 * US}};
    const struct program model = MODEL(2, 100, steps);
    explain_model(&model, 1000, PLAIN);
    cr_assert_eq(explanation->overlap_count, 2);
    assert_ns(explanation->overlaps[0].hidden_s.value, 100 * 30 * US);
    assert_ns(explanation->overlaps[1].most_gain_s.value, 100 * 20 * US);

    /* Rank 1's receive only waits, so no overlap there can shorten rank 0. */
    const struct statement idle[] = {{STEP_WORK, 0, .size = 50 * US},
                                     {STEP_MESSAGE, 0, 2, 1, 8},
                                     {STEP_WORK, 1, .size = 20 * US}};
    const struct program slack = MODEL(2, 100, idle);
    explain_model(&slack, 1000, (struct explanation_options){.suggestions = 9});
    assert_near(explanation->overlaps->hidden_s.value * 1e9, 100 * 20 * US, 10);
    cr_assert_lt(explanation->overlaps->most_gain_s.value * 1e9, 30 * US);
}

static void assert_predicted(const struct program *model, struct supposition supposition,
                             struct setting setting)
{
    supposition.latency_s = setting.latency_ns > 0 ? setting.latency_ns * 1e-9 : NAN;
    supposition.bandwidth_bytes_per_s = setting.byte_ns > 0 ? 1e9 / setting.byte_ns : NAN;
    supposition.send_overhead_s = setting.overhead_ns * 1e-9;
    explain("run", (struct explanation_options){.supposition = &supposition});
    double truth_ns = model_run(model, &setting).run_ns;
    assert_near(explanation->what_ifs->net_s.value * 1e9, truth_ns, 0.01 * truth_ns);
    assert_holds(explanation->what_ifs->net_s, truth_ns);
}

Test(explain_findings, what_ifs_agree_with_the_changed_program)
{
    for (uint32_t seed = 0; seed < 6; seed++) {
        struct statement steps[200];
        struct program model = model_draw(seed, 2 + seed, steps, 200);
        model.rounds = 5;
        cr_assert_eq(model_record(&model, 2000, "run", &error), 0);
        assert_predicted(
            &model, (struct supposition){(const char *[]){"model+0x3"}, .without_wait_count = 1},
            (struct setting){.excused_line = 3});
        assert_predicted(&model,
                         (struct supposition){.faster_ranks = &(struct faster_rank){1, 3},
                                              .faster_rank_count = 1},
                         (struct setting){.speeds[1] = 3});
        assert_predicted(&model, (struct supposition){0}, (struct setting){.latency_ns = 20000});
        assert_predicted(&model, (struct supposition){0},
                         (struct setting){.latency_ns = 20000, .overhead_ns = 15000});
        assert_predicted(&model, (struct supposition){0}, (struct setting){.byte_ns = 0.001});
        assert_predicted(&model, (struct supposition){0},
                         (struct setting){.latency_ns = 5000, .byte_ns = 0.2});
    }
}

Test(explain_findings, suggestions_say_what_the_largest_wait_and_the_imbalance_cost)
{
    const struct statement steps[] = {{STEP_WORK, 0, .size = 60 * US},
                                      {STEP_WORK, 1, .size = 20 * US},
                                      {STEP_ALLREDUCE, .line = 10}};
    const struct program model = MODEL(2, 100, steps);
    explain_model(&model, 1000, (struct explanation_options){.suggestions = 9});
    cr_assert_eq(explanation->what_if_count, 2);
    cr_assert_eq(explanation->what_ifs[0].place, explanation->waits->place);
    assert_near(explanation->what_ifs[0].gain_s.value * 1e9, 0, 100 * 300);
    cr_assert_eq(explanation->what_ifs[1].kind, WHAT_IF_BALANCED);
    assert_near(explanation->what_ifs[1].gain_s.value * 1e9, 100 * 20 * US, 100 * 300);
}

Test(explain_findings, the_allocation_is_within_5_percent_of_the_best_of_all)
{
    for (uint32_t seed = 0; seed < 3; seed++) {
        struct allocation_trial trial;
        cr_assert_eq(model_try_allocation(seed, 4 + seed / 2, "run", &trial, &error), 0, "%s",
                     error.text);
        cr_assert_leq(trial.chosen_ns, 1.05 * trial.best_ns);
        assert_near(trial.predicted_ns, trial.chosen_ns, 0.03 * trial.chosen_ns);
    }
}

static void count_call(void *context, const struct replayed_call *event)
{
    uint64_t *counts = context;
    counts[0] += event->call->count;
    for (size_t index = 0; index < replayed_message_count(event); index++)
        counts[1] += event->step->messages[index]->bytes;
}

Test(explain_findings, an_observer_is_told_once_whatever_else_is_replayed)
{
    const struct program model = MODEL(2, 10, relay);
    uint64_t counts[2] = {0};
    struct replay_observer observer = {counts, .call = count_call};
    explain_model(&model, 0,
                  (struct explanation_options){.correction.observer = &observer, .suggestions = 9});
    cr_assert(counts[0] == 40 && counts[1] == 160 && explanation->what_if_count > 0);
}

Test(explain_findings, the_path_goes_through_a_thread_that_the_first_one_joins)
{
    struct stage_setting *setting = stage_begin(2);
    stage_call(0, 0, 1 * US, 2 * US, staged("MPI_Comm_rank", ACTION_LOCAL, PEER_NONE, 0));
    stage_call(1, 0, 80 * US, 81 * US, staged("MPI_Send", ACTION_SEND, 0, 8));
    setting->thread = 1;
    stage_call(0, 0, 10 * US, 82 * US, staged("MPI_Recv", ACTION_RECEIVE, 1, 8));
    stage_end();
    explain(STAGED, PLAIN);
    assert_ns(explanation->waits->net_s.value, 70 * US);
    assert_ns(explanation->ranks[1].path_s.value, 80 * US);
    assert_ns(explanation->ranks[0].path_s.value, 2 * US);
}

/* Rank 1 polls from 10 us on, for a send that is entered at 100 us, after a probe of 40 us. */
static void explain_polling(const char *function, uint64_t period_ns)
{
    bool tests = !strcmp(function, "MPI_Test");
    stage_begin(2);
    struct operation poll =
        tests ? staged(function, ACTION_WAIT, PEER_NONE, 0) : staged(function, ACTION_PROBE, 0, 8);
    struct operation ending[] = {with(poll, OPERATION_POLL, 0),
                                 with(staged("MPI_Test", ACTION_COMPLETION, 0, 8), 0, 1)};
    stage_call(0, 40 * US, 100 * US, 101 * US, staged("MPI_Send", ACTION_SEND, 1, 8));
    if (tests)
        stage_call(1, 0, 0, 0,
                   with(staged("MPI_Irecv", ACTION_RECEIVE, 0, 0), OPERATION_NONBLOCKING, 1));
    uint64_t ns = 10 * US;
    for (; ns <= 100 * US; ns += period_ns)
        stage_call(1, 0, ns, ns, with(poll, OPERATION_POLL | OPERATION_EMPTY, 0));
    stage_operations(1, 0, ns, ns, ending, tests ? 2 : 1);
    if (!tests)
        stage_call(1, 0, ns, ns + US, staged("MPI_Recv", ACTION_RECEIVE, 0, 8));
    stage_end();
    explain(STAGED, PLAIN);
}

Test(explain_findings, a_loop_of_quick_polls_is_one_wait_for_the_late_sender)
{
    static const char *const functions[] = {"MPI_Test", "MPI_Iprobe"};
    for (size_t index = 0; index < sizeof functions / sizeof *functions; index++) {
        explain_polling(functions[index], 50);
        const struct wait_finding *wait = explanation->waits;
        cr_assert(explanation->wait_count == 1 && wait->kind == WAIT_SENDER && wait->count == 1);
        cr_assert_str_eq(wait->place->function, functions[index]);
        cr_assert_str_eq(wait->cause->function, "MPI_Send");
        cr_assert(wait->worst.rank == 1 && wait->worst_cause_rank == 0);
        assert_ns(wait->gross_s, 90 * US);
        assert_ns(wait->net_s.value, 50 * US);
        assert_ns(explanation->ranks[1].work_s.value, 10 * US);
    }
}

/* Rank 0 is done long before rank 1, which tests eight requests after each piece of work. */
Test(explain_findings, bursts_of_polls_between_pieces_of_work_are_no_late_sender)
{
    stage_begin(2);
    struct operation test = with(staged("MPI_Test", ACTION_WAIT, PEER_NONE, 0), OPERATION_POLL, 0);
    stage_call(0, 0, 1490 * US, 1491 * US, SEND(1));
    stage_call(1, 0, 0, 0, IRECV(0, 0, 1));
    for (uint64_t poll = 0; poll < 8 * 29; poll++)
        stage_call(1, 0, (1 + poll / 8) * 50 * US + poll % 8 * 30,
                   (1 + poll / 8) * 50 * US + poll % 8 * 30 + 20,
                   with(test, OPERATION_POLL | OPERATION_EMPTY, 0));
    stage_call(1, 0, 1500 * US, 1500 * US, test,
               with(staged("MPI_Test", ACTION_COMPLETION, 0, 8), 0, 1));
    stage_call(1, 0, 2000 * US, 2000 * US, LOCAL);
    stage_end();
    explain(STAGED, PLAIN);
    cr_assert_eq(explanation->wait_count, 0);
    cr_assert_eq(explanation->imbalance.rank, 1);
}

Test(explain_findings, polls_between_pieces_of_work_are_computation)
{
    explain_polling("MPI_Test", 10 * US);
    cr_assert_eq(explanation->wait_count, 0);
    assert_ns(explanation->ranks[1].work_s.value, 110 * US);
}
