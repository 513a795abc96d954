#include "analysis/recording/demangle.h"
#include "core/base/random.h"

#include <criterion/criterion.h>
#include <string.h>

Test(demangle, names_are_those_of_the_source_without_types_or_outer_scopes)
{
    static const char *const cases[][2] = {
        {"_ZN9LAMMPS_NS9CommBrick12reverse_commEv", "CommBrick::reverse_comm"},
        {"_Z16ComputeSYMGS_refRK19SparseMatrix_STRUCTRK13Vector_STRUCTRS2_", "ComputeSYMGS_ref"},
        {"_ZN4mesh4GridIdLi3EE6refineIiEEPT_S4_.isra.0", "Grid::refine"},
        {"_ZN12_GLOBAL__N_16smoothEi.cold", "smooth"},
        {"_ZN4GridD2Ev", "Grid::~Grid"},
        {"_ZN4Grid4nameB5cxx11Ev", "Grid::name"},
        {"_ZNK4GridclEi", "Grid::operator()"},
        {"_ZNK4GridcvjEv", "Grid::operator unsigned int"},
        {"_ZN4meshlsIiEEvRT_", "mesh::operator<<"},
        {"_ZN4mesheqIiEEbT_S1_", "mesh::operator=="},
        {"_ZZNK4Grid5sweepEvENKUliE_clEi", "sweep::{lambda}"},
        {"_Z3addIiEDTplfp_fp_ET_", "add"},
        {"_Z4pickILi2EENSt9enable_ifIXltT_Li3EEvE4typeEv", "pick"},
        {"void Mesh::refine(std::vector<int>&) const", "Mesh::refine"},
        {"__solver_MOD_smooth", "solver::smooth"},
        {"solver_mp_smooth_", "solver::smooth"},
        {"_QMsolverPsmooth", "solver::smooth"},
        {"conj_grad_.constprop.0", "conj_grad"},
        {"MAIN__", "MAIN"},
        {"__pyx_pw_8petsc4py_5PETSc_3KSP_107solve", "KSP.solve"},
        {"stencil._omp_fn.0", "stencil"},
        {"memcpy@GLIBC_2.2.5", "memcpy"},
    };
    for (size_t index = 0; index < sizeof cases / sizeof *cases; index++) {
        struct function_name name = demangle(cases[index][0]);
        cr_expect_str_eq(name.brief, cases[index][1]);
    }
    struct function_name name = demangle(cases[0][0]);
    cr_expect_str_eq(name.full, "LAMMPS_NS::CommBrick::reverse_comm()");
}

Test(demangle, other_text_stays_as_it_is)
{
    static const char *const texts[] = {"",
                                        "f",
                                        "i",
                                        "_Z",
                                        "_Znonsense",
                                        "main",
                                        "time loop (outer)",
                                        "phase(2)",
                                        "step.1",
                                        "a.cold.b c",
                                        "<script>",
                                        "__MOD_",
                                        "__pyx_f_9",
                                        "halo@level2"};
    for (size_t index = 0; index < sizeof texts / sizeof *texts; index++) {
        struct function_name name = demangle(texts[index]);
        cr_expect_str_eq(name.full, texts[index]);
        cr_expect_str_eq(name.brief, texts[index]);
    }
}

Test(demangle, a_long_name_is_cut_between_characters)
{
    char text[3000] = "";
    for (size_t at = 0; at + 2 < sizeof text; at += 2)
        memcpy(text + at, "\xc3\xa9", 3);
    struct function_name name = demangle(text);
    cr_assert_str_eq(name.brief + 42, "\xc3\xa9...");
    cr_assert_str_eq(name.full + 2042, "\xc3\xa9...");
}

Test(demangle, any_brackets_give_a_name)
{
    static const char *const pieces[] = {"(",  ")", "<", ">", "{lambda",  "}",      "[",    "]",
                                         "::", " ", "f", "~", "operator", " const", "_MOD_"};
    uint64_t seed = 1;
    for (int trial = 0; trial < 20000; trial++) {
        char text[128] = "", *end = text;
        for (int count = 1 + trial % 12; count--;) {
            end = stpcpy(end, pieces[random_below(&seed, sizeof pieces / sizeof *pieces)]);
        }
        struct function_name name = demangle(text);
        if (!*name.brief || !*name.full)
            cr_assert_fail("'%s' has no name", text);
    }
}
