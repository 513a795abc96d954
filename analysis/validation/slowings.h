/* Carries what `validate` measured of a program into a correction table. */
#ifndef MPITARE_ANALYSIS_VALIDATION_SLOWINGS_H
#define MPITARE_ANALYSIS_VALIDATION_SLOWINGS_H

#include "core/base/error.h"

#include <jansson.h>

#define VALIDATION_FORMAT "mpitare-validation"

/* Adds the file's rows to the table's `slowings`. It fails if none has a slowing. */
int slowings_add(json_t *table, const char *path, struct error *error);

#endif
