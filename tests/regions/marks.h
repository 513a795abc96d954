/* Some of Score-P's entry points, with the types that its own headers give them. */
#ifndef MPITARE_TESTS_REGIONS_MARKS_H
#define MPITARE_TESTS_REGIONS_MARKS_H

#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(default)
void scorep_plugin_enter_region(uint32_t handle);
void scorep_plugin_exit_region(uint32_t handle);
const char *SCOREP_RegionHandle_GetCanonicalName(uint32_t handle);

void SCOREP_User_RegionInit(void **handle, const char **last_file_name, uint32_t *last_file,
                            const char *name, uint32_t type, const char *file, uint32_t line);
void SCOREP_User_RegionBegin(void **handle, const char **last_file_name, uint32_t *last_file,
                             const char *name, uint32_t type, const char *file, uint32_t line);
void SCOREP_User_RegionEnter(void *handle);
void SCOREP_User_RegionEnd(void *handle);
void SCOREP_User_RegionByNameBegin(const char *name, uint32_t type, const char *file,
                                   uint32_t line);
void SCOREP_User_RegionByNameEnd(const char *name);

void scorep_f_begin_(int64_t *handle, const char *name, const int32_t *type, const char *file,
                     const int32_t *line, size_t name_length, size_t file_length);
void scorep_f_regionend_(const int64_t *handle);

void POMP2_Parallel_begin(void);
#pragma GCC visibility pop

#endif
