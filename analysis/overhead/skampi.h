/* SKaMPI's output files (.sko). */
#ifndef MPITARE_ANALYSIS_OVERHEAD_SKAMPI_H
#define MPITARE_ANALYSIS_OVERHEAD_SKAMPI_H

#include "analysis/overhead/survey.h"

/* The measurements that two runs share, as unpaired cells of a monitor named after its file. */
struct survey *skampi_read(const char *bare_path, const char *monitored_path, struct error *error);

#endif
