/*
 * Short of memory, a command gives its whole answer or status 2. The libraries cannot promise that:
 * when an allocation fails, jansson drops a field, libdw a source line, and OTF2 may abort. So the
 * command stands in front of the allocator, and ends at the first refusal.
 */
#ifndef MPITARE_CLI_COMMON_MEMORY_H
#define MPITARE_CLI_COMMON_MEMORY_H

/* Sets aside the stack, and what it takes to remove an unfinished output. */
void memory_reserve(void);

#endif
