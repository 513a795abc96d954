#include "analysis/recording/recording.h"
#include "tests/monitor/climber.h"
#include "tests/monitor/subject.h"

enum {
    ROUNDS = 20000,
};

TestSuite(stacks, .init = scratch_enter, .fini = scratch_leave);

static size_t count_right_stacks(struct recording *recording, size_t index)
{
    struct error error;
    struct call call;
    size_t right = 0;
    struct stream *stream = stream_open(recording, index, &error);
    cr_assert(stream, "%s", error.text);
    while (stream_next_call(stream, &call, &error) > 0) {
        const struct site_info *site = recording_site(recording, call.operations->site);
        int tag = 0;
        for (size_t frame = 1; frame < site->depth; frame++)
            tag = climber_tag(tag, site->frames[frame].offset);
        right += call.operations->action == ACTION_SEND && call.operations->tag == tag;
    }
    stream_close(stream);
    return right;
}

Test(stacks, remembered_ones_are_those_of_a_full_walk_in_frames_that_move)
{
    static const struct {
        int depth;
        const char *more;
    } cases[] = {{3, ""}, {4, ""}, {4, "+count"}, {32, ""}};
    for (size_t index = 0; index < sizeof cases / sizeof *cases; index++) {
        int depth = cases[index].depth;
        run_ok(DEFAULT_MPIEXEC " -n 1 " MPITARE
                               " record --force -m trace:stack=%d%s -o out -- " TEST_BIN
                               "/climber %d %d",
               depth, cases[index].more, depth, ROUNDS);
        struct error error;
        struct recording *recording = recording_open("out", &error);
        cr_assert(recording && recording->stream_count == 2);
        for (size_t stream = 0; stream < 2; stream++) {
            size_t right = count_right_stacks(recording, stream);
            cr_expect_eq(right, ROUNDS + ROUNDS / 1000, "%zu at depth %d", right, depth);
        }
        recording_close(recording);
    }
}
