#include "cli/common/progress.h"

#include "core/base/clock.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

struct progress progress_start(void)
{
    uint64_t now_ns = clock_monotonic_ns();
    return (struct progress){now_ns, now_ns, .on_terminal = isatty(STDERR_FILENO)};
}

void progress_update(struct progress *progress, double done, const char *label)
{
    static const char bar[] = "########################";
    enum {
        WIDTH = sizeof bar - 1,
    };
    uint64_t now_ns = clock_monotonic_ns();
    if (!progress->on_terminal || now_ns - progress->drawn_ns < 100000000)
        return;
    progress->drawn_ns = now_ns;
    progress->visible = true;
    done = fmin(fmax(done, 0), 1);
    char left[32] = "";
    if (done >= 0.01) {
        long left_s = lround((double)(now_ns - progress->start_ns) * 1e-9 * (1 - done) / done);
        snprintf(left, sizeof left, "%ld:%02ld left", left_s / 60, left_s % 60);
    }
    fprintf(stderr, "\r[%-*.*s] %3.0f%% %11s  %.32s\033[K", WIDTH, (int)(done * WIDTH), bar,
            100 * done, left, label);
}

void progress_clear(struct progress *progress)
{
    if (progress->visible)
        fputs("\r\033[K", stderr);
    progress->visible = false;
}
