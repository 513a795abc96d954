/*
 * Sees to it that staged data reaches the recording's folder every few seconds, and at SIGTERM.
 * The program's next call makes the move, so that it is timed like any other slow probe. If no call
 * comes, a thread makes it, and the next call is charged with that thread's processor time.
 */
#ifndef MPITARE_MONITOR_OUTPUT_MOVER_H
#define MPITARE_MONITOR_OUTPUT_MOVER_H

/* `move` copies all that is new; `publish` does so for the last time. Any thread may run them. */
void mover_start(void (*move)(void), void (*publish)(void));
void mover_stop(void);

#endif
