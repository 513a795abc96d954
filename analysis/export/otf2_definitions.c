/* Strict readers want each kind numbered from 0, and everything defined before it is used. */
#include "analysis/export/otf2.h"
#include "core/base/array.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

struct defining {
    struct export *export;
    const struct exported_archive *state;
    OTF2_GlobalDefWriter *writer;
    uint32_t string_count;
    struct map hosts;  /* their numbers, by their names' addresses */
    uint64_t *members; /* room for every rank */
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

/* Whether the host is new. Numbers start from 1. */
static bool number_host(struct defining *defining, const char *host, uint32_t *ref)
{
    uint32_t *known = map_obtain(&defining->hosts, map_word((uintptr_t)host), sizeof *known);
    bool is_new = known && !*known;
    defining->export->out_of_memory |= !known;
    if (is_new)
        *known = (uint32_t)defining->hosts.count;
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
        if (number_host(defining, host, &node))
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
        if (index == timeline->rank)
            OTF2_EvtWriter_ProgramEnd(defining->state->writers[index], NULL, timeline->end_ns,
                                      OTF2_UNDEFINED_INT64);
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

static void put_program_name(struct defining *defining)
{
    const char *command = defining->export->recording->command;
    const char *end = command + strcspn(command, " "), *name = end;
    while (name > command && name[-1] != '/')
        name--;
    put_string(defining, "%.*s", (int)(end - name), name);
}

/* Scalasca tells a call's kind by its canonical name, and knows no large-count forms. */
static void put_regions(struct defining *defining)
{
    OTF2_StringRef mpi = put_string(defining, "MPI");
    OTF2_GlobalDefWriter_WriteParadigm(defining->writer, OTF2_PARADIGM_MPI, mpi,
                                       OTF2_PARADIGM_CLASS_PROCESS);
    for (uint32_t ref = 0; ref < defining->state->function_count; ref++) {
        const struct function_info *function = recording_function(defining->export->recording, ref);
        OTF2_StringRef name = put_string(defining, "%s", function->name);
        const char *suffix = strrchr(function->name, '_');
        OTF2_StringRef canonical =
            suffix && !strcmp(suffix, "_c")
                ? put_string(defining, "%.*s", (int)(suffix - function->name), function->name)
                : name;
        OTF2_GlobalDefWriter_WriteRegion(defining->writer, ref, name, canonical, EMPTY_STRING,
                                         role_of(function), OTF2_PARADIGM_MPI,
                                         OTF2_REGION_FLAG_NONE, mpi, 0, 0);
    }
    OTF2_GlobalDefWriter_WriteRegion(defining->writer, defining->state->function_count,
                                     PROGRAM_STRING, PROGRAM_STRING, EMPTY_STRING,
                                     OTF2_REGION_ROLE_ARTIFICIAL, OTF2_PARADIGM_MEASUREMENT_SYSTEM,
                                     OTF2_REGION_FLAG_NONE, EMPTY_STRING, 0, 0);
}

OTF2_GroupRef otf2_number_group(struct export *export, const struct group *group)
{
    struct exported_archive *state = export->state;
    uint32_t *ref = map_obtain(&state->group_numbers, map_word((uintptr_t)group), sizeof *ref);
    if (ref && !*ref &&
        array_reserve(&state->groups, &state->group_capacity, state->group_count, sizeof(void *))) {
        state->groups[state->group_count++] = group;
        *ref = (uint32_t)state->group_count;
    }
    export->out_of_memory |= !ref || !*ref;
    return ref ? *ref : 0;
}

static void put_groups(struct defining *defining)
{
    for (uint32_t index = 0; index < defining->state->group_count; index++) {
        const struct group *group = defining->state->groups[index];
        uint32_t size = 0;
        for (; size < group->size && size < defining->export->recording->rank_count; size++)
            defining->members[size] = (uint64_t)group->members[size];
        OTF2_GlobalDefWriter_WriteGroup(defining->writer, index + 1, EMPTY_STRING,
                                        OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI,
                                        OTF2_GROUP_FLAG_NONE, size, defining->members);
    }
}

static void put_scopes(struct defining *defining)
{
    const struct exported_archive *state = defining->state;
    for (uint32_t ref = 0; ref < state->scope_count; ref++) {
        const struct exported_scope *scope = state->scopes[ref];
        OTF2_StringRef name = put_string(defining, "Communicator %u", ref);
        if (scope->remote)
            OTF2_GlobalDefWriter_WriteInterComm(defining->writer, ref, name, scope->local_ref,
                                                scope->remote_ref, OTF2_UNDEFINED_COMM,
                                                OTF2_COMM_FLAG_NONE);
        else
            OTF2_GlobalDefWriter_WriteComm(defining->writer, ref, name, scope->local_ref,
                                           OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE);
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
        put_program_name(&defining);
        put_regions(&defining);
        put_system(&defining);
        put_groups(&defining);
        put_scopes(&defining);
    }
    map_clear(&defining.hosts, free);
    free(defining.members);
}
