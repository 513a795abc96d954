/* Dirties one byte of each cache line, from a random start, as a tool's tables would. */
#include "perturb/strategies/disturbance.h"

#include <string.h>

enum {
    LINE_BYTES = 64,
};

struct polluter {
    struct disturbance disturbance;
    volatile uint8_t *lines;
    size_t line_count;
};

static void attach(struct lane *lane)
{
    struct polluter *polluter = (struct polluter *)lane;
    size_t size_bytes = spec_number(lane->layer->options, "bytes");
    disturbance_attach(&polluter->disturbance);
    void *memory = polluter->disturbance.is_chosen ? monitor_allocate(size_bytes) : NULL;
    if (memory) {
        polluter->lines = memset(memory, 1, size_bytes);
        polluter->line_count = size_bytes / LINE_BYTES;
    }
}

static void enter(struct lane *lane, const struct call *call)
{
    struct polluter *polluter = (struct polluter *)lane;
    (void)call;
    if (!polluter->lines || !disturbance_is_due(&polluter->disturbance))
        return;
    size_t line = random_below(&polluter->disturbance.random, polluter->line_count);
    for (size_t left = polluter->line_count; left; left--) {
        polluter->lines[line * LINE_BYTES]++;
        line = line + 1 < polluter->line_count ? line + 1 : 0;
    }
}

const struct strategy pollute_strategy = {.state_bytes = sizeof(struct polluter),
                                          .hot_path = PATH_SKIP,
                                          .attach = attach,
                                          .enter = enter};
