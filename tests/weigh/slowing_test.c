/* A measured slowing, from validate's file through the table to correct and predict. */
#include "analysis/validation/evidence.h"
#include "core/files/document.h"
#include "tests/replay/stage.h"

TestSuite(slowing, .init = scratch_enter, .fini = stage_forget);

static void write_validation(const char *program, const char *percents)
{
    run_ok("echo '{\"format\": \"mpitare-validation\", \"version\": 1, \"results\": [{\"monitor\": "
           "\"m\", "
           "\"spec\": \"simulated\", \"workload\": \"%s\", \"ranks\": 2 %s}]}' >v.json",
           program, percents);
}

#define FIFTH ", \"slowing_percent\": 20, \"slowing_low_percent\": 18, \"slowing_high_percent\": 22"
#define TABLE MPITARE " table v.json --force -o t.json"
#define CORRECT MPITARE " correct " STAGED " --table t.json"

static struct simulated_truth simulate_run(void)
{
    return simulated(STAGED, (struct simulation){.seed = 1,
                                                 .ranks = 2,
                                                 .calls = 3000,
                                                 .patterns = 1,
                                                 .work_ns = 5000,
                                                 .before_ns = 600,
                                                 .after_ns = 400});
}

Test(slowing, correct_takes_it_off_and_says_so)
{
    simulate_run();
    double plain_s = corrected(STAGED)->tare_s;
    write_validation("./bin/simulation", FIFTH);
    json_t *answer = run_json(TABLE " && " CORRECT " --format json");
    assert_near(document_number(answer, "tare_s") / plain_s, 1.2, 0.02);
    cr_assert_eq(document_number(answer, "slowing_percent"), 20);
    cr_assert(document_number(answer, "net_high_s") < document_number(answer, "gross_s") - plain_s);
    cr_assert_eq(json_array_size(json_object_get(answer, "doubts")), 0);
    json_decref(answer);
    assert_contains(run_ok(CORRECT).out, "includes the slowing");
}

Test(slowing, that_of_another_program_is_not_used)
{
    simulate_run();
    write_validation("mulation", FIFTH);
    json_t *answer = run_json(TABLE " && " CORRECT " --format json");
    assert_near(document_number(answer, "tare_s") / corrected(STAGED)->tare_s, 1, 1e-6);
    cr_assert(json_is_null(json_object_get(answer, "slowing_percent")));
    json_decref(answer);
}

Test(slowing, predict_adds_it_to_that_monitors_probes)
{
    simulate_run();
    double overheads_s[2];
    for (int is_measured = 0; is_measured < 2; is_measured++) {
        run_ok("echo '{\"format\": \"mpitare-table\", \"version\": 1, \"monitors\": [{\"monitor\": "
               "\"heavy\", "
               "\"spec\": \"delay:ns=1\", \"costs\": [{\"function\": \"MPI_Send\", \"ranks\": 2, "
               "\"bytes\": 8, "
               "\"cost_ns\": 900}]}], \"slowings\": [{\"monitor\": \"%s\", \"program\": "
               "\"simulation\" " FIFTH "}]}' >t.json",
               is_measured ? "heavy" : "other");
        json_t *answer = run_json(MPITARE " predict " STAGED " --table t.json --format json");
        overheads_s[is_measured] =
            document_number(json_array_get(json_object_get(answer, "monitors"), 0), "overhead_s");
        json_decref(answer);
    }
    assert_near(overheads_s[1] / overheads_s[0], 1.2, 1e-4);
    assert_contains(run_ok(MPITARE " predict " STAGED " --table t.json").out,
                    "heavy includes the slowing");
}

Test(slowing, a_file_without_one_or_with_nonsense_is_refused)
{
    write_validation("simulation", "");
    struct run outcome = run(TABLE);
    cr_assert_eq(outcome.status, 2);
    assert_contains(outcome.err, "v.json holds no slowing");
    simulate_run();
    write_validation("simulation", ", \"slowing_percent\": -300, \"slowing_low_percent\": 0");
    assert_contains(run(TABLE " && " CORRECT).err, "slowings[0]");
}

Test(slowing, validate_finds_it_whatever_the_launches_speeds)
{
    struct trial trials[5];
    for (size_t index = 0; index < 5; index++) {
        double probes_s = 0.3 + 0.1 * (double)index, gross_s = 1 + 1.25 * probes_s;
        trials[index] = (struct trial){
            .gross_s = gross_s, .probes_s = probes_s, .net_s = {gross_s - probes_s, 0, gross_s}};
        evidence_add_switching(&trials[index], (struct estimate){125, 120, 130});
    }
    struct score score = score_trials(trials, 5);
    assert_near(score.bare_s.value, 1, 1e-9);
    assert_near(score.removed_percent.value, 80, 1e-6);
    assert_near(score.slowing_percent.value, 25, 1e-6);
    assert_near(score.slowing_percent.high, 30, 1e-6);
}
