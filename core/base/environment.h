/* How `mpitare record`, or a user who links the library, instructs the monitor. */
#ifndef MPITARE_CORE_BASE_ENVIRONMENT_H
#define MPITARE_CORE_BASE_ENVIRONMENT_H

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define ENVIRONMENT_MONITOR "MPITARE_MONITOR"
#define ENVIRONMENT_OUTPUT "MPITARE_OUTPUT"
#define ENVIRONMENT_MPI "MPITARE_MPI"             /* to the command, where it cannot tell */
#define ENVIRONMENT_PLAN "MPITARE_PLAN"           /* a descriptor, from record to replay only */
#define ENVIRONMENT_BYPASS "MPITARE_BYPASS_TOOLS" /* if set, calls go past every linked tool */
#define ENVIRONMENT_SWITCH "MPITARE_SWITCH"       /* from weigh and validate only: switching.h */
#define ENVIRONMENT_BEGAN "MPITARE_SWITCH_BEGAN"  /* when record did, on the monotonic clock */

#define DEFAULT_MONITOR "trace"
#define DEFAULT_OUTPUT "mpitare-recording"

/* By what launchers tell a process, for messages before MPI has started. */
static inline bool environment_is_first_rank(void)
{
    static const char *const names[] = {"PMI_RANK", "PMIX_RANK", "OMPI_COMM_WORLD_RANK",
                                        "PALS_RANKID", "SLURM_PROCID"};
    for (size_t index = 0; index < sizeof names / sizeof *names; index++) {
        const char *rank = getenv(names[index]);
        if (rank)
            return !strcmp(rank, "0");
    }
    return true;
}

#endif
