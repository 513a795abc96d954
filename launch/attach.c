#include "launch/attach.h"

#include "analysis/order/plan.h"
#include "config.h"
#include "core/base/clock.h"
#include "core/base/environment.h"
#include "launch/choice.h"
#include "launch/listing.h"
#include "launch/paths.h"
#include "launch/words.h"
#ifdef HAVE_MPI
#include "core/base/functions.h"
#endif

#include <elf.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define GAUGE_LIBRARY "libmpitare-gauge.so"

const char **attach_spell(const char *words[static ATTACH_MAX_WORDS], const char *command,
                          const char *monitor, const char *folder, bool gauge)
{
    const char *const record[] = {command, "record", "-m", monitor, "-o", folder};
    const char **word = mempcpy(words, record, sizeof record);
    if (!gauge)
        *word++ = "--no-gauge";
    *word++ = "--";
    return word;
}

/* AddressSanitizer's runtime refuses to start unless it is the first library. */
static size_t leading_sanitizer_length(const char *list)
{
    size_t length = strcspn(list, ": ");
    return memmem(list, length, "libasan.", 8) || memmem(list, length, "libclang_rt.asan", 16)
               ? length
               : 0;
}

static int join_variable(const char *name, const char *item, bool in_front, struct error *error)
{
    const char *list = getenv(name);
    char *joined = NULL;
    if (list && *list) {
        size_t ahead = in_front ? leading_sanitizer_length(list) : strlen(list);
        if (asprintf(&joined, "%.*s%s%s%s%s", (int)ahead, list, ahead ? ":" : "", item,
                     ahead ? "" : ":", list + ahead) < 0)
            return error_set(error, "out of memory");
    }
    int code = setenv(name, joined ? joined : item, 1);
    free(joined);
    return code < 0 ? error_set(error, "cannot set %s: %s", name, strerror(errno)) : 0;
}

/* The loader splits LD_PRELOAD at colons and blanks, and LD_LIBRARY_PATH at colons and ';'. */
static int check_library_path(const char *path, struct error *error)
{
    if (strchr(path, ':') || (strchr(path, ' ') && strchr(path, ';')))
        return error_set(error,
                         "cannot preload '%s': the loader would split its path at the '%c'; move "
                         "it to a folder without one",
                         path, strchr(path, ':') ? ':' : ';');
    return 0;
}

static int preload(char *path, bool in_front, struct error *error)
{
    char *slash = strrchr(path, '/');
    if (check_library_path(path, error) < 0)
        return -1;
    if (slash && strchr(path, ' ')) {
        *slash = '\0';
        if (join_variable("LD_LIBRARY_PATH", path, true, error) < 0)
            return -1;
        path = slash + 1;
    }
    return join_variable("LD_PRELOAD", path, in_front, error);
}

static int preload_build(const struct build *build, bool gauged, struct error *error)
{
    char path[PATH_MAX];
    if (build_find_monitor(build, path, error) < 0 || preload(path, true, error) < 0)
        return -1;
    if (gauged && build_find_part(build, GAUGE_LIBRARY, path, error) < 0)
        return -1;
    return gauged ? preload(path, false, error) : 0;
}

/*
 * A script, or a program that loads MPI late, does not show its MPI. It gets every build's monitor,
 * and all but one withdraw. A tool could keep hold of the wrong gauge, so there is only one.
 */
static int preload_own(const char *program, bool gauged, struct error *error)
{
    struct builds builds;
    struct choice choice = {0};
    char path[PATH_MAX];
    int result = builds_read(&builds, error);
    if (builds.count > 1 && paths_find_executable(program, path, error) == 0)
        choice_ask_loader(&choice, &builds, path, getenv("LD_PRELOAD"));
    if (result == 0)
        result = choice_ask_user(&choice, &builds, error);
    for (size_t index = 0; result == 0 && index < builds.count; index++)
        if (choice.build ? choice.build == &builds.items[index] : !gauged || !index)
            result = preload_build(&builds.items[index], gauged, error);
    builds_clear(&builds);
    return result;
}

