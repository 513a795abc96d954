/* The names and options of our strategies, known to the command and the monitor alike. */
#ifndef MPITARE_CORE_BASE_STRATEGIES_H
#define MPITARE_CORE_BASE_STRATEGIES_H

#include <stdint.h>

enum {
    STRATEGY_MAX_OPTIONS = 12,
};

enum option_type {
    OPTION_COUNT,
    OPTION_SIZE,
    OPTION_CHOICE, /* one of `values` */
    OPTION_LIST,   /* any of `values`, joined by '/' */
    OPTION_TEXT,
    OPTION_RANKS, /* numbers and ranges, joined by '/' */
};

struct strategy_option {
    const char *key; /* NULL ends the list */
    enum option_type type;
    const char *fallback; /* NULL: the option is required */
    const char *values;   /* choices joined by '/', or a placeholder for help */
    uint64_t least, most;
    const char *help;
};

struct strategy_info {
    const char *name;
    const char *summary;
    struct strategy_option options[STRATEGY_MAX_OPTIONS + 1];
};

enum strategy_id {
#define STRATEGY(name, ...) STRATEGY_##name,
#include "core/base/strategies.def"
#undef STRATEGY
    STRATEGY_COUNT
};

extern const struct strategy_info strategy_infos[STRATEGY_COUNT];

#endif
