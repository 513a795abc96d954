/* Questions for the dynamic loader. A `site` is any address in the code that called us. */
#ifndef MPITARE_MONITOR_ENGINE_LOADER_H
#define MPITARE_MONITOR_ENGINE_LOADER_H

#include "monitor/engine/symbols.h"

#include <stdbool.h>

/* A symbol as the caller sees it, even if it was loaded privately, as Python's modules are. */
void *loader_find(const char *name, uintptr_t site);

/* The same for the definition that ours hides. */
routine loader_next(const char *name, uintptr_t site);

/* A symbol of one loaded object, or else of its dependencies. */
void *loader_find_in(const char *object, const char *name);

/* The file that holds an address, or "". */
const char *loader_file(const void *address);

#endif
