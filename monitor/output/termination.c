#include "monitor/output/termination.h"

#include <errno.h>
#include <signal.h>
#include <stddef.h>

enum {
    STAND_INS = 4,
};

typedef void handler(int, siginfo_t *, void *);

/*
 * Each handler of ours stands for one action for good. A program that finds it installed may then
 * save it and put it back, or call it from its own, with the effect of the action itself.
 */
static handler *const stand_ins[STAND_INS];
static struct sigaction actions[STAND_INS];
static size_t action_count;
static void (*save_work)(bool is_fatal);

static size_t installed_place(struct sigaction *present)
{
    size_t place = 0;
    sigaction(SIGTERM, NULL, present);
    while (place < STAND_INS && present->sa_sigaction != stand_ins[place])
        place++;
    return place;
}

static void stand_in(size_t place, int number, siginfo_t *details, void *context)
{
    const struct sigaction *action = &actions[place];
    struct sigaction present;
    int program_errno = errno;
    /* A handler that passes the signal on to its predecessor would have skipped the default. */
    bool is_default = action->sa_handler == SIG_DFL;
    bool is_fatal = is_default && installed_place(&present) == place;
    save_work(is_fatal);
    errno = program_errno;
    if (is_fatal) {
        sigaction(SIGTERM, action, NULL);
        raise(SIGTERM);
    } else if (!is_default && action->sa_flags & SA_SIGINFO) {
        action->sa_sigaction(number, details, context);
    } else if (!is_default) {
        action->sa_handler(number);
    }
}

#define DEFINE_STAND_IN(place)                                                                     \
    static void stand_in_##place(int number, siginfo_t *details, void *context)                    \
    {                                                                                              \
        stand_in(place, number, details, context);                                                 \
    }
DEFINE_STAND_IN(0)
DEFINE_STAND_IN(1)
DEFINE_STAND_IN(2)
DEFINE_STAND_IN(3)
static handler *const stand_ins[STAND_INS] = {stand_in_0, stand_in_1, stand_in_2, stand_in_3};

/* Unless the program has just set yet another action, which then stays. */
static void replace(const struct sigaction *present, const struct sigaction *next)
{
    struct sigaction replaced;
    if (sigaction(SIGTERM, next, &replaced) == 0 && replaced.sa_handler != present->sa_handler)
        sigaction(SIGTERM, &replaced, NULL);
}

void termination_watch(void (*save)(bool is_fatal))
{
    struct sigaction present;
    if (installed_place(&present) < STAND_INS || present.sa_handler == SIG_IGN)
        return;
    size_t place = 0;
    while (place < action_count && actions[place].sa_handler != present.sa_handler)
        place++;
    if (place == STAND_INS)
        return;
    action_count += place == action_count;
    actions[place] = present;
    save_work = save;
    struct sigaction ours = present;
    ours.sa_sigaction = stand_ins[place];
    ours.sa_flags |= SA_SIGINFO;
    if (present.sa_handler == SIG_DFL)
        ours.sa_flags = SA_SIGINFO | SA_ONSTACK;
    replace(&present, &ours);
}

void termination_unwatch(void)
{
    struct sigaction present;
    size_t place = installed_place(&present);
    if (place < STAND_INS)
        replace(&present, &actions[place]);
}
