#include "tests/support/run.h"

TestSuite(manual, .init = scratch_enter, .fini = scratch_leave);

static const char *const commands[] = {
#define JOB(question)
#define COMMAND(name, summary) #name,
#include "cli/commands.def"
#undef COMMAND
#undef JOB
};

Test(manual, every_command_has_a_man_page_with_all_its_options)
{
    const char *overview = run_ok("cat " BUILDDIR "/generated/man/mpitare.1").out;
    for (size_t index = 0; index < sizeof commands / sizeof *commands; index++) {
        const char *name = commands[index];
        assert_contains(overview, name);
        const char *listed =
            run_ok(MPITARE " %s --usage | grep -o -e '\\[--[a-z][a-z-]*' | cut -c2- | sort", name)
                .out;
        const char *described =
            run_ok("sed -n '/^.TP/{n;s/.fR$//;p}' " BUILDDIR "/generated/man/mpitare-%s.1 | "
                   "tr -d '\\\\' | grep -o -e '--[a-z-]*' | sort",
                   name)
                .out;
        assert_contains(listed, "--help");
        cr_assert_str_eq(described, listed, "%s has\n%sbut its page has\n%s", name, listed,
                         described);
    }
}

Test(manual, the_help_and_the_overview_group_the_commands_by_job)
{
    assert_contains(run_ok(MPITARE " --help").out, "\n\nWhich settings should I use?\n  monitors ");
    assert_contains(run_ok("cat " BUILDDIR "/generated/man/mpitare.1").out,
                    ".SS Which settings should I use?\n.TP\n.BR mpitare\\-monitors (1)");
}

Test(manual, help_and_tables_fit_100_columns)
{
    run_ok("PATH=" BUILDDIR ":$PATH; reference=" SRCDIR "/data/reference; { mpitare --help && "
           "mpitare monitors && mpitare bench --list && mpitare compare $reference && "
           "mpitare compare $reference --all && mpitare table $reference --format text; } >text");
    for (size_t index = 0; index < sizeof commands / sizeof *commands; index++)
        run_ok(MPITARE " %s --help >>text", commands[index]);
    cr_assert_str_eq(run_ok("sed 's/±/+/g' text | awk 'length > 100'").out, "");
}

Test(manual, every_command_gives_the_version)
{
    cr_assert_str_eq(run_ok(MPITARE " --version | sed 1q").out, PACKAGE_STRING "\n");
    for (size_t index = 0; index < sizeof commands / sizeof *commands; index++)
        cr_assert_str_eq(run_ok(MPITARE " %s --version", commands[index]).out, PACKAGE_STRING "\n");
}

/* The last of `words` is the one being completed. */
static const char *complete(const char *words)
{
    return run_ok("bash -c '. " SRCDIR "/cli/manual/completion.bash; COMP_WORDS=(" MPITARE " %s); "
                  "COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); "
                  "_mpitare " MPITARE " \"${COMP_WORDS[-1]}\" \"${COMP_WORDS[-2]}\"; "
                  "echo \"${COMPREPLY[*]}\"'",
                  words)
        .out;
}

Test(manual, bash_completes_commands_options_and_their_values)
{
    cr_assert_str_eq(complete("co"), "compare correct\n");
    cr_assert_str_eq(complete("correct --t"), "--table\n");
    cr_assert_str_eq(complete("show --format = j"), "json\n");
    cr_assert_str_eq(complete("record -m tr"), "trace\n");
    cr_assert_str_eq(complete("weigh --ba"), "--bare\n");
    cr_assert_str_eq(complete("weigh -m hot"), "hotspots\n");
    cr_assert_str_eq(complete("filter run --for s"), "scorep\n");
    cr_assert_str_eq(complete("show run --by p"), "peer path\n");
    cr_assert_str_eq(complete("bench --ops probe,barr"), "probe,barrier\n");
    cr_assert_str_eq(complete("record -o run -- solver --for"), "\n");
}
