/* Another tool's file may name functions that the MPI of this build lacks, or there is no MPI. */
#include "analysis/foreign/foreign.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

static uint32_t class_of(const char *name)
{
    /* The first that matches counts. */
    static const struct {
        const char *pattern;
        uint32_t function_class;
    } classes[] = {
        {"@(Op|Type|Info|Group|Status)_*", CLASS_OTHER},
        {"Reduce_local*", CLASS_OTHER},
        {"File_*", CLASS_IO},
        {"Win_*", CLASS_RMA},
        {"?(R)@(put|get|accumulate|get_accumulate|fetch_and_op|compare_and_swap)?(_c)", CLASS_RMA},
        {"@(Comm|Intercomm|Cart|Graph|Dist_graph)_*", CLASS_COMM},
        {"@(Wait|Test)?(all|any|some)", CLASS_WAIT},
        {"*@(barrier|bcast|gather|scatter|alltoall|reduce|scan)*", CLASS_COLLECTIVE},
        {"*@(send|recv|probe|start)*", CLASS_P2P},
    };
    for (size_t index = 0; index < sizeof classes / sizeof *classes; index++)
        if (!fnmatch(classes[index].pattern, name, FNM_CASEFOLD | FNM_EXTMATCH))
            return classes[index].function_class;
    return CLASS_OTHER;
}

int foreign_function(struct recording *recording, const char *name, enum mpi_role *role,
                     uint32_t *number, struct error *error)
{
    char plain[64] = "MPI_";
    size_t length = strcspn(name, "( "), prefix = strlen(plain);
    while (length && name[length - 1] == '_')
        length--;
    /* A user's own mpi_setup() is no call of MPI's; Fortran's names end in an underscore. */
    bool is_mpi =
        !strncmp(name, plain, prefix) || (!strncmp(name, "mpi_", prefix) && name[length] == '_');
    *role = ROLE_NOT_MPI;
    if (!is_mpi || length <= prefix || length >= sizeof plain)
        return 0;
    for (size_t at = prefix; at < length; at++)
        plain[at] = (char)(at == prefix ? toupper : tolower)((unsigned char)name[at]);
    *role = !strcmp(plain, "MPI_Init") || !strcmp(plain, "MPI_Init_thread") ? ROLE_INIT
            : !strcmp(plain, "MPI_Finalize")                                ? ROLE_FINALIZE
                                                                            : ROLE_CALL;
    return catalog_function(recording->catalog, text_of(plain), class_of(plain + prefix), number,
                            error);
}
