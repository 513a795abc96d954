#include "launch/watch.h"

#include "core/base/container.h"
#include "core/base/environment.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

struct contents {
    unsigned recordings, others;
};

static bool is_left_by_a_kill(const char *name)
{
    return fnmatch("*" RECORDING_SUFFIX STAGED_SUFFIX, name, 0) == 0 ||
           fnmatch("*" RECORDING_SUFFIX WAITING_SUFFIX, name, 0) == 0;
}

static int survey(const char *folder, bool remove_recording, struct contents *contents)
{
    *contents = (struct contents){0};
    DIR *entries = opendir(folder);
    if (!entries)
        return -1;
    int code = 0;
    for (struct dirent *entry; !code && (entry = readdir(entries));) {
        if (fnmatch("*" RECORDING_SUFFIX, entry->d_name, 0) != 0 &&
            !(remove_recording && is_left_by_a_kill(entry->d_name)))
            contents->others += strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
        else if (!remove_recording)
            contents->recordings++;
        else if (unlinkat(dirfd(entries), entry->d_name, 0) < 0 && errno != ENOENT)
            code = errno;
    }
    closedir(entries);
    errno = code;
    return code ? -1 : 0;
}

int watch_prepare_folder(const char *folder, bool force, struct error *error)
{
    struct contents contents;
    if ((mkdir(folder, 0777) < 0 && errno != EEXIST) || survey(folder, force, &contents) < 0 ||
        access(folder, W_OK | X_OK) < 0)
        return error_set(error, "cannot record into the folder '%s': %s", folder, strerror(errno));
    if (contents.recordings)
        return error_set(error,
                         "'%s' already holds a recording: name another folder, or add "
                         "--force to replace it",
                         folder);
    if (contents.others && !force)
        return error_set(error,
                         "'%s' exists and is not empty: name another folder, or add --force "
                         "to record beside its files",
                         folder);
    return 0;
}

/* The program inherits the other end of `lifeline`, which hangs up when the program ends. */
static void watch(const char *folder, const char *program, int lifeline,
                  const struct observer *observer)
{
    dup2(lifeline, STDIN_FILENO);
    close(STDOUT_FILENO);
    for (int descriptor = STDERR_FILENO + 1; descriptor < 1024; descriptor++)
        close(descriptor);
    struct contents contents;
    bool ended = false;
    for (int patience_ms = 10; survey(folder, false, &contents) == 0 && !contents.recordings;
         patience_ms += patience_ms < 1000 ? patience_ms / 4 : 0) {
        if (ended) {
            observer_tell(
                observer, NOTICE_WARNING,
                "nothing was recorded: '%s' never started MPI under the monitor. Unless "
                "an error above says why, it may not use MPI, may be linked statically or "
                "with another MPI, or a script may have cleared LD_PRELOAD",
                program);
            return;
        }
        ended = poll(&(struct pollfd){.fd = STDIN_FILENO}, 1, patience_ms) > 0;
    }
}

void watch_for_silence(const char *folder, const char *program, const struct observer *observer)
{
    int lifeline[2];
    if (!environment_is_first_rank() || pipe(lifeline) < 0)
        return;
    /* A grandchild, so that the program never finds a child that it did not make. */
    pid_t child = fork();
    if (child == 0) {
        if (fork() == 0)
            watch(folder, program, lifeline[0], observer);
        _exit(0);
    }
    close(lifeline[0]);
    if (child > 0)
        waitpid(child, NULL, 0);
}
