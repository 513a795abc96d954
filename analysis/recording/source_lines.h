/* From call sites to source lines, through the debug information of the recorded modules. */
#ifndef MPITARE_ANALYSIS_RECORDING_SOURCE_LINES_H
#define MPITARE_ANALYSIS_RECORDING_SOURCE_LINES_H

#include "analysis/recording/symbols.h"

struct source_lines;

/* A module that is gone, or was rebuilt since the run, adds a warning to the recording. */
struct source_lines *source_lines_create(struct recording *recording, struct error *error);
void source_lines_destroy(struct source_lines *lines);

/*
 * As symbols_at(), for an instruction in one of the recording's modules. For a return address,
 * give the address less 1. Every text lasts until source_lines_destroy.
 */
const struct source_chain *source_lines_at(struct source_lines *lines, uint64_t module,
                                           uint64_t address);

/*
 * Writes "halo.c:41 < main.c:12", or with no debug information "halo+0x11d3 (exchange)", or "" if
 * the site is unknown, and gives the first frame's place. The MPI function's name, which lasts as
 * long as the recording, tells apart the calls that one function may end in (see tail_calls.h).
 */
struct source_place source_lines_describe(struct source_lines *lines, uint32_t site,
                                          const char *function, char *text, size_t size);

#endif
