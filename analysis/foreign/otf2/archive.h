/* What the parts of the OTF2 reader share. A location that calls MPI is a stream. */
#ifndef MPITARE_ANALYSIS_FOREIGN_OTF2_ARCHIVE_H
#define MPITARE_ANALYSIS_FOREIGN_OTF2_ARCHIVE_H

#include "analysis/foreign/foreign.h"
#include "analysis/foreign/otf2/library.h"
#include "analysis/recording/activity.h"
#include "analysis/recording/sharing.h"
#include "core/base/map.h"

#include <limits.h>
#include <stdio.h>

enum {
    REGION_CACHE_SLOTS = 256,
};

#define NO_RANK UINT32_MAX

/* What a function's name says of the events that should lie inside it. */
enum manner {
    MANNER_PLAIN,
    MANNER_SYNCHRONOUS,
    MANNER_BUFFERED,
    MANNER_POLL,      /* with no event, it found nothing */
    MANNER_MESSAGE,   /* with none, its peer was MPI_PROC_NULL, unless the tool never writes one */
    MANNER_DEPENDENT, /* with none, what it waited for is not in the archive */
};

struct defined_region {
    OTF2_RegionRef ref;
    OTF2_StringRef name, canonical_name, file;
    uint32_t line;
    enum mpi_role role;
    uint32_t function;
    enum manner manner;
    bool starts, waits;           /* it is MPI_Start or MPI_Startall; it is a wait or test */
    bool is_user;                 /* the program's own, with a probe */
    bool is_manual, is_runtimes;  /* the program marked it; it is OpenMP's, or the like */
    uint32_t number, numbered_in; /* in the recording's regions, and which reading gave it */
};

struct location {
    OTF2_LocationRef ref;
    OTF2_LocationGroupRef process;
    uint32_t rank;
    bool has_events, leads; /* it speaks for its rank in communicators */
    bool has_calls;
    bool is_mapped; /* it has local definitions, such as mappings and clock offsets */
    uint64_t events, stated_events; /* the second is 0 unless the definitions count more */
    double last_hooks_ns;           /* after its last call; known once the calls were read */
    uint64_t first_ticks, last_ticks;
    struct moment_ticks {
        bool entered, left;
        uint32_t function;
        uint64_t enter, leave;
    } init, finalize;
    uint64_t run_from_ticks, run_until_ticks; /* its rank's; a call outside them is left out */
    uint64_t early_calls, outside_calls;      /* so far with no MPI_Init; known to be left out */
    uint32_t outside_function;                /* of one of those */
    bool unfinished;                          /* it ends inside a region */
    bool reading, summed;
};

struct members {
    OTF2_GroupType type;
    bool world_ranks; /* events name peers by world rank, not by their place here */
    uint32_t count;
    uint64_t members[];
};

struct communicator {
    OTF2_GroupRef group_refs[2]; /* the second only in an inter-communicator */
    const struct group *groups[2];
    bool is_self, world_ranks, resolved;
};

/* What reading finds out about a function. */
struct function_sums {
    uint64_t calls, silent_calls; /* the latter hold no event that tells what they did */
    double recorded_ns, silent_ns;
    double wanted_ns, fitted_ns, guessed_ns, tabled_ns, scaled_ns;
    double outside_ns; /* of one call's probe, what lies in the region that makes it */
    enum manner manner;
};

struct archive {
    struct foreign foreign;
    struct recording *recording;
    char anchor[PATH_MAX];
    OTF2_Reader *reader, *region_reader;
    uint32_t region_readings;
    uint64_t ticks_per_s, origin_ticks;
    double tick_ns, ticks_per_ns;

    struct map strings, regions, groups, processes, nodes, communicators, windows;
    struct defined_region *region_cache[REGION_CACHE_SLOTS];
    struct location *locations; /* by their numbers */
    size_t location_count, location_capacity;
    struct location **streams;

