#include "analysis/recording/source_lines.h"

#include "analysis/recording/format.h"
#include "analysis/recording/tail_calls.h"
#include "config.h"
#include "core/base/map.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#ifdef HAVE_LIBDW
#include "analysis/recording/debug_units.h"
#endif

struct source_lines {
    struct recording *recording;
    size_t count;
    struct map jumps;
    struct opened_module {
        bool tried;
        struct Dwfl *session;
        struct Dwfl_Module *module;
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
#ifdef HAVE_LIBDW
    for (size_t index = 0; lines && index < lines->count; index++)
        dwfl_end(lines->modules[index].session);
#endif
    if (lines)
        map_clear(&lines->jumps, free);
    free(lines);
}

#ifdef HAVE_LIBDW
/* Returns why it cannot be used, or NULL. */
static const char *open_module(struct opened_module *opened, const struct module_info *info)
{
    static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_build_id_find_elf,
                                             .find_debuginfo = dwfl_standard_find_debuginfo,
                                             .section_address = dwfl_offline_section_address};
    struct stat status;
    if (stat(info->path, &status) || !S_ISREG(status.st_mode))
        return "is not on this machine";
    opened->session = dwfl_begin(&callbacks);
    Dwfl_Module *module =
        opened->session ? dwfl_report_elf(opened->session, "", info->path, -1, 0, true) : NULL;
    GElf_Addr address;
    if (!module || dwfl_report_end(opened->session, NULL, NULL) ||
        !dwfl_module_getelf(module, &address))
        return "cannot be read";
    const unsigned char *id = NULL;
    int id_bytes = dwfl_module_build_id(module, &id, &address);
    if (info->build_id_bytes && (id_bytes != (int)info->build_id_bytes ||
                                 memcmp(id, info->build_id, info->build_id_bytes) != 0))
        return "was rebuilt after the run";
    opened->module = module;
    return NULL;
}

static struct source_place look_up(const struct opened_module *opened, uint64_t address)
{
    struct source_place place = {.function = dwfl_module_addrname(opened->module, address)};
    Dwarf_Addr bias;
    Dwarf_Die *unit = debug_unit_at(opened->module, address, &bias);
    Dwarf_Line *line = unit ? dwarf_getsrc_die(unit, address - bias) : NULL;
    if (line && dwarf_lineno(line, &place.line) == 0)
        place.file = dwarf_linesrc(line, NULL, NULL);
    return place;
}
#else
static const char *open_module(struct opened_module *opened, const struct module_info *info)
{
    (void)opened;
    (void)info;
    return "cannot be read, for this mpitare was built without libdw";
}

static struct source_place look_up(const struct opened_module *opened, uint64_t address)
{
    (void)opened;
    (void)address;
    return (struct source_place){0};
}
#endif

/* Each is looked for once: some callers ask for every call. */
static uint64_t find_jump(struct source_lines *lines, const struct frame *frame,
                          const char *function)
{
    struct map_key key = {frame->module, frame->offset, (uintptr_t)function};
    size_t count = lines->jumps.count;
    uint64_t *jump = map_obtain(&lines->jumps, key, sizeof *jump);
    if (lines->jumps.count > count)
        *jump = tail_calls_find(lines->modules[frame->module].module, frame->offset, function);
    return jump ? *jump : 0;
}

/* The innermost frame is that of the MPI call, which may have been a jump. */
static struct source_place find(struct source_lines *lines, const struct frame *frame,
                                bool innermost, const char *function)
{
    if (lines->recording->foreign && frame->module)
        return (struct source_place){recording_module(lines->recording, frame->module)->path,
                                     .line = (int)frame->offset};
    struct opened_module *opened = &lines->modules[frame->module];
    if (frame->module && !opened->tried) {
        const struct module_info *info = recording_module(lines->recording, frame->module);
        const char *why = open_module(opened, info);
        if (why)
            recording_warn(lines->recording, "%s %s: its call sites are shown as offsets",
                           info->path, why);
    }
    opened->tried = true;
    if (!opened->module)
        return (struct source_place){0};
    uint64_t jump = innermost ? find_jump(lines, frame, function) : 0;
    /* A return address is the instruction after the call, which may be on the next line. */
    return look_up(opened, jump ? jump : frame->offset - 1);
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
