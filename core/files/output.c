#include "core/files/output.h"

#include "core/files/document.h"

#include <dirent.h>
#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The scratch folders of the outputs under way. No command has more at once. */
static char unfinished[4][PATH_MAX];

static void replace_unfinished(const char *old, const char *new)
{
    for (size_t index = 0; index < sizeof unfinished / sizeof *unfinished; index++)
        if (!strcmp(unfinished[index], old)) {
            snprintf(unfinished[index], PATH_MAX, "%s", new);
            return;
        }
}

void output_abandon_all(void)
{
    for (size_t index = 0; index < sizeof unfinished / sizeof *unfinished; index++)
        if (*unfinished[index])
            folder_remove(unfinished[index]);
}

static char journal[PATH_MAX];

void output_keep_journal(const char *path)
{
    snprintf(journal, sizeof journal, "%s", path);
}

static void note_in_journal(const char *scratch)
{
    FILE *file = *journal ? fopen(journal, "ae") : NULL;
    if (!file)
        return;
    fwrite(scratch, strlen(scratch) + 1, 1, file);
    fclose(file);
}

void output_clear_journal(const char *path)
{
    FILE *file = fopen(path, "re");
    char *scratch = NULL, old[PATH_MAX];
    size_t capacity = 0;
    struct error unused;
    /* A name that is cut short is another folder's, and what was to be replaced may be in "old". */
    for (ssize_t length; file && (length = getdelim(&scratch, &capacity, '\0', file)) > 0;)
        if (!scratch[length - 1] && !folder_join(scratch, "old", old, &unused) && access(old, F_OK))
            folder_remove(scratch);
    free(scratch);
    if (file)
        fclose(file);
}

static void forget_scratch(struct output *output)
{
    replace_unfinished(output->scratch, "");
    *output->scratch = '\0';
}

static bool holds_input(const struct output *output)
{
    char outer[PATH_MAX], inner[PATH_MAX];
    if (!output->input || !realpath(output->path, outer) || !realpath(output->input, inner))
        return false;
    size_t length = strlen(outer);
    return !strncmp(outer, inner, length) && (!inner[length] || inner[length] == '/');
}

static int refuse_existing(const char *path, struct error *error)
{
    return error_set(error, "%s already exists; name another output, or add --force to replace it",
                     path);
}

static int check_folder(const struct output *output, struct error *error)
{
    DIR *folder = opendir(output->path);
    if (!folder)
        return error_set(error, "%s: %s", output->path, strerror(errno));
    int result = 0;
    for (const struct dirent *entry; !result && (entry = readdir(folder));) {
        if (!strcmp(entry->d_name, ".") || !strcmp(entry->d_name, ".."))
            continue;
        if (!output->replace)
            result = refuse_existing(output->path, error);
        else if (!output->belongs(output->path, entry->d_name))
            result =
                error_set(error, "%s holds %s, which is no part of such an output: not replaced",
                          output->path, entry->d_name);
    }
    closedir(folder);
    return result;
}

static int check_destination(const struct output *output, struct error *error)
{
    struct stat status;
    if (lstat(output->path, &status))
        return errno == ENOENT ? 0 : error_set(error, "%s: %s", output->path, strerror(errno));
    if (holds_input(output))
        return error_set(error, "%s: the output would replace the input", output->path);
    if (output->belongs ? !S_ISDIR(status.st_mode) : !S_ISREG(status.st_mode))
        return error_set(error, "%s exists and is not a plain %s; name another output",
                         output->path, output->belongs ? "folder" : "file");
    if (output->belongs)
        return check_folder(output, error);
    return output->replace ? 0 : refuse_existing(output->path, error);
}

int output_begin(struct output *output, struct error *error)
{
    char copy[PATH_MAX], scratch[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", output->path);
    if (check_destination(output, error) || folder_create_scratch(dirname(copy), scratch, error))
        return -1;
    memcpy(output->scratch, scratch, sizeof scratch);
    replace_unfinished("", scratch);
    note_in_journal(scratch);
    if (folder_join(scratch, "new", output->staged, error))
        return -1;
    if (output->belongs && mkdir(output->staged, 0777))
        return error_set(error, "%s: %s", output->staged, strerror(errno));
    return 0;
}

/*
 * Fails if another command has taken the name since it was checked. rename() refuses a folder that
 * holds anything, and link() refuses a file, on NFS and Lustre too.
 */
static bool take_free_name(const struct output *output)
{
    if (!output->belongs) {
        int cause = link(output->staged, output->path) ? errno : 0;
        struct stat status;
        /* NFS may make the link and lose its answer. */
        if (!cause || (!stat(output->staged, &status) && status.st_nlink == 2))
            return true;
        errno = cause;
        if (cause == EEXIST)
            return false;
    }
    /* Where there are no hard links, a file has only that check. */
    return !rename(output->staged, output->path);
}

static int put_in_place(struct output *output, struct error *error)
{
    char old[PATH_MAX];
    if (check_destination(output, error) || folder_join(output->scratch, "old", old, error))
        return -1;
    bool moved = output->replace && output->belongs && !rename(output->path, old);
    if (output->replace ? !rename(output->staged, output->path) : take_free_name(output))
        return 0;
    if (!output->replace && (errno == EEXIST || errno == ENOTEMPTY))
        return refuse_existing(output->path, error);
    error_format(error, "cannot write %s: %s", output->path, strerror(errno));
    if (moved && rename(old, output->path)) {
        error_append(error, "; its old content is in %s", old);
        forget_scratch(output);
    }
    return -1;
}

int output_end(struct output *output, int result, struct error *error)
{
    if (!result)
        result = put_in_place(output, error);
    if (*output->scratch)
        folder_remove(output->scratch);
    forget_scratch(output);
    return result;
}

int output_close(const struct output *output, FILE *file, struct error *error)
{
    bool failed = !file || ferror(file);
    if ((file && fclose(file)) || failed)
        return error_set(error, "cannot write %s: %s", output->path, strerror(errno));
    return 0;
}

int output_check_text(const char *path, bool replace, struct error *error)
{
    struct stat status;
    if (!stat(path, &status) && S_ISDIR(status.st_mode))
        return error_set(error, "%s is a folder; name a file after -o", path);
    bool exists = !lstat(path, &status);
    if (exists && !replace)
        return refuse_existing(path, error);
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    /* A link, a device or a pipe is written through, whatever its folder allows. */
    if ((!exists || S_ISREG(status.st_mode)) && access(dirname(copy), W_OK | X_OK))
        return error_set(error, "cannot write %s: %s", path, strerror(errno));
    return 0;
}

int output_write_text(const char *text, const char *path, bool replace, struct error *error)
{
    if (replace)
        return document_write_text(text, path, error);
    struct output output = {.path = path};
    int result = output_begin(&output, error);
    if (!result && document_write_text(text, output.staged, error))
        result = error_set(error, "cannot write %s: %s", path, strerror(errno));
    return output_end(&output, result, error);
}
