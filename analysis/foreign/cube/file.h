/* Finding Score-P's profile. This much is built without the libraries that read it. */
#ifndef MPITARE_ANALYSIS_FOREIGN_CUBE_FILE_H
#define MPITARE_ANALYSIS_FOREIGN_CUBE_FILE_H

#include "core/base/error.h"

#include <limits.h>
#include <stdbool.h>

/* `path` is the file, or the folder of Score-P's experiment. */
bool cube_claims(const char *path);
int cube_find(const char *path, char file[PATH_MAX], struct error *error);

#endif
