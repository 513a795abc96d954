#include "core/files/suite.h"

#include "core/files/document.h"
#include "tests/support/run.h"

TestSuite(suite, .init = scratch_enter, .fini = scratch_leave);

static struct error error;

static json_t *read_text(const char *text)
{
    cr_assert(document_write_text(text, "s.ini", &error) == 0);
    return suite_read("s.ini", &error);
}

static void assert_holds(const json_t *suite, const char *key, const char *expected_json)
{
    json_t *expected = json_loads(expected_json, JSON_DECODE_ANY, NULL);
    char *found = json_dumps(json_object_get(suite, key), JSON_ENCODE_ANY);
    cr_assert(json_equal(json_object_get(suite, key), expected), "%s is %s", key, found);
    free(found);
    json_decref(expected);
}

Test(suite, every_shipped_suite_reads)
{
    const char *const names[] = {"quick", "probes", "strategies", "full", "example"};
    for (size_t index = 0; index < sizeof names / sizeof *names; index++) {
        char path[4096];
        snprintf(path, sizeof path, SRCDIR "/data/suites/%s.ini", names[index]);
        json_t *suite = suite_read(path, &error);
        cr_assert(suite != NULL, "%s", error.text);
        cr_assert(json_array_size(json_object_get(suite, "monitors")) > 3);
        json_decref(suite);
    }
}

Test(suite, a_loosely_typed_windows_file_reads_like_a_clean_one)
{
    json_t *clean = read_text("[suite]\nops = probe, bcast\nbytes = 8, 4k\ntime = 120\n"
                              "refine = yes\nmonitors = count trace:to=full,buffer=64k null\n");
    json_t *loose =
        read_text("\xef\xbb\xbf# mine\r\n\r\n[ Suite ]\r\n  OPS: BCast;\xc2\xa0probe\r\n"
                  "\tBytes = \"4 KiB 8\"\r\n  time=2 min  # long\r\nRefine = TRUE \r\n"
                  "monitors = count,trace:to=full,buffer=64k, null");
    cr_assert(clean && loose, "%s", error.text);
    cr_assert(json_equal(clean, loose));
    assert_holds(clean, "bytes", "[8, 4096]");
    json_decref(clean);
    json_decref(loose);
}

Test(suite, lists_may_be_written_as_in_toml)
{
    json_t *suite = read_text("ops = [\"probe\", 'bcast']\nbytes = [8, \"4k\"]\n");
    cr_assert(suite != NULL, "%s", error.text);
    assert_holds(suite, "ops", "[\"probe\", \"bcast\"]");
    assert_holds(suite, "bytes", "[8, 4096]");
    json_decref(suite);
}

Test(suite, a_whole_list_or_each_item_may_be_quoted_also_with_curled_quotes)
{
    static const char *const forms[] = {
        "ops = \"probe, bcast\"\nmonitors = \"count, null\"\n",
        "ops = \"probe\", \"bcast\"\nmonitors = \"count\", 'null'\n",
        "ops = “probe, bcast”\nmonitors = [‘count’, “null”]\n",
    };
    json_t *plain = read_text("ops = probe, bcast\nmonitors = count null\n");
    for (size_t index = 0; index < sizeof forms / sizeof *forms; index++) {
        json_t *suite = read_text(forms[index]);
        cr_assert(suite != NULL, "%s", error.text);
        cr_assert(json_equal(suite, plain), "%s", forms[index]);
        json_decref(suite);
    }
    json_decref(plain);
}

Test(suite, the_list_of_monitors_may_name_sections_wherever_they_stand)
{
    json_t *suite = read_text("[monitor own]\ndriver = ./d\n[suite]\nmonitors = mpiP, count, t\n"
                              "[monitor t]\nspec = trace:to={end,full}\n"
                              "[monitor mpiP]\nspec = preload:libmpiP.so\n");
    cr_assert(suite != NULL, "%s", error.text);
    assert_holds(suite, "monitors",
                 "[{\"monitor\": \"none\", \"spec\": \"none\"},"
                 " {\"monitor\": \"mpiP\", \"spec\": \"preload:libmpiP.so\"},"
                 " {\"monitor\": \"count\", \"spec\": \"count\"},"
                 " {\"monitor\": \"t[end]\", \"spec\": \"trace:to=end\"},"
                 " {\"monitor\": \"t[full]\", \"spec\": \"trace:to=full\"},"
                 " {\"monitor\": \"own\", \"spec\": \"linked\", \"driver\": \"./d\"}]");
    json_decref(suite);
}

Test(suite, ranges_and_sweeps_expand)
{
    json_t *suite = read_text("bytes = 8..1k*8\nbytes = 0\nranks = 2 .. 12\n[monitor t]\n"
                              "spec = trace:to={end, full},buffer=64k\nenv = A=b c\n");
    cr_assert(suite != NULL, "%s", error.text);
    assert_holds(suite, "bytes", "[0, 8, 64, 512, 1024]");
    assert_holds(suite, "ranks", "[2, 4, 8, 12]");
    assert_holds(suite, "monitors",
                 "[{\"monitor\": \"none\", \"spec\": \"none\"},"
                 " {\"monitor\": \"t[end]\", \"spec\": \"trace:to=end,buffer=64k\","
                 "  \"env\": [\"A=b c\"]},"
                 " {\"monitor\": \"t[full]\", \"spec\": \"trace:to=full,buffer=64k\","
                 "  \"env\": [\"A=b c\"]}]");
    json_decref(suite);
}

Test(suite, errors_give_the_file_the_line_and_the_cause)
{
    static const char *const cases[][2] = {
        {"[suite]\n\nops = pingpang\n", "s.ini:3: ops: no operation is called 'pingpang'"},
        {"colour = red\n", "s.ini:1: no setting is called 'colour'; choose from monitors, ops"},
        {"time = 1,5\n", "s.ini:1: time: '1,5' is not a time"},
        {"bytes = 1,024\n", "no thousands separator"},
        {"time = 1\ntime = 2\n", "s.ini:2: time is set twice"},
        {"ops = probe,\n  pingpong\ntime = x\n", "s.ini:2: this is not 'key = value'"},
        {"time = 1\n[monitor a]\n[monitor b]\nspec = count\n", "s.ini:2: the monitor needs a spec"},
        {"[monitor a]\nspec = trice\n", "s.ini:1: "},
        {"time = 1\nmonitors = mpip\n[monitor a]\nspec = count\n", "s.ini:2: monitor 'mpip'"},
        {"[sweet]\n", "s.ini:1: no section is called [sweet]"},
        {"monitors = a=count a=null\n", "two different monitors are called 'a'"},
        {"monitors = delay:ns={1,2,3,4,5,6,7}{1,2,3,4,5,6,7}{1,2,3,4,5,6,7}\n", "more than 256"},
        {"[monitor a]\nenv = \"A=b # c\"\n", "s.ini:2: the quote is not closed"},
        {"# nothing\n", "has no settings"},
    };
    for (size_t index = 0; index < sizeof cases / sizeof *cases; index++) {
        cr_assert(read_text(cases[index][0]) == NULL, "%s", cases[index][0]);
        assert_contains(error.text, cases[index][1]);
    }
}
