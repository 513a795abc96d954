#include "core/files/document.h"
#include "tests/support/run.h"

#include <stdlib.h>

#define WEIGH MPITARE " weigh --launches 2 "
#define MIXER TEST_BIN "/mixer"
#define STRICT "preload:" TEST_BIN "/.libs/strict_tool.so"

/* A format that takes a monitor, with windows so short that every kind of call meets an edge. */
#define SWITCHED(is_foreign)                                                                       \
    "rm -rf out w && mkdir w && MPITARE_SWITCH=3,30000,1," #is_foreign ",w " DEFAULT_MPIEXEC       \
    " -n 2 " MPITARE " record --no-gauge -o out -m %s -- "

TestSuite(weigh, .init = scratch_enter, .fini = scratch_leave);

static const json_t *result_at(const json_t *document, size_t index)
{
    return json_array_get(json_object_get(document, "results"), index);
}

static void expect_whole_launches(const char *reason, const char *command)
{
    struct run outcome = run_ok("%s", command);
    assert_contains(outcome.out, ",launches,2,");
    assert_contains(outcome.err, reason);
}

Test(weigh, a_tool_that_communicates_and_keeps_state_sees_whole_operations_or_none)
{
    for (const char *const *kind = (const char *const[]){"all", "ring", "threads", NULL}; *kind;
         kind++) {
        const char *out = run_ok(SWITCHED(1) MIXER " %s 0.2", STRICT, *kind).out;
        cr_assert(strstr(out, "saw ") && !strstr(out, " 0\n"), "%s: %s", *kind, out);
    }
}

Test(weigh, a_monitor_sees_some_of_the_calls_and_not_all)
{
    run_ok(SWITCHED(0) TEST_BIN "/subject 3000", "count");
    const char *count =
        MPITARE " show out --format csv | awk -F, '/MPI_Send,/ { sum += $3 } END { print sum }'";
    long seen = strtol(run_ok("%s", count).out, NULL, 10);
    run_ok("rm -r out && " DEFAULT_MPIEXEC " -n 2 " MPITARE " record -m count -o out -- " TEST_BIN
           "/subject 3000");
    long all = strtol(run_ok("%s", count).out, NULL, 10);
    cr_assert(seen > 0 && seen < all, "%ld of %ld", seen, all);
}

Test(weigh, programs_compute_the_same_while_they_are_switched)
{
    static const char *const programs[] = {"scenarios plain", "fortran_include", "fortran_module",
                                           "fortran_f08"};
    for (size_t index = 0; index < sizeof programs / sizeof *programs; index++) {
        if (index && run("test -e " TEST_BIN "/%s", programs[index]).status)
            continue;
        const char *bare =
            run_ok(DEFAULT_MPIEXEC " -n 2 " TEST_BIN "/%s | sort", programs[index]).out;
        cr_assert_str_eq(run_ok(SWITCHED(0) TEST_BIN "/%s >seen && sort seen && test -s w/1",
                                "trace", programs[index])
                             .out,
                         bare);
    }
}

Test(weigh, monitors_are_ranked_with_their_parts_and_nothing_is_left_behind)
{
    json_t *document = run_json(
        WEIGH "--format json -o saved.json -m slow=delay:ns=200000,only=MPI_Send -m " STRICT
              " -- " MIXER " ring 0.15");
    cr_assert_str_eq(run_ok("ls").out, "saved.json\n");
    cr_assert(document_number(result_at(document, 0), "overhead_percent") <=
              document_number(result_at(document, 1), "overhead_percent"));
    const json_t *slow =
        result_at(document, !strcmp(document_text(result_at(document, 1), "monitor"), "slow"));
    cr_assert_str_eq(document_text(slow, "monitor"), "slow");
    cr_assert(document_count(slow, "launch_count") == 2 && document_number(slow, "bare_s") > 0);
    for (const char *const *key = (const char *const[]){"overhead_s", "overhead_percent",
                                                        "startup_s", "shutdown_s", NULL};
         *key; key++) {
        struct estimate figure = document_estimate(slow, *key);
        cr_assert(figure.low <= figure.value && figure.value <= figure.high, "%s", *key);
    }
    double sum = 0;
    size_t index;
    const json_t *function;
    json_array_foreach (json_object_get(slow, "functions"), index, function)
        sum += document_number(function, "overhead_percent");
    if (!strcmp(document_text(slow, "method"), "switched"))
        cr_assert_float_eq(sum / document_number(slow, "overhead_percent"), 1, 1e-4);
    json_decref(document);
    assert_contains(run(WEIGH "-o saved.json -- true").err, "--force");
}

