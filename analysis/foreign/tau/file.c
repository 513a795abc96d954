#include "analysis/foreign/tau/tau.h"
#include "core/base/array.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

/* The others count events, or only the time that a thread had a core. */
static bool is_wall_clock(const char *metric)
{
    return !fnmatch("?(_MULTI_@(TIME|?(CLOCK_)GET_TIME?(_OF_DAY)|P_WALL_CLOCK_TIME|PAPI_TIME|"
                    "@(LINUX|CRAY|BG[LPQ])_TIMERS))",
                    metric, FNM_EXTMATCH | FNM_CASEFOLD);
}

static int read_title(struct tau_file *file, double *count, struct error *error)
{
    static const char mark[] = "templated_functions";
    char *line;
    while ((line = report_line(&file->report)) && !strcasestr(line, mark))
        continue;
    struct words words = line ? report_split(line) : (struct words){0};
    if (words.count < 2 || strcasestr(words.word[1], mark) != words.word[1])
        return error_set(error, "a TAU profile starts with a count and \"%s\"", mark);
    const char *metric = words.word[1] + strlen(mark);
    if (!is_wall_clock(metric))
        return error_set(error,
                         "it measures %.60s, and only wall-clock time can be read; put TIME in "
                         "TAU_METRICS",
                         strncasecmp(metric, "_MULTI_", 7) ? metric : metric + 7);
    if (report_count(words.word[0], "the number of timers", count, error))
        return -1;
    file->legend = report_line(&file->report);
    if (!file->legend || *file->legend != '#')
        return error_set(error,
                         "the line \"# Name Calls Subrs Excl Incl ProfileCalls\" is missing");
    return 0;
}

static enum timer_kind kind_of(const struct timer *timer, const char *group)
{
    const char *name = timer->name;
    if (strstr(name, "=>"))
        return TIMER_PATH;
    if (*name == '[' || strstr(group, "TAU_PARAM") || strstr(group, "TAU_SAMPLE") ||
        strstr(group, "TAU_CALLSITE") || strstr(group, "TAU_CALLPATH"))
        return TIMER_DERIVED;
    if (timer->role != ROLE_NOT_MPI)
        return timer->role == ROLE_CALL ? TIMER_MPI : TIMER_LIFECYCLE;
    if (strstr(name, "MPI Collective Sync") == name)
        return TIMER_SYNC;
    return !strncmp(name, ".TAU ", 5) || !strcmp(name, "taupreload_main") ? TIMER_OWN
                                                                          : TIMER_REGION;
}

/* TAU's own compensation can leave a time below zero. */
static int read_time(const char *word, const char *what, double *ns, struct error *error)
{
    int result = report_number(word + (*word == '-'), what, ns, error);
    *ns *= *word == '-' ? -TAU_MICROSECOND_NS : TAU_MICROSECOND_NS;
    return result;
}

/* "NAME" CALLS SUBRS EXCL INCL PROFILE_CALLS GROUP="...", where the name may hold quotes. */
static int read_timer(struct tau_file *file, struct recording *recording, char *line,
                      struct timer *timer, struct error *error)
{
    char *group = NULL;
    for (char *at = line; (at = strcasestr(at, "GROUP=\"")); at++)
        group = at;
    if (group && group > line)
        group[-1] = '\0';
    char *end = strrchr(line, '"');
    struct words words = end && end > line ? report_split(end + 1) : (struct words){0};
    if (*line != '"' || words.count < 4)
        return error_set(error, "a timer should be a quoted name, Calls, Subrs, Excl and Incl");
    while (end[-1] == ' ')
        end--;
    *end = '\0';
    *timer = (struct timer){line + 1, .words = {words.word[2], words.word[3]}};
    if (report_count(words.word[0], "Calls", &timer->calls, error) ||
        report_count(words.word[1], "Subrs", &timer->children, error) ||
        read_time(words.word[2], "Excl", &timer->exclusive_ns, error) ||
        read_time(words.word[3], "Incl", &timer->inclusive_ns, error) ||
        foreign_function(recording, timer->name, &timer->role, &timer->function, error))
        return -1;
    timer->kind = kind_of(timer, group ? group : "");
    file->throttled |=
        strstr(timer->name, "[THROTTLED]") || (group && strstr(group, "TAU_DISABLE"));
    return 0;
}

static int read_timers(struct tau_file *file, struct recording *recording, struct error *error)
{
    double count;
    if (read_title(file, &count, error))
        return -1;
    for (; (double)file->timer_count < count; file->timer_count++) {
        char *line = report_line(&file->report);
        if (!line)
            return error_set(error, "it is cut short, after %zu of %.0f timers", file->timer_count,
                             count);
        if (!array_reserve(&file->timers, &file->timer_capacity, file->timer_count,
                           sizeof *file->timers))
            return error_set(error, "out of memory");
        if (read_timer(file, recording, line, &file->timers[file->timer_count], error))
            return -1;
    }
    const char *next = report_line(&file->report);
    if (!next || !strcasestr(next, "aggregates"))
        return error_set(error, "the line \"0 aggregates\" should follow its %.0f timers", count);
    return 0;
}

int tau_file_read(struct tau_file *file, struct recording *recording, const char *path,
                  struct error *error)
{
    *file = (struct tau_file){0};
    if (report_open(&file->report, path, error))
        return -1;
    if (!file->report.size_bytes)
        return error_set(error, "%s is empty: TAU did not get to write it", path);
    return read_timers(file, recording, error)
               ? error_prefix(error, "%s:%zu", path, file->report.line)
               : 0;
}

void tau_file_close(struct tau_file *file)
{
    report_close(&file->report);
    free(file->timers);
}

struct text tau_file_attribute(const struct tau_file *file, const char *name)
{
    char start[128];
    int length = snprintf(start, sizeof start, "<name>%s</name><value>", name);
    const char *found = strcasestr(file->legend, start);
    return found ? (struct text){found + length, strcspn(found + length, "<")} : text_of("");
}

static void put_time(struct report *report, const char *word, double gross_ns, double tare_ns)
{
    char text[64];
    snprintf(text, sizeof text, "%.16G", round(gross_ns - tare_ns) / TAU_MICROSECOND_NS);
    if (tare_ns > 0)
        report_replace(report, word, text, false);
}

void tau_file_write(struct tau_file *file, const char *note)
{
    struct report *report = &file->report;
    const char *end = strcasestr(file->legend, "</metadata>");
    if (note) {
        report_insert(report, end ? end : strchr(file->legend, '\0'), end ? "" : " # <metadata>");
        fprintf(report->out,
                "<attribute><name>" TAU_NOTE_KEY "</name><value>%s</value></attribute>%s", note,
                end ? "" : "</metadata>");
    }
    for (size_t index = 0; index < file->timer_count; index++) {
        const struct timer *timer = &file->timers[index];
        put_time(report, timer->words[0], timer->exclusive_ns, timer->exclusive_tare_ns);
        put_time(report, timer->words[1], timer->inclusive_ns, timer->inclusive_tare_ns);
    }
    report_copy_rest(report);
}
