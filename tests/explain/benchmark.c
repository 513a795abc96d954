/* make bench-explain: how right `explain` is on planted and changed programs, and what it takes. */
#include "core/files/document.h"
#include "tests/explain/model.h"
#include "tests/replay/benching.h"

#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <stdlib.h>
#include <string.h>

enum {
    LAUNCHES = 5,
    ALLOCATION_TRIALS = 10,
    LONG_CALLS = 10000000,
    WIDE_RANKS = 64,
    SMALL_ROUNDS = 10000,
    MEDIUM_ROUNDS = 500,
    MEDIUM_BYTES = 256 << 10, /* as in planted.c */
};

/* Open MPI binds by itself. */
#define LAUNCH "HYDRA_BINDING=core $MPIEXEC -n 2 "
#define RECORD LAUNCH "\"$MPITARE\" record --force -o run "
#define EXPLAIN "\"$MPITARE\" explain run --format json "

/* The same two ranks, through the loopback's TCP in place of shared memory. */
#define OVER_TCP                                                                                   \
    "MPIR_CVAR_NOLOCAL=1 UCX_TLS=tcp,self UCX_NET_DEVICES=lo OMPI_MCA_pml=ob1 "                    \
    "OMPI_MCA_btl=tcp,self OMPI_MCA_btl_tcp_if_include=lo "

static double take_number(json_t *document, const char *key)
{
    double number = document_number(document, key);
    json_decref(document);
    return number;
}

/* Other work on the machine only ever adds time. */
static double least(const double *values)
{
    return gsl_stats_min(values, 1, LAUNCHES);
}

static double median(double *values)
{
    return gsl_stats_median(values, 1, LAUNCHES);
}

static bool has_lines(const json_t *wait, const json_t *planted)
{
    return document_count(wait, "line") == document_count(planted, "line") &&
           document_count(wait, "cause_line") == document_count(planted, "cause_line");
}

static void find_planted(const char *program)
{
    double errors[LAUNCHES];
    int right = 0;
    char kind[32] = "";
    for (int launch = 0; launch < LAUNCHES; launch++) {
        json_t *planted = benching_run(RECORD "-- \"$PLANTED\" %s 100", program).output;
        json_t *document = benching_run(EXPLAIN "--quick").output;
        const json_t *first = json_array_get(json_object_get(document, "waits"), 0);
        right += has_lines(first, planted);
        snprintf(kind, sizeof kind, "%s", document_text(first, "kind"));
        errors[launch] =
            100 * (document_number(first, "net_s") / take_number(planted, "planted_s") - 1);
        json_decref(document);
    }
    gsl_sort(errors, 1, LAUNCHES);
    printf("%-14s %-14s %6d of %d %+9.1f%% %+7.1f%% to %+.1f%%\n", program, kind, right, LAUNCHES,
           errors[LAUNCHES / 2], errors[0], errors[LAUNCHES - 1]);
}

static void bench_waits(void)
{
    static const char *const programs[] = {"sender",     "polled-sender", "receiver",
                                           "collective", "fence",         "exposure"};
    puts("planted        first finding  lines right  size error   and its range");
    for (size_t index = 0; index < sizeof programs / sizeof *programs; index++)
        find_planted(programs[index]);
}

static void print_wait(const char *title, const json_t *wait, const json_t *planted)
{
    printf("%-16s %s for %s: %.1f ms gross, %.1f ms net (%s%s)\n", title,
           document_text(wait, "site"), document_text(wait, "cause_site"),
           1e3 * document_number(wait, "gross_s"), 1e3 * document_number(wait, "net_s"),
           has_lines(wait, planted) ? "the planted lines" : "the wrong lines",
           json_is_true(json_object_get(wait, "monitor_made")) ? ", flagged" : "");
}

