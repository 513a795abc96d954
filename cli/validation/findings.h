/* What a validation found, for people or for scripts. */
#ifndef MPITARE_CLI_VALIDATION_FINDINGS_H
#define MPITARE_CLI_VALIDATION_FINDINGS_H

#include "cli/common/sheet.h"
#include "launch/campaign.h"

json_t *findings_document(const struct campaign *campaign);
void findings_print(const struct campaign *campaign, enum sheet_format format, bool all);

/* For a campaign of orders. */
void findings_print_shifts(const struct campaign *campaign, enum sheet_format format);

#endif
