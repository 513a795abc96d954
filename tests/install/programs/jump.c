/* With LIBRARY, an exported name and its wrapper. With CALLER, a program that checks its site. */
#include "monitor/engine/entry.h"

#include <stdint.h>

#ifdef LIBRARY
static volatile uintptr_t added = 1;

static uintptr_t wrapper(uintptr_t *site, uintptr_t number)
{
    *site = (uintptr_t)__builtin_return_address(0);
    return number + added;
}

__attribute__((visibility("hidden"))) void *dispatch_table[] = {0, 0, (void *)wrapper};
ASSEMBLE_ENTRY(exported, 2, globl);
#endif

#ifdef CALLER
uintptr_t exported(uintptr_t *site, uintptr_t number);

/* Reading it after the call takes the caller's own table of contents. */
static volatile uintptr_t answer = 42;

int main(void)
{
    uintptr_t site = 0;
    return exported(&site, 41) != answer || site - (uintptr_t)main > 256;
}
#endif
