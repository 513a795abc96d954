#include "tests/support/run.h"

TestSuite(packaging, .init = scratch_enter, .fini = scratch_leave);

#define LIBRARIES BUILDDIR "/.libs"
#define PKG_CONFIG                                                                                 \
    "pkg-config --define-variable=includedir=" SRCDIR "/library " BUILDDIR "/generated/mpitare.pc"
#ifdef __SANITIZE_ADDRESS__
#define SANITIZE " -fsanitize=address,undefined"
#else
#define SANITIZE ""
#endif

static void build_and_run_user(const char *folder, const char *pkg_config_options)
{
    if (run("%s --version", TEST_CXX).status)
        cr_skip_test("no C++ compiler");
    run_ok("%s -std=c++98 -pedantic -Wall -Wextra -Werror" SANITIZE " " SRCDIR
           "/tests/library/user.cpp $(" PKG_CONFIG
           " --define-variable=libdir=%s %s --cflags --libs) -o user",
           TEST_CXX, folder, pkg_config_options);
    cr_assert_str_eq(
        run_ok("LD_LIBRARY_PATH=%s ./user " SRCDIR "/tests/library/table.json", folder).out,
        "150\n");
}

Test(packaging, cxx_links_the_shared_library_through_pkg_config)
{
    build_and_run_user(LIBRARIES, "");
    assert_contains(run_ok("readelf -d user").out, "libmpitare.so.0");
}

Test(packaging, cxx_links_the_archive_through_pkg_config)
{
    if (strstr(run_ok(BUILDDIR "/libtool --features").out, "disable static"))
        cr_skip_test("configured with --disable-static");
    run_ok("cp " LIBRARIES "/libmpitare.a .");
    build_and_run_user(".", "--static");
}

Test(packaging, the_header_stands_alone_in_c99)
{
    run_ok("%s -std=c99 -pedantic -Wall -Wextra -Werror -fsyntax-only -x c " SRCDIR
           "/library/mpitare.h",
           TEST_CC);
}

Test(packaging, only_the_published_names_are_exported_and_mpi_is_not_needed)
{
    cr_assert_str_eq(run_ok("nm -D --defined-only " LIBRARIES "/libmpitare.so"
                            " | awk '$2 == \"T\" { print $3 }' | LC_ALL=C sort | xargs")
                         .out,
                     "mpitare_api_version mpitare_lookup mpitare_lookup_region mpitare_monitor_at "
                     "mpitare_monitor_find "
                     "mpitare_monitor_name mpitare_monitor_spec mpitare_table_close "
                     "mpitare_table_open\n");
    cr_assert_str_empty(run("nm -g --defined-only " LIBRARIES "/libmpitare.a"
                            " | awk 'NF == 3 && $3 !~ /^(mpitare_|__)/'")
                            .out);
    cr_assert_str_empty(
        run("readelf -d " LIBRARIES "/libmpitare.so | grep NEEDED | grep -i 'mpi\\|gsl'").out);
}