static void bench_misleading(void)
{
    json_t *planted =
        benching_run(RECORD "-m trace+delay:ns=1000 -- \"$PLANTED\" misleading").output;
    json_t *document = benching_run(EXPLAIN "--quick").output;
    const json_t *waits = json_object_get(document, "waits"), *wait, *gross = NULL;
    size_t index;
    json_array_foreach (waits, index, wait)
        if (!(document_number(gross, "gross_s") >= document_number(wait, "gross_s")))
            gross = wait;
    printf("%.1f ms planted, under a monitor of 1 us a call\n",
           1e3 * document_number(planted, "planted_s"));
    print_wait("largest in gross", gross, planted);
    print_wait("largest in net", json_array_get(waits, 0), planted);
    json_decref(document);
    json_decref(planted);
}

static double bare_s(const char *environment, const char *program, int rounds)
{
    return take_number(
        benching_run("%s" LAUNCH "\"$PLANTED\" %s %d", environment, program, rounds).output,
        "run_s");
}

enum change {
    WAIT_GONE,
    RANK_FASTER,
    OTHER_NETWORK,
    BALANCED,
};

/* Records the program, and gives the options that describe the change. */
static void suppose(enum change change, const char *program, char *options, size_t size)
{
    json_t *planted = benching_run(RECORD "-- \"$PLANTED\" %s 200", program).output;
    if (change == WAIT_GONE) {
        snprintf(options, size, "--without-wait planted.c:%zu", document_count(planted, "line"));
    } else if (change == RANK_FASTER) {
        snprintf(options, size, "--faster 0:2");
    } else if (change == BALANCED) {
        *options = '\0';
    } else {
        json_t *small = benching_run(OVER_TCP LAUNCH "\"$PLANTED\" timed %d", SMALL_ROUNDS).output;
        double overhead_s = document_number(small, "sending_s") / SMALL_ROUNDS;
        double latency_s = take_number(small, "run_s") / (2 * SMALL_ROUNDS);
        double medium_s = bare_s(OVER_TCP, "medium", MEDIUM_ROUNDS) / (2 * MEDIUM_ROUNDS);
        snprintf(options, size, "--latency %.1fus --send-overhead %.1fus --bandwidth %.2fGB/s",
                 latency_s * 1e6, fmin(overhead_s, latency_s) * 1e6,
                 MEDIUM_BYTES / (medium_s - latency_s) * 1e-9);
    }
    json_decref(planted);
}

static void try_what_if(enum change change, const char *program, const char *changed)
{
    double was_s[LAUNCHES], predicted_s[LAUNCHES], real_s[LAUNCHES];
    char options[100];
    int held = 0;
    for (int launch = 0; launch < LAUNCHES; launch++) {
        suppose(change, program, options, sizeof options);
        real_s[launch] = bare_s(change == OTHER_NETWORK ? OVER_TCP : "", changed, 200);
        json_t *document = benching_run(EXPLAIN "--quick %s", options).output;
        struct estimate net_s =
            change == BALANCED
                ? document_estimate(json_object_get(document, "imbalance"), "balanced_s")
                : document_estimate(json_array_get(json_object_get(document, "what_if"), 0),
                                    "net_s");
        predicted_s[launch] = net_s.value;
        held += net_s.low <= real_s[launch] && real_s[launch] <= net_s.high;
        was_s[launch] = take_number(document, "net_s");
    }
    printf("%6.1f ms %7.1f ms %7.1f ms %+6.1f%% %+10.1f%% %7d of %d  %s\n", 1e3 * least(was_s),
           1e3 * least(predicted_s), 1e3 * least(real_s),
           100 * (least(predicted_s) / least(real_s) - 1),
           100 * (median(predicted_s) / median(real_s) - 1), held, LAUNCHES,
           *options ? options : changed);
}

static void bench_what_ifs(void)
{
    puts("      net  predicted    changed   error  of medians  in interval  what if");
    try_what_if(WAIT_GONE, "hoarder", "hoarder changed");
    try_what_if(RANK_FASTER, "uneven", "uneven changed");
    try_what_if(BALANCED, "turns", "turns changed");
    try_what_if(BALANCED, "halo-turns", "halo-turns changed");
    try_what_if(BALANCED, "serial", "serial changed");
    try_what_if(OTHER_NETWORK, "chatty", "chatty");
}

