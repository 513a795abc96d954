#include "analysis/recording/source_lines.h"

#include "analysis/recording/format.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct source_lines {
    struct recording *recording;
    size_t count;
    struct opened_module {
        bool tried;
        struct symbols *symbols;
    } modules[];
};

struct source_lines *source_lines_create(struct recording *recording, struct error *error)
{
    size_t count = recording_module_count(recording) + 1;
    struct source_lines *lines = calloc(1, sizeof *lines + count * sizeof *lines->modules);
    if (lines)
        *lines = (struct source_lines){.recording = recording, .count = count};
    else
        error_format(error, "out of memory");
    return lines;
}

void source_lines_destroy(struct source_lines *lines)
{
    for (size_t index = 0; lines && index < lines->count; index++)
        symbols_close(lines->modules[index].symbols);
    free(lines);
}

static struct symbols *open_module(struct source_lines *lines, uint64_t module)
{
    if (!module || module >= lines->count || lines->recording->foreign)
        return NULL;
    struct opened_module *opened = &lines->modules[module];
    const struct module_info *info = recording_module(lines->recording, module);
    const char *why;
    if (!opened->tried && !(opened->symbols = symbols_open(info, &why)))
        recording_warn(lines->recording, "%s %s: its call sites are shown as offsets", info->path,
                       why);
    opened->tried = true;
    return opened->symbols;
}

const struct source_chain *source_lines_at(struct source_lines *lines, uint64_t module,
                                           uint64_t address)
{
    return symbols_at(open_module(lines, module), address);
}

/* The innermost frame is that of the MPI call, which may have been a jump. */
static struct source_place find(struct source_lines *lines, const struct frame *frame,
                                bool innermost, const char *function)
{
    if (lines->recording->foreign && frame->module)
        return (struct source_place){recording_module(lines->recording, frame->module)->path,
                                     .line = (int)frame->offset};
    struct symbols *symbols = open_module(lines, frame->module);
    uint64_t jump = innermost ? symbols_find_jump(symbols, frame->offset, function) : 0;
    /* A return address is the instruction after the call, which may be on the next line. */
    return symbols_at(symbols, jump ? jump : frame->offset - 1)->places[0];
}

struct source_place source_lines_describe(struct source_lines *lines, uint32_t site,
                                          const char *function, char *text, size_t size)
{
    struct source_place first = {0};
    const struct site_info *info = recording_site(lines->recording, site);
    *text = '\0';
    for (const struct frame *frame = info->frames; frame < info->frames + info->depth; frame++) {
        struct source_place place = find(lines, frame, frame == info->frames, function);
        first = frame == info->frames ? place : first;
        const char *module = basename(recording_module(lines->recording, frame->module)->path);
        const char *joint = frame == info->frames ? "" : " < ";
        size_t used = strlen(text);
        if (place.file)
            snprintf(text + used, size - used, "%s%s:%d", joint, basename(place.file), place.line);
        else if (place.function)
            snprintf(text + used, size - used, "%s%s+%#" PRIx64 " (%s)", joint, module,
                     frame->offset, place.function);
        else
            snprintf(text + used, size - used, "%s%s+%#" PRIx64, joint, module, frame->offset);
    }
    return first;
}
