/* A folder of TAU's profiles: one file for each thread, and each file is one stream. */
#include "analysis/foreign/tau/tau.h"
#include "analysis/model/visits.h"
#include "core/base/array.h"
#include "core/base/quantity.h"
#include "core/files/output.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NAME_PATTERN "profile.+([0-9]).0.+([0-9])"

struct tau {
    struct sums sums;
    char folder[PATH_MAX];
    struct profile_name {
        uint32_t rank, thread;
        const char *name;
        uint64_t regions;
        double cold_visits;
    } * files; /* by rank and thread */
    size_t file_count, file_capacity;
    const char *first_host;
    bool throttled, nests_calls, first_compensated;
};

/* What TAU writes in place of such files, under other settings. */
static const struct other_output {
    const char *pattern, *cause;
} other_outputs[] = {
    {"MULTI__*", "there is a folder for each metric; name that of wall-clock time, MULTI__TIME"},
    {"*tauprofile.xml", "TAU_PROFILE_FORMAT=merged, which TAU_SUMMARY and TAU_ANONYMIZE go with, "
                        "cannot be read; run without it"},
    {"snapshot.+([0-9]).+([0-9]).+([0-9])",
     "TAU_PROFILE_FORMAT=snapshot cannot be read; run without it"},
    {"tautrace.*.trc", "TAU's own trace format cannot be read; set TAU_TRACE_FORMAT=otf2, or "
                       "TAU_PROFILE=1"},
    {"*.ppk", "a packed profile cannot be read; unpack it with paraprof --dump"},
    {"*@(profile|dump)*.+([0-9]).+([0-9]).+([0-9])",
     "a TAU profile tells its rank by its name, which must be profile.RANK.0.THREAD; rename the "
     "files of a dump"},
};

static const struct other_output *find_other_output(const char *name)
{
    for (size_t index = 0; index < sizeof other_outputs / sizeof *other_outputs; index++)
        if (!fnmatch(other_outputs[index].pattern, name, FNM_EXTMATCH))
            return &other_outputs[index];
    return NULL;
}

static const char *last_name(const char *path)
{
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

static bool is_profile(const char *folder, const char *name)
{
    (void)folder;
    return !fnmatch(NAME_PATTERN, name, FNM_EXTMATCH);
}

static bool claims(const char *path)
{
    DIR *folder = opendir(path);
    if (!folder)
        return report_begins_with(path, " templated_functions") ||
               (find_other_output(last_name(path)) && !access(path, F_OK));
    bool found = false, recorded = false;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        found |= is_profile(path, entry->d_name) || find_other_output(entry->d_name);
        recorded |= !fnmatch("*.mpitare", entry->d_name, 0);
    }
    closedir(folder);
    return found && !recorded;
}

static int compare_files(const void *left, const void *right)
{
    const struct profile_name *a = left, *b = right;
    return a->rank != b->rank ? (a->rank > b->rank) - (a->rank < b->rank)
                              : (a->thread > b->thread) - (a->thread < b->thread);
}

static int add_file(struct recording *recording, const char *name, struct error *error)
{
    struct tau *tau = recording->source;
    unsigned long rank = strtoul(strchr(name, '.') + 1, NULL, 10);
    unsigned long thread = strtoul(strrchr(name, '.') + 1, NULL, 10);
    if (rank >= RECORDING_MAX_RANKS || thread >= RECORDING_MAX_STREAMS)
        return error_set(error, "%s/%s: ranks and threads must be below %d", tau->folder, name,
                         RECORDING_MAX_RANKS);
    if (!array_reserve(&tau->files, &tau->file_capacity, tau->file_count, sizeof *tau->files))
        return error_set(error, "out of memory");
    tau->files[tau->file_count++] = (struct profile_name){
        (uint32_t)rank, (uint32_t)thread, .name = catalog_text(recording->catalog, text_of(name))};
    return 0;
}

/* Any one file stands for its folder. */
static int list_files(struct recording *recording, struct error *error)
{
    struct tau *tau = recording->source;
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", recording->path);
    DIR *folder = opendir(copy);
    snprintf(tau->folder, sizeof tau->folder, "%s", folder ? copy : dirname(copy));
    const struct other_output *other = find_other_output(last_name(recording->path));
    if (!folder && !is_profile(NULL, last_name(recording->path)))
        return error_set(error, "%s: %s", recording->path,
                         other ? other->cause
                               : "a TAU profile tells its rank by its name, profile.RANK.0.THREAD");
    if (!folder && !(folder = opendir(tau->folder)))
        return error_set(error, "%s: %s", tau->folder, strerror(errno));
    int result = 0;
    for (const struct dirent *entry; !result && (entry = readdir(folder));)
        if (is_profile(tau->folder, entry->d_name))
            result = add_file(recording, entry->d_name, error);
        else if (find_other_output(entry->d_name))
            other = find_other_output(entry->d_name);
    closedir(folder);
    if (result)
        return -1;
    if (!tau->file_count)
        return error_set(error, "%s: %s", recording->path,
                         other ? other->cause : "it holds no TAU profile");
    qsort(tau->files, tau->file_count, sizeof *tau->files, compare_files);
    for (size_t index = 1; index < tau->file_count; index++)
        if (!compare_files(&tau->files[index - 1], &tau->files[index]))
            return error_set(error, "%s: %s and %s are for the same thread", tau->folder,
                             tau->files[index - 1].name, tau->files[index].name);
    return 0;
}

