/* Opening archives through the OTF2 library, with its failures as our messages. */
#ifndef MPITARE_ANALYSIS_FOREIGN_OTF2_LIBRARY_H
#define MPITARE_ANALYSIS_FOREIGN_OTF2_LIBRARY_H

#include "core/base/error.h"

#include <otf2/otf2.h>

/* Properties of an archive that mpitare wrote. */
#define ARCHIVE_NET_PROPERTY "MPITARE::NET"
#define ARCHIVE_MONITOR_PROPERTY "MPITARE::MONITOR"

enum {
    ARCHIVE_CHUNK_BYTES = 1 << 20,
};

/* The parameters that every callback for an event starts with. */
#define EVENT_PARAMETERS                                                                           \
    __attribute__((unused)) OTF2_LocationRef location_ref,                                         \
        __attribute__((unused)) OTF2_TimeStamp time, __attribute__((unused)) uint64_t position,    \
        void *context, __attribute__((unused)) OTF2_AttributeList *attributes

/* Returns -1, with "what: cause" for the first failure since the library was last asked. */
int archive_fail(struct error *error, const char *what, ...) __attribute__((format(printf, 2, 3)));
void archive_forget_failure(void);

/* Whether a call has failed that nobody has asked about, so that writers need not check each. */
bool archive_has_failed(void);

OTF2_Reader *archive_open_reader(const char *anchor, struct error *error);

/* Each location buffers one chunk, and writes it out when it is full. */
OTF2_Archive *archive_create(const char *folder, const char *name, uint64_t event_chunk_bytes,
                             uint64_t definition_chunk_bytes, struct error *error);

/* Readers expect a file of local definitions for every location, even with none in it. */
void archive_write_no_definitions(OTF2_Archive *archive, OTF2_LocationRef location);

/* For struct output: whether this entry of a folder is part of an archive. */
bool archive_owns(const char *folder, const char *name);

#endif