static int check_library_file(const char *path, struct error *error)
{
    Elf64_Ehdr header = {0};
    FILE *file = fopen(path, "rb");
    if (!file)
        return error_set(error, "cannot preload '%s': %s", path, strerror(errno));
    bool is_library = fread(&header, sizeof header, 1, file) == 1 &&
                      !memcmp(header.e_ident, ELFMAG, SELFMAG) && header.e_type == ET_DYN;
    fclose(file);
    return is_library ? 0 : error_set(error, "cannot preload '%s': not a shared library", path);
}

static int check_library_loads(const char *library, struct error *error)
{
    char listing[16384];
    FILE *output = listing_open(NULL, library);
    if (!output)
        return 0;
    listing[fread(listing, 1, sizeof listing - 1, output)] = '\0';
    fclose(output);

    if (strstr(listing, "cannot be preloaded"))
        return error_set(error, "cannot preload '%s': the loader does not find it, or refuses it",
                         library);
    char *missing = strstr(listing, " => not found");
    if (!missing)
        return 0;
    *missing = '\0';
    const char *name = strrchr(listing, '\t');
    return error_set(error, "cannot preload '%s': it needs %s, which is not found", library,
                     name ? name + 1 : listing);
}

static int check_library(char *library, struct error *error)
{
    const char *slash = strrchr(library, '/');
    if (check_library_path(library, error) < 0)
        return -1;
    if (slash && check_library_file(library, error) < 0)
        return -1;
    if (strchr(slash ? slash : library, ' '))
        return error_set(error, "cannot preload '%s': its own name holds a blank", library);
    return strchr(library, ' ') ? 0 : check_library_loads(library, error);
}

static int append_library(char *library, struct error *error)
{
    return preload(library, false, error);
}

/* A file here counts, even with no slash in its name. Paths are made absolute. */
static int for_each_library(const struct spec *spec, int (*act)(char *, struct error *),
                            struct error *error)
{
    char names[SPEC_MAX_LENGTH], path[PATH_MAX];
    snprintf(names, sizeof names, "%s", spec->foreign_text);
    for (char *rest = names, *name; (name = strsep(&rest, ":"));)
        if (*name && act(realpath(name, path) ? path : name, error) < 0)
            return -1;
    return 0;
}

/* A function's name may be one that only some of the builds know. */
static int check_layer(const struct spec_layer *layer, const struct builds *builds,
                       struct error *error)
{
    int result = 0;
#ifdef HAVE_MPI
    for (size_t index = 0; index < builds->count; index++)
        if ((result = functions_check(layer, builds->items[index].functions, error)) == 0)
            break;
#else
    (void)layer, (void)builds, (void)error;
#endif
    return result;
}

static int check_layers(const struct spec *spec, struct error *error)
{
    struct builds builds;
    char path[PATH_MAX];
    int result = builds_read(&builds, error) < 0 ||
                         build_find_monitor(builds.items, path, error) < 0 ||
                         choice_ask_user(&(struct choice){0}, &builds, error) < 0
                     ? -1
                     : check_library_path(path, error);
    for (size_t index = 0; result == 0 && index < spec->layer_count; index++)
        result = check_layer(&spec->layers[index], &builds, error);
    builds_clear(&builds);
    return result;
}

static int check_parts(const struct spec *spec, struct error *error)
{
    char path[PATH_MAX];
    if (spec->layer_count && check_layers(spec, error) < 0)
        return -1;
    if (spec->foreign == SPEC_FOREIGN_PRELOAD)
        return for_each_library(spec, check_library, error);
    if (spec->foreign != SPEC_FOREIGN_WRAP)
        return 0;
    wordexp_t words;
    if (words_split(spec->foreign_text, &words, error) < 0)
        return -1;
    int code = paths_find_executable(words.we_wordv[0], path, error);
    wordfree(&words);
    return code;
}

int attach_check(const struct spec *spec, struct error *error)
{
    return check_parts(spec, error) < 0 ? error_prefix(error, "monitor '%s'", spec->label) : 0;
}

