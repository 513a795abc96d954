#include "launch/choice.h"

#include "core/base/environment.h"
#include "launch/listing.h"
#include "launch/paths.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Where an installation has its library, from its prefix. The last is Intel's. */
static const char *const library_folders[] = {"lib", "lib64", "lib/release", NULL};

static void take_library(struct choice *choice, const struct builds *builds, const char *path)
{
    if (!choice->build && realpath(path, choice->library))
        choice->build = builds_find(builds, interface_of_file(choice->library));
    if (!choice->build)
        *choice->library = '\0';
}

void choice_ask_loader(struct choice *choice, const struct builds *builds, const char *program,
                       const char *preloaded)
{
    FILE *listing = choice->build ? NULL : listing_open(program, preloaded);
    char *line = NULL;
    /* A line is "NAME => PATH (ADDRESS)". The first MPI is the one whose names count. */
    for (size_t size = 0; listing && getline(&line, &size, listing) > 0;) {
        char *arrow = strstr(line, " => "), *end = strrchr(line, '(');
        const char *path = arrow ? arrow + strlen(" => ") : line + 1;
        if (!end || end <= path)
            continue;
        end[-1] = '\0';
        if (interface_of_file(path)) {
            take_library(choice, builds, path);
            break;
        }
    }
    free(line);
    if (listing)
        fclose(listing);
}

int choice_ask_user(struct choice *choice, const struct builds *builds, struct error *error)
{
    const char *wish = getenv(ENVIRONMENT_MPI);
    if (choice->build || !wish || !*wish)
        return 0;
    char path[PATH_MAX];
    if (!strchr(wish, '/'))
        choice->build = builds_find(builds, interface_named(wish));
    else if (!realpath(wish, path))
        return error_set(error, ENVIRONMENT_MPI ": %s: %s", wish, strerror(errno));
    else
        take_library(choice, builds, path);
    if (choice->build)
        return 0;
    error_format(error,
                 ENVIRONMENT_MPI ": no build suits '%s'; give the path of an MPI library, or "
                                 "choose from",
                 wish);
    for (size_t index = 0; index < builds->count; index++)
        error_append(error, "%s %s", index ? "," : "", builds->items[index].interface->name);
    return -1;
}

static bool is_same_file(const char *one, const char *other)
{
    char first[PATH_MAX], second[PATH_MAX];
    return realpath(one, first) && realpath(other, second) && !strcmp(first, second);
}

static int folder_length(const char *absolute)
{
    return (int)(strrchr(absolute, '/') - absolute);
}

static bool find_library_beside(const char *launcher, char library[PATH_MAX])
{
    char real[PATH_MAX], wanted[2 * PATH_MAX];
    if (!realpath(launcher, real))
        return false;
    for (const char *const *folder = library_folders; *folder; folder++) {
        snprintf(wanted, sizeof wanted, "%.*s/../%s/libmpi.so", folder_length(real), real, *folder);
        if (realpath(wanted, library))
            return true;
    }
    return false;
}

void choice_ask_launcher(struct choice *choice, const struct builds *builds, const char *launcher)
{
    char path[PATH_MAX];
    struct error unused;
    /* srun and its like belong to no MPI. */
    if (!strncmp(basename(launcher), "mpi", 3) && find_library_beside(launcher, path))
        take_library(choice, builds, path);
    for (size_t index = 0; !choice->build && index < builds->count; index++)
        if (paths_find_executable(builds->items[index].launcher, path, &unused) == 0 &&
            is_same_file(path, launcher))
            choice->build = &builds->items[index];
}

bool choice_find_launcher(const struct choice *choice, char launcher[PATH_MAX])
{
    static const char *const ways[] = {"..", "../..", NULL};
    const char *library = choice->library;
    char wanted[2 * PATH_MAX], folder[PATH_MAX], beside[PATH_MAX];
    for (const char *const *way = ways; *library && *way; way++) {
        snprintf(wanted, sizeof wanted, "%.*s/%s/bin", folder_length(library), library, *way);
        if (realpath(wanted, folder) &&
            snprintf(launcher, PATH_MAX, "%s/mpiexec", folder) < PATH_MAX &&
            find_library_beside(launcher, beside) &&
            !strncmp(beside, library, (size_t)folder_length(library) + 1))
            return true;
    }
    return false;
}
