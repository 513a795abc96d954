/* can_count EVENT: asks PAPI itself. The status is 0 if this machine counts it, and 1 if not. */
#include "config.h"

#include <unistd.h>
#ifdef HAVE_PAPI
#include <papi.h>

static int counts(const char *event)
{
    int set = PAPI_NULL;
    return PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT &&
           PAPI_create_eventset(&set) == PAPI_OK && PAPI_add_named_event(set, event) == PAPI_OK &&
           PAPI_start(set) == PAPI_OK;
}
#else
static int counts(const char *event)
{
    (void)event;
    return 0;
}
#endif

int main(int argc, char **argv)
{
    /* Not exit: a sanitizer would report what PAPI still holds. */
    _exit(argc != 2 ? 2 : !counts(argv[1]));
}
