/* The process stream: the conditions of the run, its clock and its load map. */
#ifndef MPITARE_MONITOR_ENGINE_PROCESS_H
#define MPITARE_MONITOR_ENGINE_PROCESS_H

#include "core/base/records.h"

/* Each of these is on disk when it returns. Any thread may call them. */
void process_describe(uint64_t run_id);
void process_write(const struct record *record);
void process_write_rate(void);

/* Extends the load map, if the address lies in code that was loaded since. */
void process_note_address(uintptr_t address);

/* The start of a file, with blanks for its NULs, or "". Returns `text`. */
char *process_read_start(const char *path, char *text, size_t size);

#endif
