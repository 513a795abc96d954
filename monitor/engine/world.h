/* The monitor's own view of all ranks, and the little that it says to them. */
#ifndef MPITARE_MONITOR_ENGINE_WORLD_H
#define MPITARE_MONITOR_ENGINE_WORLD_H

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>

/* Sets monitor.rank and world_size. Collective if the program has MPI_COMM_WORLD. */
int world_open(bool has_comm_world);
void world_close(void);

MPI_Group world_group(void);

/* A private communicator of all ranks, or MPI_COMM_NULL while a program has only sessions. */
MPI_Comm world_comm(void);

/* Collective over `comm`. True if it has become the source of world_comm. */
bool world_adopt(MPI_Comm comm);

/* The rest are collective over world_comm, so a rank calls them even after a fault. */

/* 0 with no communicator. */
uint64_t world_run_id(void);

/* Records this rank's clock against rank 0's. */
void world_synchronise(void);

/* Whether this is the lowest rank for which `condition` holds. */
bool world_is_first(bool condition);

#endif
