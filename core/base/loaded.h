/* Which loaded object holds an address, and what that object itself defines. */
#ifndef MPITARE_CORE_BASE_LOADED_H
#define MPITARE_CORE_BASE_LOADED_H

#include <stdbool.h>

/* A handle on the shared library that holds `address`; NULL for the executable, or for nothing. */
void *loaded_library(const void *address);

/*
 * The definition in that library or one that it needs, past any that a tool puts in front.
 * `otherwise` if there is none, or no library.
 */
void *loaded_symbol(void *library, const char *name, void *otherwise);

/* The first definition after the object that this code is linked into, or NULL. */
void *loaded_next(const char *name);

/* Whether one object holds both. */
bool loaded_together(const void *address, const void *other);

#endif
