/* Building for compiler wrappers, interfaces and processors that this machine may not have. */
#include "tests/support/run.h"

#define FLAGS SRCDIR "/m4/mpi-flags.sh $PWD/paths no"
#define PROGRAMS SRCDIR "/tests/install/programs"
#define CONFIGURED(name) " $(sed -n 's/^" name " = //p' " BUILDDIR "/Makefile) "

TestSuite(configure, .init = scratch_enter, .fini = scratch_leave);

Test(configure, a_wrapper_may_spell_its_flags_in_any_usual_way)
{
    static const char *const lines[] = {
        "gcc -I/m/include -L/m/lib -Wl,-rpath -Wl,/m/lib -lmpi",
        ("gcc -I\"/m/include\" -L\"/m/lib\" -Xlinker --enable-new-dtags -Xlinker -rpath -Xlinker "
         "\"/m/lib\" -lmpi"),
        "cc -O2 -I /m/include -L /m/lib -Wl,-z,relro,-rpath=/m/lib -l mpi",
        "cc -isystem /m/include -L/m/lib -lmpi",
    };
    for (size_t index = 0; index < sizeof lines / sizeof *lines; index++)
        cr_assert_str_eq(run_ok("echo '%s' | " FLAGS, lines[index]).out,
                         "-isystem /m/include\n"
                         "-L/m/lib -Wl,-rpath,/m/lib -lmpi -Wl,--enable-new-dtags\n");
}

Test(configure, a_wrappers_paths_may_hold_blanks_and_are_never_run)
{
    run_ok("m='an mpi $(touch ran)'; mkdir \"$m\" && echo 'int f(void);' >\"$m/mpi.h\" && "
           "echo 'int f(void) { return 7; }' | %s -shared -fPIC -xc - -o \"$m/libmpi.so\" && "
           "printf 'gcc -I\"%%s\" -L\"%%s\" -Xlinker -rpath -Xlinker \"%%s\" -lmpi' "
           "\"$PWD/$m\" \"$PWD/$m\" \"$PWD/$m\" | " FLAGS " >flags && "
           "printf '#include <mpi.h>\\nint main(void) { return f(); }' >main.c && "
           "%s main.c $(cat flags) && rm -r paths",
           TEST_CC, TEST_CC);
    cr_assert_eq(run("./a.out").status, 7);
    run_ok("test ! -e ran");
}

Test(configure, the_monitor_compiles_for_the_standard_abi)
{
    if (strcmp(MPI_INTERFACE, "mpich") != 0)
        cr_skip_test("the mock is made from MPICH's header");
    run_ok(
        "cp " PROGRAMS "/abi_mpi.h mpi.h && g=" SRCDIR "/monitor/generate && "
        "cc=\"%s -D_GNU_SOURCE -isystem . -I" SRCDIR
        " -I" BUILDDIR CONFIGURED("MPI_CPPFLAGS") CONFIGURED("PAPI_CFLAGS") CONFIGURED(
            "ZSTD_CFLAGS") "\" && "
                           "echo '#include <mpi.h>' | $cc -E -w -D'__attribute__(x)=' - >mpi.i && "
                           "awk -f $g/parse.awk -f $g/body.awk -f $g/passage.awk "
                           "-f $g/binding.awk -f $g/fortran.awk $g/roles.txt "
                           "mpi.i >fortran.c && "
                           "cd " SRCDIR " && $cc -Werror -fsyntax-only $OLDPWD/fortran.c " BUILDDIR
                           "/generated/any.c monitor/*/*.c perturb/strategies/*.c",
        TEST_CC);
    cr_assert_eq(run("grep mpi_send_ fortran.c").status, 1);
}

Test(configure, on_power_an_exported_name_keeps_its_callers_site)
{
    if (run("command -v powerpc64le-linux-gnu-gcc && command -v qemu-ppc64le-static").status)
        cr_skip_test("it takes gcc-powerpc64le-linux-gnu and qemu-user-static");
    run_ok("cc='powerpc64le-linux-gnu-gcc -O2 -I" SRCDIR " " PROGRAMS "/jump.c' && "
           "$cc -DLIBRARY -shared -fPIC -o libjump.so && $cc -DCALLER ./libjump.so -o shared && "
           "$cc -DLIBRARY -DCALLER -o together && "
           "export QEMU_LD_PREFIX=$(dirname $(powerpc64le-linux-gnu-gcc "
           "-print-file-name=libc.so.6))/.. && "
           "qemu-ppc64le-static ./shared && qemu-ppc64le-static ./together");
}
