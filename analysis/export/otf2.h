/* What the events of an exported archive refer to, for its definitions. */
#ifndef MPITARE_ANALYSIS_EXPORT_OTF2_H
#define MPITARE_ANALYSIS_EXPORT_OTF2_H

#include "analysis/export/format.h"
#include "analysis/foreign/otf2/library.h"

struct exported_scope {
    const struct group *local, *remote;
    OTF2_GroupRef local_ref, remote_ref;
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
    const struct group **groups; /* by their numbers, less 1 */
    size_t group_count, group_capacity;
    struct map group_numbers, series, gifts, epochs;
};

enum {
    EMPTY_STRING,
    PROGRAM_STRING,
};

/* One slice being written. */
struct pen {
    struct export *export;
    struct exported_archive *state;
    const struct slice *slice;
    OTF2_EvtWriter *writer;
    uint32_t rank;
};

/*
 * otf2_received.c. Each member of a collective tells when it enters it, draws its number when its
 * call is written, and asks once for its bytes when the collective has ended.
 */
void otf2_received_enter(struct export *export, uint32_t rank, const struct operation *operation);
uint64_t otf2_received_number(struct export *export, uint32_t rank,
                              const struct operation *operation);
uint64_t otf2_received_bytes(struct export *export, const struct operation *operation,
                             OTF2_CollectiveOp kind, uint64_t number);

/* otf2_windows.c. An access with no request is completed by the call that synchronises it. */
void otf2_put_access(const struct pen *pen, const struct operation *operation,
                     OTF2_RmaWinRef window, uint64_t number);
void otf2_open_synchronisation(const struct pen *pen, const struct operation *operation,
                               OTF2_RmaWinRef window);
void otf2_close_synchronisation(const struct pen *pen, const struct operation *operation,
                                OTF2_RmaWinRef window);
void otf2_free_epochs(void *epochs);

/* otf2_definitions.c. Numbers start from 1. */
OTF2_GroupRef otf2_number_group(struct export *export, const struct group *group);

/* Closes the writers of events too. */
void otf2_write_definitions(struct export *export);

#endif
