/* Which placements and waits count as sharing a core. */
#include "analysis/recording/recording.h"
#include "core/base/ranges.h"
#include "tests/support/run.h"

#define ON(name, cores)                                                                            \
    {                                                                                              \
        .host = (name), .boot_id = "boot", .affinity = (cores)                                     \
    }
#define WAITED(cores, wait_ms, run_ms)                                                             \
    {                                                                                              \
        .host = "a", .affinity = (cores), .core_wait_ns = (wait_ms)*1e6,                           \
        .core_watched_ns = (run_ms)*1e6                                                            \
    }
#define CAUTION(...)                                                                               \
    caution((struct rank_info[]){__VA_ARGS__},                                                     \
            sizeof((struct rank_info[]){__VA_ARGS__}) / sizeof(struct rank_info))

static const char *caution(struct rank_info *ranks, size_t count)
{
    static char text[1024];
    struct recording recording = {.ranks = ranks, .rank_count = count};
    bool shared = recording_describe_shared_cores(&recording, text, sizeof text);
    cr_assert_eq(shared, *text != '\0');
    return text;
}

static void expect_start(const char *text, const char *start)
{
    cr_assert(!strncmp(text, start, strlen(start)), "'%s' does not start with '%s'", text, start);
}

static void expect_none(const char *text)
{
    cr_assert_str_empty(text, "%s", text);
}

Test(cores, ranks_that_outnumber_their_cores_shared_one)
{
    expect_start(CAUTION(ON("a", "0"), ON("a", "0")), "Ranks 0-1 shared core 0 of a. Waiting");
    expect_start(CAUTION(ON("a", "0-1"), ON("b", "0-1"), ON("a", "0-1"), ON("a", "0-1")),
                 "Ranks 0,2-3 shared cores 0-1 of a. ");
    expect_start(CAUTION(ON("a", "0"), ON("a", "1"), ON("a", "0-1")),
                 "Ranks 0-2 shared cores 0-1 of a. ");
    expect_start(CAUTION(ON("a", "0-3"), ON("a", "7"), ON("a", "7")),
                 "Ranks 1-2 shared core 7 of a. ");
}

Test(cores, unbound_ranks_and_other_hosts_are_no_sharing)
{
    expect_none(CAUTION(ON("a", "0-1"), ON("a", "0-1")));
    expect_none(CAUTION(ON("a", "0,64"), ON("a", "0,64"), ON("a", "1")));
    expect_none(CAUTION(ON("a", "0"), ON("b", "0")));
    expect_none(CAUTION(ON("a", "0"), {.host = "a", .boot_id = "another", .affinity = "0"}));
}

Test(cores, a_recording_that_does_not_tell_gets_no_caution)
{
    expect_none(CAUTION({.host = "a"}, {.host = "a"}, {0}));
    expect_none(CAUTION(ON("a", "0"), ON("a", "0,2...")));
    expect_none(CAUTION(ON("a", "99999999"), ON("a", "99999999")));
}

Test(cores, long_waiting_tells_where_affinity_does_not)
{
    expect_start(CAUTION(WAITED("0-7", 480, 1000), WAITED("0-7", 520, 1000)),
                 "Ranks 0-1 waited for a core for up to 52% of the run. Other");
    expect_start(CAUTION(WAITED("0", 99, 1000), WAITED("1", 100, 1000)),
                 "Rank 1 waited for a core for 10% of the run. ");
    expect_start(CAUTION(WAITED("3", 500, 1000), WAITED("3", 0, 1000)),
                 "Ranks 0-1 shared core 3 of a. Rank 0 waited for a core for 50% of the run. ");
    expect_none(CAUTION(WAITED("0", 3, 5), WAITED("1", 0, 5)));
}

static bool is_even(size_t number, const void *unused)
{
    (void)unused;
    return number % 2 == 0;
}

Test(cores, a_list_that_does_not_fit_is_cut_and_still_counted)
{
    char text[12];
    cr_assert_eq(ranges_spell(1000, is_even, NULL, text, sizeof text), 500);
    cr_assert_str_eq(text, "0,2,4,6...");
}

Test(cores, only_rising_lists_within_the_bound_are_read)
{
    bool members[6] = {false};
    cr_assert(ranges_parse("0,2-3,5", members, 6));
    cr_assert_arr_eq(members, ((bool[]){true, false, true, true, false, true}), sizeof members);
    for (const char *const *text = (const char *[]){"", "6", "3-2", "1,", "-1", "2,1", "1-", NULL};
         *text; text++)
        cr_assert(!ranges_parse(*text, members, 6), "%s", *text);
}
