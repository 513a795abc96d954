/*
 * Changing what the dynamic loader has already done. It binds a name once, when an object is
 * loaded, and the monitor is loaded before it can know which MPI the program will bring.
 */
#ifndef MPITARE_CORE_BASE_LINKAGE_H
#define MPITARE_CORE_BASE_LINKAGE_H

#include <link.h>
#include <stdbool.h>

struct object {
    const char *path; /* "" for the program */
    uintptr_t bias;
    const ElfW(Phdr) * segments;
    size_t segment_count;
};

/* All loaded objects in the loader's order, up to one with no path; or NULL. The caller frees it.
 */
struct object *linkage_list(void);

bool linkage_holds(const struct object *object, const void *address);

/* An object's reference to a name that it does not define. */
struct reference {
    const struct object *from;
    const char *name;
    bool is_weak;
    const void *target; /* where it leads now */
    void **slot;        /* which holds that */
};

/* Leaves the slot writable for good. */
bool linkage_unseal(const struct reference *reference);

/* Points each of the object's references at what `choose` returns for it. */
void linkage_rebind(const struct object *object,
                    const void *(*choose)(const struct reference *reference, const void *context),
                    const void *context);

/* From now on, look-ups pass over the object's names that `goes` accepts. False if none did. */
bool linkage_hide(const struct object *object, bool (*goes)(const char *name));

#endif
