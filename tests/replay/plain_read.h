/* The yardstick for an analysis: the OTF2 library reading the same calls, and doing nothing. */
#ifndef MPITARE_TESTS_REPLAY_PLAIN_READ_H
#define MPITARE_TESTS_REPLAY_PLAIN_READ_H

/* Exports the recording "run", and prints how its read compares with the analysis's time. */
void plain_read_compare(double analysis_s, double calls);

#endif
