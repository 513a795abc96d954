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

#define PAGES "README.md CONTRIBUTING.md docs/*.md"

/* Lists each link of the pages in `folder` that leads to no file, or to no heading in it. */
static const char *broken_links(const char *folder)
{
    return run_ok("cd '%s' && grep -o '](\\([^)]*\\))' " PAGES " | tr ':()#' '    ' | "
                  "while read -r page _ file heading; do file=$(dirname $page)/$file; "
                  "test -f $file && { test -z \"$heading\" || sed -n 's/^##* //p' $file | "
                  "tr 'A-Z ' a-z- | tr -cd 'a-z0-9\\n-' | grep -qx $heading; } || "
                  "echo $file $heading; done",
                  folder)
        .out;
}

Test(manual, links_lead_to_pages_and_headings_that_exist)
{
    cr_assert_str_empty(broken_links(SRCDIR));
    run_ok("mkdir docs && echo '## What if?' >docs/a.md && echo '[x](b.md)' >CONTRIBUTING.md && "
           "echo '[x](docs/a.md#what-if), [x](docs/a.md#what)' >README.md");
    cr_assert_str_eq(broken_links("."), "./docs/a.md what\n./b.md\n");
}

Test(manual, the_source_names_only_pages_that_exist)
{
    const char *missing =
        run_ok("cd " SRCDIR " && grep -rIoh --exclude-dir=plotting '[a-z][a-z-]*\\.md\\b' "
               "analysis bench cli core data launch library monitor perturb | sort -u | "
               "while read -r page; do test -f docs/$page || echo $page; done")
            .out;
    cr_assert_str_empty(missing, "no such page:\n%s", missing);
}

/* documents.sh runs the blocks that are marked sh, so a command must not stand in any other. */
Test(manual, every_block_is_commands_output_or_c)
{
    const char *others =
        run_ok("cd " SRCDIR " && awk '/^```/ && (inside = !inside) && !/^```(sh|text|c)$/ || "
               "!inside && /^    / { print FILENAME \":\" FNR }' " PAGES)
            .out;
    cr_assert_str_empty(others, "mark these blocks:\n%s", others);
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
