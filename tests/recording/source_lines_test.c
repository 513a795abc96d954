/* Lines of a small optimised program, whose stand-ins for MPI print where they return to. */
#include "analysis/recording/format.h"
#include "analysis/recording/source_lines.h"
#include "tests/replay/stage.h"

#include <stdio.h>
#include <stdlib.h>

#ifdef HAVE_LIBDW
TestSuite(source_lines, .init = scratch_enter, .fini = stage_forget);

static void write_source(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    cr_assert(file && fputs(text, file) >= 0 && !fclose(file));
}

/* Gives the return addresses of the program's three calls. */
static void build_and_run(const char *compiler, const char *other_compiler, uint64_t offsets[3])
{
    if (run("command -v %s && command -v %s", compiler, other_compiler).status)
        cr_skip_test("%s or %s is not installed", compiler, other_compiler);
    write_source("mpi.c",
                 "#include <stdio.h>\n"
                 "void MPI_Send(void) { printf(\"%p \", __builtin_return_address(0)); }\n"
                 "void MPI_Recv(void) { printf(\"%p\\t\", __builtin_return_address(0)); }\n");
    write_source("pass.c", "void MPI_Send(void), MPI_Recv(void);\n"
                           "void pass_on(int sends) {\n"
                           "    if (sends)\n"
                           "        MPI_Send();\n"
                           "    else\n"
                           "        MPI_Recv();\n"
                           "}\n");
    write_source("main.c", "void MPI_Send(void), pass_on(int);\n"
                           "int main(void) {\n"
                           "    MPI_Send();\n"
                           "    pass_on(1);\n"
                           "    pass_on(0);\n"
                           "}\n");
    char *at = (char *)run_ok("%s -g -O2 -c main.c pass.c && %s -g -O2 -no-pie -o program "
                              "mpi.c pass.o main.o && ./program",
                              compiler, other_compiler)
                   .out;
    for (size_t index = 0; index < 3; index++)
        offsets[index] = strtoull(at, &at, 16);
}

static void assert_lines(const char *compiler, const char *other_compiler)
{
    static const char *const calls[3][2] = {
        {"MPI_Send", "main.c:3"}, {"MPI_Send", "pass.c:4"}, {"MPI_Recv", "pass.c:6"}};
    uint64_t offsets[3];
    build_and_run(compiler, other_compiler, offsets);
    stage_begin(1);
    stage_call(0, 0, 1 * US, 2 * US, staged("MPI_Comm_rank", ACTION_LOCAL, PEER_NONE, 0));
    stage_end();
    struct error error;
    uint32_t module, site;
    struct recording *recording = recording_open(STAGED, &error);
    cr_assert(recording, "%s", error.text);
    cr_assert(
        !catalog_module(recording->catalog, text_of("program"), text_of(""), &module, &error));
    struct source_lines *lines = source_lines_create(recording, &error);
    for (size_t index = 0; index < 3; index++) {
        char text[64];
        struct frame frame = {module, offsets[index]};
        cr_assert(!catalog_site(recording->catalog, &frame, 1, &site, &error));
        source_lines_describe(lines, site, calls[index][0], text, sizeof text);
        cr_expect_str_eq(text, calls[index][1]);
    }
    source_lines_destroy(lines);
    recording_close(recording);
}

Test(source_lines, calls_that_clang_made_jumps_have_their_own_lines)
{
    assert_lines("clang", "clang");
}

Test(source_lines, clangs_units_are_found_among_those_of_gcc)
{
    assert_lines("clang", "gcc");
}
#endif
