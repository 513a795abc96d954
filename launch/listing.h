/* What the dynamic loader would load, as ldd lists it. None of it runs. */
#ifndef MPITARE_LAUNCH_LISTING_H
#define MPITARE_LAUNCH_LISTING_H

#include <stdio.h>

/*
 * The loader's lines and complaints, for a program with these libraries in LD_PRELOAD; the caller
 * closes it. In place of NULL, a script or a static program, it lists mpitare itself. NULL if the
 * loader cannot be asked.
 */
FILE *listing_open(const char *program, const char *preloaded);

#endif
