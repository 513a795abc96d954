/*
 * Tools such as Caliper have GOTCHA rewrite the program's linkage tables, and so come before any
 * preloaded library. GOTCHA chains its tools by priority, which lets the gauge enclose them.
 */
#ifndef MPITARE_MONITOR_GAUGE_GOTCHA_H
#define MPITARE_MONITOR_GAUGE_GOTCHA_H

#include "monitor/gauge/slot.h"

/* An address in the library that offers GOTCHA, or NULL. */
const void *gotcha_find(uintptr_t site);

/*
 * Makes the program's calls reach the monitor first, however late a tool asks for them. With
 * `inner`, they go on through GOTCHA's other tools to what `dispatch_next` held; without, past
 * them.
 */
bool gotcha_enclose(struct gauge_inner *inner, uintptr_t site);

/* Whether any tool has come to stand between the two halves. */
bool gotcha_encloses_tool(const struct gauge_inner *inner);

#endif
