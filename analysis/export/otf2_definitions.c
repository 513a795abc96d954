/* Strict readers want each kind numbered from 0, and everything defined before it is used. */
#include "analysis/export/otf2.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum {
    EMPTY_STRING = 0,
};

struct defining {
    struct export *export;
    const struct exported_archive *state;
    OTF2_GlobalDefWriter *writer;
    uint32_t string_count, group_count, node_count;
    struct map numbers; /* of hosts and groups, by address */
    uint64_t *members;  /* room for every rank */
};

static __attribute__((format(printf, 2, 3))) OTF2_StringRef put_string(struct defining *defining,
                                                                       const char *format, ...)
{
    char text[4200];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    OTF2_GlobalDefWriter_WriteString(defining->writer, defining->string_count, text);
    return defining->string_count++;
}

/* Whether the thing is new, and so takes the next of `count`. Numbers start from 1. */
static bool number(struct defining *defining, const void *thing, uint32_t *count, uint32_t *ref)
{
    uint32_t *known =
        map_obtain(&defining->numbers, (struct map_key){(uintptr_t)thing, 0, 0}, sizeof *known);
    bool is_new = known && !*known;
    defining->export->out_of_memory |= !known;
    if (is_new)
        *known = ++*count;
    *ref = known ? *known : 0;
    return is_new;
}