static void bench_allocation(void)
{
    puts("ranks  allocations  replays  over the best: chosen, worst  in order  prediction, worst");
    for (uint32_t ranks = 4; ranks <= MODEL_RANKS; ranks += 2) {
        double mean = 0, worst = 0, in_order = 0, misprediction = 0, replays = 0;
        struct allocation_trial trial;
        struct error error;
        for (uint32_t seed = 0; seed < ALLOCATION_TRIALS; seed++) {
            if (model_try_allocation(100 * ranks + seed, ranks, "run", &trial, &error))
                benching_fail(error.text);
            mean += (trial.chosen_ns / trial.best_ns - 1) / ALLOCATION_TRIALS;
            worst = fmax(worst, trial.chosen_ns / trial.best_ns - 1);
            in_order += (trial.in_order_ns / trial.best_ns - 1) / ALLOCATION_TRIALS;
            misprediction = fmax(misprediction, fabs(trial.predicted_ns / trial.chosen_ns - 1));
            replays += (double)trial.replays / ALLOCATION_TRIALS;
        }
        printf("%5u %12zu %8.0f %21.1f%% %5.1f%% %8.1f%% %17.1f%%\n", ranks, trial.allocations,
               replays, 100 * mean, 100 * worst, 100 * in_order, 100 * misprediction);
    }
}

static void time_commands(const char *name, int repeats, bool suggests)
{
    struct measured runs[] = {
        benching_fastest(repeats, "\"$MPITARE\" correct run --format json"),
        benching_fastest(repeats, EXPLAIN "--quick"),
        suggests ? benching_fastest(1, EXPLAIN) : (struct measured){NAN, NAN, NULL},
    };
    printf("%-22s %9.0f", name, document_number(runs->output, "calls"));
    for (size_t index = 0; index < sizeof runs / sizeof *runs; index++) {
        if (runs[index].output)
            printf(" %6.2f s %5.1f MB", runs[index].time_s, runs[index].memory_mb);
        else
            printf(" %17s", "-");
        json_decref(runs[index].output);
    }
    printf(" %6.2f\n", runs[1].time_s / runs[0].time_s);
}

static void bench_speed(void)
{
    printf("%-22s %9s %17s %17s %17s  %s\n", "recording", "calls", "correct", "explain --quick",
           "explain", "quick / correct");
    for (int calls = LONG_CALLS / 10; calls <= LONG_CALLS; calls *= 10) {
        json_decref(benching_run(RECORD "-- \"$PLANTED\" small %d", calls / 4).output);
        time_commands("ping-pong, 2 ranks", 2, true);
    }
    benching_simulate((struct simulation){1, WIDE_RANKS, LONG_CALLS / WIDE_RANKS, BUSY_PATTERNS,
                                          .work_ns = 5000, .before_ns = 600, .after_ns = 400},
                      "run");
    time_commands("simulated, 64 ranks", 1, false);
}

int main(int argc, char **argv)
{
    /* Speed comes before allocation, which makes this process, and so its children, larger. */
    static const struct {
        const char *name;
        void (*run)(void);
    } parts[] = {{"waits", bench_waits},
                 {"misleading", bench_misleading},
                 {"what-if", bench_what_ifs},
                 {"speed", bench_speed},
                 {"allocation", bench_allocation}};
    if (!getenv("MPITARE") || !getenv("MPIEXEC") || !getenv("PLANTED"))
        benching_fail("set MPITARE, MPIEXEC and PLANTED; an argument chooses one part");
    benching_start();
    for (size_t index = 0; index < sizeof parts / sizeof *parts; index++)
        if (argc < 2 || !strcmp(argv[1], parts[index].name)) {
            parts[index].run();
            putchar('\n');
        }
    return EXIT_SUCCESS;
}
