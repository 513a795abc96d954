/* Writes a replay as a recording with no probes in it. The folder appears whole or not at all. */
#ifndef MPITARE_ANALYSIS_CORRECT_NET_RECORDING_H
#define MPITARE_ANALYSIS_CORRECT_NET_RECORDING_H

#include "analysis/replay/replay.h"

struct net_recording;

/* With `replace`, `path` may hold a recording, and nothing else. It is never the one being read. */
struct net_recording *net_recording_create(const struct recording *gross, const char *path,
                                           bool replace, struct error *error);
void net_recording_add(struct net_recording *net, const struct replayed_call *call);
int net_recording_finish(struct net_recording *net, const struct replayed *replay,
                         struct error *error);

/* Removes what was written, unless it was finished. */
void net_recording_destroy(struct net_recording *net);

#endif
