/*
 * The lowest rank of each node runs a thread that takes the others' chunks and writes one file.
 * They travel over local sockets: MPI messages would need the collecting rank to make MPI calls.
 */
#ifndef MPITARE_MONITOR_OUTPUT_COLLECTOR_H
#define MPITARE_MONITOR_OUTPUT_COLLECTOR_H

#include "monitor/output/chunk_file.h"

#include <mpi.h>

/* Collective. Only a collecting rank calls `create_file`. False if this rank is on its own. */
bool collector_connect(MPI_Comm world, struct chunk_file *(*create_file)(void));

void collector_send(const struct chunk_header *header, const void *stored);

/* A collecting rank waits this long for the others. */
void collector_disconnect(int patience_s);

#endif
