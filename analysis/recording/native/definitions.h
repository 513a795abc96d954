/* What a stream has defined so far: its functions, scopes and signatures. */
#ifndef MPITARE_ANALYSIS_RECORDING_NATIVE_DEFINITIONS_H
#define MPITARE_ANALYSIS_RECORDING_NATIVE_DEFINITIONS_H

#include "analysis/recording/native/native.h"

struct signature {
    struct operation operation;
    bool defined;
};

struct definitions {
    struct signature *signatures;
    size_t signature_capacity;
    struct recording *recording;
    const struct process *process;
    uint32_t *functions; /* the catalog's numbers, plus 1 */
    size_t function_capacity;
    struct scope *scopes;
    size_t scope_capacity;

    /* The scope whose members are arriving. */
    struct scope_record scope;
    struct run_list {
        struct member_run *runs;
        size_t count, capacity;
        uint64_t member_count;
    } lists[MEMBERS_SOURCES + 1];
};

/* Takes any typed record, and ignores those that define nothing. Errors name no place. */
int definitions_add(struct definitions *definitions, const struct record *record,
                    struct error *error);
void definitions_clear(struct definitions *definitions);

int definitions_function(const struct definitions *definitions, uint64_t number, uint32_t *function,
                         struct error *error);
int definitions_site(const struct definitions *definitions, const struct call_stack *stack,
                     uint32_t *site, struct error *error);

#endif
