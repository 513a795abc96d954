/* Telling which MPI the user means. docs/installing.md gives the order of the signs. */
#ifndef MPITARE_LAUNCH_CHOICE_H
#define MPITARE_LAUNCH_CHOICE_H

#include "launch/builds.h"

/* Zero knows nothing. Each sign counts only while `build` is still NULL. */
struct choice {
    const struct build *build;
    char library[PATH_MAX]; /* the MPI library itself, or "" if only its interface is known */
};

/* By what a program and some preloaded libraries load at its start. Either may be NULL. */
void choice_ask_loader(struct choice *choice, const struct builds *builds, const char *program,
                       const char *preloaded);

/* By $MPITARE_MPI, an interface's name or a library's path. Fails if no build suits that. */
int choice_ask_user(struct choice *choice, const struct builds *builds, struct error *error);

/* By the installation that the launcher at this path belongs to. */
void choice_ask_launcher(struct choice *choice, const struct builds *builds, const char *launcher);

/* The launcher that is installed with the chosen library, if there is one. */
bool choice_find_launcher(const struct choice *choice, char launcher[PATH_MAX]);

#endif
