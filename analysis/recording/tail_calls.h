/*
 * An MPI call that ends a function is compiled as a jump, and so returns to that function's
 * caller. DWARF's call sites tell which function was called there, and where that one jumps.
 */
#ifndef MPITARE_ANALYSIS_RECORDING_TAIL_CALLS_H
#define MPITARE_ANALYSIS_RECORDING_TAIL_CALLS_H

#include <stdint.h>

struct Dwfl_Module;

/*
 * An address within the jump to `function`. It is 0 if the call that returns to `return_address` is
 * itself to MPI, or if no single jump can be meant.
 */
uint64_t tail_calls_find(struct Dwfl_Module *module, uint64_t return_address, const char *function);

#endif
