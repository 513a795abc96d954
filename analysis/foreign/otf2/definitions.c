/* Tools define things in any order, with sparse numbers; EZTrace gives two groups one number. */
#include "analysis/foreign/otf2/archive.h"
#include "core/base/array.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct process {
    OTF2_SystemTreeNodeRef node;
    uint32_t rank;
    bool is_process;
};

/* The locations of MPI's ranks stand apart from the numbered groups. */
#define WORLD_KEY ((struct map_key){0, 1, 0})

static OTF2_CallbackCode go_on_if(const void *allocated)
{
    return allocated ? OTF2_CALLBACK_SUCCESS : OTF2_CALLBACK_INTERRUPT;
}

/* The first definition of a number stands. */
static OTF2_CallbackCode keep(struct map *map, struct map_key key, const void *value, size_t size)
{
    if (map_get(map, key))
        return OTF2_CALLBACK_SUCCESS;
    void *copy = map_obtain(map, key, size);
    return go_on_if(copy ? memcpy(copy, value, size) : NULL);
}

static OTF2_CallbackCode on_clock(void *context, uint64_t ticks_per_s, uint64_t offset,
                                  uint64_t length, uint64_t unix_ns)
{
    (void)offset, (void)length;
    struct archive *archive = context;
    archive->ticks_per_s = ticks_per_s;
    archive->recording->unix_time_s =
        unix_ns == OTF2_UNDEFINED_TIMESTAMP ? 0 : unix_ns / 1000000000;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_string(void *context, OTF2_StringRef ref, const char *text)
{
    return keep(&((struct archive *)context)->strings, key_of(ref), text, strlen(text) + 1);
}

static OTF2_CallbackCode on_node(void *context, OTF2_SystemTreeNodeRef ref, OTF2_StringRef name,
                                 OTF2_StringRef class_name, OTF2_SystemTreeNodeRef parent)
{
    OTF2_StringRef node[] = {name, class_name, parent};
    return keep(&((struct archive *)context)->nodes, key_of(ref), node, sizeof node);
}

static OTF2_CallbackCode on_process(void *context, OTF2_LocationGroupRef ref, OTF2_StringRef name,
                                    OTF2_LocationGroupType type, OTF2_SystemTreeNodeRef node,
                                    OTF2_LocationGroupRef creator)
{
    (void)name, (void)creator;
    struct process process = {node, NO_RANK, type == OTF2_LOCATION_GROUP_TYPE_PROCESS};
    return keep(&((struct archive *)context)->processes, key_of(ref), &process, sizeof process);
}

static OTF2_CallbackCode on_location(void *context, OTF2_LocationRef ref, OTF2_StringRef name,
                                     OTF2_LocationType type, uint64_t events,
                                     OTF2_LocationGroupRef process)
{
    (void)name, (void)type;
    struct archive *archive = context;
    if (!array_reserve(&archive->locations, &archive->location_capacity, archive->location_count,
                       sizeof *archive->locations))
        return OTF2_CALLBACK_INTERRUPT;
    archive->locations[archive->location_count++] =
        (struct location){ref, process, NO_RANK, .events = events};
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_region(void *context, OTF2_RegionRef ref, OTF2_StringRef name,
                                   OTF2_StringRef canonical, OTF2_StringRef description,
                                   OTF2_RegionRole role, OTF2_Paradigm paradigm,
                                   OTF2_RegionFlag flags, OTF2_StringRef file, uint32_t first_line,
                                   uint32_t last_line)
{
    (void)description, (void)flags, (void)last_line;
    bool is_programs = paradigm == OTF2_PARADIGM_COMPILER || paradigm == OTF2_PARADIGM_USER ||
                       paradigm == OTF2_PARADIGM_UNKNOWN || paradigm == OTF2_PARADIGM_NONE;
    struct defined_region region = {ref,
                                    name,
                                    canonical,
                                    file,
                                    first_line,
                                    .is_user = role != OTF2_REGION_ROLE_ARTIFICIAL &&
                                               paradigm != OTF2_PARADIGM_MEASUREMENT_SYSTEM,
                                    .is_manual = paradigm == OTF2_PARADIGM_USER,
                                    .is_runtimes = !is_programs};
    return keep(&((struct archive *)context)->regions, key_of(ref), &region, sizeof region);
}

static OTF2_CallbackCode on_group(void *context, OTF2_GroupRef ref, OTF2_StringRef name,
                                  OTF2_GroupType type, OTF2_Paradigm paradigm, OTF2_GroupFlag flags,
                                  uint32_t count, const uint64_t *members)
{
    (void)name;
    struct archive *archive = context;
    struct map_key key = type == OTF2_GROUP_TYPE_COMM_LOCATIONS ? WORLD_KEY : key_of(ref);
    if (paradigm != OTF2_PARADIGM_MPI || map_get(&archive->groups, key))
        return OTF2_CALLBACK_SUCCESS;
    struct members *group =
        map_obtain(&archive->groups, key, sizeof *group + count * sizeof *members);
    if (group)
        *group = (struct members){type, flags & OTF2_GROUP_FLAG_GLOBAL_MEMBERS, count};
    if (group && count)
        memcpy(group->members, members, count * sizeof *members);
    return go_on_if(group);
}

static OTF2_CallbackCode on_intercommunicator(void *context, OTF2_CommRef ref, OTF2_StringRef name,
                                              OTF2_GroupRef first, OTF2_GroupRef second,
                                              OTF2_CommRef common, OTF2_CommFlag flags)
{
    (void)name, (void)common, (void)flags;
    struct communicator communicator = {.group_refs = {first, second}};
    return keep(&((struct archive *)context)->communicators, key_of(ref), &communicator,
                sizeof communicator);
}

static OTF2_CallbackCode on_communicator(void *context, OTF2_CommRef ref, OTF2_StringRef name,
                                         OTF2_GroupRef group, OTF2_CommRef parent,
                                         OTF2_CommFlag flags)
{
    return on_intercommunicator(context, ref, name, group, OTF2_UNDEFINED_GROUP, parent, flags);
}

static OTF2_CallbackCode on_window(void *context, OTF2_RmaWinRef ref, OTF2_StringRef name,
                                   OTF2_CommRef communicator, OTF2_RmaWinFlag flags)
{
    (void)name, (void)flags;
    return keep(&((struct archive *)context)->windows, key_of(ref), &communicator,
                sizeof communicator);
}

static int read_global(struct archive *archive, struct error *error)
{
    OTF2_GlobalDefReader *reader = OTF2_Reader_GetGlobalDefReader(archive->reader);
    OTF2_GlobalDefReaderCallbacks *callbacks = reader ? OTF2_GlobalDefReaderCallbacks_New() : NULL;
    if (!callbacks)
        return archive_fail(error, "cannot read its definitions");
    OTF2_GlobalDefReaderCallbacks_SetClockPropertiesCallback(callbacks, on_clock);
    OTF2_GlobalDefReaderCallbacks_SetStringCallback(callbacks, on_string);
    OTF2_GlobalDefReaderCallbacks_SetSystemTreeNodeCallback(callbacks, on_node);
    OTF2_GlobalDefReaderCallbacks_SetLocationGroupCallback(callbacks, on_process);
    OTF2_GlobalDefReaderCallbacks_SetLocationCallback(callbacks, on_location);
    OTF2_GlobalDefReaderCallbacks_SetRegionCallback(callbacks, on_region);
    OTF2_GlobalDefReaderCallbacks_SetGroupCallback(callbacks, on_group);
    OTF2_GlobalDefReaderCallbacks_SetCommCallback(callbacks, on_communicator);
    OTF2_GlobalDefReaderCallbacks_SetInterCommCallback(callbacks, on_intercommunicator);
    OTF2_GlobalDefReaderCallbacks_SetRmaWinCallback(callbacks, on_window);
    OTF2_Reader_RegisterGlobalDefCallbacks(archive->reader, reader, callbacks, archive);
    OTF2_GlobalDefReaderCallbacks_Delete(callbacks);
    uint64_t count = 0, expected = 0;
    OTF2_Reader_GetNumberOfGlobalDefinitions(archive->reader, &expected);
    OTF2_ErrorCode code =
        OTF2_Reader_ReadGlobalDefinitions(archive->reader, reader, expected + 1, &count);
    OTF2_Reader_CloseGlobalDefReader(archive->reader, reader);
    if (code == OTF2_ERROR_INTERRUPTED_BY_CALLBACK)
        return error_set(error, "out of memory");
    if (code)
        return archive_fail(error, "its definitions are damaged");
    if (count != expected)
        return error_set(error, "its definitions are damaged: the anchor file counts %" PRIu64,
                         expected);
    if (!archive->ticks_per_s)
        return error_set(error, "it does not say how long a tick of its clock is");
    archive->tick_ns = 1e9 / (double)archive->ticks_per_s;
    archive->ticks_per_ns = 1 / archive->tick_ns;
    return 0;
}

const char *definitions_string(const struct archive *archive, OTF2_StringRef ref)
{
    const char *text = map_get(&archive->strings, key_of(ref));
    return text ? text : "";
}

static bool matches(const char *pattern, const char *name)
{
    return !fnmatch(pattern, name, FNM_EXTMATCH);
}

static enum manner manner_of(const struct function_info *function)
{
    const char *name = function->name + strlen("MPI_");
    if (matches("@(Ssend|Issend)?(_c)", name))
        return MANNER_SYNCHRONOUS;
    if (matches("@(Bsend|Ibsend)?(_c)", name))
        return MANNER_BUFFERED;
    if (matches("Test?(all|any|some)", name))
        return MANNER_POLL;
    if (matches("*_init?(_c)", name) || matches("?(I)[Mm]recv?(_c)", name) ||
        matches("I?(m)probe", name))
        return MANNER_PLAIN;
    if (function->function_class == CLASS_COLLECTIVE ||
        matches("@(Probe|Win_@(fence|lock*|unlock*|flush*|start|complete|wait)|File_*_all*|"
                "Comm_@(dup|split*|create)|Cart_@(create|sub))",
                name))
        return MANNER_DEPENDENT;
    if (function->function_class == CLASS_P2P ||
        (function->function_class == CLASS_RMA && !matches("Win_*", name)))
        return MANNER_MESSAGE;
    return MANNER_PLAIN;
}

static int name_regions(struct archive *archive, struct error *error)
{
    for (size_t at = 0; at < archive->regions.capacity; at++) {
        struct defined_region *region = archive->regions.entries[at].value;
        if (!region)
            continue;
        const char *name = definitions_string(archive, region->name);
        if (foreign_function(archive->recording, name, &region->role, &region->function, error))
            return -1;
        /* EZTrace and TAU put regions of their own around the program. */
        region->is_user &= region->role == ROLE_NOT_MPI &&
                           !matches("@(Working|EZTrace *|.TAU *|taupreload_main)", name);
        archive->has_user_regions |= region->is_user;
        if (region->role == ROLE_NOT_MPI)
            continue;
        const struct function_info *function =
            recording_function(archive->recording, region->function);
        region->manner = manner_of(function);
        region->starts = matches("MPI_Start?(all)", function->name);
        region->waits = function->function_class == CLASS_WAIT;
        if (region->function >= archive->function_count)
            archive->function_count = region->function + 1;
    }
    archive->functions = calloc(archive->function_count + 1, sizeof *archive->functions);
    return archive->functions ? 0 : error_set(error, "out of memory");
}

static int compare_locations(const void *left, const void *right)
{
    uint64_t a = ((const struct location *)left)->ref, b = ((const struct location *)right)->ref;
    return (a > b) - (a < b);
}

static struct process *process_of(const struct archive *archive, const struct location *location)
{
    return map_get(&archive->processes, key_of(location->process));
}

/* Ranks are those of MPI's own list of locations; with no such list, processes count in order. */
static int count_ranks(struct archive *archive, size_t *count, struct error *error)
{
    const struct members *world = map_get(&archive->groups, WORLD_KEY);
    for (size_t index = 0; index < (world ? world->count : archive->location_count); index++) {
        struct location *location =
            !world ? &archive->locations[index]
                   : bsearch(&(struct location){.ref = world->members[index]}, archive->locations,
                             archive->location_count, sizeof *location, compare_locations);
        if (!location || location->leads)
            return error_set(error, "rank %zu has no location of its own", index);
        struct process *process = process_of(archive, location);
        if (!world && process && (!process->is_process || process->rank != NO_RANK))
            continue;
        location->leads = true;
        location->rank = (uint32_t)(*count)++;
        if (process)
            process->rank = location->rank;
    }
    return 0;
}

/*
 * The nearest node above that is a host. EZTrace has only one, named for the program, and TAU's
 * "node 3" is only rank 3.
 */
static const char *host_of(const struct archive *archive, const struct process *process)
{
    const OTF2_StringRef *node = process ? map_get(&archive->nodes, key_of(process->node)) : NULL;
    for (size_t steps = 0; node && steps < archive->nodes.count; steps++) {
        const char *name = definitions_string(archive, node[0]);
        if (strcasestr(definitions_string(archive, node[1]), "node"))
            return matches("node +([0-9])", name) ? "" : name;
        node = map_get(&archive->nodes, key_of(node[2]));
    }
    return "";
}

static int name_tool(struct archive *archive, size_t rank_count, struct error *error)
{
    char *creator = NULL, *monitor = NULL, *note = NULL;
    OTF2_Reader_GetCreator(archive->reader, &creator);
    OTF2_Reader_GetProperty(archive->reader, ARCHIVE_MONITOR_PROPERTY, &monitor);
    OTF2_Reader_GetProperty(archive->reader, ARCHIVE_NET_PROPERTY, &note);
    archive_forget_failure();
    const char *tool = creator && *creator ? creator : "an unnamed tool";
    for (size_t at = 0; at < archive->strings.capacity; at++) {
        const char *text = archive->strings.entries[at].value;
        if (text && !strcmp(text, "EZTrace finalize"))
            tool = "EZTrace";
    }
    tool = monitor                     ? monitor
           : matches("Score-P*", tool) ? "Score-P"
           : matches("TAU*", tool)     ? "TAU"
                                       : tool;
    archive->recording->flags |= note ? PROCESS_NET : 0;
    int result = foreign_describe(archive->recording, tool, rank_count, error);
    free(creator);
    free(monitor);
    free(note);
    return result;
}

int definitions_read(struct archive *archive, struct error *error)
{
    struct recording *recording = archive->recording;
    size_t rank_count = 0;
    if (read_global(archive, error) || name_regions(archive, error))
        return -1;
    if (!archive->location_count || archive->location_count > RECORDING_MAX_STREAMS)
        return error_set(error, "it has %zu locations, and may have from 1 to %d",
                         archive->location_count, RECORDING_MAX_STREAMS);
    qsort(archive->locations, archive->location_count, sizeof *archive->locations,
          compare_locations);
    if (count_ranks(archive, &rank_count, error) || name_tool(archive, rank_count, error))
        return -1;
    for (size_t index = 0; index < archive->location_count; index++) {
        struct location *location = &archive->locations[index];
        const struct process *process = process_of(archive, location);
        if (index && location->ref == location[-1].ref)
            return error_set(error, "location %" PRIu64 " is defined twice", location->ref);
        if (location->leads)
            recording->ranks[location->rank].host =
                catalog_text(recording->catalog, text_of(host_of(archive, process)));
        else if (process)
            location->rank = process->rank;
    }
    shares_assign_ranks(recording);
    return 0;
}

void definitions_free(struct archive *archive)
{
    struct map *maps[] = {&archive->strings,   &archive->regions, &archive->groups,
                          &archive->processes, &archive->nodes,   &archive->communicators,
                          &archive->windows};
    for (size_t index = 0; index < sizeof maps / sizeof(void *); index++)
        map_clear(maps[index], free);
    free(archive->locations);
    free(archive->functions);
}

int definitions_prepare(struct archive *archive, OTF2_Reader *reader, struct error *error)
{
    for (size_t index = 0; index < archive->location_count; index++)
        if (shares_owns(archive, &archive->locations[index]))
            OTF2_Reader_SelectLocation(reader, archive->locations[index].ref);
    if (OTF2_Reader_OpenDefFiles(reader) || OTF2_Reader_OpenEvtFiles(reader))
        return archive_fail(error, "cannot open its files");
    for (size_t index = 0; index < archive->location_count; index++) {
        OTF2_LocationRef ref = archive->locations[index].ref;
        if (!shares_owns(archive, &archive->locations[index]))
            continue;
        /* They are optional. */
        OTF2_DefReader *local = OTF2_Reader_GetDefReader(reader, ref);
        uint64_t count = 0;
        archive_forget_failure();
        if (local && (OTF2_Reader_ReadAllLocalDefinitions(reader, local, &count) ||
                      OTF2_Reader_CloseDefReader(reader, local)))
            return archive_fail(error, "the definitions of location %" PRIu64 " are damaged", ref);
        archive->locations[index].is_mapped = count;
    }
    OTF2_Reader_CloseDefFiles(reader);
    return 0;
}

OTF2_EvtReader *definitions_open_events(OTF2_Reader *reader, const struct location *location)
{
    OTF2_EvtReader *events = OTF2_Reader_GetEvtReader(reader, location->ref);
    /* The library would look for them at every event. */
    if (events && !location->is_mapped) {
        OTF2_EvtReader_ApplyMappingTables(events, false);
        OTF2_EvtReader_ApplyClockOffsets(events, false);
    }
    return events;
}
