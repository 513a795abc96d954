/* From an address in a program or library to its functions and lines, through libdw. */
#ifndef MPITARE_ANALYSIS_RECORDING_SYMBOLS_H
#define MPITARE_ANALYSIS_RECORDING_SYMBOLS_H

#include "analysis/recording/recording.h"

/* What is not known is NULL or 0. */
struct source_place {
    const char *file;
    const char *function; /* demangled and brief */
    const char *symbol;   /* as the linker knows it; demangle() gives its full name */
    int line;
};

/*
 * The functions that an instruction is in, innermost first. Each but the last was inlined into the
 * next, whose line is that of the call. There is always one, of which nothing may be known.
 */
struct source_chain {
    size_t count;
    struct source_place places[];
};

struct symbols;

/*
 * NULL, with `why` to follow the file's name in a sentence, if the file is gone or has another
 * build identifier. No debuginfod server is asked, unless MPITARE_DEBUGINFOD is 1.
 */
struct symbols *symbols_open(const struct module_info *info, const char **why);
void symbols_close(struct symbols *symbols);

/*
 * `address` is in the module's file. The answer is remembered, and lasts until symbols_close.
 * `symbols` may be NULL, and then nothing is known.
 */
const struct source_chain *symbols_at(struct symbols *symbols, uint64_t address);

/* As tail_calls_find(), and remembered by the pointer `function`. */
uint64_t symbols_find_jump(struct symbols *symbols, uint64_t return_address, const char *function);

#endif
