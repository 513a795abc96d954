/* A tool's probe costs, as a table gives them. All zero is a tool that costs nothing. */
#ifndef MPITARE_ANALYSIS_FOREIGN_COSTS_H
#define MPITARE_ANALYSIS_FOREIGN_COSTS_H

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
    double region_ns;     /* entering and leaving a user region; 0 where it is not known */
    double quick_call_ns; /* a bare call that waits for nobody; NaN where it is not known */
    bool has_region;
    bool doubtful; /* the monitor was chosen only because there was no other */
};

/* By `name`, or if that is NULL by `tool`'s likeness to the table's names and specs. */
int costs_choose(struct costs *costs, const struct table *table, const char *name, const char *tool,
                 size_t ranks, struct error *error);

/* The machine's speed, and with it every cost, moves between the table's run and this one. */
#define COSTS_DRIFT_SHARE 0.3

/* After so long a gap between calls, the probe is taken to have left the caches. */
#define COSTS_COLD_GAP_NS 1e6

/* The query's ranks are filled in. */
struct tabled_probe costs_price(const struct costs *costs, struct table_query query);

static inline void price_scale(struct tabled_probe *price, double factor)
{
    price->before_ns *= factor;
    price->after_ns *= factor;
    price->error_ns *= factor;
}

#endif
