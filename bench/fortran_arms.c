#include "bench/fortran_arms.h"

#include "core/base/linkage.h"
#include "core/base/loaded.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

/* What bindings.F90 calls. */
static const enum function called[] = {FUNCTION_Send, FUNCTION_Recv, FUNCTION_Isend, FUNCTION_Irecv,
                                       FUNCTION_Waitall};

struct search {
    struct fortran_arms *arms;
    void *module;
    bool *is_whole;
};

static void add_link(const struct search *search, const struct reference *reference, void *bare,
                     void *floor)
{
    struct fortran_arms *arms = search->arms;
    if (!bare || arms->link_count == FORTRAN_MAX_LINKS || !linkage_unseal(reference))
        *search->is_whole = false;
    else
        arms->links[arms->link_count++] =
            (struct fortran_link){reference->slot, {[ARM_BARE] = bare, [ARM_FLOOR] = floor}};
}

/* The module's own libraries are MPI's, and no tool is among them. */
static const void *note_fortran_call(const struct reference *reference, const void *context)
{
    const struct search *search = context;
    void *own = loaded_symbol(search->module, reference->name, NULL);
    if (!strncasecmp(reference->name, "mpi_", strlen("mpi_")))
        add_link(search, reference, own, own);
    return reference->target;
}

static const void *note_c_call(const struct reference *reference, const void *context)
{
    const struct search *search = context;
    const char *name = reference->name + (*reference->name == 'P');
    for (size_t index = 0; index < sizeof called / sizeof *called; index++)
        if (!strcmp(name, api_function_names[called[index]]))
            add_link(search, reference, api_address(&search->arms->all[ARM_BARE], called[index]),
                     api_address(&search->arms->all[ARM_FLOOR], called[index]));
    return reference->target;
}

static bool holds_bare_target(const struct fortran_arms *arms, size_t link_count,
                              const struct object *object)
{
    for (size_t index = 0; index < link_count; index++)
        if (linkage_holds(object, arms->links[index].targets[ARM_BARE]))
            return true;
    return false;
}

static bool find_links(struct fortran_arms *arms, void *module, const void *routine)
{
    struct object *objects = linkage_list();
    bool is_whole = objects != NULL;
    struct search search = {arms, module, &is_whole};
    for (const struct object *object = objects; is_whole && object->path; object++)
        if (linkage_holds(object, routine))
            linkage_rebind(object, note_fortran_call, &search);
    size_t fortran_count = arms->link_count;
    for (const struct object *object = objects; is_whole && object->path; object++)
        if (holds_bare_target(arms, fortran_count, object))
            linkage_rebind(object, note_c_call, &search);
    free(objects);
    return is_whole && fortran_count;
}

/* It lies beside the floor. Global, so that a tool's Fortran wrappers find what they call. */
static void *load_module(const struct session *session)
{
    const char *floor = document_text(session->plan, "floor");
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*slibmpitare-fortran.so", (int)(basename(floor) - floor), floor);
    return dlopen(path, RTLD_NOW | RTLD_GLOBAL);
}

void *fortran_arms_open(struct fortran_arms *arms, const struct session *session,
                        const char *symbol)
{
    *arms = (struct fortran_arms){.all = session->arms, .chosen = &session->arms[ARM_MONITORED]};
    void *module = load_module(session), *routine = loaded_symbol(module, symbol, NULL);
    /* Beside a static or another MPI, the module brings one of its own that never started. */
    bool shares_mpi = loaded_symbol(module, "PMPI_Send", NULL) == (void *)arms->all[ARM_BARE].Send;
    return routine && shares_mpi && find_links(arms, module, routine) ? routine : NULL;
}

void fortran_arms_choose(struct fortran_arms *arms, const struct api *api)
{
    for (struct fortran_link *link = arms->links; link < arms->links + arms->link_count; link++) {
        /* Read each time, since the loader may bind a name only at its first call. */
        if (arms->chosen == &arms->all[ARM_MONITORED])
            link->targets[ARM_MONITORED] = *link->slot;
        *link->slot = link->targets[api - arms->all];
    }
    arms->chosen = api;
}
