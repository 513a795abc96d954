#include "analysis/report/page.h"

#include "config.h"
#include "core/files/document.h"
#include "core/files/folder.h"
#include "core/files/output.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* As many digits as the commands print. */
#define CONTENT_FLAGS (JSON_COMPACT | JSON_REAL_PRECISION(12))

/* The browser itself then refuses to let the page reach any network. */
#define POLICY                                                                                     \
    "default-src 'none'; script-src 'unsafe-inline' data:; style-src 'unsafe-inline'; img-src "    \
    "data:"

struct page {
    char *style, *start, *plotting, *licences;
    json_t *modules; /* their sources, by name */
};

static char *read_asset(const char *folder, const char *name, struct error *error)
{
    char path[PATH_MAX], *text = NULL;
    size_t capacity = 0;
    if (folder_join(folder, name, path, error) < 0)
        return NULL;
    errno = ENODATA;
    FILE *in = fopen(path, "re");
    if (!in || getdelim(&text, &capacity, '\0', in) < 0) {
        error_format(error, "cannot read %s: %s", path, strerror(errno));
        free(text);
        text = NULL;
    }
    if (in)
        fclose(in);
    return text;
}

static int is_module(const struct dirent *entry)
{
    const char *suffix = strrchr(entry->d_name, '.');
    return suffix && !strcmp(suffix, ".js");
}

static int read_modules(json_t *modules, const char *assets_folder, struct error *error)
{
    char folder[PATH_MAX];
    struct dirent **entries;
    if (folder_join(assets_folder, "modules", folder, error) < 0)
        return -1;
    int count = scandir(folder, &entries, is_module, alphasort), result = 0;
    if (count < 0)
        return error_set(error, "cannot read %s: %s", folder, strerror(errno));
    for (int index = 0; index < count; index++) {
        char *source = read_asset(folder, entries[index]->d_name, error);
        if (source)
            document_set_text(modules, entries[index]->d_name, source);
        else
            result = -1;
        free(source);
        free(entries[index]);
    }
    free(entries);
    return result;
}

static int read_assets(struct page *page, const char *folder, struct error *error)
{
    if (!(page->style = read_asset(folder, "page.css", error)) ||
        !(page->start = read_asset(folder, "start.js", error)) ||
        read_modules(page->modules, folder, error) < 0)
        return -1;
    if ((page->plotting = read_asset(folder, "plotting/plotting.js", error)) &&
        (page->licences = read_asset(folder, "plotting/LICENSES.txt", error)))
        return 0;
    error_append(error, ". This mpitare was built without its plotting library: run 'make "
                        "plotting' (it needs npm) and install again, or build from a release "
                        "tarball, which has it");
    return -1;
}

struct page *page_create(const char *assets_folder, struct error *error)
{
    struct page *page = calloc(1, sizeof *page);
    if (page && (page->modules = json_object()) ? read_assets(page, assets_folder, error)
                                                : error_set(error, "out of memory")) {
        page_destroy(page);
        return NULL;
    }
    return page;
}

void page_destroy(struct page *page)
{
    if (!page)
        return;
    free(page->style);
    free(page->start);
    free(page->plotting);
    free(page->licences);
    json_decref(page->modules);
    free(page);
}

/* With no '<' in it, no text can end its script element. In JSON, only strings hold one. */
static int print_inert(const char *bytes, size_t length, void *out)
{
    for (const char *byte = bytes; byte < bytes + length; byte++)
        if (*byte == '<')
            fputs("\\u003c", out);
        else
            putc_unlocked(*byte, out);
    return ferror(out) ? -1 : 0;
}

static int print_data(FILE *out, const char *id, const json_t *data)
{
    fprintf(out, "<script type=\"application/json\" id=\"%s\">", id);
    int result = json_dump_callback(data, print_inert, out, CONTENT_FLAGS);
    fputs("</script>\n", out);
    return result;
}

static int print_page(FILE *out, const struct page *page, const json_t *content)
{
    fprintf(out,
            "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
            "<meta http-equiv=\"Content-Security-Policy\" content=\"%s\">\n"
            "<link rel=\"icon\" href=\"data:,\">\n<title>mpitare report</title>\n"
            "<style>\n%s</style>\n</head>\n<body>\n"
            "<main>This report is drawn by JavaScript, in a browser from 2023 or later.</main>\n",
            POLICY, page->style);
    if (print_data(out, "content", content) < 0 || print_data(out, "modules", page->modules) < 0)
        return -1;
    fprintf(out, "<script>\n%s</script>\n<script>\n%s</script>\n</body>\n</html>\n", page->plotting,
            page->start);
    return ferror(out) ? -1 : 0;
}

int page_write(const struct page *page, json_t *parts, const char *path, bool replace,
               struct error *error)
{
    json_t *content = json_pack("{ss sO}", "mpitare", PACKAGE_VERSION, "parts", parts);
    document_set_text(content, "licences", page->licences);
    char *text = NULL;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    int result = out ? print_page(out, page, content) : -1;
    if (!out || fclose(out) != 0 || result < 0)
        result = error_set(error, "cannot write %s: out of memory", path);
    else
        result = output_write_text(text, path, replace, error);
    free(text);
    json_decref(content);
    return result;
}
