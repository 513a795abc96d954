#include "launch/listing.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static bool is_dynamic_program(const char *path)
{
    ElfW(Ehdr) header;
    ElfW(Phdr) segment;
    FILE *file = fopen(path, "rbe");
    if (!file)
        return false;
    bool found = false, readable = fread(&header, sizeof header, 1, file) == 1 &&
                                   !memcmp(header.e_ident, ELFMAG, SELFMAG) &&
                                   fseek(file, (long)header.e_phoff, SEEK_SET) == 0;
    for (size_t index = 0; readable && !found && index < header.e_phnum; index++) {
        readable = fread(&segment, sizeof segment, 1, file) == 1;
        found = readable && segment.p_type == PT_INTERP;
    }
    fclose(file);
    return found;
}

static bool run_loader(char *loader, char *program, const char *preloaded, int output)
{
    const char *folders = getenv("LD_LIBRARY_PATH");
    char *setting = NULL, *search = NULL;
    if (asprintf(&setting, "LD_PRELOAD=%s", preloaded ? preloaded : "") < 0)
        return false;
    if (asprintf(&search, "LD_LIBRARY_PATH=%s", folders ? folders : "") < 0) {
        free(setting);
        return false;
    }
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    pid_t child;
    bool ran = !posix_spawn(&child, loader, &actions, NULL, (char *[]){loader, program, NULL},
                            (char *[]){"LD_TRACE_LOADED_OBJECTS=1", setting, search, NULL});
    if (ran)
        waitpid(child, NULL, 0);
    posix_spawn_file_actions_destroy(&actions);
    free(setting);
    free(search);
    return ran;
}

FILE *listing_open(const char *program, const char *preloaded)
{
    char path[PATH_MAX];
    Dl_info loader;
    /* Our own loader: another kind might not know the variable, and run the program. */
    if (!realpath(program && is_dynamic_program(program) ? program : "/proc/self/exe", path) ||
        !dladdr((void *)getauxval(AT_BASE), &loader))
        return NULL;
    int output = memfd_create("mpitare-listing", MFD_CLOEXEC);
    FILE *listing = NULL;
    if (output >= 0 && run_loader((char *)loader.dli_fname, path, preloaded, output) &&
        lseek(output, 0, SEEK_SET) == 0)
        listing = fdopen(output, "r");
    if (output >= 0 && !listing)
        close(output);
    return listing;
}