int attach_prepare(const struct spec *spec, struct error *error)
{
    for (const struct spec_layer *layer = spec->layers; layer < spec->layers + spec->layer_count;
         layer++) {
        if (layer->strategy != STRATEGY_replay)
            continue;
        char number[16];
        int descriptor = memfd_create("mpitare-plan", 0);
        FILE *out = descriptor < 0 ? NULL : fdopen(dup(descriptor), "w");
        if (!out)
            return error_set(error, "cannot hold replay's plan: %s", strerror(errno));
        int result = plan_write(layer, out, error);
        fclose(out);
        snprintf(number, sizeof number, "%d", descriptor);
        setenv(ENVIRONMENT_PLAN, number, 1);
        return result;
    }
    return 0;
}

static int become(char **arguments, struct error *error)
{
    execvp(arguments[0], arguments);
    return error_set(error, "cannot run '%s': %s", arguments[0], strerror(errno));
}

static int run_bracketed(char **program, bool gauged, struct error *error)
{
    return preload_own(*program, gauged, error) < 0 ? -1 : become(program, error);
}

/* The tool has been loaded into this step too, and TAU, for one, then unsets LD_PRELOAD. */
int attach_bracket(char **program, bool gauged, struct error *error)
{
    FILE *original = fopen("/proc/self/environ", "r");
    if (!original)
        return error_set(error, "/proc/self/environ: %s", strerror(errno));
    clearenv();
    char *setting = NULL;
    for (size_t size = 0; getdelim(&setting, &size, '\0', original) > 0;) {
        char *value = setting, *name = strsep(&value, "=");
        if (value)
            setenv(name, value, 1);
    }
    free(setting);
    fclose(original);
    return run_bracketed(program, gauged, error);
}

static int run_wrapped(const struct spec *spec, bool bracket, bool gauged, char **program,
                       struct error *error)
{
    char self[PATH_MAX];
    char *step[] = {self, "record", gauged ? "--bracket" : "--bracket=alone", "--"};
    wordexp_t words;
    if (paths_find(PATHS_COMMAND, "mpitare", self, error) < 0 ||
        words_split(spec->foreign_text, &words, error) < 0)
        return -1;
    size_t program_words = 0;
    while (program[program_words])
        program_words++;
    char **arguments =
        calloc(1, (words.we_wordc + program_words + 1) * sizeof *arguments + sizeof step);
    if (arguments) {
        char **end = mempcpy(arguments, words.we_wordv, words.we_wordc * sizeof *arguments);
        if (bracket)
            end = mempcpy(end, step, sizeof step);
        memcpy(end, program, program_words * sizeof *arguments);
    }
    int code = arguments ? become(arguments, error) : error_set(error, "out of memory");
    free(arguments);
    wordfree(&words);
    return code;
}

/* The switching layer is part of the monitor library, which records nothing of a tool alone. */
static void prepare_switching(bool is_tool_alone)
{
    char now[24];
    snprintf(now, sizeof now, "%ju", (uintmax_t)clock_monotonic_ns());
    setenv(ENVIRONMENT_BEGAN, now, 1);
    if (is_tool_alone)
        setenv(ENVIRONMENT_MONITOR, "none", 1);
}

int attach_run(const struct spec *spec, const char *folder, bool gauge, char **program,
               struct error *error)
{
    char typed[SPEC_MAX_LENGTH + 1], absolute[PATH_MAX];
    bool is_named = spec->label != spec->text;
    snprintf(typed, sizeof typed, "%s%s%s", is_named ? spec->label : "", is_named ? "=" : "",
             spec->text);
    if (!realpath(folder, absolute) || setenv(ENVIRONMENT_OUTPUT, absolute, 1) < 0 ||
        setenv(ENVIRONMENT_MONITOR, typed, 1) < 0)
        return error_set(error, "%s: %s", folder, strerror(errno));

    /* Only the gauge can pass a call from our strategies on to a foreign tool. */
    bool gauged = spec->foreign && (gauge || spec->layer_count);
    bool switched = getenv(ENVIRONMENT_SWITCH);
    if (switched)
        prepare_switching(spec->foreign && !gauged);
    if (spec->foreign == SPEC_FOREIGN_WRAP)
        return run_wrapped(spec, gauged || switched, gauged, program, error);
    if (spec->foreign && for_each_library(spec, append_library, error) < 0)
        return -1;
    return gauged || switched || spec->layer_count ? run_bracketed(program, gauged, error)
                                                   : become(program, error);
}
