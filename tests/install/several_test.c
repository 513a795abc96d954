/* Other libraries of this build's interface, and a mock of another interface in the same prefix. */
#include "tests/monitor/subject.h"

#define LOADER TEST_BIN "/loader "
#define MODULES TEST_BIN "/.libs/"
#define CASES SRCDIR "/tests/cases/programs/"
#define MAKE "MAKEFLAGS= make -s -C " BUILDDIR " DESTDIR=$PWD/stage "
#define OUR_MPI "$(ldd " SUBJECT " | awk '$1 == \"" MPI_LIBRARY "\" { print $3 }')"
#define ON_TWO_RANKS LAUNCH "bin/mpitare record --force -o out -- "

static void enter(void)
{
    scratch_enter();
    if (strcmp(MPI_INTERFACE, "mpich") != 0)
        cr_skip_test("the mocks are relatives and strangers to MPICH");
}

TestSuite(several, .init = enter, .fini = scratch_leave);

/* An older relative: our MPI under another name, and without one function. Lengths stay. */
static void make_older_relative(void)
{
    run_ok("export LC_ALL=C; ours=" MPI_LIBRARY "; theirs=libmpj${ours#libmpi}; "
           "sed \"s/$ours/$theirs/g; s/MPI_Ibsend\\x00/MPI_Absent\\x00/g\" " OUR_MPI " >$theirs && "
           "sed \"s/$ours/$theirs/g\" " MODULES "newer.so >newer.so");
}

Test(several, a_relative_that_is_loaded_late_is_recorded_and_gains_no_function)
{
    make_older_relative();
    cr_assert_str_eq(run_ok(LAUNCH LOADER MODULES "newer.so | uniq | cut -d, -f1").out, "bound\n");
    for (const char *const *monitor =
             (const char *[]){"trace", "preload:" MODULES "barrier_tool.so", NULL};
         *monitor; monitor++) {
        struct run result =
            run_ok("rm -rf out; LD_LIBRARY_PATH=$PWD " RECORD LOADER "./newer.so", 2, *monitor);
        cr_assert_str_eq(result.out, "unbound, not found\nunbound, not found\n");
        cr_assert_str_empty(result.err, "%s", result.err);
        expect_rows(2, ROWS(INIT_AND_FINALIZE, {EACH, "Barrier", 1, 0}));
    }
}

Test(several, a_build_for_mpi_3_says_that_it_would_miss_large_count_calls)
{
    if (run("grep -q MPI_Send_c/ " BUILDDIR "/build.json").status)
        cr_skip_test("it takes MPI 4");
    run_ok("mkdir .libs && cp " MPITARE " " BUILDDIR "/config.status " BUILDDIR "/build.json . && "
           "LC_ALL=C sed -z '0,/MPI_Send_c$/s//MPI_Absent/' " BUILDDIR
           "/.libs/libmpitare-preload.so >.libs/libmpitare-preload-mpich.so");
    assert_contains(
        run_ok(LAUNCH "./mpitare record --force -o late -- " LOADER MODULES "newer.so").err,
        "newer.so may call MPI 4's functions");
    cr_assert_str_empty(run_ok(LAUNCH "./mpitare record -o out -- " SUBJECT " 100").err);
}

Test(several, a_program_that_links_the_monitor_is_recorded_once_under_record)
{
    for (const char *const *way = (const char *[]){"shared", "static", NULL}; *way; way++) {
        run_ok(RECORD_SUBJECT "_%s 100", "trace", *way);
        expect_rounds(100);
    }
}

Test(several, the_preloaded_monitor_needs_no_mpi_and_offers_no_way_to_mistake_it_for_one)
{
    const char *library = BUILDDIR "/.libs/libmpitare-preload.so";
    cr_assert_str_empty(run("readelf -d %s | grep NEEDED | grep mpi", library).out);
    cr_assert_str_empty(
        run("nm -D %s | grep -E ' T MPI_(Initialized|Get_.*version)$'", library).out);
    run_ok("LD_BIND_NOW=1 " MPITARE " record -o out -- true");
}

/* ./stranger, and the same as a module, use a library that looks like Open MPI's. */
static void make_strangers(void)
{
    run_ok("cc='%s -fPIC -Dimaginary_world=ompi_mpi_comm_world' && "
           "$cc -shared " CASES "other_mpi.c -o libmpi.so.40 && "
           "$cc " CASES "stranger.c $PWD/libmpi.so.40 -o stranger && "
           "$cc -shared " CASES "stranger.c $PWD/libmpi.so.40 -o stranger.so",
           TEST_CC);
}

Test(several, a_stranger_that_is_loaded_late_runs_on_unrecorded)
{
    make_strangers();
    struct run result = run_ok(MPITARE " record -o out -- " LOADER "./stranger.so");
    assert_contains(result.err, "uses Imaginary MPI 9.9");
    assert_contains(result.err, "built for " MPI_DESCRIPTION);
}

/* The links bin and builds lead into the prefix. */
static void install_beside_a_mock(void)
{
    run_ok(MAKE
           "install && ln -s $(dirname $(find stage -type f -name mpitare -executable)) bin && "
           "ln -s $(dirname $(find stage -name default)) builds && mkdir builds/openmpi");
    run_ok("cd builds/openmpi && %s -D_GNU_SOURCE -shared -fPIC " SRCDIR
           "/tests/install/programs/other_monitor.c -o libmpitare-preload-openmpi.so -ldl && "
           "cp ../mpich/mpitare-* . && "
           "sed 's/: \"mpich\"/: \"openmpi\"/; s/" MPI_DESCRIPTION "/Imaginary MPI/; "
           "s|\"launcher\".*|\"launcher\": \"true\",|; s|MPI_Send/|MPI_Imagine/|' "
           "../mpich/build.json >build.json",
           TEST_CC);
    make_strangers();
}

