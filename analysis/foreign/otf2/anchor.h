/* Finding an archive, which needs no OTF2 library. */
#ifndef MPITARE_ANALYSIS_FOREIGN_OTF2_ANCHOR_H
#define MPITARE_ANALYSIS_FOREIGN_OTF2_ANCHOR_H

#include "core/files/folder.h"

#include <stdbool.h>

#define ANCHOR_SUFFIX ".otf2"
#define WITHOUT_OTF2 "this mpitare was built without OTF2; install its library and configure again"

/* `path` is an anchor file, or a folder with one in it. */
bool anchor_claims(const char *path);

/* Fails unless there is exactly one, and the rest of its archive lies beside it. */
int anchor_find(const char *path, char anchor[PATH_MAX], struct error *error);

#endif
