/* Where this rank's chunks go: its own file, or its node's collector. */
#ifndef MPITARE_MONITOR_OUTPUT_OUTPUT_H
#define MPITARE_MONITOR_OUTPUT_OUTPUT_H

#include "monitor/output/chunk_file.h"

#include <mpi.h>

enum output_ending {
    OUTPUT_FINISHED,
    OUTPUT_ABANDONED, /* the other ranks may never finish */
};

/* Makes a path absolute, whether or not it exists. */
void output_locate(const char *path, char absolute[PATH_MAX]);

/* Whether the folder already holds the recording of some rank 0. */
bool output_is_taken(void);

/* Collective over `world`, which may be null. */
void output_open(MPI_Comm world);
void output_close(enum output_ending ending);

/* If the files are staged: brings their copies up to date, from now on or just this once. */
void output_keep_moving(void);
void output_move(void);

/* Seals a chunk and writes it. */
void output_append(struct chunk_header *header, const void *stored, size_t stored_bytes,
                   size_t raw_bytes);

/* This rank's file, for mapping. */
struct chunk_file *output_file(void);

void output_note_fault(const char *text);

/* The type of the file system that the recording ends up on. */
const char *output_file_system(void);

#endif
