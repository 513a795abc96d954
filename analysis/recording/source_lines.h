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

enum {
    SOURCE_STACK_FRAMES = 4 * STACK_MAX_FRAMES,
};

/* A call stack, innermost first, with a frame for each inlined function too. */
struct source_stack {
    size_t count, recorded_depth;
    struct source_frame {
        struct source_place place;
        const char *module; /* its path, or "" */
        uint64_t offset;    /* the return address in that file */
        bool recorded;      /* it is the first for one of the recorded frames */
    } frames[SOURCE_STACK_FRAMES];
};

/*
 * It is empty if the site is unknown. The MPI function's name, which lasts as long as the
 * recording, tells apart the calls that one function may end in (see tail_calls.h).
 */
void source_lines_stack(struct source_lines *lines, uint32_t site, const char *function,
                        struct source_stack *stack);

/* "halo.c:41", or with no debug information "halo+0x11d3", and then " (exchange)" if `named`. */
struct source_words {
    char text[360];
};
struct source_words source_frame_spell(const struct source_frame *frame, bool named);

/* Writes the recorded frames, as "halo.c:41 < main.c:12", and gives the first one's place. */
struct source_place source_lines_describe(struct source_lines *lines, uint32_t site,
                                          const char *function, char *text, size_t size);

#endif
