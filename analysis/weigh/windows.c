#include "analysis/weigh/windows.h"

#include "core/files/folder.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static int compare_cells(const void *left, const void *right)
{
    const struct switch_cell *a = left, *b = right;
    if (a->group != b->group)
        return a->group < b->group ? -1 : 1;
    return (a->window > b->window) - (a->window < b->window);
}

static bool read_thread(FILE *file, struct thread_steps *thread)
{
    struct switch_thread *totals = &thread->totals;
    struct stat status;
    if (fread(totals, sizeof *totals, 1, file) != 1 || totals->group_count > SWITCH_MAX_GROUPS ||
        fstat(fileno(file), &status) < 0 ||
        totals->cell_count > (uint64_t)status.st_size / sizeof *thread->cells)
        return false;
    thread->groups = calloc(totals->group_count + 1, sizeof *thread->groups);
    thread->cells = calloc(totals->cell_count + 1, sizeof *thread->cells);
    if (!thread->groups || !thread->cells ||
        fread(thread->groups, sizeof *thread->groups, totals->group_count, file) !=
            totals->group_count ||
        fread(thread->cells, sizeof *thread->cells, totals->cell_count, file) != totals->cell_count)
        return false;
    for (size_t index = 0; index < totals->group_count; index++)
        thread->groups[index].function[SWITCH_NAME_BYTES - 1] = '\0';
    qsort(thread->cells, totals->cell_count, sizeof *thread->cells, compare_cells);
    return !totals->cell_count || thread->cells[totals->cell_count - 1].group < totals->group_count;
}

static void add_header(struct windows *windows, const struct switch_header *header)
{
    struct whole_launch *whole = &windows->whole;
    whole->startup_s = fmax(whole->startup_s, header->startup_ns * 1e-9);
    whole->run_s = fmax(whole->run_s, header->run_ns * 1e-9);
    whole->waited_s = fmax(whole->waited_s, header->waited_ns * 1e-9);
    whole->other_threads_s = fmax(whole->other_threads_s, header->other_threads_ns * 1e-9);
    whole->timers = header->timers > whole->timers ? header->timers : whole->timers;
    whole->threads =
        header->process_threads > whole->threads ? header->process_threads : whole->threads;
    whole->has_run = header->bar != BAR_STATIC;
    windows->bar = windows->bar ? windows->bar : header->bar;
    windows->has_tool |= header->has_tool != 0;
    windows->is_finished &= header->is_finished != 0;
    windows->seed = header->seed;
}

static bool read_rank(FILE *file, struct windows *windows, uint32_t *file_count)
{
    struct switch_header header;
    if (fread(&header, sizeof header, 1, file) != 1 || header.magic != SWITCH_MAGIC ||
        header.file_count > SWITCH_MAX_FILES || header.thread_count > SWITCH_MAX_THREADS)
        return false;
    *file_count = header.file_count;
    add_header(windows, &header);
    for (size_t index = 0; index < header.thread_count; index++) {
        struct thread_steps *thread = &windows->threads[windows->thread_count++];
        thread->tick_s = 1e-9 / header.ticks_per_ns;
        thread->layer_s = header.layer_ns * 1e-9;
        thread->visit_s = header.visit_ns * 1e-9;
        if (!read_thread(file, thread))
            return false;
    }
    return true;
}

static int read_ranks(const char *folder, struct windows *windows, struct error *error)
{
    size_t found = 0;
    for (uint32_t number = 0, count = SWITCH_MAX_FILES; number < count; number++) {
        char name[16], path[PATH_MAX];
        snprintf(name, sizeof name, "%u", number);
        FILE *file = folder_join(folder, name, path, error) == 0 ? fopen(path, "rb") : NULL;
        windows->is_finished &= file != NULL;
        if (!file)
            continue;
        bool is_whole = read_rank(file, windows, &count);
        fclose(file);
        if (!is_whole)
            return error_set(error, "%s is cut short, or memory is", path);
        found++;
    }
    return found
               ? 0
               : error_set(error,
                           "no rank got from MPI_Init to MPI_Finalize under the monitor: is it "
                           "an MPI program, linked dynamically, and is this folder on every host?");
}

struct windows *windows_read(const char *folder, double elapsed_s, struct error *error)
{
    struct windows *windows = calloc(1, sizeof *windows);
    if (windows)
        *windows = (struct windows){.whole = {.elapsed_s = elapsed_s, .waited_s = NAN},
                                    .is_finished = true,
                                    .threads = calloc((size_t)SWITCH_MAX_FILES * SWITCH_MAX_THREADS,
                                                      sizeof *windows->threads)};
    if (!windows || !windows->threads)
        error_format(error, "out of memory");
    else if (read_ranks(folder, windows, error) == 0)
        return windows;
    windows_destroy(windows);
    return NULL;
}

void windows_destroy(struct windows *windows)
{
    if (!windows)
        return;
    for (size_t index = 0; index < windows->thread_count; index++) {
        free(windows->threads[index].groups);
        free(windows->threads[index].cells);
    }
    free(windows->threads);
    free(windows);
}
