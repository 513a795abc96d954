/*
 * Preloaded, this makes any folder named "remote" a network file system that knows only plain
 * reads and writes. Each of these variables gives it a habit:
 *
 *   REMOTE_KILL_AT=N   the process is killed halfway through the Nth write there, counted from
 *                      when the program sets remote_may_kill
 *   REMOTE_SLOW=1      a write by the main thread takes 10 ms, and is counted
 *   REMOTE_FULL=1      no write there succeeds
 */
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))

enum {
    NFS_MAGIC = 0x6969,
};

EXPORT _Atomic int remote_slow_writes;
EXPORT _Atomic bool remote_may_kill;
EXPORT ssize_t sendfile(int to, int from, const off_t *offset, size_t size);

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's are reserved
EXPORT int statfs(const char *path, struct statfs *status)
{
    int result = (int)syscall(SYS_statfs, path, status);
    if (strstr(path, "/remote"))
        status->f_type = NFS_MAGIC;
    return result;
}

ssize_t sendfile(int to, int from, const off_t *offset, size_t size)
{
    (void)to, (void)from, (void)offset, (void)size;
    errno = EINVAL;
    return -1;
}

static bool is_remote(int descriptor)
{
    char link[64], path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    return readlink(link, path, sizeof path - 1) > 0 && strstr(path, "/remote/");
}

EXPORT ssize_t pwrite(int descriptor, const void *bytes, size_t size, off_t offset)
{
    static _Atomic long writes;
    if (!is_remote(descriptor))
        return syscall(SYS_pwrite64, descriptor, bytes, size, offset);
    const char *last = getenv("REMOTE_KILL_AT");
    if (last && remote_may_kill && ++writes == strtol(last, NULL, 10)) {
        /* The kernel breaks a write off only between pages, so no aligned word is ever torn. */
        syscall(SYS_pwrite64, descriptor, bytes, size / 16 * 8, offset);
        kill(getpid(), SIGKILL);
        pause();
    }
    if (getenv("REMOTE_FULL")) {
        errno = EDQUOT;
        return -1;
    }
    if (getenv("REMOTE_SLOW") && syscall(SYS_gettid) == getpid()) {
        usleep(10000);
        remote_slow_writes++;
    }
    return syscall(SYS_pwrite64, descriptor, bytes, size, offset);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
