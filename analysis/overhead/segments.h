/* Probe costs from the recording of a gauged launch of the driver. */
#ifndef MPITARE_ANALYSIS_OVERHEAD_SEGMENTS_H
#define MPITARE_ANALYSIS_OVERHEAD_SEGMENTS_H

#include "core/base/error.h"

#include <jansson.h>

/*
 * Gives each of the launch's cells a list "gauged" of {function, cold, before_ns, after_ns}, and
 * the launch "probe_counts" if the monitor counts events.
 */
int segments_read(const char *recording_path, json_t *launch, struct error *error);

#endif
