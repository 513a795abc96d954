#include "analysis/foreign/otf2/anchor.h"

#include "analysis/correct/correct.h"
#include "analysis/foreign/speed.h"
#include "analysis/recording/format.h"
#include "config.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static bool is_anchor(const char *path)
{
    struct stat status;
    FILE *file = !stat(path, &status) && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
    if (!file)
        return false;
    char start[7] = "";
    bool found = fread(start, sizeof start, 1, file) == 1 && !memcmp(start + 2, "OTF2", 5);
    fclose(file);
    return found;
}

/* How many there are; `anchor` gets one of them. A damaged one is known by its name. */
static size_t search(const char *path, char anchor[PATH_MAX])
{
    DIR *folder = opendir(path);
    if (!folder) {
        struct stat status;
        snprintf(anchor, PATH_MAX, "%s", path);
        return is_anchor(path) || (!fnmatch("*" ANCHOR_SUFFIX, path, 0) && !stat(path, &status));
    }
    size_t count = 0;
    bool recorded = false;
    for (const struct dirent *entry; !recorded && (entry = readdir(folder));) {
        recorded = !fnmatch("*.mpitare", entry->d_name, 0);
        if (entry->d_type != DT_DIR && !fnmatch("*" ANCHOR_SUFFIX, entry->d_name, 0))
            count += snprintf(anchor, PATH_MAX, "%s/%s", path, entry->d_name) < PATH_MAX;
    }
    closedir(folder);
    return recorded ? 0 : count;
}

bool anchor_claims(const char *path)
{
    char anchor[PATH_MAX];
    return search(path, anchor);
}

int anchor_find(const char *path, char anchor[PATH_MAX], struct error *error)
{
    if (search(path, anchor) != 1)
        return error_set(error, "%s holds several OTF2 archives; name one's " ANCHOR_SUFFIX " file",
                         path);
    if (!is_anchor(anchor))
        return error_set(error, "%s is damaged: it is no anchor file of an OTF2 archive", anchor);
    const char *renamed = "If the archive was renamed, give NAME.otf2, NAME.def and the folder "
                          "NAME the same name";
    if (fnmatch("*" ANCHOR_SUFFIX, anchor, 0))
        return error_set(error, "%s: an anchor file's name must end in " ANCHOR_SUFFIX ". %s",
                         anchor, renamed);
    static const char *const endings[] = {".def", ""};
    for (size_t index = 0; index < sizeof endings / sizeof *endings; index++) {
        char part[PATH_MAX];
        struct stat status;
        snprintf(part, sizeof part, "%.*s%s", (int)(strlen(anchor) - strlen(ANCHOR_SUFFIX)), anchor,
                 endings[index]);
        if (stat(part, &status))
            return error_set(error, "%s: %s is missing. %s", anchor, part, renamed);
    }
    return 0;
}

#ifndef HAVE_OTF2
static int refuse(struct recording *recording, struct error *error)
{
    return error_set(error, "%s is an OTF2 archive, and " WITHOUT_OTF2, recording->path);
}

static void close_nothing(struct recording *recording)
{
    (void)recording;
}

struct correction *otf2_correct(struct recording *recording,
                                const struct correction_options *options, struct error *error)
{
    (void)options;
    refuse(recording, error);
    return NULL;
}

json_t *speed_list_records(const char *folder)
{
    (void)folder;
    return NULL;
}

const struct recording_format otf2_format = {
    .claims = anchor_claims, .open = refuse, .close = close_nothing};
#endif
