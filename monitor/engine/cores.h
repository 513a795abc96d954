/* Where the thread that opened MPI may run, and how long it waits for a core. */
#ifndef MPITARE_MONITOR_ENGINE_CORES_H
#define MPITARE_MONITOR_ENGINE_CORES_H

/* Records the affinity, which a killed run then has too. */
void cores_describe(void);

/* The waiting is counted from the first of these to the second, which any thread may call. */
void cores_start_watch(void);
void cores_record_watch(void);

/* So far; NaN if the kernel does not say. */
double cores_waited_ns(void);

#endif