static void expect_each_to_find_its_monitor(void)
{
    cr_assert_str_eq(run_ok("bin/mpitare record --force -o out -- ./stranger").out,
                     "the other monitor, called from stranger\n");
    cr_assert_str_eq(run_ok("bin/mpitare record --force -o out -- sh -c ./stranger").out,
                     "the other monitor, called from stranger\n");
    struct run late = run_ok("bin/mpitare record --force -o out -- " LOADER "./stranger.so");
    cr_assert_str_eq(late.out, "the other monitor, called from stranger.so\n");
    cr_assert(!strstr(late.err, "Imaginary"), "%s", late.err);

    cr_assert(!strstr(run_ok(ON_TWO_RANKS SUBJECT " 100").out, "other"));
    expect_rounds(100);
    cr_assert(!strstr(run_ok(ON_TWO_RANKS "sh -c '" SUBJECT " 200'").out, "other"));
    expect_rounds(200);
    run_ok(ON_TWO_RANKS LOADER MODULES "newer.so");
    expect_rows(2, ROWS(INIT_AND_FINALIZE, {EACH, "Barrier", 1, 0}));
}

/* The default decides which monitor comes first, and so which must withdraw. */
Test(several, record_chooses_by_what_the_program_loads_and_whenever_it_does)
{
    install_beside_a_mock();
    expect_each_to_find_its_monitor();
    run_ok("ln -sfn openmpi builds/default");
    expect_each_to_find_its_monitor();
    run_ok("bin/mpitare record -m trace:only=MPI_Imagine -o other -- ./stranger");
    cr_assert_eq(run("bin/mpitare record -m trace:only=MPI_Dream -o other -- true").status, 2);
}

static void expect_bench_to_use(const char *start, const char *settings, const char *options)
{
    const char *line =
        run_ok("%s bin/mpitare bench --dry-run %s >lines && sed 1q lines", settings, options).out;
    bool is_mock = !strcmp(start, "true");
    cr_assert(!strncmp(line, start, strlen(start)), "%s", line);
    assert_contains(line, is_mock ? "/openmpi/mpitare-driver" : "/mpich/mpitare-driver");
}

Test(several, bench_chooses_by_the_tool_the_user_and_the_launcher)
{
    install_beside_a_mock();
    expect_bench_to_use(DEFAULT_MPIEXEC, "", "");
    expect_bench_to_use("true", "MPITARE_MPI=openmpi", "");
    expect_bench_to_use("true", "", "--mpiexec true");
    expect_bench_to_use("true", "", "-m preload:./stranger.so");
    expect_bench_to_use(DEFAULT_MPIEXEC, "MPITARE_MPI=openmpi", "-m preload:" MODULES "newer.so");
    assert_contains(run("MPITARE_MPI=lam bin/mpitare bench --dry-run").err,
                    "choose from mpich, openmpi");

    /* The mock's launcher starts nothing, which validate can only report. */
    assert_contains(run("bin/mpitare validate -- ./stranger").err, "./stranger, bare: ");
    run_ok("bin/mpitare validate --launches 1 --time 0.01 -- " SUBJECT " 100");
}

Test(several, bench_measures_the_relative_that_the_launcher_belongs_to)
{
    run_ok("mkdir -p their/bin their/lib && ln -s libmpi.so.12 their/lib/libmpi.so && "
           "LC_ALL=C sed 's/MPICH Version:/OTHER Version:/' " OUR_MPI " >their/lib/libmpi.so.12 && "
           "printf '#!/bin/sh\\nexec %s \"$@\"' >their/bin/mpiexec && chmod +x their/bin/mpiexec",
           DEFAULT_MPIEXEC);
    run_ok(MPITARE
           " bench --mpiexec their/bin/mpiexec -m null --ops probe --launches 1 --time 0.2 -o out");
    assert_contains(run_ok(MPITARE " compare --format json out").out, "OTHER Version");
    assert_contains(run_ok("MPITARE_MPI=their/lib/libmpi.so " MPITARE " bench --dry-run").out,
                    "/their/bin/mpiexec -n 2");
}

Test(several, the_first_build_keeps_the_old_places_and_the_version_lists_all)
{
    install_beside_a_mock();
    cr_assert_str_eq(run_ok("bin/mpitare --version").out,
                     PACKAGE_STRING "\n  mpich    built with " MPI_DESCRIPTION
                                    "; launcher " DEFAULT_MPIEXEC " (default)\n"
                                    "  openmpi  built with Imaginary MPI; launcher true\n");
    run_ok("cd builds && test -f ../libmpitare-monitor.so -a -f ../libmpitare-monitor.so.0 -a "
           "-f libmpitare-driver.a -a -f libmpitare-gauge.so");
    run_ok("test -x $(find stage -type l -name mpitare-workload)");

    run_ok("ln -sfn openmpi builds/default && " MAKE "install-exec");
    cr_assert_str_eq(run_ok("readlink builds/default").out, "openmpi\n");
    run_ok("ln -sfn mpich builds/default && " MAKE "uninstall");
    cr_assert_str_eq(run_ok("readlink builds/default").out, "openmpi\n");
    run_ok("rm -r builds/openmpi && " MAKE "uninstall");
    cr_assert_str_empty(run_ok("find stage ! -type d").out);
}
