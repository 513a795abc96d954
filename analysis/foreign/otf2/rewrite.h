/* Copies an archive record by record, in step with its replay, and changes only the times. */
#ifndef MPITARE_ANALYSIS_FOREIGN_OTF2_REWRITE_H
#define MPITARE_ANALYSIS_FOREIGN_OTF2_REWRITE_H

#include "analysis/foreign/otf2/archive.h"
#include "analysis/replay/replay.h"

struct rewrite;

struct rewrite *rewrite_begin(struct archive *archive, const char *path, bool replace,
                              struct error *error);
void rewrite_call(struct rewrite *rewrite, const struct replayed_call *event);

/* With no correction, nothing is left behind. It frees the rewrite. */
int rewrite_end(struct rewrite *rewrite, const struct correction *correction, struct error *error);

/* For rewrite.c, from copy.c: all but the events. The last of them has moved by the shift. */
int copy_definitions(const struct archive *archive, OTF2_Reader *reader, OTF2_Archive *copy,
                     int64_t end_shift_ticks, const char *note, struct error *error);

#endif
