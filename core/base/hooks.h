/*
 * The hooks of hooks.def. Each returns nothing and takes only integers and pointers, so it can be
 * passed on as that many words. An exit ends the innermost region that its kind of hook entered.
 */
#ifndef MPITARE_CORE_BASE_HOOKS_H
#define MPITARE_CORE_BASE_HOOKS_H

#include <stdint.h>

enum hook {
#define HOOK(name, ...) HOOK_##name,
#include "core/base/hooks.def"
#undef HOOK
    HOOK_COUNT
};

enum hook_role {
    ROLE_ENTER,
    ROLE_EXIT,
    ROLE_DEFINE, /* gives a handle its name, which later hooks rely on */
};

/* How the words of an entry or a definition tell its region. */
enum hook_naming {
    NAMING_ADDRESS,          /* the function, and its return address */
    NAMING_PLUGIN_HANDLE,    /* 32 bits */
    NAMING_VARIABLE,         /* &handle, two for the tool, name, type, file, line */
    NAMING_HANDLE,           /* what such a variable holds, once the tool has set it */
    NAMING_TEXT,             /* name, type, file, line */
    NAMING_FORTRAN_VARIABLE, /* &handle, name, &type, file, &line, and the two lengths */
    NAMING_FORTRAN_HANDLE,   /* &handle */
    NAMING_FORTRAN_TEXT,     /* name, &type, file, &line, and the two lengths */
};

#define HOOK_MAX_WORDS 7

#define HOOK_PARAMETERS_1 uintptr_t w0
#define HOOK_PARAMETERS_2 HOOK_PARAMETERS_1, uintptr_t w1
#define HOOK_PARAMETERS_4 HOOK_PARAMETERS_2, uintptr_t w2, uintptr_t w3
#define HOOK_PARAMETERS_6 HOOK_PARAMETERS_4, uintptr_t w4, uintptr_t w5
#define HOOK_PARAMETERS_7 HOOK_PARAMETERS_6, uintptr_t w6

#define HOOK_ARGUMENTS_1 w0
#define HOOK_ARGUMENTS_2 HOOK_ARGUMENTS_1, w1
#define HOOK_ARGUMENTS_4 HOOK_ARGUMENTS_2, w2, w3
#define HOOK_ARGUMENTS_6 HOOK_ARGUMENTS_4, w4, w5
#define HOOK_ARGUMENTS_7 HOOK_ARGUMENTS_6, w6

#endif