Test(weigh, what_cannot_be_switched_is_compared_by_whole_launches)
{
    expect_whole_launches("changes the program's messages",
                          "STRICT_TOOL=piggyback " WEIGH "--format csv -m " STRICT " -- " TEST_BIN
                          "/subject 10");
    expect_whole_launches("its timer",
                          WEIGH "--format csv -m sample:hz=1000 -- " TEST_BIN "/subject 10");
    expect_whole_launches("too few of the", WEIGH "--format csv -- " TEST_BIN "/subject 1");
    expect_whole_launches("another build", WEIGH "--format csv -m linked --bare '" TEST_BIN
                                                 "/subject 10' -- " TEST_BIN "/subject_deep 10");
    expect_whole_launches("linked into the program",
                          WEIGH "--format csv --bare '" TEST_BIN "/subject 10' -- " TEST_BIN
                                "/subject_with_tool_inside 10");
}

Test(weigh, a_suite_gives_its_monitors_their_names_and_variables)
{
    struct run outcome = run_ok("printf '[monitor pig]\\nspec = " STRICT
                                "\\nenv = STRICT_TOOL=piggyback\\n' >s.ini && " WEIGH
                                "--suite s.ini -- " TEST_BIN "/subject 10");
    assert_contains(outcome.out, "pig: It was not switched, as it changes");
}

Test(weigh, the_gate_fails_only_beyond_doubt)
{
    const char *command =
        MPITARE " weigh --launches 3 -m delay:ns=10000000,only=MPI_Send --bare '" TEST_BIN
                "/subject 20' --max-overhead %s -- " TEST_BIN "/subject 20";
    struct run outcome = run(command, "5%");
    cr_assert_eq(outcome.status, 1, "%s%s", outcome.out, outcome.err);
    assert_contains(outcome.err, "which is above 5%");
    assert_contains(outcome.out, "\n\ndelay:ns=10000000,only=MPI_Send slows the run by ");
    assert_contains(run_ok(command, "900000000%").out, "3 whole pairs");
}

Test(weigh, a_tool_that_is_not_there_is_an_error_and_never_zero)
{
    static const struct {
        const char *arguments, *cause;
        int status;
    } cases[] = {
        {"-m preload:absent.so -- true", "absent.so", 2},
        {"-m preload:" TEST_BIN "/.libs/idle_tool.so -- " TEST_BIN "/subject 1", "wraps no MPI", 3},
        {"-m linked -- " TEST_BIN "/subject 1", "no library that it is linked with", 3},
        {"-m linked -- " TEST_BIN "/subject_with_tool_inside 1", "--bare", 3},
        {"-- true", "is it an MPI program", 3},
        {"--precision 0 -- true", "--precision", 2},
        {"--bare ./absent -- true", "--bare", 2},
        {"-m trace", "name the program", 2},
    };
    for (size_t index = 0; index < sizeof cases / sizeof *cases; index++) {
        struct run outcome = run(WEIGH "%s", cases[index].arguments);
        cr_assert(outcome.status == cases[index].status && !*outcome.out, "%s: %d",
                  cases[index].arguments, outcome.status);
        assert_contains(outcome.err, cases[index].cause);
    }
    cr_assert_str_empty(run_ok("ls").out);
}
