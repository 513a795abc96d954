/* A tool that has only hooks, and no filter. It counts the visits into $MOCK_VISITS. */
#include <stdio.h>
#include <stdlib.h>

#define EXPORT __attribute__((visibility("default")))

static long entries, exits;

/* NOLINTBEGIN(bugprone-reserved-identifier) */
EXPORT void __cyg_profile_func_enter(void *function, void *site)
{
    (void)function, (void)site;
    entries++;
}

EXPORT void __cyg_profile_func_exit(void *function, void *site)
{
    (void)function, (void)site;
    exits++;
}
/* NOLINTEND(bugprone-reserved-identifier) */

static __attribute__((destructor)) void report(void)
{
    const char *path = getenv("MOCK_VISITS");
    FILE *out = path && entries ? fopen(path, "ae") : NULL;
    if (out) {
        fprintf(out, "%ld %ld\n", entries, exits);
        fclose(out);
    }
}
