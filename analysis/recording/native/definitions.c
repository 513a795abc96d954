#include "analysis/recording/native/definitions.h"

#include "core/base/array.h"

#include <inttypes.h>
#include <stdlib.h>

int definitions_function(const struct definitions *definitions, uint64_t number, uint32_t *function,
                         struct error *error)
{
    if (number >= definitions->function_capacity || !definitions->functions[number])
        return error_set(error, "damaged: function %" PRIu64 " was never defined", number);
    *function = definitions->functions[number] - 1;
    return 0;
}

struct frame process_locate(const struct process *process, uint64_t address)
{
    for (size_t index = process->mapping_count; index--;) {
        const struct mapping *mapping = &process->mappings[index];
        if (address >= mapping->start && address < mapping->end)
            return (struct frame){mapping->module, address - mapping->bias};
    }
    return (struct frame){0, address};
}

int definitions_site(const struct definitions *definitions, const struct call_stack *stack,
                     uint32_t *site, struct error *error)
{
    struct frame frames[STACK_MAX_FRAMES];
    for (size_t index = 0; index < stack->depth; index++)
        frames[index] = process_locate(definitions->process, stack->frames[index]);
    return catalog_site(definitions->recording->catalog, frames, stack->depth, site, error);
}

static int add_function(struct definitions *definitions, const struct function_record *record,
                        struct error *error)
{
    uint32_t number;
    if (!array_reserve(&definitions->functions, &definitions->function_capacity, record->number,
                       sizeof number))
        return error_set(error, "out of memory");
    if (catalog_function(definitions->recording->catalog, record->name,
                         (uint32_t)record->function_class, &number, error))
        return -1;
    definitions->functions[record->number] = number + 1;
    return 0;
}

static int add_scope(struct definitions *definitions, const struct scope_record *record,
                     struct error *error)
{
    if (!array_reserve(&definitions->scopes, &definitions->scope_capacity, record->slot,
                       sizeof *definitions->scopes))
        return error_set(error, "out of memory");
    definitions->scope = *record;
    definitions->scopes[record->slot] =
        (struct scope){.identity = record->identity, .rank = (uint32_t)record->rank};
    for (size_t list = 0; list <= MEMBERS_SOURCES; list++)
        definitions->lists[list].member_count = definitions->lists[list].count = 0;
    return 0;
}

static int add_members(struct definitions *definitions, const struct members_record *record,
                       struct error *error)
{
    const struct scope_record *owner = &definitions->scope;
    const uint64_t counts[] = {owner->local_count, owner->remote_count, owner->source_count};
    struct run_list *list = &definitions->lists[record->list];
    size_t former_count = list->count;
    for (size_t index = 0; index < record->run_count; index++) {
        if (!record->runs[index].count)
            continue;
        if (!array_reserve(&list->runs, &list->capacity, list->count, sizeof *list->runs))
            return error_set(error, "out of memory");
        list->runs[list->count++] = record->runs[index];
        list->member_count += record->runs[index].count;
    }
    if (list->member_count > counts[record->list])
        return error_set(error, "damaged: a communicator has more members than it declared");
    if (list->count == former_count || list->member_count < counts[record->list])
        return 0;
    struct scope *scope = &definitions->scopes[owner->slot];
    const struct group **groups[] = {&scope->local, &scope->remote, &scope->sources};
    bool in_scope = record->list == MEMBERS_SOURCES;
    *groups[record->list] =
        catalog_group(definitions->recording->catalog, list->runs, list->count,
                      in_scope ? owner->local_count : definitions->recording->rank_count, error);
    return *groups[record->list] ? 0 : -1;
}

static int add_signature(struct definitions *definitions, const struct signature_record *record,
                         struct error *error)
{
    struct operation operation = {.action = (uint32_t)record->action,
                                  .flags = (uint32_t)record->flags,
                                  .peer = (int32_t)record->peer,
                                  .tag = (int32_t)record->tag,
                                  .position = (uint32_t)record->position,
                                  .bytes = record->bytes,
                                  .handle = record->handle};
    if (record->scope && record->scope < definitions->scope_capacity)
        operation.scope = definitions->scopes[record->scope];
    operation.partner = scope_world_rank(&operation.scope, operation.peer);
    if (definitions_function(definitions, record->function, &operation.function, error) ||
        definitions_site(definitions, &record->stack, &operation.site, error))
        return -1;
    if (!array_reserve(&definitions->signatures, &definitions->signature_capacity, record->slot,
                       sizeof *definitions->signatures))
        return error_set(error, "out of memory");
    definitions->signatures[record->slot] = (struct signature){operation, true};
    return 0;
}

int definitions_add(struct definitions *definitions, const struct record *record,
                    struct error *error)
{
    switch (record->type) {
    case RECORD_FUNCTION:
        return add_function(definitions, &record->function, error);
    case RECORD_SCOPE:
        return add_scope(definitions, &record->scope, error);
    case RECORD_MEMBERS:
        return add_members(definitions, &record->members, error);
    case RECORD_SIGNATURE:
        return add_signature(definitions, &record->signature, error);
    default:
        return 0;
    }
}

void definitions_clear(struct definitions *definitions)
{
    free(definitions->signatures);
    free(definitions->functions);
    free(definitions->scopes);
    for (size_t list = 0; list <= MEMBERS_SOURCES; list++)
        free(definitions->lists[list].runs);
}
