/* Writes a simulated recording, for the report's browser tests and benchmark. */
#include "tests/simulate/simulate.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_CHAINED_RANKS = 64,
};

int main(int argc, char **argv)
{
    if (argc != 4) {
        fputs("usage: simulated-run FOLDER RANKS CALLS_A_RANK\n", stderr);
        return EXIT_FAILURE;
    }
    struct simulation simulation = {1,
                                    (uint32_t)strtoul(argv[2], NULL, 10),
                                    strtoull(argv[3], NULL, 10),
                                    WAITING_PATTERNS,
                                    .work_ns = 5000,
                                    .before_ns = 600,
                                    .after_ns = 400};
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
