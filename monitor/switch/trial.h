/* Whether a tool's messages and bare ones can meet, as they do at the edge of every window. */
#ifndef MPITARE_MONITOR_SWITCH_TRIAL_H
#define MPITARE_MONITOR_SWITCH_TRIAL_H

/*
 * A tool that adds to messages, or gives the program another world, fails: the process then ends,
 * since MPI's state is no longer the program's. Only a pilot launch calls this.
 */
void trial_require_plain_messages(void);

#endif
