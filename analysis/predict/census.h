/* A recording's calls, of any detail, counted by what they would cost. */
#ifndef MPITARE_ANALYSIS_PREDICT_CENSUS_H
#define MPITARE_ANALYSIS_PREDICT_CENSUS_H

#include "analysis/predict/price.h"
#include "analysis/recording/regions.h"
#include "core/base/map.h"

struct census_function {
    double calls;
    double records; /* a run of polls is one */
    double further_requests;
    double mpi_ns; /* without probes; 0 unless every call was timed */
};

struct census {
    struct recording *recording;
    struct census_function *functions; /* by the recording's numbers */
    size_t function_count;
    double *work_ns;            /* by stream: its time outside MPI, or 0 where that is unknown */
    struct map groups;          /* of this worker's streams */
    double visits, cold_visits; /* to regions */
    double busiest_visits;      /* of one thread */
};

struct census *census_create(struct recording *recording, const struct regions *regions,
                             struct error *error);
void census_destroy(struct census *census);

/* Probes, summed with no regard to who waits for whom. */
struct probe_sums {
    double total_ns;
    double busiest_ns;      /* of one thread */
    double longest_work_ns; /* of one thread, with its probes */
    double guessed_ns;      /* the part of the total that the table did not measure */
    unsigned guessed;       /* enum table_guess */
};

/* `by_function_ns` may be NULL; else it is all zero, and gets the total's parts. */
int census_sum(const struct census *census, struct monitor_costs *costs, enum line line,
               struct probe_sums *sums, double *by_function_ns, struct error *error);

#endif
