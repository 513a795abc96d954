#include "analysis/overhead/ledger.h"

#include <stdlib.h>

static json_t *look_up(json_t *ledger, json_t *identity, int create)
{
    char *key = json_dumps(identity, JSON_COMPACT | JSON_SORT_KEYS);
    json_t *account = key ? json_object_get(ledger, key) : NULL;
    if (key && !account && create) {
        json_object_set_new(ledger, key, json_pack("{sO}", "identity", identity));
        account = json_object_get(ledger, key);
    }
    free(key);
    json_decref(identity);
    return account;
}

json_t *ledger_open(json_t *ledger, json_t *identity)
{
    return look_up(ledger, identity, 1);
}

json_t *ledger_find(const json_t *ledger, json_t *identity)
{
    return look_up((json_t *)ledger, identity, 0);
}

const json_t *account_identity(const json_t *account)
{
    return json_object_get(account, "identity");
}

void account_add(json_t *account, const char *name, double figure)
{
    if (!isfinite(figure))
        return;
    if (!json_object_get(account, name))
        json_object_set_new(account, name, json_array());
    json_array_append_new(json_object_get(account, name), json_real(figure));
}

size_t account_count(const json_t *account, const char *name)
{
    return json_array_size(json_object_get(account, name));
}

static double *copy_figures(const json_t *account, const char *name, size_t *count)
{
    const json_t *list = json_object_get(account, name);
    double *figures = calloc(json_array_size(list) + 1, sizeof *figures);
    *count = figures ? json_array_size(list) : 0;
    for (size_t index = 0; index < *count; index++)
        figures[index] = json_number_value(json_array_get(list, index));
    return figures;
}

struct stats_summary account_summary(const json_t *account, const char *name)
{
    size_t count;
    double *figures = copy_figures(account, name, &count);
    struct stats_summary summary = stats_summarize(figures, count);
    free(figures);
    return summary;
}

struct stats_summary account_adjusted_difference(const json_t *first, const json_t *second,
                                                 const char *name, const char *covariate)
{
    struct stats_covaried sides[2];
    double *copies[2][2];
    for (int side = 0; side < 2; side++) {
        size_t count, covariate_count;
        copies[side][0] = copy_figures(side ? second : first, name, &count);
        copies[side][1] = copy_figures(side ? second : first, covariate, &covariate_count);
        sides[side] = (struct stats_covaried){copies[side][0], copies[side][1],
                                              count == covariate_count ? count : 0};
    }
    struct stats_summary difference = stats_adjusted_difference(sides[0], sides[1]);
    for (int side = 0; side < 2; side++) {
        free(copies[side][0]);
        free(copies[side][1]);
    }
    return difference;
}

struct estimate account_estimate(const json_t *account, const char *name)
{
    return stats_interval(account_summary(account, name), STATS_CONFIDENCE);
}

double account_mean(const json_t *account, const char *name)
{
    return account_summary(account, name).mean;
}

double account_quantile(const json_t *account, const char *name, double fraction)
{
    size_t count;
    double *figures = copy_figures(account, name, &count);
    double quantile = stats_quantile(figures, count, fraction);
    free(figures);
    return quantile;
}

double account_midmean(const json_t *account, const char *name)
{
    size_t count;
    double *figures = copy_figures(account, name, &count);
    double midmean = stats_midmean(figures, count);
    free(figures);
    return midmean;
}
