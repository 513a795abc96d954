/* Reading an archive's user regions, apart from its calls. */
#ifndef MPITARE_ANALYSIS_FOREIGN_OTF2_REGIONS_H
#define MPITARE_ANALYSIS_FOREIGN_OTF2_REGIONS_H

#include "analysis/foreign/otf2/archive.h"

/* The format's `read_regions`. */
int walk_read_regions(struct recording *recording, struct regions *regions, struct error *error);

/* A second reader, since the calls may be read at the same time. The archive owns it. */
OTF2_Reader *walk_reader(struct archive *archive, struct error *error);

/* region_speed.c: how long the tool took over a region's record, at the most; NaN if unknown. */
int speed_region_record_ns(struct archive *archive, double *record_ns, struct error *error);

/* One location's activities. */
struct walk;
struct walk *walk_open(struct archive *archive, const struct location *location,
                       struct error *error);
int walk_next_activity(struct walk *walk, struct activity *activity, struct error *error);
void walk_close(struct walk *walk);

#endif
