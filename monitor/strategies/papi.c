#include "monitor/strategies/papi.h"

#include "config.h"
#include "monitor/engine/monitor.h"

#ifdef HAVE_PAPI
#include <dlfcn.h>
#include <papi.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PAPI_FUNCTIONS(each)                                                                       \
    each(library_init) each(thread_init) each(register_thread) each(create_eventset)               \
        each(add_named_event) each(start) each(read) each(strerror)
#define DECLARE(name) __typeof__(PAPI_##name) *call_##name;
#define FIND(name)                                                                                 \
    is_whole &=                                                                                    \
        (papi.call_##name = (__typeof__(papi.call_##name))dlsym(library, "PAPI_" #name)) != NULL;

static struct {
    PAPI_FUNCTIONS(DECLARE)
} papi;
static bool is_loaded;

/* Unlike pthread_self, this is not reused as soon as a thread ends. */
static unsigned long thread_number(void)
{
    return (unsigned long)syscall(SYS_gettid);
}

static void load(void)
{
    char name[64];
    snprintf(name, sizeof name, "libpapi.so.%d.%d", PAPI_VERSION_MAJOR(PAPI_VERSION),
             PAPI_VERSION_MINOR(PAPI_VERSION));
    void *library = dlopen(name, RTLD_NOW);
    if (!library)
        library = dlopen(PAPI_LIBDIR "/libpapi.so", RTLD_NOW);
    bool is_whole = library != NULL;
    if (library) {
        PAPI_FUNCTIONS(FIND)
    }
    if (!is_whole) {
        monitor_fault("cannot load PAPI: %s", dlerror());
        return;
    }
    int code = papi.call_library_init(PAPI_VER_CURRENT);
    is_loaded =
        code == PAPI_VER_CURRENT && (code = papi.call_thread_init(thread_number)) == PAPI_OK;
    if (!is_loaded)
        monitor_fault("cannot start PAPI: %s",
                      code < 0 ? papi.call_strerror(code) : "it is another version");
}

static void add_event(struct event_set *set, const char *name, size_t length, bool warns)
{
    struct asked_event *asked = &set->asked[set->asked_count++];
    snprintf(asked->name, sizeof asked->name, "%.*s", (int)length, name);
    int code = papi.call_add_named_event(set->handle, asked->name);
    asked->is_counted = code == PAPI_OK;
    set->count += asked->is_counted;
    if (warns && !asked->is_counted)
        monitor_say("warning: this machine cannot count %s (%s); papi_avail and papi_native_avail "
                    "list what it can",
                    asked->name, papi.call_strerror(code));
}

void event_set_open(struct event_set *set, const char *names)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static _Atomic bool has_opened;
    pthread_once(&once, load);
    *set = (struct event_set){.handle = PAPI_NULL};
    if (!is_loaded)
        return;
    bool warns = !atomic_exchange(&has_opened, true) && monitor.rank == 0;
    int code = papi.call_register_thread();
    if (code == PAPI_OK)
        code = papi.call_create_eventset(&set->handle);
    for (size_t length; code == PAPI_OK && *names && set->asked_count < COUNTERS_MAX_EVENTS;
         names += length + (names[length] == '/'))
        add_event(set, names, length = strcspn(names, "/"), warns);
    if (code == PAPI_OK && set->count)
        code = papi.call_start(set->handle);
    if (code != PAPI_OK) {
        set->count = 0;
        monitor_fault("cannot start PAPI's counters: %s", papi.call_strerror(code));
    }
}

bool event_set_read(const struct event_set *set, long long *values)
{
    int code = set->count ? papi.call_read(set->handle, values) : PAPI_OK;
    if (code != PAPI_OK)
        monitor_fault("cannot read PAPI's counters: %s", papi.call_strerror(code));
    return set->count && code == PAPI_OK;
}
#else
/* A spec with counters is refused when it is parsed. */
void event_set_open(struct event_set *set, const char *names)
{
    (void)names;
    *set = (struct event_set){0};
}

bool event_set_read(const struct event_set *set, long long *values)
{
    (void)set, (void)values;
    return false;
}
#endif
