#include "tests/support/run.h"

#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    TIMED_OUT = 124,
};

static char scratch[PATH_MAX];
static struct text {
    struct text *older;
    char bytes[];
} * texts;

void scratch_enter(void)
{
    const char *parent = getenv("TMPDIR");
    snprintf(scratch, sizeof scratch, "%s/mpitare-test-XXXXXX", parent ? parent : "/tmp");
    cr_assert(mkdtemp(scratch) && chdir(scratch) == 0, "cannot make %s", scratch);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    return remove(path);
}

void scratch_leave(void)
{
    nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    while (texts) {
        struct text *older = texts->older;
        free(texts);
        texts = older;
    }
}

static const char *take_text(int descriptor)
{
    size_t size = (size_t)lseek(descriptor, 0, SEEK_END);
    struct text *text = calloc(1, sizeof *text + size + 1);
    if (!text || pread(descriptor, text->bytes, size, 0) != (ssize_t)size)
        abort();
    close(descriptor);
    text->older = texts;
    texts = text;
    return text->bytes;
}

static struct run run_line(bool must_succeed, const char *format, va_list arguments)
{
    char line[8192];
    vsnprintf(line, sizeof line, format, arguments);
    int out = memfd_create("out", MFD_CLOEXEC), err = memfd_create("err", MFD_CLOEXEC);
    fcntl(out, F_SETFL, O_APPEND);
    fcntl(err, F_SETFL, O_APPEND);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, out, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, err, STDERR_FILENO);
    char *argv[] = {"timeout", "-k", "5", "120", "sh", "-c", line, NULL};
    pid_t child = 0;
    int status = 0;
    cr_assert(posix_spawnp(&child, argv[0], &actions, NULL, argv, environ) == 0);
    posix_spawn_file_actions_destroy(&actions);
    cr_assert(waitpid(child, &status, 0) == child);

    struct run result = {
        .status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
        .out = take_text(out),
        .err = take_text(err),
    };
    cr_assert(result.status != TIMED_OUT && !(must_succeed && result.status),
              "%s\nended with status %d:\n%s%s", line, result.status, result.out, result.err);
    return result;
}

struct run run(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct run result = run_line(false, format, arguments);
    va_end(arguments);
    return result;
}

struct run run_ok(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct run result = run_line(true, format, arguments);
    va_end(arguments);
    return result;
}

json_t *run_json(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct run result = run_line(true, format, arguments);
    va_end(arguments);
    json_error_t error;
    json_t *document = json_loads(result.out, 0, &error);
    cr_assert(document != NULL, "not JSON (%s):\n%s", error.text, result.out);
    return document;
}
