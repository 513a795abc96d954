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

/* Beats that fell while MPI_Pcontrol had the monitor paused are not owed. */
static _Atomic uint64_t resumed_ticks;

static void run_background(const struct layer *layer, bool running)
{
    (void)layer;
    if (running)
        resumed_ticks = monitor_now();
}

static uint64_t beats_until(const struct noise *noise, uint64_t ticks)
{
    return (ticks - monitor.start_ticks + noise->phase_ticks) / noise->period_ticks;
}

static void attach(struct lane *lane)
{
    struct noise *noise = (struct noise *)lane;
    disturbance_attach(&noise->disturbance);
    noise->beat_ticks = disturbance_ticks(lane, "ns");
    noise->period_ticks = (uint64_t)disturbance_ticks(lane, "period") + 1;
    noise->phase_ticks = random_below(&noise->disturbance.random, noise->period_ticks);
    noise->beats_seen = beats_until(noise, monitor_now());
}

static void enter(struct lane *lane, const struct call *call)
{
    const struct noise *noise = (struct noise *)lane;
    (void)call;
    uint64_t beats = beats_until(noise, monitor_now());
    if (beats <= noise->beats_seen || !noise->disturbance.is_chosen)
        return;
    uint64_t excused = beats_until(noise, resumed_ticks);
    uint64_t owed = ticks_between(excused > noise->beats_seen ? excused : noise->beats_seen, beats);
    disturbance_spin((double)owed * noise->beat_ticks);
}

static void leave(struct lane *lane, const struct call *call)
{
    struct noise *noise = (struct noise *)lane;
    (void)call;
    noise->beats_seen = beats_until(noise, monitor_now());
}

const struct strategy noise_strategy = {
    .state_bytes = sizeof(struct noise),
    .run_background = run_background,
    .attach = attach,
    .enter = enter,
    .leave = leave,
};
