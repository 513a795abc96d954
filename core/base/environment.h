/* How `mpitare record`, or a user who links the library, instructs the monitor. */
#ifndef MPITARE_CORE_BASE_ENVIRONMENT_H
#define MPITARE_CORE_BASE_ENVIRONMENT_H

#define ENVIRONMENT_MONITOR "MPITARE_MONITOR"
#define ENVIRONMENT_OUTPUT "MPITARE_OUTPUT"
#define ENVIRONMENT_MPI "MPITARE_MPI"             /* to the command, where it cannot tell */
#define ENVIRONMENT_PLAN "MPITARE_PLAN"           /* a descriptor, from record to replay only */
#define ENVIRONMENT_BYPASS "MPITARE_BYPASS_TOOLS" /* if set, calls go past every linked tool */

#define DEFAULT_MONITOR "trace"
#define DEFAULT_OUTPUT "mpitare-recording"

#endif
