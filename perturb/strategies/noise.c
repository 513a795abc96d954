/*
 * Periodic noise, as an operating system makes it, with no signal or thread. A beat that falls in
 * the program's own time is paid at its next call, which delays the same messages; one that falls
 * inside MPI is taken to vanish in the wait.
 */
#include "perturb/strategies/disturbance.h"

struct noise {
    struct disturbance disturbance;
    double beat_ticks;
    uint64_t period_ticks, phase_ticks;
    uint64_t beats_seen;
};

static uint64_t beats_so_far(const struct noise *noise)
{
    return (monitor_now() - monitor.start_ticks + noise->phase_ticks) / noise->period_ticks;
}

static void attach(struct lane *lane)
{
    struct noise *noise = (struct noise *)lane;
    disturbance_attach(&noise->disturbance);
    noise->beat_ticks = disturbance_ticks(lane, "ns");
    noise->period_ticks = (uint64_t)disturbance_ticks(lane, "period") + 1;
    noise->phase_ticks = random_below(&noise->disturbance.random, noise->period_ticks);
    noise->beats_seen = beats_so_far(noise);
}

static void enter(struct lane *lane, const struct call *call)
{
    const struct noise *noise = (struct noise *)lane;
    (void)call;
    uint64_t beats = ticks_between(noise->beats_seen, beats_so_far(noise));
    if (beats && noise->disturbance.is_chosen)
        disturbance_spin((double)beats * noise->beat_ticks);
}

static void leave(struct lane *lane, const struct call *call)
{
    struct noise *noise = (struct noise *)lane;
    (void)call;
    noise->beats_seen = beats_so_far(noise);
}

const struct strategy noise_strategy = {
    .state_bytes = sizeof(struct noise), .attach = attach, .enter = enter, .leave = leave};
