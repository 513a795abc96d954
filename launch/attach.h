/* Loading a monitor into the process that this one is about to become. */
#ifndef MPITARE_LAUNCH_ATTACH_H
#define MPITARE_LAUNCH_ATTACH_H

#include "core/base/spec.h"

enum {
    ATTACH_MAX_WORDS = 8,
};

/*
 * Writes the words that put a program under a monitor, `mpitare record ... --`, and returns the
 * place for the program's. `command` is mpitare's path.
 */
const char **attach_spell(const char *words[static ATTACH_MAX_WORDS], const char *command,
                          const char *monitor, const char *folder, bool gauge);

/* Whether the libraries, commands and functions that a spec names exist on this machine. */
int attach_check(const struct spec *spec, struct error *error);

/* Works out what the monitor needs from the analysis, and leaves it for the program to inherit. */
int attach_prepare(const struct spec *spec, struct error *error);

/*
 * Becomes `program` under the monitor, which records into `folder`. With `gauge`, a foreign tool
 * is weighed in place. Returns only on failure.
 */
int attach_run(const struct spec *spec, const char *folder, bool gauge, char **program,
               struct error *error);

/* The step that a wrap: command runs: puts the monitor in front of whatever that command preloaded,
 * and the gauge behind. */
int attach_bracket(char **program, bool gauged, struct error *error);

#endif