static void put_system(struct defining *defining)
{
    const struct export *export = defining->export;
    OTF2_GlobalDefWriter *writer = defining->writer;
    OTF2_StringRef machine = put_string(defining, "machine"),
                   node_class = put_string(defining, "node");
    OTF2_GlobalDefWriter_WriteSystemTreeNode(writer, 0, machine, machine,
                                             OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    for (uint32_t rank = 0; rank < export->recording->rank_count; rank++) {
        const char *host = export->recording->ranks[rank].host;
        uint32_t node;
        if (number(defining, host, &defining->node_count, &node))
            OTF2_GlobalDefWriter_WriteSystemTreeNode(
                writer, node, put_string(defining, "%s", host && *host ? host : "unknown"),
                node_class, 0);
        OTF2_GlobalDefWriter_WriteLocationGroup(
            writer, rank, put_string(defining, "MPI Rank %u", rank),
            OTF2_LOCATION_GROUP_TYPE_PROCESS, node, OTF2_UNDEFINED_LOCATION_GROUP);
        defining->members[rank] = rank;
    }
    for (size_t index = 0; index < export->timeline_count; index++) {
        const struct timeline *timeline = &export->timelines[index];
        uint64_t events = 0;
        OTF2_EvtWriter_GetNumberOfEvents(defining->state->writers[index], &events);
        OTF2_Archive_CloseEvtWriter(defining->state->archive, defining->state->writers[index]);
        archive_write_no_definitions(defining->state->archive, index);
        OTF2_GlobalDefWriter_WriteLocation(writer, index,
                                           put_string(defining, "Thread %u", timeline->thread),
                                           OTF2_LOCATION_TYPE_CPU_THREAD, events, timeline->rank);
    }
    OTF2_GlobalDefWriter_WriteGroup(writer, 0, EMPTY_STRING, OTF2_GROUP_TYPE_COMM_LOCATIONS,
                                    OTF2_PARADIGM_MPI, OTF2_GROUP_FLAG_NONE,
                                    (uint32_t) export->recording->rank_count, defining->members);
}

static OTF2_RegionRole role_of(const struct function_info *function)
{
    const char *name = function->name;
    switch (function->function_class) {
    case CLASS_P2P:
    case CLASS_WAIT:
        return OTF2_REGION_ROLE_POINT2POINT;
    case CLASS_RMA:
        return OTF2_REGION_ROLE_RMA;
    case CLASS_IO:
        return OTF2_REGION_ROLE_FILE_IO;
    case CLASS_COLLECTIVE:
        if (strcasestr(name, "barrier"))
            return OTF2_REGION_ROLE_BARRIER;
        if (strcasestr(name, "scan") || strcasestr(name, "neighbor"))
            return OTF2_REGION_ROLE_COLL_OTHER;
        if (strcasestr(name, "all") || strcasestr(name, "reduce_scatter"))
            return OTF2_REGION_ROLE_COLL_ALL2ALL;
        return strcasestr(name, "bcast") || strcasestr(name, "scatter")
                   ? OTF2_REGION_ROLE_COLL_ONE2ALL
                   : OTF2_REGION_ROLE_COLL_ALL2ONE;
    default:
        return OTF2_REGION_ROLE_FUNCTION;
    }
}

static void put_regions(struct defining *defining)
{
    OTF2_StringRef mpi = put_string(defining, "MPI");
    OTF2_GlobalDefWriter_WriteParadigm(defining->writer, OTF2_PARADIGM_MPI, mpi,
                                       OTF2_PARADIGM_CLASS_PROCESS);
    for (uint32_t ref = 0; ref < defining->state->function_count; ref++) {
        const struct function_info *function = recording_function(defining->export->recording, ref);
        OTF2_StringRef name = put_string(defining, "%s", function->name);
        OTF2_GlobalDefWriter_WriteRegion(defining->writer, ref, name, name, EMPTY_STRING,
                                         role_of(function), OTF2_PARADIGM_MPI,
                                         OTF2_REGION_FLAG_NONE, mpi, 0, 0);
    }
}

static OTF2_GroupRef put_group(struct defining *defining, const struct group *group)
{
    uint32_t ref;
    if (!number(defining, group, &defining->group_count, &ref))
        return ref;
    uint32_t size = 0;
    for (; size < group->size && size < defining->export->recording->rank_count; size++)
        defining->members[size] = (uint64_t)group->members[size];
    OTF2_GlobalDefWriter_WriteGroup(defining->writer, ref, EMPTY_STRING, OTF2_GROUP_TYPE_COMM_GROUP,
                                    OTF2_PARADIGM_MPI, OTF2_GROUP_FLAG_NONE, size,
                                    defining->members);
    return ref;
}

static void put_scopes(struct defining *defining)
{
    const struct exported_archive *state = defining->state;
    for (uint32_t ref = 0; ref < state->scope_count; ref++) {
        const struct exported_scope *scope = state->scopes[ref];
        OTF2_StringRef name = put_string(defining, "Communicator %u", ref);
        OTF2_GroupRef local = put_group(defining, scope->local);
        if (scope->remote)
            OTF2_GlobalDefWriter_WriteInterComm(defining->writer, ref, name, local,
                                                put_group(defining, scope->remote),
                                                OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE);
        else
            OTF2_GlobalDefWriter_WriteComm(defining->writer, ref, name, local, OTF2_UNDEFINED_COMM,
                                           OTF2_COMM_FLAG_NONE);
    }
    for (uint32_t ref = 0; ref < state->window_count; ref++)
        OTF2_GlobalDefWriter_WriteRmaWin(defining->writer, ref,
                                         put_string(defining, "Window %u", ref),
                                         state->windows[ref]->ref, OTF2_RMA_WIN_FLAG_NONE);
}

void otf2_write_definitions(struct export *export)
{
    const struct exported_archive *state = export->state;
    struct defining defining = {export, state, OTF2_Archive_GetGlobalDefWriter(state->archive),
                                .members = calloc(export->recording->rank_count, sizeof(uint64_t))};
    export->out_of_memory |= !defining.writer || !defining.members;
    uint64_t length_ns = 0;
    for (size_t index = 0; index < export->timeline_count; index++)
        if (export->timelines[index].end_ns > length_ns)
            length_ns = export->timelines[index].end_ns;
    if (defining.writer && defining.members) {
        OTF2_GlobalDefWriter_WriteClockProperties(defining.writer, 1000000000, 0, length_ns + 1,
                                                  OTF2_UNDEFINED_TIMESTAMP);
        put_string(&defining, "%s", "");
        put_regions(&defining);
        put_system(&defining);
        put_scopes(&defining);
    }
    map_clear(&defining.numbers, free);
    free(defining.members);
}
