/* The monitors' first meeting, which never ends if some rank has no monitor. */
#ifndef MPITARE_MONITOR_ENGINE_ROLL_CALL_H
#define MPITARE_MONITOR_ENGINE_ROLL_CALL_H

#include <mpi.h>

/* A barrier of all ranks. If it takes long, one rank says which are missing. */
void roll_call(MPI_Comm comm);

#endif
