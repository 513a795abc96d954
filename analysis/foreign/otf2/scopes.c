/* Communicators, as the replay wants them. */
#include "analysis/foreign/otf2/archive.h"

#include <stdlib.h>

static const struct group *catalog_members(struct archive *archive, const uint64_t *members,
                                           size_t count, struct error *error)
{
    struct member_run *runs = calloc(count + 1, sizeof *runs);
    if (!runs) {
        error_format(error, "out of memory");
        return NULL;
    }
    size_t run_count = 0;
    for (size_t index = 0; index < count; index++) {
        if (!index || members[index] != members[index - 1] + 1)
            runs[run_count++] =
                (struct member_run){members[index] < RECORDING_MAX_RANKS ? (int64_t)members[index]
                                                                         : RECORDING_MAX_RANKS,
                                    1, 0};
        runs[run_count - 1].count++;
    }
    const struct group *group = catalog_group(archive->recording->catalog, runs, run_count,
                                              archive->recording->rank_count, error);
    free(runs);
    return group;
}

static int resolve(struct archive *archive, struct communicator *communicator, struct error *error)
{
    for (size_t side = 0; side < 2; side++) {
        const struct members *group =
            map_get(&archive->groups, key_of(communicator->group_refs[side]));
        communicator->is_self |= group && group->type == OTF2_GROUP_TYPE_COMM_SELF;
        communicator->world_ranks |= group && group->world_ranks;
        if (group && group->count && group->type == OTF2_GROUP_TYPE_COMM_GROUP &&
            !(communicator->groups[side] =
                  catalog_members(archive, group->members, group->count, error)))
            return -1;
    }
    communicator->resolved = true;
    return 0;
}

int archive_scope(struct archive *archive, OTF2_CommRef ref, uint32_t rank, struct scope *scope,
                  bool *world_ranks, struct error *error)
{
    struct communicator *communicator = map_get(&archive->communicators, key_of(ref));
    *scope = (struct scope){.identity = ref + 1ULL};
    if (!communicator)
        return 0;
    if (!communicator->resolved && resolve(archive, communicator, error))
        return -1;
    *world_ranks = communicator->world_ranks;
    if (communicator->is_self) {
        scope->identity |= (rank + 1ULL) << 33;
        return (scope->local = catalog_members(archive, &(uint64_t){rank}, 1, error)) ? 0 : -1;
    }
    for (size_t side = 0; side < 2; side++) {
        const struct group *group = communicator->groups[side];
        uint32_t place = group ? group_place(group, rank) : 0;
        if (group && place < group->size)
            *scope =
                (struct scope){scope->identity, group, communicator->groups[!side], .rank = place};
    }
    return 0;
}
