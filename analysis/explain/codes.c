#include "analysis/explain/codes.h"

#include "analysis/correct/hooks.h"
#include "analysis/recording/demangle.h"
#include "analysis/recording/format.h"
#include "analysis/recording/user_frame.h"
#include "core/base/array.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct code *add_code(struct codes *codes)
{
    struct code *code = array_reserve(&codes->items, &codes->capacity, codes->count, sizeof(void *))
                            ? calloc(1, sizeof *code)
                            : NULL;
    if (!code)
        return NULL;
    code->number = (uint32_t)codes->count;
    code->hotspot.name = "";
    return codes->items[codes->count++] = code;
}

struct code *codes_find_region(struct codes *codes, uint32_t region)
{
    while (codes->count <= region)
        if (!add_code(codes))
            return NULL;
    return codes->items[region];
}

bool codes_describe_regions(struct codes *codes, const struct regions *regions)
{
    for (uint32_t index = 0; index < regions->region_count; index++) {
        const struct region *region = &regions->regions[index];
        struct code *code = codes_find_region(codes, index);
        if (!code)
            return false;
        code->hotspot.name = region->manual ? region->name
                                            : catalog_text(codes->recording->catalog,
                                                           text_of(demangle(region->name).brief));
        code->hotspot.symbol = region->symbol;
        code->all.ns = region_net_ns(&region->sums);
        struct estimate net_ns = hooks_net_ns(&region->sums);
        code->hotspot.net_s =
            (struct estimate){net_ns.value * SECONDS, net_ns.low * SECONDS, net_ns.high * SECONDS};
        code->hotspot.lines[0] =
            (struct hotspot_line){region->file, region->line, .net_s = code->hotspot.net_s};
        code->hotspot.line_count = region->file != NULL;
    }
    return true;
}

/* A compiler's clones of a function are one code, and so is all of a module's that has no symbol.
 */
static struct code *find_function(struct codes *codes, uint64_t module, const char *symbol)
{
    const char *path = module ? recording_module(codes->recording, module)->path : NULL;
    struct function_name name;
    if (symbol)
        name = demangle(symbol);
    else
        snprintf(name.brief, sizeof name.brief, path ? "%.36s (no symbol)" : "%s",
                 path ? basename(path) : "(code made at run time)");
    const char *full = symbol ? catalog_text(codes->recording->catalog, text_of(name.full)) : NULL;
    struct map_key key = {module, (uintptr_t)full, 0};
    struct code *code = map_get(&codes->by_name, key);
    if (code || !(code = add_code(codes)))
        return code;
    code->hotspot.name = catalog_text(codes->recording->catalog, text_of(name.brief));
    code->hotspot.symbol = symbol;
    code->hotspot.module = path;
    return map_put(&codes->by_name, key, code) ? code : NULL;
}

/* The innermost line that is not in a header of the system or the compiler. */
static struct hotspot_line choose_line(const struct source_chain *chain)
{
    const struct source_place *place = chain->places, *last = place + chain->count - 1;
    while (place < last && (!place->file || !strncmp(place->file, "/usr/", strlen("/usr/")) ||
                            strstr(place->file, "/include/c++/")))
        place++;
    return (struct hotspot_line){place->file, place->line,
                                 .inlined = place < last ? place->function : NULL};
}

static struct code_line *find_line(struct codes *codes, struct frame frame)
{
    /* The kernel's own module, with its clocks, has no file. */
    const char *path = recording_module(codes->recording, frame.module)->path;
    bool has_file = strchr(path, '/');
    const struct source_chain *chain =
        has_file ? source_lines_at(codes->source_lines, frame.module, frame.offset)
                 : symbols_at(NULL, 0);
    struct code *code = find_function(codes, frame.module, chain->places[chain->count - 1].symbol);
    if (!code)
        return NULL;
    /* Nobody is going to change a line of memcpy. */
    struct hotspot_line line =
        module_is_runtime(path) ? (struct hotspot_line){0} : choose_line(chain);
    struct map_key key = {code->number, (uintptr_t)line.file, (uint64_t)line.line};
    struct code_line *found = map_obtain(&codes->lines, key, sizeof *found);
    if (found && !found->code)
        *found = (struct code_line){code, .line = line};
    return found;
}

/* Its time is tare: the probes of local calls and the hooks of regions lie inside the work. */
static bool is_in_monitor(const struct codes *codes, struct frame frame)
{
    return frame.module &&
           !strncmp(basename(recording_module(codes->recording, frame.module)->path), "libmpitare-",
                    strlen("libmpitare-"));
}

bool codes_add_sample(struct codes *codes, const struct activity *sample, struct code **code)
{
    *code = NULL;
    struct frame frame = {sample->frame.module, sample->frame.module ? sample->frame.offset : 0};
    struct map_key key = {frame.module, frame.offset, 0};
    struct code_line *line = map_get(&codes->by_address, key);
    if (!line && is_in_monitor(codes, frame))
        return true;
    if (!line && (!(line = find_line(codes, frame)) || !map_put(&codes->by_address, key, line)))
        return false;
    amount_add(&line->all, amount_of(sample), 1);
    amount_add(&line->code->all, amount_of(sample), 1);
    codes->samples++;
    *code = line->code;
    return true;
}

int codes_compare(double a_ns, double b_ns, const struct code *a, const struct code *b)
{
    if (a_ns != b_ns)
        return a_ns > b_ns ? -1 : 1;
    int order = strcmp(a->hotspot.name, b->hotspot.name);
    return order ? order : (a->number > b->number) - (a->number < b->number);
}

void codes_clear(struct codes *codes)
{
    for (size_t index = 0; index < codes->count; index++)
        free(codes->items[index]);
    free(codes->items);
    map_clear(&codes->by_name, NULL);
    map_clear(&codes->by_address, NULL);
    map_clear(&codes->lines, free);
}
