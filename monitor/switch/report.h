/* The file that a rank leaves for the command. */
#ifndef MPITARE_MONITOR_SWITCH_REPORT_H
#define MPITARE_MONITOR_SWITCH_REPORT_H

#include "core/base/switching.h"

void report_locate(const char *folder);

/* Whether this rank is one of those that write. */
bool report_claim(int rank, int size);

/* Replaces the rank's file with the header and, if that is finished, its threads' steps. */
void report_write(struct switch_header *header);

/* What works in this process between the calls: timers and threads, and the latter's time. */
void report_count_background(struct switch_header *header);
double report_other_threads_ns(void);

#endif
