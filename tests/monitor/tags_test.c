#include "tests/monitor/footprint.h"
#include "tests/monitor/subject.h"

TestSuite(tags, .init = scratch_enter, .fini = scratch_leave);

enum {
    CALLS = 40000,
};

struct reading {
    int largest_tag;
    size_t sends, receives;
    struct operation sent[CALLS], received[CALLS];
};

static void keep(void *context, const struct operation *operation)
{
    struct reading *reading = context;
    cr_assert(reading->sends <= CALLS && reading->receives <= CALLS);
    if (operation->action == ACTION_SEND)
        reading->sent[reading->sends++ % CALLS] = *operation;
    else if (operation->action == ACTION_RECEIVE)
        reading->received[reading->receives++ % CALLS] = *operation;
}

static const struct reading *record_footprint(const char *monitor, const char *mode)
{
    static struct reading reading;
    const char *out =
        run_ok("rm -rf out && " RECORD TEST_BIN "/footprint %d %s", 1, monitor, CALLS, mode).out;
    reading.largest_tag = (int)strtol(strchr(out, ' '), NULL, 10);
    reading.sends = reading.receives = 0;
    visit_operations(0, keep, &reading);
    return &reading;
}

/* Of the last calls, as many as there are. */
static void expect_tags(const struct reading *reading, const struct operation *operations)
{
    for (size_t index = 0; index < reading->sends; index++) {
        long call = (long)(CALLS - reading->sends + index);
        if (operations[index].tag != scattered_tag(call, reading->largest_tag))
            cr_assert_fail("call %ld has tag %d", call, operations[index].tag);
    }
}

Test(tags, every_call_keeps_its_own_on_each_path)
{
    static const char *const monitors[] = {"trace:buffer=64k", "trace:stack=2", "count+trace",
                                           "preload:" TEST_BIN "/.libs/busy_tool.so"};
    for (size_t index = 0; index < sizeof monitors / sizeof *monitors; index++) {
        const struct reading *reading = record_footprint(monitors[index], "scattered");
        cr_assert_eq(reading->sends, CALLS, "%s", monitors[index]);
        expect_tags(reading, reading->sent);
    }
}

Test(tags, a_ring_has_the_right_ones_after_it_has_lost_its_start)
{
    const struct reading *reading = record_footprint("trace:to=ring,buffer=64k", "scattered");
    cr_assert(reading->sends > 1000 && reading->sends < CALLS / 2, "%zu", reading->sends);
    expect_tags(reading, reading->sent);
}

Test(tags, they_and_the_sizes_stay_right_when_slots_are_defined_again)
{
    const struct reading *reading = record_footprint("trace", "sizes");
    cr_assert(reading->sends == CALLS && reading->receives == CALLS);
    expect_tags(reading, reading->sent);
    expect_tags(reading, reading->received);
    for (size_t call = 0; call < CALLS; call++)
        if (reading->sent[call].bytes != call / 3 % FOOTPRINT_SIZES ||
            reading->received[call].bytes != reading->sent[call].bytes)
            cr_assert_fail("call %zu has the wrong size", call);
}

/* A slow machine's times take a few bytes more, but a definition for each call takes over 30. */
Test(tags, new_ones_need_no_definitions)
{
    record_footprint("trace", "new");
    cr_assert_lt(recorded_bytes(), 14 * CALLS);
}
