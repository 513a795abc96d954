#include "core/files/folder.h"

#include <errno.h>
#include <fts.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

int folder_join(const char *folder, const char *name, char path[PATH_MAX], struct error *error)
{
    if (snprintf(path, PATH_MAX, "%s/%s", folder, name) >= PATH_MAX)
        return error_set(error, "the path %.200s... is too long", folder);
    return 0;
}

int folder_create_scratch(const char *parent, char path[PATH_MAX], struct error *error)
{
    char pattern[PATH_MAX];
    if (folder_join(parent, "mpitare-scratch-XXXXXX", pattern, error) < 0)
        return -1;
    if (!mkdtemp(pattern) || !realpath(pattern, path))
        return error_set(error, "cannot make a folder in %s: %s", parent, strerror(errno));
    return 0;
}

static FTS *open_tree(const char *path)
{
    return fts_open((char *const[]){(char *)path, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
}

uint64_t folder_size_bytes(const char *path)
{
    uint64_t size_bytes = 0;
    FTS *tree = open_tree(path);
    if (!tree)
        return 0;
    for (const FTSENT *entry; (entry = fts_read(tree));)
        if (entry->fts_info == FTS_F)
            size_bytes += (uint64_t)entry->fts_statp->st_size;
    fts_close(tree);
    return size_bytes;
}

void folder_remove(const char *path)
{
    FTS *tree = open_tree(path);
    if (!tree)
        return;
    for (const FTSENT *entry; (entry = fts_read(tree));)
        if (entry->fts_info != FTS_D)
            remove(entry->fts_accpath);
    fts_close(tree);
}
