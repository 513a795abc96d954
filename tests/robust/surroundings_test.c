/* Launches from odd folders, in another locale, and two at once. */
#include "core/base/spec.h"
#include "core/files/document.h"
#include "tests/monitor/subject.h"

#include <limits.h>
#include <locale.h>
#include <stdlib.h>
#include <unistd.h>

#define STORED SRCDIR "/tests/stored/1"

TestSuite(surroundings, .init = scratch_enter, .fini = scratch_leave);

/* As much of a build tree as `record` needs. */
static void copy_build_to(const char *folder)
{
    run_ok("mkdir -p %s/.libs && cp " MPITARE " " BUILDDIR "/config.status " BUILDDIR
           "/build.json %s && cp " BUILDDIR "/.libs/libmpitare-preload*.so %s/.libs",
           folder, folder, folder);
}

Test(surroundings, mpitare_may_lie_in_a_folder_with_blanks_and_quotes)
{
    copy_build_to("\"it's \\\"a\\\" b\"");
    run_ok(LAUNCH "it*/mpitare record -o \"o u't\" -- " SUBJECT " 100 && mv o\\ * out");
    expect_rounds(100);
}

Test(surroundings, a_folder_that_the_loader_would_split_is_refused)
{
    copy_build_to("a:b");
    struct run result = run("a:b/mpitare record -o out -- true");
    cr_assert_eq(result.status, 2);
    assert_contains(result.err, "would split its path at the ':'");
}

Test(surroundings, a_launcher_that_expands_to_nothing_is_refused)
{
    struct run result = run(MPITARE " bench --dry-run --mpiexec '$ABSENT{ranks}'");
    cr_assert_eq(result.status, 3);
    assert_contains(result.err, "is empty");
}

Test(surroundings, a_second_bench_stays_out_of_a_folder_that_is_being_written)
{
    struct run result = run("mkdir out; flock out " MPITARE " bench --force -o out; s=$?;"
                            "ls out; exit $s");
    cr_assert_eq(result.status, 2);
    assert_contains(result.err, "another 'mpitare bench' is writing");
    cr_assert_str_empty(result.out);
}

/* Turkish has decimal commas, and its capital I is no i. */
Test(surroundings, a_locale_changes_no_output_no_table_and_no_spec)
{
    if (run("localedef -i tr_TR -f ISO-8859-9 ./comma").status)
        cr_skip_test("cannot make a locale");
    const char *commands = MPITARE " correct " STORED "/recordings/trace && " MPITARE
                                   " compare " STORED "/results --format csv";
    const char *plain = run_ok("export LC_ALL=C; %s", commands).out;
    cr_assert_str_eq(run_ok("export LOCPATH=$PWD LC_ALL=comma; %s", commands).out, plain);

    /* As in a monitored program that calls setlocale. */
    char here[PATH_MAX];
    cr_assert(getcwd(here, sizeof here) && !setenv("LOCPATH", here, 1));
    cr_assert(setlocale(LC_ALL, "comma") && *localeconv()->decimal_point == ',');
    struct error error;
    struct spec *spec = spec_create("TRACE:BUFFER=64KIB,TO=RING", &error);
    json_t *table = document_read(STORED "/table.json", "mpitare-table", &error);
    cr_assert(spec && table && !document_write(table, "table.json", 0, &error), "%s", error.text);
    setlocale(LC_ALL, "C");
    json_t *again = json_load_file("table.json", 0, NULL);
    json_t *original = json_load_file(STORED "/table.json", 0, NULL);
    cr_assert(json_equal(again, original));
    cr_assert_eq(spec_number(spec->layers, "buffer"), 64 << 10);
    json_decref(original);
    json_decref(again);
    json_decref(table);
    spec_destroy(spec);
}
