/* The monitor library's side of the gauge: where its calls go when other tools are loaded. */
#ifndef MPITARE_MONITOR_GAUGE_OUTER_H
#define MPITARE_MONITOR_GAUGE_OUTER_H

#include "core/base/functions.h"
#include "monitor/engine/symbols.h"

#include <stdint.h>

/* Before main, with its arguments. `spec` is NULL if it could not be read. */
void gauge_prepare(const struct spec *spec, char **arguments);

/*
 * Points `dispatch_next` at whatever tool a call would have reached without us. Returns true if the
 * inner library is loaded, and the spec's tool is to be weighed. A tool that cannot be weighed ends
 * the process with status 2.
 *
 * `site` is in the code that calls MPI. Before main it is 0, and the program may be started again
 * with its libraries in another order.
 */
bool gauge_connect(uintptr_t site);

/* Whether the definition is that of a preloaded tool, which lies between our two libraries. */
bool gauge_encloses(const char *name, const void *definition);

/* As MPI starts: ends the process likewise if `linked` has found no tool. */
void gauge_require_tool(void);

/* One rank calls these as MPI has started and as it stops, to say what the user should know. */
void gauge_tell_of_other_tools(void);
void gauge_tell_of_misses(void);

/* MPI's own function, or NULL if it cannot be told from a tool's. */
routine gauge_past_tools(enum function function);

/* Whether some other tool wraps a call, be it weighed or not. */
bool gauge_found_tool(void);

/* Whether the executable has the function in it, as when a tool is linked statically. */
bool gauge_program_defines(enum function function);

/* This thread's, or NULL with no gauge. */
struct gauge_slot *gauge_slot(void);

#endif