    bool paused, has_user_regions;
    bool several_hosts, has_costs;
    bool clocks_drift; /* no constant offset puts the messages between two hosts in order */
    bool loses_extras; /* snapshots, thumbnails or markers, which a copy leaves out */
    struct function_sums *functions; /* of the streams that were read to their ends */
    size_t function_count, summed_streams;
    int64_t open_receives; /* that those streams posted, and never completed */
    struct parcel untold;  /* the sums of streams that have ended, for all workers */
};

static inline struct map_key key_of(uint64_t ref)
{
    return (struct map_key){ref, 0, 0};
}

/* A region that was never defined is the tool's own. */
static inline const struct defined_region *archive_region(struct archive *archive,
                                                          OTF2_RegionRef ref)
{
    static const struct defined_region undefined;
    struct defined_region **slot = &archive->region_cache[(ref ^ ref >> 24) % REGION_CACHE_SLOTS];
    if (!*slot || (*slot)->ref != ref)
        *slot = map_get(&archive->regions, key_of(ref));
    return *slot ? *slot : &undefined;
}

/* MPI_Initialized and its like may be called before MPI_Init, and after MPI_Finalize. */
static inline enum mpi_role region_role_at(const struct defined_region *region,
                                           const struct location *location, uint64_t ticks)
{
    bool outside = ticks < location->run_from_ticks || ticks > location->run_until_ticks;
    return region->role == ROLE_CALL && outside ? ROLE_NOT_MPI : region->role;
}

static inline double archive_ns(const struct archive *archive, uint64_t ticks)
{
    return (double)(int64_t)(ticks - archive->origin_ticks) * archive->tick_ns;
}

/* Where a world rank stands in a group; its size if nowhere. */
static inline uint32_t group_place(const struct group *group, uint32_t rank)
{
    uint32_t place = rank < group->size && group->members[rank] == (int32_t)rank ? rank : 0;
    while (place < group->size && group->members[place] != (int32_t)rank)
        place++;
    return place;
}

/* definitions.c: reads the global ones, and gives every location its rank. */
int definitions_read(struct archive *archive, struct error *error);
void definitions_free(struct archive *archive);
const char *definitions_string(const struct archive *archive, OTF2_StringRef ref); /* or "" */

/* Reads each location's mappings and clock offsets into `reader`, which then applies them. */
int definitions_prepare(struct archive *archive, OTF2_Reader *reader, struct error *error);

/* From a reader that was so prepared; NULL if it fails. */
OTF2_EvtReader *definitions_open_events(OTF2_Reader *reader, const struct location *location);

/* scopes.c: as `rank` sees it. It has no groups if it is not defined, or not with `rank`. */
int archive_scope(struct archive *archive, OTF2_CommRef ref, uint32_t rank, struct scope *scope,
                  bool *world_ranks, struct error *error);

/* survey.c: finds the run's ends and its streams. */
int survey_locations(struct archive *archive, struct error *error);
void survey_note_switch(struct archive *archive, OTF2_MeasurementMode mode);

/* clocks.c: the error of each rank's clock, from the messages between hosts. */
int clocks_bound(struct archive *archive, struct error *error);

/* shares.c */
void shares_assign_ranks(struct recording *recording);
bool shares_owns(const struct archive *archive, const struct location *location);
int shares_locations(struct archive *archive, struct error *error);
int shares_end_pass(struct recording *recording, struct error *error);

/* calls.c */
void calls_take_sums(struct archive *archive, struct delivery *delivery); /* of one stream */
struct stream *calls_open(struct recording *recording, size_t index, struct error *error);
void calls_close(struct stream *stream);
int calls_next(struct stream *stream, struct call *call, struct error *error);
int calls_next_activity(struct stream *stream, struct activity *activity, struct error *error);

/* Whether so much is silent that the replay cannot be trusted; `names` gets the functions. */
bool calls_are_blind(const struct archive *archive, char *names, size_t size);

#endif