static void describe_rank(struct recording *recording, const struct tau_file *file,
                          struct rank_info *info)
{
    struct tau *tau = recording->source;
    double longest_ns = 0, main_ns = NAN;
    for (size_t index = 0; index < file->timer_count; index++) {
        const struct timer *timer = &file->timers[index];
        longest_ns = fmax(longest_ns, timer->inclusive_ns);
        if (!strcmp(timer->name, "taupreload_main"))
            main_ns = timer->inclusive_ns;
        if (timer->kind != TIMER_LIFECYCLE)
            continue;
        sums_note_lifecycle(info, timer->role, timer->function, timer->inclusive_ns);
        tau->nests_calls |= timer->children > 0;
    }
    sums_span_rank(info, isnan(main_ns) ? longest_ns : main_ns);
    /* TAU leaves out of the other ranks' metadata whatever is the same as in rank 0's. */
    struct text host = tau_file_attribute(file, "Hostname");
    info->host =
        host.length || !tau->first_host ? catalog_text(recording->catalog, host) : tau->first_host;
    if (info == recording->ranks)
        tau->first_host = info->host;
    struct text command = tau_file_attribute(file, "Command Line");
    if (command.length && recording->command == recording->path)
        recording->command = catalog_text(recording->catalog, command);
}

static bool is_on(struct text value)
{
    return !strncasecmp(value.bytes, "on<", 3);
}

static bool is_net(const struct tau *tau, const struct tau_file *file)
{
    struct text compensated = tau_file_attribute(file, "TAU_COMPENSATE");
    return tau_file_attribute(file, TAU_NOTE_KEY).length ||
           (compensated.length ? is_on(compensated) : tau->first_compensated);
}

static void check_settings(struct recording *recording, const struct tau_file *file)
{
    static const char *const filters[] = {"TAU_SELECT_FILE", "TAU_DEPTH_LIMIT",
                                          "TAU_DISABLE_INSTRUMENTATION"};
    for (size_t index = 0; index < sizeof filters / sizeof *filters; index++) {
        struct text value = tau_file_attribute(file, filters[index]);
        if (value.length && strtol(value.bytes, NULL, 10) != INT_MAX &&
            strncasecmp(value.bytes, "off<", 4) != 0)
            foreign_caution(recording, "filtered",
                            "TAU ran with %s, so calls may be missing, and what they cost is not "
                            "known",
                            filters[index]);
    }
}

/* The timer around the whole thread states what all the exclusive times come to. */
static void check_totals(struct recording *recording, const struct profile_name *name,
                         const struct tau_file *file)
{
    double stated_ns = NAN, summed_ns = 0;
    for (const struct timer *timer = file->timers; timer < file->timers + file->timer_count;
         timer++) {
        summed_ns += timer->kind < TIMER_PATH ? timer->exclusive_ns : 0;
        if (!strcmp(timer->name, ".TAU application"))
            stated_ns = timer->inclusive_ns;
    }
    if (fabs(summed_ns - stated_ns) > TELLING_TOTALS_SHARE * stated_ns)
        foreign_caution(recording, "totals",
                        "the timers of %s come to %s, and the one around them all to %s, so some "
                        "are missing or count twice",
                        name->name, quantity_spell_time(summed_ns).text,
                        quantity_spell_time(stated_ns).text);
}

static void count_visits(struct profile_name *name, const struct timer *timer)
{
    if (timer->kind != TIMER_REGION)
        return;
    name->regions += (uint64_t)timer->calls;
    name->cold_visits += cold_visits(timer->calls, timer->exclusive_ns);
}

static int take_file(struct recording *recording, struct profile_name *name,
                     const struct tau_file *file, struct error *error)
{
    struct tau *tau = recording->source;
    if (name == tau->files) {
        tau->first_compensated = is_on(tau_file_attribute(file, "TAU_COMPENSATE"));
        recording->flags |= is_net(tau, file) ? PROCESS_NET : 0;
        check_settings(recording, file);
    }
    if (is_net(tau, file) != !!(recording->flags & PROCESS_NET))
        return error_set(error, "%s: of %s and %s, only one is compensated: they are of two runs",
                         tau->folder, tau->files->name, name->name);
    if (!recording->ranks[name->rank].present)
        describe_rank(recording, file, &recording->ranks[name->rank]);
    tau->throttled |= file->throttled;
    if (!(recording->flags & PROCESS_NET) && !file->throttled)
        check_totals(recording, name, file);
    /* A row of no calls makes a stream of a thread that never called MPI. */
    struct sum row = {name->rank, name->thread, .key = UINT64_MAX, .least_ns = NAN, .most_ns = NAN};
    for (size_t index = 0; sums_add(&tau->sums, row, error); index++) {
        for (; index < file->timer_count && file->timers[index].kind != TIMER_MPI; index++)
            count_visits(name, &file->timers[index]);
        if (index == file->timer_count)
            return 0;
        row.key = index;
        row.function = file->timers[index].function;
        row.calls = (uint64_t)file->timers[index].calls;
        row.timed_ns = fmax(file->timers[index].inclusive_ns, 0);
    }
    return -1;
}

