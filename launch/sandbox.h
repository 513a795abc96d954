/* A folder of its own for one launch, so that a tool's files stay out of the user's. */
#ifndef MPITARE_LAUNCH_SANDBOX_H
#define MPITARE_LAUNCH_SANDBOX_H

#include "core/base/spec.h"

#include <limits.h>
#include <stdio.h>

struct sandbox {
    char top[PATH_MAX];
    char files[PATH_MAX];              /* where the ranks run */
    char recording[PATH_MAX];          /* not made yet */
    char truth[PATH_MAX];              /* likewise */
    char windows[PATH_MAX];            /* likewise */
    char monitor[2 * SPEC_MAX_LENGTH]; /* the spec, with paths that lead from `files` */
};

/* `parent` is absolute. The caller removes `top`. */
int sandbox_create(struct sandbox *sandbox, const char *parent, const char *name,
                   const struct spec *monitor, struct error *error);

/* Links all that is in the current folder into `files`, so that a program finds its inputs. */
int sandbox_link_inputs(const struct sandbox *sandbox, struct error *error);

/* The spec for ranks that run elsewhere: a foreign tool's relative paths start at `origin`. */
void sandbox_print_anchored(FILE *out, const struct spec *spec, const char *origin);

/* Fails if a launch left a recording at `path` in which the kernel refused the samples. */
int sandbox_check_samples(const char *path, struct error *error);

#endif
