/* The rules that a filter could hold, and which regions each of them would take out. */
#ifndef MPITARE_ANALYSIS_FILTER_RULES_H
#define MPITARE_ANALYSIS_FILTER_RULES_H

#include "analysis/filter/syntax.h"

/* Regions that the tool cannot tell apart, such as overloads, share one. */
struct rule {
    const char *text;
    const uint32_t *regions;
    size_t region_count;
    bool written; /* it is in the filter */
};

struct rules {
    struct rule *rules; /* by text */
    size_t count;

    char **texts, **subjects; /* by region; the latter only where rules match parts of names */
    uint32_t *members;
    size_t region_count;
};

/* False for one that is known only by its address, or stands for many. */
bool rules_can_name(const struct region *region);

struct rules *rules_create(const struct regions *regions, const struct filter_syntax *syntax);
void rules_destroy(struct rules *rules);

/* Steps through the rules that would take a region out. One may come more than once. */
struct rule_search {
    const struct rules *rules;
    const char *start; /* of the part of the subject that is being compared */
    bool whole;
    size_t depth, low, high; /* the rules that agree with that part for so many bytes */
};

struct rule_search rules_search(const struct rules *rules, uint32_t region);
struct rule *rule_search_next(struct rule_search *search);

#endif
