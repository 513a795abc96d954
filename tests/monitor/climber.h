/* What climber.c and its test share. */
#ifndef MPITARE_TESTS_MONITOR_CLIMBER_H
#define MPITARE_TESTS_MONITOR_CLIMBER_H

#include <stdint.h>

/* Adds one more caller to a tag. An address's place in its page is the same in the file. */
static inline int climber_tag(int tag, uint64_t return_address)
{
    return (int)(((uint64_t)tag * 4099 + return_address % 4096) % 32749);
}

#endif
