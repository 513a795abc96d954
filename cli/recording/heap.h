/* With thousands of ranks, each turn is another rank's memory, and the matcher waits on the TLB. */
#ifndef MPITARE_CLI_RECORDING_HEAP_H
#define MPITARE_CLI_RECORDING_HEAP_H

#include <stddef.h>

/* If there are many streams, asks for huge pages under the heap that they will take. */
void heap_prepare(size_t stream_count);

#endif
