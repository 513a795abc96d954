/* A tool's probe costs, as a table gives them. All zero is a tool that costs nothing. */
#ifndef MPITARE_ANALYSIS_FOREIGN_COSTS_H
#define MPITARE_ANALYSIS_FOREIGN_COSTS_H

#include "analysis/model/probes.h"
#include "core/files/table.h"

/* Of one call. None is negative. */
struct tabled_probe {
    double before_ns, after_ns, error_ns;
    double inside_share; /* between the tool's own two timestamps; NaN if it is not known */
    double record_ns;    /* what the tool's trace showed at this cost; NaN if nothing */
    bool guessed;        /* the table never measured this function */
};

struct costs {
    const struct table_monitor *monitor;
    unsigned ranks;
    struct table_region region;
    double quick_call_ns; /* a bare call that waits for nobody; NaN where it is not known */
    bool has_region;
    bool doubtful; /* the monitor was chosen only because there was no other */
};

/* Letter case and hyphens are no difference, so Score-P is found in libscorep.so. */
bool costs_mentions(const char *text, const char *tool);

/* By `name`, or if that is NULL by `tool`'s likeness to the table's names and specs. */
int costs_choose(struct costs *costs, const struct table *table, const char *name, const char *tool,
                 size_t ranks, struct error *error);

/* The query's ranks are filled in. */
struct tabled_probe costs_price(const struct costs *costs, struct table_query query);

/* A probe that has gone so far from warm to cold. */
static inline struct tabled_probe price_cooled(const struct tabled_probe *warm,
                                               const struct tabled_probe *cold, double coldness)
{
    struct tabled_probe price = coldness < 0.5 ? *warm : *cold;
    price.before_ns = cooled_ns(warm->before_ns, cold->before_ns, coldness);
    price.after_ns = cooled_ns(warm->after_ns, cold->after_ns, coldness);
    price.error_ns = cooled_ns(warm->error_ns, cold->error_ns, coldness);
    if (!isnan(warm->record_ns + cold->record_ns))
        price.record_ns = cooled_ns(warm->record_ns, cold->record_ns, coldness);
    return price;
}

static inline void price_scale(struct tabled_probe *price, double factor)
{
    price->before_ns *= factor;
    price->after_ns *= factor;
    price->error_ns *= factor;
}

#endif
