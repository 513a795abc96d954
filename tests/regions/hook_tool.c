/*
 * A tool with only hooks. Each sleeps for HOOK_TOOL_US, which is for a simulated clock; without
 * that variable it does what a profiler does: a look-up, a timestamp and some sums.
 */
#include "tests/regions/marks.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

enum {
    ROWS = 1024,
    THROTTLED_HOOKS = 100000, /* as in TAU, later ones cost nothing */
};

static useconds_t sleep_us;
static _Atomic long entries, exits;
static _Thread_local struct row {
    long visits;
    double sum_ns, squared_ns, begin_ns;
} rows[ROWS];

__attribute__((constructor)) static void start(void)
{
    const char *text = getenv("HOOK_TOOL_US");
    sleep_us = text ? (useconds_t)strtoul(text, NULL, 10) : 0;
}

__attribute__((destructor)) static void stop(void)
{
    if (entries)
        fprintf(stderr, "the tool saw %ld entries and %ld exits\n", entries, exits);
}

static void take(uintptr_t key, _Atomic long *count)
{
    ++*count;
    if (sleep_us) {
        usleep(*count <= THROTTLED_HOOKS ? sleep_us : 0);
        return;
    }
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    struct row *row = &rows[key / 16 % ROWS];
    double now_ns = (double)now.tv_sec * 1e9 + (double)now.tv_nsec, ns = now_ns - row->begin_ns;
    row->begin_ns = now_ns;
    row->visits++;
    row->sum_ns += ns;
    row->squared_ns += ns * ns;
}

EXPORTED void enter_function(void *function, void *caller) __asm__("__cyg_profile_func_enter");
void enter_function(void *function, void *caller)
{
    (void)caller;
    take((uintptr_t)function, &entries);
}

EXPORTED void exit_function(void *function, void *caller) __asm__("__cyg_profile_func_exit");
void exit_function(void *function, void *caller)
{
    (void)caller;
    take((uintptr_t)function, &exits);
}

void scorep_plugin_enter_region(uint32_t handle)
{
    take(handle, &entries);
}

void scorep_plugin_exit_region(uint32_t handle)
{
    take(handle, &exits);
}

const char *SCOREP_RegionHandle_GetCanonicalName(uint32_t handle)
{
    return handle == 7 ? "seventh" : "another";
}

void SCOREP_User_RegionInit(void **handle, const char **last_file_name, uint32_t *last_file,
                            const char *name, uint32_t type, const char *file, uint32_t line)
{
    (void)last_file_name, (void)last_file, (void)type, (void)file;
    *handle = line ? (void *)name : NULL;
}

/* Like Score-P's, these call one another through the loader. */
void SCOREP_User_RegionBegin(void **handle, const char **last_file_name, uint32_t *last_file,
                             const char *name, uint32_t type, const char *file, uint32_t line)
{
    __typeof__(SCOREP_User_RegionEnter) *volatile enter = SCOREP_User_RegionEnter;
    if (!*handle)
        SCOREP_User_RegionInit(handle, last_file_name, last_file, name, type, file, line);
    enter(*handle);
}

void SCOREP_User_RegionEnter(void *handle)
{
    if (!handle)
        abort();
    take((uintptr_t)handle, &entries);
}

void SCOREP_User_RegionEnd(void *handle)
{
    take((uintptr_t)handle, &exits);
}

void SCOREP_User_RegionByNameBegin(const char *name, uint32_t type, const char *file, uint32_t line)
{
    (void)type, (void)file, (void)line;
    take((uintptr_t)name, &entries);
}

void SCOREP_User_RegionByNameEnd(const char *name)
{
    take((uintptr_t)name, &exits);
}

void scorep_f_begin_(int64_t *handle, const char *name, const int32_t *type, const char *file,
                     const int32_t *line, size_t name_length, size_t file_length)
{
    (void)type, (void)file, (void)line, (void)name_length, (void)file_length;
    *handle = (int64_t)(uintptr_t)name;
    take((uintptr_t)name, &entries);
}

void scorep_f_regionend_(const int64_t *handle)
{
    take((uintptr_t)*handle, &exits);
}

void POMP2_Parallel_begin(void)
{
}
