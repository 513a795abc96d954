/* make bench-races: the time to search a million wildcard receives, from simulated task farms. */
#include "analysis/races/races.h"
#include "core/base/clock.h"
#include "core/files/folder.h"
#include "tests/simulate/simulate.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

enum {
    WILDCARDS = 1000000,
    CALLS_PER_WILDCARD = 4, /* a task and its answer, each sent and received */
};

static int measure(uint32_t ranks, const char *folder, struct error *error)
{
    struct simulation farm = {.seed = 1,
                              .ranks = ranks,
                              .calls = (uint64_t)CALLS_PER_WILDCARD * WILDCARDS / ranks,
                              .patterns = 1U << PATTERN_FARM,
                              .work_ns = 2000,
                              .before_ns = 100,
                              .after_ns = 100};
    struct simulated_truth truth;
    if (simulate(&farm, folder, &truth, error) < 0)
        return -1;
    uint64_t start_ns = clock_monotonic_ns();
    struct recording *recording = recording_open(folder, error);
    struct races *races = recording ? races_find(recording, NULL, error) : NULL;
    double time_s = (double)(clock_monotonic_ns() - start_ns) * 1e-9;
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    if (races)
        printf("%5u %10ju %10zu %7.2f s %7.0f MB\n", ranks, (uintmax_t)races->wildcards,
               races->count, time_s, (double)usage.ru_maxrss * 1024e-6);
    int result = races ? 0 : -1;
    races_destroy(races);
    if (recording)
        recording_close(recording);
    folder_remove(folder);
    return result;
}

int main(void)
{
    char scratch[PATH_MAX] = "", folder[PATH_MAX];
    struct error error;
    int failed =
        folder_create_scratch(".", scratch, &error) || folder_join(scratch, "farm", folder, &error);
    puts("ranks  wildcards      races      time  peak memory");
    for (uint32_t ranks = 4; !failed && ranks <= 256; ranks *= 4)
        failed = measure(ranks, folder, &error);
    if (failed)
        fprintf(stderr, "bench-races: %s\n", error.text);
    if (*scratch)
        folder_remove(scratch);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
