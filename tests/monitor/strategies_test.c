#include "tests/monitor/subject.h"

#include "core/files/document.h"

TestSuite(strategies, .init = scratch_enter, .fini = scratch_leave);

Test(strategies, each_keeps_the_answer_and_counts_every_call)
{
    static const char *const monitors[] = {
        "count",
        "profile",
        "sample:every=7",
        "sample:hz=2000",
        "count+delay:ns=50,every=3",
        "trace:clock=monotonic",
        "delay:ns=50+profile+null",
        "count+profile+sample+trace",
        "sample:every=1+count",
        "order+count+pollute:bytes=4k,every=9+noise:ns=500+delay:ns=40,dist=pareto,ranks=1",
    };
    const char *answer = run_ok(LAUNCH SUBJECT " 70000").out;
    for (size_t index = 0; index < sizeof monitors / sizeof *monitors; index++) {
        cr_assert_str_eq(run_ok(RECORD_SUBJECT " 70000", monitors[index]).out, answer);
        cr_assert_str_eq(shown("", "Send|Allreduce", "1-3"),
                         "0,MPI_Allreduce,700\n0,MPI_Send,70000\n"
                         "1,MPI_Allreduce,700\n1,MPI_Send,70000\n",
                         "%s", monitors[index]);
    }
}

Test(strategies, count_leaves_bytes_and_time_unmeasured)
{
    run_ok(RECORD_SUBJECT " 10", "count");
    cr_assert_str_eq(shown("", "^0,MPI_Send", "3-5"), "10,,\n");
}

Test(strategies, a_histogram_holds_every_call)
{
    static const char *const monitors[] = {"profile", "profile+delay:ns=10"};
    for (size_t which = 0; which < 2; which++) {
        run_ok(RECORD_SUBJECT " 5000", monitors[which]);
        json_t *document = run_json(MPITARE " show out --format json"), *row, *bin;
        size_t index, place;
        json_int_t binned = 0;
        json_array_foreach (json_object_get(document, "rows"), index, row)
            if (!strcmp(json_string_value(json_object_get(row, "function")), "MPI_Send"))
                json_array_foreach (json_object_get(row, "histogram"), place, bin)
                    binned += json_integer_value(json_object_get(bin, "calls"));
        cr_assert_eq(binned, 10000);
        json_decref(document);
    }
}

Test(strategies, profile_splits_rows_by_site_and_by_peer)
{
    run_ok(RECORD_SUBJECT " 10", "profile:by=site/peer");
    cr_assert_str_eq(shown("--by site", "^0,MPI_Recv", "3"), "5\n5\n");
    cr_assert_str_eq(shown("--by site", "^0,MPI_Send", "3"), "10\n");
    cr_assert_str_eq(shown("--by peer", "MPI_Send", "1,3,4,14"), "0,10,40,1\n1,10,40,0\n");
}

Test(strategies, call_stacks_tell_the_callers_of_one_site_apart)
{
    static const char *const monitors[] = {"profile:stack=2", "trace:stack=2"};
    for (size_t index = 0; index < 2; index++) {
        run_ok(RECORD_SUBJECT " 11", monitors[index]);
        cr_assert_str_eq(shown("--by site", "^0,MPI_Send", "3"), "5\n6\n", "%s", monitors[index]);
    }
}

/* In "  1.81 us". Moves past it. */
static double read_time_ns(char **at)
{
    double value = strtod(*at, at);
    const char *unit = *at + 1;
    *at += strlen(" ns");
    return value * (*unit == 'n' ? 1 : *unit == 'u' ? 1e3 : *unit == 'm' ? 1e6 : 1e9);
}

Test(strategies, the_mean_that_show_gives_lies_between_the_minimum_and_the_maximum)
{
    static const char *const monitors[] = {"profile:by=site,stack=2", "count+profile",
                                           "profile+delay:ns=20000", "profile", "trace:stack=2"};
    for (size_t index = 0; index < sizeof monitors / sizeof *monitors; index++) {
        run_ok(RECORD_SUBJECT " 200", monitors[index]);
        char *at = (char *)run_ok(MPITARE " show out | sed '/^outside/,$d' | "
                                          "grep ^MPI_ | grep -oE '( +[0-9.]+ [num]?s){3}$'")
                       .out;
        for (; *at; at += strspn(at, "\n")) {
            double least_ns = read_time_ns(&at), mean_ns = read_time_ns(&at);
            cr_assert(least_ns <= mean_ns && mean_ns <= read_time_ns(&at), "%s", monitors[index]);
        }
    }
}

Test(strategies, filters_take_functions_and_classes)
{
    run_ok(RECORD_SUBJECT " 100", "trace:only=p2p/mpi_allreduce,skip=MPI_Recv");
    expect_rows(2, ROWS(INIT_AND_FINALIZE, {EACH, "Send", 100, 400}, {EACH, "Allreduce", 1, 4}));
    run_ok(RECORD_SUBJECT " 100", "profile:skip=p2p/comm+count");
    expect_rows(2, ROWS(INIT_AND_FINALIZE, {EACH, "Allreduce", 1, 4}));
}

Test(strategies, pcontrol_turns_recording_off_and_on)
{
    static const char *const monitors[] = {"count", "profile", "sample:hz=1000", "trace",
                                           "trace:to=collective"};
    for (size_t index = 0; index < sizeof monitors / sizeof *monitors; index++) {
        run_ok(RECORD_SUBJECT " 200 pause", monitors[index]);
        cr_assert_str_eq(shown("", "^1,MPI_(Send|Pcontrol)", "2,3"),
                         "MPI_Pcontrol,2\nMPI_Send,400\n", "%s", monitors[index]);
    }
}

/* Of a run in which the subject sleeps for 400 ms of a simulated clock, whose reads take 1 us. */
static double simulated_tare_s(const char *monitor, const char *mode)
{
    run_ok(DEFAULT_MPIEXEC " -n 1 " MPITARE " record -m %s -o out -- " SUBJECT
                           "_simulated_clock 0 %s",
           monitor, mode);
    json_t *document = run_json(MPITARE " correct out --format json");
    double tare_s = document_number(document, "tare_s");
    cr_assert_float_eq(document_number(document, "net_s"), 0.4, 1e-4);
    json_decref(document);
    return tare_s;
}

Test(strategies, sample_does_not_take_a_wait_in_a_first_call_for_its_own_cost)
{
    cr_assert_lt(simulated_tare_s("sample:clock=monotonic", "slow"), 1e-4);
}

/* The 40 beats that fall in the pause would take 40 ms. */
Test(strategies, noise_owes_nothing_for_a_pause)
{
    cr_assert_lt(simulated_tare_s("noise:ns=1000000,period=10000000+trace:clock=monotonic", "nap"),
                 2e-3);
}
