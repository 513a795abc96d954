#include "launch/sandbox.h"

#include "analysis/recording/activity.h"
#include "core/files/folder.h"
#include "launch/words.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A link to the current folder, whose own path might not survive in a spec or in LD_PRELOAD. */
#define ORIGIN "origin"
#define BACK_TO_ORIGIN "../" ORIGIN

/* A command's own path may be quoted. Its arguments are taken for paths only if they exist. */
static bool is_relative_path(const char *word, bool of_command, bool first)
{
    const char *start = word + strspn(word, "'\"");
    if (!*start || strchr("/~$", *start) || (of_command && !strchr(start, '/')))
        return false;
    return (of_command && first) || access(word, F_OK) == 0;
}

void sandbox_print_anchored(FILE *out, const struct spec *spec, const char *origin)
{
    const char *tool = spec->foreign_text;
    if (!tool) {
        fputs(spec->text, out);
        return;
    }
    size_t own_length = strlen(spec->text) - strlen(tool);
    while (own_length && strncmp(spec->text + own_length, tool, strlen(tool)) != 0)
        own_length--;
    fprintf(out, "%.*s", (int)own_length, spec->text);
    bool of_command = spec->foreign == SPEC_FOREIGN_WRAP;
    const char *separator = of_command ? " " : ":";
    char words[SPEC_MAX_LENGTH + 1];
    snprintf(words, sizeof words, "%s", tool);
    for (char *rest = words, *word; (word = strsep(&rest, separator));) {
        if (is_relative_path(word, of_command, word == words)) {
            if (of_command)
                words_print_quoted(out, origin);
            fprintf(out, "%s/", of_command ? "" : origin);
        }
        fprintf(out, "%s%s", word, rest ? separator : "");
    }
}

int sandbox_create(struct sandbox *sandbox, const char *parent, const char *name,
                   const struct spec *monitor, struct error *error)
{
    char origin[PATH_MAX], here[PATH_MAX];
    if (folder_join(parent, name, sandbox->top, error) < 0 ||
        folder_join(sandbox->top, "files", sandbox->files, error) < 0 ||
        folder_join(sandbox->top, "recording", sandbox->recording, error) < 0 ||
        folder_join(sandbox->top, "truth.json", sandbox->truth, error) < 0 ||
        folder_join(sandbox->top, "windows", sandbox->windows, error) < 0 ||
        folder_join(sandbox->top, ORIGIN, origin, error) < 0)
        return -1;
    FILE *out = NULL;
    if (mkdir(sandbox->top, 0777) < 0 || mkdir(sandbox->files, 0777) < 0 ||
        !getcwd(here, sizeof here) || symlink(here, origin) < 0 ||
        !(out = fmemopen(sandbox->monitor, sizeof sandbox->monitor, "w")))
        return error_set(error, "cannot prepare %s: %s", sandbox->top, strerror(errno));
    sandbox_print_anchored(out, monitor, BACK_TO_ORIGIN);
    return fclose(out) == 0 ? 0 : error_set(error, "the monitor's spec is too long");
}

int sandbox_link_inputs(const struct sandbox *sandbox, struct error *error)
{
    DIR *folder = opendir(".");
    if (!folder)
        return error_set(error, "cannot list the current folder: %s", strerror(errno));
    int result = 0;
    for (const struct dirent *entry; result == 0 && (entry = readdir(folder));) {
        char link[PATH_MAX], target[PATH_MAX];
        if (!strcmp(entry->d_name, ".") || !strcmp(entry->d_name, ".."))
            continue;
        if (folder_join(sandbox->files, entry->d_name, link, error) < 0 ||
            folder_join(BACK_TO_ORIGIN, entry->d_name, target, error) < 0)
            result = -1;
        else if (symlink(target, link) < 0)
            result = error_set(error, "cannot make the link %s: %s", link, strerror(errno));
    }
    closedir(folder);
    return result;
}

int sandbox_check_samples(const char *path, struct error *error)
{
    struct error unused;
    struct recording *recording = recording_open(path, &unused);
    int result = recording ? recording_check_sampling(recording, error) : 0;
    recording_close(recording);
    return result;
}
