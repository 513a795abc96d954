/* What the events of an exported archive refer to, for its definitions. */
#ifndef MPITARE_ANALYSIS_EXPORT_OTF2_H
#define MPITARE_ANALYSIS_EXPORT_OTF2_H

#include "analysis/export/format.h"
#include "analysis/foreign/otf2/library.h"

struct exported_scope {
    const struct group *local, *remote;
    OTF2_CommRef ref;
    OTF2_RmaWinRef window; /* undefined unless it is one */
    bool usable;           /* all its members are of this run */
};

/* A location's number is its timeline's, and a region's is its function's. */
struct exported_archive {
    OTF2_Archive *archive;
    OTF2_EvtWriter **writers;
    uint32_t function_count;
    struct map requests, scopes_by_identity;
    struct exported_scope **scopes, **windows; /* by their numbers */
    size_t scope_count, scope_capacity, window_count, window_capacity;
    uint64_t request_count;
};

/* Closes the writers of events too. */
void otf2_write_definitions(struct export *export);

#endif
