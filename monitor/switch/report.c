#include "monitor/switch/report.h"

#include "monitor/engine/monitor.h"
#include "monitor/engine/process.h"
#include "monitor/switch/steps.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

enum {
    MOST_TIMERS = 256,
};

static char folder[PATH_MAX - 16], path[PATH_MAX];

void report_locate(const char *given)
{
    snprintf(folder, sizeof folder, "%s", given);
}

bool report_claim(int rank, int size)
{
    int64_t count = size < SWITCH_MAX_FILES ? size : SWITCH_MAX_FILES;
    int64_t number = (rank * count + size - 1) / size;
    if (number < count && number * size / count == rank)
        snprintf(path, sizeof path, "%s/%d", folder, (int)number);
    return *path;
}

static void write_log(FILE *file, struct step_log *log)
{
    pthread_mutex_lock(&log->lock);
    struct switch_thread totals = log->totals;
    fwrite(&totals, sizeof totals, 1, file);
    for (size_t index = 0; index < totals.group_count; index++) {
        struct switch_group group = {0};
        unsigned function = log->functions[index];
        snprintf(group.function, sizeof group.function, "%s",
                 function == STEP_OF_HOOKS ? SWITCH_HOOKS_NAME : function_name(function));
        fwrite(&group, sizeof group, 1, file);
    }
    if (totals.cell_count)
        fwrite(log->cells, sizeof *log->cells, totals.cell_count, file);
    pthread_mutex_unlock(&log->lock);
}

void report_write(struct switch_header *header)
{
    if (!*path)
        return;
    for (const struct step_log *log;
         header->is_finished && (log = steps_log_at(header->thread_count));) {
        header->thread_count++;
        if (log->is_lost) {
            monitor_say("warning: the switching layer ran out of memory");
            return;
        }
    }
    FILE *file = fopen(path, "we");
    if (file) {
        fwrite(header, sizeof *header, 1, file);
        for (size_t index = 0; index < header->thread_count; index++)
            write_log(file, steps_log_at(index));
    }
    if (!file || ferror(file) | fclose(file))
        monitor_say("warning: cannot write %s: %s", path, strerror(errno));
}

static uint32_t count_threads(void)
{
    char status[4096];
    const char *line =
        strstr(process_read_start("/proc/self/status", status, sizeof status), "Threads:");
    return line ? (uint32_t)strtoul(line + strlen("Threads:"), NULL, 10) : 0;
}

void report_count_background(struct switch_header *header)
{
    header->process_threads = count_threads();
    /* The kernel numbers a process's timers from 0. */
    for (int number = 0; number < MOST_TIMERS; number++)
        header->timers += syscall(SYS_timer_gettime, number, &(struct itimerspec){0}) == 0;
    struct itimerval timer;
    header->timers += !getitimer(ITIMER_REAL, &timer) && timerisset(&timer.it_value);
    header->timers += !getitimer(ITIMER_VIRTUAL, &timer) && timerisset(&timer.it_value);
    header->timers += !getitimer(ITIMER_PROF, &timer) && timerisset(&timer.it_value);
}

static double processor_ns(clockid_t clock)
{
    struct timespec time = {0};
    clock_gettime(clock, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

double report_other_threads_ns(void)
{
    double own_ns = processor_ns(CLOCK_THREAD_CPUTIME_ID);
    return processor_ns(CLOCK_PROCESS_CPUTIME_ID) - own_ns;
}
