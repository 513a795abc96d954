/* The names and frames of a real program's findings. */
#include "core/files/document.h"
#include "tests/support/run.h"

#ifdef HAVE_LIBDW
TestSuite(explain_places, .init = scratch_enter, .fini = scratch_leave);

#define HALO "exchange_the_halo_with_the_neighbouring_ranks"
#define MULTIPLY "multiply_the_sparse_matrix_by_the_vector"

static void record(const char *monitor)
{
    run_ok(DEFAULT_MPIEXEC " -n 2 " MPITARE " record -m %s -o run -- " TEST_BIN "/layered",
           monitor);
}

static size_t count_waits(const char *options, const char *key, const char *value)
{
    json_t *document = run_json(MPITARE " explain run --quick --format json %s", options), *wait;
    size_t index, count = 0;
    json_array_foreach (json_object_get(document, "waits"), index, wait)
        count += !strcmp(document_text(wait, key), value) &&
                 !strcmp(document_text(wait, "site"), document_text(wait, "cause_site"));
    json_decref(document);
    return count;
}

static void expect_fit(const char *text)
{
    cr_expect(!strstr(text, "_ZN"), "%s", text);
    for (const char *line = text; *line; line += strcspn(line, "\n") + 1)
        cr_assert_leq(strcspn(line, "\n"), 100, "%s", line);
}

Test(explain_places, a_librarys_symbols_are_demangled)
{
    record("trace");
    cr_assert_eq(count_waits("", "routine", "CommBrick::reverse_comm"), 1);
    assert_contains(run_ok(MPITARE " show run --by site --format csv").out,
                    "(CommBrick::reverse_comm)");
    const char *text = run_ok(MPITARE " explain run --all --library 'libmesh*'").out;
    assert_contains(text, "CommBrick::reverse_comm");
    assert_contains(text, "trace:stack=");
    expect_fit(text);
}

Test(explain_places, findings_roll_up_by_caller_at_the_users_frame_and_fit_the_screen)
{
    record("trace:stack=4");
    cr_expect_eq(count_waits("", "routine", HALO), 2);
    cr_expect_eq(count_waits("", "caller", "smooth"), 1);
    cr_expect_eq(count_waits("", "caller", MULTIPLY), 1);
    cr_expect_eq(count_waits("", "routine", "cycle"), 1);
    cr_expect_eq(count_waits("", "inside", "CommBrick::reverse_comm"), 1);
    cr_expect_eq(count_waits("--library 'libmesh*'", "inside", "Verlet::run"), 1);
    cr_expect_eq(count_waits("--library '!libmesh*'", "caller", "Verlet::run"), 1);
    cr_expect_eq(count_waits("--library 'exchange*'", "routine", MULTIPLY), 1);
    expect_fit(run_ok(MPITARE " explain run --all --without-wait smooth").out);
    expect_fit(run_ok(MPITARE " show run --all --by site").out);
}
#endif
