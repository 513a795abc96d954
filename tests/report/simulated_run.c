/* Writes a simulated recording, for the report's browser tests and benchmark. */
#include "analysis/recording/format.h"
#include "tests/simulate/machine.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_CHAINED_RANKS = 64,
    BARRIER_NS = 300,
};

/* Each barrier has a call site of its own, and the ranks take turns to be late for it. */
static void meet_at_ever_new_sites(struct machine *machine, const void *context)
{
    (void)context;
    const struct simulation *simulation = machine->simulation;
    uint32_t module = 0, site = 0;
    catalog_module(machine->names.catalog, text_of("sites"), text_of(""), &module, machine->error);
    for (uint64_t call = 0; call < simulation->calls; call++) {
        catalog_site(machine->names.catalog, &(struct frame){module, call + 1}, 1, &site,
                     machine->error);
        double last_ns = 0;
        for (uint32_t rank = 0; rank < machine->rank_count; rank++) {
            bool late = call % machine->rank_count == rank;
            machine->threads[rank].now_ns += (double)simulation->work_ns * (late ? 2 : 1);
            machine_enter(machine, rank);
            last_ns = fmax(last_ns, machine->threads[rank].now_ns);
        }
        for (uint32_t rank = 0; rank < machine->rank_count; rank++) {
            struct operation barrier =
                machine_operation(machine, rank, "MPI_Barrier", ACTION_ALL_TO_ALL);
            barrier.site = site;
            machine->threads[rank].now_ns = last_ns + BARRIER_NS;
            machine_leave(machine, rank, &barrier, 1);
        }
    }
}

int main(int argc, char **argv)
{
    bool sites = argc == 5 && !strcmp(argv[4], "sites");
    if (argc != 4 && !sites) {
        fputs("usage: simulated-run FOLDER RANKS CALLS_A_RANK [sites]\n", stderr);
        return EXIT_FAILURE;
    }
    struct simulation simulation = {1,
                                    (uint32_t)strtoul(argv[2], NULL, 10),
                                    strtoull(argv[3], NULL, 10),
                                    WAITING_PATTERNS,
                                    .work_ns = 5000,
                                    .before_ns = 600,
                                    .after_ns = 400,
                                    .program = sites ? meet_at_ever_new_sites : NULL};
    /* Rounds that chain thousands of ranks would leave nearly all of them idle. */
    if (simulation.ranks > MOST_CHAINED_RANKS)
        simulation.patterns &=
            ~(1U << PATTERN_PIPELINE | 1U << PATTERN_FARM | 1U << PATTERN_POLLING);
    struct simulated_truth truth;
    struct error error;
    if (simulate(&simulation, argv[1], &truth, &error) == 0)
        return EXIT_SUCCESS;
    fprintf(stderr, "simulated-run: %s\n", error.text);
    return EXIT_FAILURE;
}
