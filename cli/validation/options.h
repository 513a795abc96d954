/* What validate and sweep share. */
#ifndef MPITARE_CLI_VALIDATION_OPTIONS_H
#define MPITARE_CLI_VALIDATION_OPTIONS_H

#include "cli/common/command.h"
#include "cli/common/options.h"
#include "launch/campaign.h"

/* A child parser for how to launch, and the program. Its input is a campaign of zeros. */
extern const struct argp campaign_parser;

/* Runs it with progress and failures on standard error, and returns an enum status. */
int campaign_run_on_console(struct campaign *campaign);

/* For a command's own parser: each exits on bad usage. */
void campaign_add_monitor(struct campaign *campaign, const char *typed, struct argp_state *state);
void campaign_check_linked(const struct campaign *campaign, struct argp_state *state);

#endif
