/* The single launches of a campaign, each in a sandbox of its own. */
#ifndef MPITARE_LAUNCH_RUNNER_H
#define MPITARE_LAUNCH_RUNNER_H

#include "core/base/switching.h"
#include "launch/campaign.h"
#include "launch/sandbox.h"

struct runner {
    struct campaign *campaign;
    const struct observer *observer;
    double done; /* from 0 to 1, for the observer */
    size_t launches_done;

    char command[PATH_MAX], program[PATH_MAX], bare_program[PATH_MAX], folder[PATH_MAX];
    const char *label;
    const struct spec *last_failed;
};

struct run {
    char name[64]; /* of its folder */
    const char *subject;
    const struct spec *monitor;
    const char *const *words; /* the program's, ending with NULL */
    const json_t *variables;  /* or NULL */
    bool gauge, is_bare;
    enum switch_mode mode; /* or 0 */
    uint64_t window_ns;
    double limit_s; /* if it is less than the campaign's; or 0 */

    struct sandbox sandbox;
    struct launch_outcome outcome;
};

/* The first two fields are set. From here on, a signal to stop is only noted. */
int runner_open(struct runner *runner, struct error *error);
void runner_close(struct runner *runner);

/* That signal, or 0. */
int runner_interruption(void);

/* runner_clear_up always follows, once the run's files have been read. */
int runner_launch(struct runner *runner, struct run *run, struct error *error);
void runner_clear_up(const struct runner *runner, const struct run *run);

/* False, with nothing told, if the launch failed only for an interruption. */
bool runner_tell_failure(struct runner *runner, const struct run *run, const struct error *failure);

#endif
