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

static void add_chain(struct source_stack *stack, struct source_frame frame,
                      const struct source_chain *chain)
{
    for (size_t index = 0; index < chain->count && stack->count < SOURCE_STACK_FRAMES; index++) {
        frame.place = chain->places[index];
        stack->frames[stack->count++] = frame;
        frame.recorded = false;
    }
}

void source_lines_stack(struct source_lines *lines, uint32_t site, const char *function,
                        struct source_stack *stack)
{
    const struct site_info *info = recording_site(lines->recording, site);
    stack->count = 0;
    stack->recorded_depth = info->depth;
    for (const struct frame *frame = info->frames; frame < info->frames + info->depth; frame++) {
        const char *path = recording_module(lines->recording, frame->module)->path;
        if (lines->recording->foreign && frame->module) {
            stack->frames[stack->count++] =
                (struct source_frame){{path, .line = (int)frame->offset}, "", .recorded = true};
            continue;
        }
        struct symbols *symbols = open_module(lines, frame->module);
        struct source_frame found = {.module = path, .offset = frame->offset, .recorded = true};
        /* The innermost frame is that of the MPI call, which may have been a jump. */
        uint64_t jump = stack->count ? 0 : symbols_find_jump(symbols, frame->offset, function);
        if (jump)
            add_chain(stack, found, symbols_at(symbols, jump));
        found.recorded = !jump;
        /* A return address is the instruction after the call, which may be on the next line. */
        add_chain(stack, found, symbols_at(symbols, frame->offset - 1));
    }
}

struct source_words source_frame_spell(const struct source_frame *frame, bool named)
{
    struct source_words words;
    const struct source_place *place = &frame->place;
    if (place->file)
        snprintf(words.text, sizeof words.text, "%s:%d", basename(place->file), place->line);
    else if (place->function && named)
        snprintf(words.text, sizeof words.text, "%s+%#" PRIx64 " (%s)", basename(frame->module),
                 frame->offset, place->function);
    else
        snprintf(words.text, sizeof words.text, "%s+%#" PRIx64, basename(frame->module),
                 frame->offset);
    return words;
}

struct source_place source_lines_describe(struct source_lines *lines, uint32_t site,
                                          const char *function, char *text, size_t size)
{
    struct source_stack stack;
    source_lines_stack(lines, site, function, &stack);
    *text = '\0';
    for (size_t index = 0; index < stack.count; index++) {
        size_t used = strlen(text);
        if (stack.frames[index].recorded)
            snprintf(text + used, size - used, "%s%s", index ? " < " : "",
                     source_frame_spell(&stack.frames[index], true).text);
    }
    return stack.count ? stack.frames->place : (struct source_place){0};
}
