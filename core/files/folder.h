/* Paths and whole folders. */
#ifndef MPITARE_CORE_FILES_FOLDER_H
#define MPITARE_CORE_FILES_FOLDER_H

#include "core/base/error.h"

#include <limits.h>
#include <stdint.h>

int folder_join(const char *folder, const char *name, char path[PATH_MAX], struct error *error);

/* Makes a private folder with a new name inside `parent`, and gives its absolute path. */
int folder_create_scratch(const char *parent, char path[PATH_MAX], struct error *error);

/* The summed sizes of the files beneath it. Neither this nor folder_remove follows links. */
uint64_t folder_size_bytes(const char *path);
void folder_remove(const char *path);

#endif
