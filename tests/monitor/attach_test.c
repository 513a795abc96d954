#include "tests/monitor/subject.h"

#define LIBRARY BUILDDIR "/.libs/libmpitare-preload.so"

TestSuite(attach, .init = scratch_enter, .fini = scratch_leave);

Test(attach, to_a_child_that_was_forked_before_mpi_started)
{
    run_ok(RECORD_SUBJECT " 200 child", "trace");
    expect_rounds(200);
}

Test(attach, by_linking_the_shared_library)
{
    run_ok("MPITARE_OUTPUT=out " LAUNCH SUBJECT "_shared 200");
    expect_rounds(200);
    expect_messages(400, true);
}

Test(attach, by_linking_the_static_library)
{
    cr_assert_neq(run("readelf -d " SUBJECT "_static | grep libmpitare").status, 0);
    run_ok("MPITARE_OUTPUT=out MPITARE_MONITOR=profile " LAUNCH SUBJECT "_static 200");
    expect_rounds(200);
}

Test(attach, a_linked_monitor_never_overwrites_and_never_stops_the_program)
{
    const char *answer = run_ok("MPITARE_OUTPUT=out " LAUNCH SUBJECT "_shared 100").out;
    struct run again = run_ok("MPITARE_OUTPUT=out " LAUNCH SUBJECT "_shared 300");
    cr_assert_eq(count_warnings(again.err), 1, "%s", again.err);
    assert_contains(again.err, "is not overwritten");
    expect_rounds(100);

    struct run mistyped = run_ok("MPITARE_MONITOR=tracer " LAUNCH SUBJECT "_shared 100");
    cr_assert_str_eq(mistyped.out, answer);
    assert_contains(mistyped.err, "no monitor is called 'tracer'");
}

Test(attach, the_library_exports_only_mpi_names_and_hooks_and_no_profiling_ones)
{
    const char *names =
        run_ok("nm -D --defined-only " LIBRARY " | cut -d' ' -f3 >names;"
               "grep -cx -e MPI_Send -e mpi_send_ -e mpi_barrier_f08_ names;"
               "grep -vE '^(MPI_[A-Z]|mpi_.*_$|__cyg_profile_|SCOREP_User_|scorep_)' names; true")
            .out;
    cr_assert_str_eq(names, "3\n");
}

Test(attach, every_function_of_this_mpi_is_wrapped_but_the_documented_ones)
{
    const char *missing =
        run_ok("export LC_ALL=C; nm -D --defined-only " LIBRARY " | cut -d' ' -f3 | sort >ours;"
               "grep -oE 'PMPI_[A-Z][a-z][A-Za-z0-9_]* *\\(' " BUILDDIR "/generated/mpi.i |"
               "sed 's/^P//; s/ *($//' | sort -u >all; test $(wc -l <all) -gt 300 || echo too few;"
               "comm -23 all ours | grep -vE '_(c|f|f08)2(c|f|f08)$|_(to|from)int$|Aint_|Abi_' |"
               "grep -vE '_(Wtime|Wtick|Initialized|Finalized|Get_(library_)?version)$'; true")
            .out;
    cr_assert_str_empty(missing, "%s", missing);
}

Test(attach, record_refuses_bad_input_and_leaves_no_folder)
{
    static const struct {
        const char *arguments;
        int status;
        const char *message;
    } cases[] = {
        {"-m tracer -o out -- true", 2, "choose from none, null"},
        {"-m trace:only=MPI_Sned -o out -- true", 2, "'MPI_Sned' is neither"},
        {"-m preload:./absent.so -o out -- true", 2, "No such file"},
        {"-m preload:libabsent.so -o out -- true", 2, "does not find it"},
        {"-m preload:" SRCDIR "/LICENSE -o out -- true", 2, "not a shared library"},
        {"-m wrap:absent_exec -o out -- true", 2, "not on PATH"},
        {"-m 'wrap:env $(touch out)' -o out -- true", 2, "not a plain command"},
        {"-o out -- ./absent", 3, "cannot run './absent'"},
        {"-o absent/out -- true", 2, "cannot record into the folder 'absent/out'"},
        {"-o out", 2, "name the program"},
        {"-- true", 2, "name the folder"},
    };
    for (size_t index = 0; index < sizeof cases / sizeof *cases; index++) {
        struct run result = run(MPITARE " record %s", cases[index].arguments);
        cr_assert_eq(result.status, cases[index].status, "%s", cases[index].arguments);
        assert_contains(result.err, cases[index].message);
        cr_assert_str_empty(run_ok("ls").out);
    }
}

Test(attach, a_recording_is_replaced_only_by_force_and_other_files_never)
{
    run_ok(RECORD_SUBJECT " 100 && echo precious >out/notes", "trace");
    struct run refused = run(LAUNCH MPITARE " record -o out -- " SUBJECT " 200");
    cr_assert_eq(refused.status, 2);
    assert_contains(refused.err, "--force");
    expect_rounds(100);
    run_ok(RECORD_SUBJECT " 200", "trace");
    expect_rounds(200);
    cr_assert_str_eq(run_ok("cat out/notes").out, "precious\n");
}

Test(attach, record_has_the_programs_status_and_leaves_its_options_alone)
{
    struct run result = run(MPITARE " record -o out sh -c 'echo \"$0\"; exit 7' --force");
    cr_assert_eq(result.status, 7);
    cr_assert_str_eq(result.out, "--force\n");
}
