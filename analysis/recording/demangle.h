/* From a linker's symbol to the name that the programmer wrote. */
#ifndef MPITARE_ANALYSIS_RECORDING_DEMANGLE_H
#define MPITARE_ANALYSIS_RECORDING_DEMANGLE_H

#include <stddef.h>

enum {
    NAME_BRIEF_COLUMNS = 48,
};

/* A name that does not fit ends in "...". */
struct function_name {
    char full[2048];                    /* "LAMMPS_NS::CommBrick::reverse_comm(Fix*, int)" */
    char brief[NAME_BRIEF_COLUMNS + 1]; /* "CommBrick::reverse_comm" */
};

/*
 * Takes a symbol of C, C++, Fortran or Cython, or a C++ signature that another tool has demangled.
 * Other text, such as the name of a marked region, stays as it is. A compiler's clones ("f.part.0")
 * have the names of their originals. Overloads and a template's instances share one brief name.
 */
struct function_name demangle(const char *symbol);

/* For taking a signature apart. Past the bracket that closes the one at `at`. */
const char *demangle_skip_brackets(const char *at);

/* Of "operator<<", "operator()" or "operator unsigned int". */
size_t demangle_operator_length(const char *at);

#endif
