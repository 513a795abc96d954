/* Every command's output is whole or absent, whatever the disk does. */
#include "core/files/document.h"
#include "core/files/output.h"
#include "tests/replay/stage.h"

#include <sys/wait.h>
#include <unistd.h>

#define STORED SRCDIR "/tests/stored/1"
#define SEEDS SRCDIR "/tests/fuzz/seeds"
#define WITH_TABLE " --table " STORED "/table.json --monitor tool"

static const char *const commands[] = {
    "table " STORED "/results",
    "correct ../trace",
    "correct ../report" WITH_TABLE,
    "correct ../tau" WITH_TABLE,
    "export ../trace --to csv",
    "export ../trace --to perfetto",
#ifdef HAVE_OTF2
    "export ../trace --to otf2",
    "correct ../otf2" WITH_TABLE,
#endif
    NULL,
};

static void set_up(void)
{
    scratch_enter();
    simulated("trace", (struct simulation){1, 2, 1000, 0, 1000, 600, 400, .weighed = true});
    run_ok("mkdir disk tau; cp " SEEDS "/report.mpiP report; cp " SEEDS "/profile.0.0.0 tau");
#ifdef HAVE_OTF2
    run_ok(MPITARE " export trace --gross --to otf2 -o otf2");
#endif
    cr_assert_eq(chdir("disk"), 0);
}

TestSuite(outputs, .init = set_up, .fini = stage_forget);

static const char *snapshot(void)
{
    return run_ok("find . | sort; find . -type f -exec cksum {} + | sort").out;
}

static void assert_failed(struct run result, const char *command, const char *cause)
{
    cr_assert_eq(result.status, 2, "%s: status %d: %s", command, result.status, result.err);
    cr_assert(strstr(result.err, cause), "%s: %s", command, result.err);
}

#define ON_DISK(options)                                                                           \
    "unshare -rm sh -c 'mount -t tmpfs -o " options " none . && cd \"$PWD\" && "

static void skip_without_mounts(void)
{
    if (run(ON_DISK("size=4k") "true'").status)
        cr_skip_test("cannot mount a small file system");
}

Test(outputs, a_full_disk_leaves_nothing_behind)
{
    skip_without_mounts();
    for (const char *const *command = commands; *command; command++) {
        struct run result =
            run(ON_DISK("size=4k") "echo >filler && " MPITARE " %s -o out; s=$?; ls -A; exit $s'",
                *command);
        assert_failed(result, *command, "space");
        cr_assert_str_eq(result.out, "filler\n", "%s: %s", *command, result.out);
    }
}

Test(outputs, a_read_only_folder_is_named_as_the_cause)
{
    skip_without_mounts();
    for (const char *const *command = commands; *command; command++)
        assert_failed(run(ON_DISK("ro") MPITARE " %s -o out'", *command), *command, "Read-only");
}

Test(outputs, only_force_replaces_an_output_and_only_with_a_whole_one)
{
    for (const char *const *command = commands; *command; command++) {
        run_ok("rm -rf out; " MPITARE " %s -o out", *command);
        const char *before = snapshot();
        assert_failed(run(MPITARE " %s -o out", *command), *command, "--force");
        /* Its messages go to a pipe, which the limit spares. */
        struct run cut = run("trap '' XFSZ; (ulimit -f 1; " MPITARE
                             " %s -o out --force; echo status $?) 2>&1 | cat",
                             *command);
        cr_assert(strstr(cut.out, "status 2"), "%s: %s", *command, cut.out);
        cr_assert_str_eq(snapshot(), before, "%s", *command);
    }
}

Test(outputs, a_kill_leaves_no_part_of_an_output_and_blocks_no_later_run)
{
    for (const char *const *command = commands; *command; command++) {
        /* As soon as it starts to write. */
        run("rm -rf ./*; " MPITARE " %s -o out & "
            "until set -- *; test -e \"$1\"; do kill -0 $! || break; done; kill -9 $!; wait",
            *command);
        run_ok(MPITARE " %s -o whole && { test ! -e out || diff -r -x '*.otf2' out whole; }",
               *command);
    }
}

static bool belongs(const char *folder, const char *name)
{
    return *folder && *name;
}

/* Stages an output, and puts it in place once every rival has closed its end of the pipe. */
static int race_for_name(const char *name, bool as_folder, const int start[2])
{
    struct error error;
    struct output output = {name, .belongs = as_folder ? belongs : NULL};
    char part[PATH_MAX], byte;
    bool failed = output_begin(&output, &error) ||
                  folder_join(output.staged, "part", part, &error) ||
                  document_write_text("text", as_folder ? part : output.staged, &error);
    close(start[1]);
    if (failed || read(start[0], &byte, 1) != 0)
        return 2;
    return !output_end(&output, 0, &error) ? 0 : strstr(error.text, "already exists") ? 1 : 2;
}

Test(outputs, of_rivals_for_one_name_exactly_one_succeeds)
{
    for (int round = 0; round < 100; round++) {
        int start[2], status, winners = 0;
        cr_assert_eq(pipe(start), 0);
        for (int rival = 0; rival < 3; rival++)
            if (fork() == 0)
                _exit(race_for_name("out", round % 2, start));
        close(start[0]);
        close(start[1]);
        while (wait(&status) > 0) {
            cr_assert(WIFEXITED(status) && WEXITSTATUS(status) < 2, "round %d", round);
            winners += WEXITSTATUS(status) == 0;
        }
        cr_assert_eq(winners, 1, "round %d: %d winners", round, winners);
        folder_remove("out");
    }
}

Test(outputs, a_file_that_appears_during_the_work_is_kept)
{
    struct error error;
    cr_assert_eq(output_check_text("out", false, &error), 0);
    run_ok("echo theirs >out");
    cr_assert_eq(output_write_text("ours", "out", false, &error), -1);
    assert_contains(error.text, "--force");
    cr_assert_str_eq(run_ok("ls -A; cat out").out, "out\ntheirs\n");
}

Test(outputs, a_link_to_an_output_stays_a_link)
{
    run_ok("echo old >table; ln -s table link; " MPITARE " table " STORED
           "/results --force -o link;"
           "test -L link && grep -q mpitare-table table");
}

Test(outputs, names_with_blanks_quotes_and_tabs_are_only_names)
{
    run_ok(
        "name=$(printf '%%s\\t' 'a \"b\" $(touch c); '\\''d%%s'); cp -r ../trace \"$name\";" MPITARE
        " correct \"$name\" -o \"$name net\" && " MPITARE
        " export \"$name net\" --to csv -o \"$name.csv\" && test -s \"$name.csv\" -a ! -e c");
}

Test(outputs, a_full_or_closed_standard_output_is_a_failure)
{
    for (const char *const *command =
             (const char *const[]){"show ../trace", "correct ../trace", "races ../trace",
                                   "compare " STORED "/results", "table " STORED "/results", NULL};
         *command; command++) {
        assert_failed(run(MPITARE " %s >/dev/full", *command), *command, "standard output");
        assert_failed(run(MPITARE " %s >&-", *command), *command, "standard output");
    }
}

/* A file that is opened then gets their number, and must not get what was meant for them. */
Test(outputs, closed_standard_streams_do_not_spoil_an_output)
{
    run_ok(MPITARE " export ../trace --to csv -o whole");
    run(MPITARE " export ../trace --to csv -o out <&- >&- 2>&-");
    run_ok("cmp whole out");
}
