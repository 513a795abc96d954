/* Where the orders of two recordings part, and how far they differ. */
#ifndef MPITARE_CLI_RACES_PARTING_H
#define MPITARE_CLI_RACES_PARTING_H

#include "cli/common/sheet.h"
#include "core/base/error.h"

#include <stdbool.h>

json_t *parting_describe(const char *first_path, const char *second_path, struct error *error);

/* As text or CSV. */
void parting_print(const json_t *parting, enum sheet_format format, bool all);

#endif
