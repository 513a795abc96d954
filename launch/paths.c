#include "launch/paths.h"

#include "config.h"
#include "core/files/folder.h"

#include <errno.h>
#include <libgen.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct {
    const char *built; /* relative to the command, or absolute */
    const char *installed;
} folders[] = {
    [PATHS_COMMAND] = {".", BINDIR},
    [PATHS_BUILDS] = {".", BUILDSDIR},
    [PATHS_DATA] = {SRCDIR "/data", PKGDATADIR},
};

/* Writes the way from BINDIR to another configured folder, which survives moving the prefix. */
static void print_from_bindir(FILE *out, const char *target)
{
    const char *bindir = BINDIR "/";
    size_t shared = 0;
    for (size_t at = 0; bindir[at] && bindir[at] == (target[at] ? target[at] : '/'); at++) {
        if (bindir[at] == '/')
            shared = at;
        if (!target[at])
            break;
    }
    for (size_t at = shared + 1; bindir[at]; at++)
        if (bindir[at] == '/' && bindir[at - 1] != '/')
            fputs("/..", out);
    fputs(target + shared, out);
}

int paths_find(enum paths_part part, const char *name, char path[PATH_MAX], struct error *error)
{
    char command[PATH_MAX], wanted[2 * PATH_MAX] = "";
    if (!realpath("/proc/self/exe", command))
        return error_set(error, "cannot tell where mpitare is: %s", strerror(errno));
    const char *home = dirname(command);
    snprintf(wanted, sizeof wanted, "%s/config.status", home);
    bool in_build_tree = access(wanted, F_OK) == 0;

    FILE *out = fmemopen(wanted, sizeof wanted, "w");
    if (!out)
        return error_set(error, "out of memory");
    const char *built = folders[part].built;
    if (in_build_tree) {
        fprintf(out, "%s/%s", *built == '/' ? "" : home, built);
    } else {
        fputs(home, out);
        print_from_bindir(out, folders[part].installed);
    }
    fprintf(out, "/%s", name);
    fclose(out);
    return realpath(wanted, path) ? 0 : paths_explain_absence(part, wanted, error);
}

int paths_explain_absence(enum paths_part part, const char *path, struct error *error)
{
#ifndef HAVE_MPI
    if (part == PATHS_BUILDS)
        return error_set(error, "this mpitare was configured --without-mpi, and can only analyse");
#endif
    return error_set(error, "%s: %s; build or install mpitare again", path,
                     part == PATHS_BUILDS ? "no build for an MPI is there" : strerror(errno));
}

static bool is_executable(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

int paths_find_executable(const char *name, char path[PATH_MAX], struct error *error)
{
    if (strchr(name, '/')) {
        snprintf(path, PATH_MAX, "%s", name);
        if (is_executable(path))
            return 0;
        return error_set(error, "cannot run '%s': %s", name,
                         access(path, F_OK) ? strerror(errno) : "it is not an executable file");
    }
    const char *search = getenv("PATH");
    for (search = search ? search : "/bin:/usr/bin";; search++) {
        int length = (int)strcspn(search, ":");
        snprintf(path, PATH_MAX, "%.*s%s/%s", length, search, length ? "" : ".", name);
        if (is_executable(path))
            return 0;
        search += length;
        if (!*search)
            return error_set(error, "cannot run '%s': it is not on PATH", name);
    }
}

int paths_find_program(const char *name, char path[PATH_MAX], struct error *error)
{
    char found[PATH_MAX], here[PATH_MAX];
    if (paths_find_executable(name, found, error) < 0)
        return -1;
    if (*found == '/')
        return folder_join("", found + 1, path, error);
    if (!getcwd(here, sizeof here))
        return error_set(error, "cannot tell the current folder: %s", strerror(errno));
    return folder_join(here, found, path, error);
}
