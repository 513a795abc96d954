/* The monitor's own view of all ranks, and the little that it says to them. */
#ifndef MPITARE_MONITOR_ENGINE_WORLD_H
#define MPITARE_MONITOR_ENGINE_WORLD_H

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>

/* Sets monitor.rank and world_size. Collective if the program has MPI_COMM_WORLD. */
int world_open(bool has_comm_world);

/* Ends world_comm, after a last world_synchronise. */
void world_part(void);
void world_close(void);

MPI_Group world_group(void);

/* A private communicator of all ranks, or MPI_COMM_NULL while a program has only sessions. */
MPI_Comm world_comm(void);

/* Collective over `comm`. True if it has become the source of world_comm. */
bool world_adopt(MPI_Comm comm);

/* What all ranks learned from one another when world_comm was made. */
struct world_terms {
    uint64_t run_id;  /* 0 if some rank had begun its recording before, with a session */
    bool is_intruder; /* these are spawned processes, and the folder is their parents' */
};
struct world_terms world_terms(void);

/* The rest are collective over world_comm, so a rank calls them even after a fault. */

/* Records this rank's clock against rank 0's. */
void world_synchronise(void);

/* Whether this is the lowest rank for which `condition` holds. */
bool world_is_first(bool condition);

#endif