static int read_file(struct recording *recording, size_t index, struct tau_file *file,
                     struct error *error)
{
    const struct tau *tau = recording->source;
    char path[PATH_MAX];
    *file = (struct tau_file){0};
    return folder_join(tau->folder, tau->files[index].name, path, error)
               ? -1
               : tau_file_read(file, recording, path, error);
}

static int open_folder(struct recording *recording, struct error *error)
{
    struct tau *tau = recording->source = calloc(1, sizeof *tau);
    if (!tau)
        return error_set(error, "out of memory");
    if (list_files(recording, error))
        return -1;
    size_t rank_count = tau->files[tau->file_count - 1].rank + 1;
    if (recording_check_ranks(recording, rank_count, tau->file_count, error) ||
        foreign_describe(recording, "TAU", rank_count, error))
        return -1;
    for (size_t index = 0; index < tau->file_count; index++) {
        struct tau_file file;
        bool failed = read_file(recording, index, &file, error) ||
                      take_file(recording, &tau->files[index], &file, error);
        tau_file_close(&file);
        if (failed)
            return -1;
    }
    if (tau->nests_calls)
        recording_warn(recording, "some of the calls were made inside MPI_Init or MPI_Finalize, "
                                  "so time in MPI may exceed wall time");
    if (tau->throttled)
        recording_warn(recording, "TAU throttled some timers: their later calls are missing");
    return sums_settle(recording, 0, error);
}

static void close_folder(struct recording *recording)
{
    struct tau *tau = recording->source;
    if (tau)
        free(tau->files);
    sums_close(recording);
}

static int read_regions(struct recording *recording, struct regions *regions, struct error *error)
{
    const struct tau *tau = recording->source;
    int result = 0;
    regions->paths_unknown = true;
    for (size_t index = 0; !result && index < tau->file_count; index++) {
        struct tau_file file = {0};
        if (tau->files[index].regions && (read_file(recording, index, &file, error) ||
                                          tau_share_tare(&file, recording, index, error) ||
                                          tau_add_regions(&file, recording, index, regions, error)))
            result = -1;
        tau_file_close(&file);
    }
    return result;
}

static int write_file(struct recording *recording, size_t index, const struct output *output,
                      const char *note, struct error *error)
{
    const struct tau *tau = recording->source;
    struct tau_file file;
    char path[PATH_MAX];
    int result = -1;
    if (!read_file(recording, index, &file, error) &&
        !tau_share_tare(&file, recording, index, error) &&
        !folder_join(output->staged, tau->files[index].name, path, error)) {
        if ((file.report.out = fopen(path, "we")))
            tau_file_write(&file, note);
        result = output_close(output, file.report.out, error);
    }
    tau_file_close(&file);
    return result;
}

static int write_folder(struct recording *recording, const struct correction *correction,
                        const struct correction_options *options, struct error *error)
{
    const struct tau *tau = recording->source;
    struct output output = {options->output, recording->path, options->replace,
                            .belongs = is_profile};
    struct note note = foreign_note(recording, correction);
    int result = output_begin(&output, error);
    for (size_t index = 0; !result && index < tau->file_count; index++)
        result = write_file(recording, index, &output,
                            recording->flags & PROCESS_NET ? NULL : note.text, error);
    return output_end(&output, result, error);
}

struct correction *tau_correct(struct recording *recording,
                               const struct correction_options *options, struct error *error)
{
    const struct tau *tau = recording->source;
    if (foreign_take_table(recording, options, error))
        return NULL;
    for (size_t index = 0; index < tau->file_count; index++) {
        tau->sums.threads[index].cold_visits = tau->files[index].cold_visits;
        sums_price(recording, index, TAU_INSIDE_SHARE, tau->files[index].regions);
    }
    struct correction *correction = sums_correct(recording, options, error);
    if (correction && tau->throttled)
        doubts_add_first(
            &correction->doubts, "throttled",
            "TAU stopped counting some timers in mid-run. The cost of their later calls "
            "remains, and may put the bare time below the bounds. Set TAU_THROTTLE=0.");
    if (!correction || !options->output || !write_folder(recording, correction, options, error))
        return correction;
    correction_destroy(correction);
    return NULL;
}

const struct recording_format tau_format = {
    .claims = claims,
    .open = open_folder,
    .close = close_folder,
    SUMS_STREAM_OPERATIONS,
    .read_regions = read_regions,
};
