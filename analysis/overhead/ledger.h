/*
 * Figures gathered over launches. A ledger is a JSON object of accounts, in the order that they
 * were opened. An account has an identity, and under each name a list with a figure per launch.
 */
#ifndef MPITARE_ANALYSIS_OVERHEAD_LEDGER_H
#define MPITARE_ANALYSIS_OVERHEAD_LEDGER_H

#include "analysis/stats/stats.h"

#include <jansson.h>

/* Both take over `identity`, an object; the ledger owns the account. */
json_t *ledger_open(json_t *ledger, json_t *identity);
json_t *ledger_find(const json_t *ledger, json_t *identity);

const json_t *account_identity(const json_t *account);

/* NaN is left out. */
void account_add(json_t *account, const char *name, double figure);

/* These take a NULL account as empty. */
size_t account_count(const json_t *account, const char *name);
struct stats_summary account_summary(const json_t *account, const char *name);

/* As stats_adjusted_difference; NaN unless each of the figures has its covariate. */
struct stats_summary account_adjusted_difference(const json_t *first, const json_t *second,
                                                 const char *name, const char *covariate);
struct estimate account_estimate(const json_t *account, const char *name);
double account_mean(const json_t *account, const char *name);
double account_midmean(const json_t *account, const char *name);
double account_quantile(const json_t *account, const char *name, double fraction);

#endif
