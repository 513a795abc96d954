#include "analysis/foreign/cube/file.h"

#include "analysis/correct/correct.h"
#include "analysis/foreign/report.h"
#include "analysis/recording/format.h"
#include "config.h"

#include <dirent.h>
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#define USUAL_NAME "profile.cubex"

/* How many there are to choose from; `file` gets one of them. */
static size_t search(const char *path, char file[PATH_MAX])
{
    DIR *folder = opendir(path);
    if (!folder) {
        snprintf(file, PATH_MAX, "%s", path);
        return (!fnmatch("*.cube?(x|.gz)", path, FNM_EXTMATCH) && !access(path, F_OK)) ||
               (report_begins_with(path, "ustar") &&
                (report_begins_with(path, "CUBEX.") || report_begins_with(path, "remapping.spec")));
    }
    size_t count = 0;
    bool recorded = false, usual = false;
    for (const struct dirent *entry; !recorded && (entry = readdir(folder));) {
        recorded = !fnmatch("*.mpitare", entry->d_name, 0);
        if (!usual && !fnmatch("*.cubex", entry->d_name, FNM_PERIOD))
            count += snprintf(file, PATH_MAX, "%s/%s", path, entry->d_name) < PATH_MAX;
        usual |= !strcmp(entry->d_name, USUAL_NAME);
    }
    closedir(folder);
    return recorded ? 0 : usual ? 1 : count;
}

static bool is_experiment(const char *path)
{
    char settings[PATH_MAX];
    return snprintf(settings, sizeof settings, "%s/scorep.cfg", path) < PATH_MAX &&
           !access(settings, F_OK);
}

bool cube_claims(const char *path)
{
    char file[PATH_MAX];
    return search(path, file) || is_experiment(path);
}

int cube_find(const char *path, char file[PATH_MAX], struct error *error)
{
    size_t count = search(path, file);
    if (!count)
        return error_set(error,
                         "%s: Score-P left no profile or trace here. The run may have been killed; "
                         "else set SCOREP_ENABLE_PROFILING=true and SCOREP_PROFILING_FORMAT=cube4",
                         path);
    if (count > 1)
        return error_set(error, "%s holds several .cubex files; name one", path);
    if (!fnmatch("*.cube?(.gz)", file, FNM_EXTMATCH))
        return error_set(error, "%s is in Cube's version 3; cube3to4 makes a .cubex of it", file);
    return 0;
}

#ifndef HAVE_CUBEX
static int refuse(struct recording *recording, struct error *error)
{
    return error_set(error,
                     "%s is a Cube profile, and this build cannot read one: install libarchive, "
                     "expat and zlib, and configure again",
                     recording->path);
}

static void close_nothing(struct recording *recording)
{
    (void)recording;
}

struct correction *cube_correct(struct recording *recording,
                                const struct correction_options *options, struct error *error)
{
    (void)options;
    refuse(recording, error);
    return NULL;
}

const struct recording_format cube_format = {
    .claims = cube_claims, .open = refuse, .close = close_nothing};
#endif
