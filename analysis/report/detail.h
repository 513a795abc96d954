/* Every call and message of a timeline, for as long as they are few enough for a page. */
#ifndef MPITARE_ANALYSIS_REPORT_DETAIL_H
#define MPITARE_ANALYSIS_REPORT_DETAIL_H

#include "analysis/report/lanes.h"

enum {
    DETAIL_MAX_CALLS = 60000, /* and as many messages */
};

struct detail_list;

/* NULL if memory ran out. The lanes must outlive it. */
struct detail_list *detail_create(const struct lanes *lanes);
void detail_destroy(struct detail_list *detail);

void detail_add_call(struct detail_list *detail, const struct passage *passage);
void detail_add_message(struct detail_list *detail, const struct replayed_call *event,
                        const struct message *message);

/* The first worker gets what all have kept, and each learns whether that is whole. */
int detail_gather(struct detail_list *detail, struct recording *recording, struct error *error);

/* False once there were too many, or where lanes are shared. */
bool detail_is_whole(const struct detail_list *detail);

json_t *detail_json(struct detail_list *detail, struct recording *recording, struct error *error);

#endif
