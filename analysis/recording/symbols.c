#include "analysis/recording/symbols.h"

#include "config.h"

static const union {
    struct source_chain chain;
    char room[sizeof(struct source_chain) + sizeof(struct source_place)];
} unknown = {.chain.count = 1};

#ifdef HAVE_LIBDW
#include "analysis/recording/debug_units.h"
#include "analysis/recording/demangle.h"
#include "analysis/recording/tail_calls.h"
#include "core/base/map.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    MOST_INLINED = 64, /* functions in one another */
};

struct function {
    uint64_t start, end;
    const char *symbol;
    bool global, sought, described;
    Dwarf_Die die; /* if described */
};

struct symbols {
    Dwfl *session;
    Dwfl_Module *module;
    struct function *functions; /* by address: libdw's own search is linear */
    size_t function_count;
    struct map chains, jumps, brief_names;
};

/* libdw has no switch for its debuginfod client but this variable, which it reads at each query. */
static int find_debuginfo(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                          const char *path, const char *link, GElf_Word checksum, char **found)
{
    const char *asked = getenv("MPITARE_DEBUGINFOD"), *servers = getenv("DEBUGINFOD_URLS");
    bool hides = servers && !(asked && !strcmp(asked, "1"));
    char *hidden = hides ? strdup(servers) : NULL;
    if (hides && (!hidden || unsetenv("DEBUGINFOD_URLS"))) {
        free(hidden);
        return -1;
    }
    int file = dwfl_standard_find_debuginfo(module, data, name, base, path, link, checksum, found);
    if (hidden)
        setenv("DEBUGINFOD_URLS", hidden, 1);
    free(hidden);
    return file;
}

/* Of several names for one function, the last is taken: a global one, and then the shortest. */
static int compare_functions(const void *left, const void *right)
{
    const struct function *a = left, *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    if (a->global != b->global)
        return a->global - b->global;
    size_t lengths[] = {strlen(a->symbol), strlen(b->symbol)};
    return lengths[0] == lengths[1]  ? strcmp(b->symbol, a->symbol)
           : lengths[0] > lengths[1] ? -1
                                     : 1;
}

static bool list_functions(struct symbols *symbols)
{
    int count = dwfl_module_getsymtab(symbols->module);
    if (!(symbols->functions = calloc(count > 0 ? (size_t)count : 1, sizeof *symbols->functions)))
        return false;
    for (int index = 1; index < count; index++) {
        GElf_Sym entry;
        GElf_Addr start;
        const char *name =
            dwfl_module_getsym_info(symbols->module, index, &entry, &start, NULL, NULL, NULL);
        if (name && *name && entry.st_shndx != SHN_UNDEF && entry.st_size &&
            GELF_ST_TYPE(entry.st_info) != STT_OBJECT && GELF_ST_TYPE(entry.st_info) != STT_TLS)
            symbols->functions[symbols->function_count++] =
                (struct function){start, start + entry.st_size, name,
                                  .global = GELF_ST_BIND(entry.st_info) != STB_LOCAL};
    }
    qsort(symbols->functions, symbols->function_count, sizeof *symbols->functions,
          compare_functions);
    return true;
}

/* Returns why it cannot be used, or NULL. */
static const char *load(struct symbols *symbols, const struct module_info *info)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_debuginfo,
                                             .section_address = dwfl_offline_section_address};
    struct stat status;
    if (stat(info->path, &status) || !S_ISREG(status.st_mode))
        return "is not on this machine";
    GElf_Addr address;
    if (!(symbols->session = dwfl_begin(&callbacks)) ||
        !(symbols->module = dwfl_report_elf(symbols->session, "", info->path, -1, 0, true)) ||
        dwfl_report_end(symbols->session, NULL, NULL) ||
        !dwfl_module_getelf(symbols->module, &address))
        return "cannot be read";
    const unsigned char *id = NULL;
    int id_bytes = dwfl_module_build_id(symbols->module, &id, &address);
    if (info->build_id_bytes && (id_bytes != (int)info->build_id_bytes ||
                                 memcmp(id, info->build_id, info->build_id_bytes) != 0))
        return "was rebuilt after the run";
    return list_functions(symbols) ? NULL : "does not fit in memory";
}

struct symbols *symbols_open(const struct module_info *info, const char **why)
{
    struct symbols *symbols = calloc(1, sizeof *symbols);
    if (!(*why = symbols ? load(symbols, info) : "does not fit in memory"))
        return symbols;
    symbols_close(symbols);
    return NULL;
}

void symbols_close(struct symbols *symbols)
{
    if (!symbols)
        return;
    map_clear(&symbols->chains, free);
    map_clear(&symbols->jumps, free);
    map_clear(&symbols->brief_names, free);
    free(symbols->functions);
    dwfl_end(symbols->session);
    free(symbols);
}

static struct function *function_at(const struct symbols *symbols, uint64_t address)
{
    size_t low = 0, high = symbols->function_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (symbols->functions[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low && address < symbols->functions[low - 1].end ? &symbols->functions[low - 1] : NULL;
}

struct description_search {
    struct function *function;
    Dwarf_Addr address;
};

static int take_description(Dwarf_Die *die, void *data)
{
    struct description_search *search = data;
    if (dwarf_haspc(die, search->address) <= 0)
        return DWARF_CB_OK;
    search->function->die = *die;
    search->function->described = true;
    return DWARF_CB_ABORT;
}

/*
 * The function and those inlined into it, outermost first. dwarf_getscopes() misses functions that
 * are described inside a namespace or a Fortran module.
 */
static size_t list_scopes(struct function *function, Dwarf_Die *unit, Dwarf_Addr address,
                          Dwarf_Die scopes[MOST_INLINED])
{
    if (!function->sought)
        dwarf_getfuncs(unit, take_description, &(struct description_search){function, address}, 0);
    function->sought = true;
    if (!function->described)
        return 0;
    size_t count = 0;
    scopes[count++] = function->die;
    Dwarf_Die die;
    for (int end = dwarf_child(scopes, &die); !end && count < MOST_INLINED;) {
        bool inside = dwarf_haspc(&die, address) > 0;
        if (inside && dwarf_tag(&die) == DW_TAG_inlined_subroutine)
            scopes[count++] = die;
        end = inside ? dwarf_child(&die, &die) : dwarf_siblingof(&die, &die);
    }
    return count;
}

static const char *scope_symbol(Dwarf_Die *scope)
{
    Dwarf_Attribute room;
    const char *name = dwarf_formstring(dwarf_attr_integrate(scope, DW_AT_linkage_name, &room));
    return name ? name : dwarf_diename(scope);
}

/* Where the function of `scope` was called from. */
static struct source_place inlined_at(Dwarf_Die *scope)
{
    Dwarf_Attribute room;
    Dwarf_Word file, line;
    Dwarf_Die unit;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr(scope, DW_AT_call_file, &room), &file) ||
        dwarf_formudata(dwarf_attr(scope, DW_AT_call_line, &room), &line) ||
        dwarf_getsrcfiles(dwarf_diecu(scope, &unit, NULL, NULL), &files, NULL))
        return (struct source_place){0};
    return (struct source_place){dwarf_filesrc(files, file, NULL, NULL), .line = (int)line};
}

static const char *brief_name(struct symbols *symbols, const char *symbol)
{
    char *name = symbol ? map_obtain(&symbols->brief_names, map_word((uintptr_t)symbol),
                                     NAME_BRIEF_COLUMNS + 1)
                        : NULL;
    if (name && !*name) {
        struct function_name demangled = demangle(symbol);
        memcpy(name, demangled.brief, sizeof demangled.brief);
    }
    return name;
}

const struct source_chain *symbols_at(struct symbols *symbols, uint64_t address)
{
    struct source_chain *chain = symbols ? map_get(&symbols->chains, map_word(address)) : NULL;
    if (chain || !symbols)
        return chain ? chain : &unknown.chain;
    struct function *function = function_at(symbols, address);
    Dwarf_Addr bias;
    Dwarf_Die *unit = debug_unit_at(symbols->module, address, &bias), scopes[MOST_INLINED];
    size_t inlined = function && unit ? list_scopes(function, unit, address - bias, scopes) : 0;
    inlined -= inlined > 0;
    if (!(chain = map_obtain(&symbols->chains, map_word(address),
                             sizeof *chain + (inlined + 1) * sizeof *chain->places)))
        return &unknown.chain;
    chain->count = inlined + 1;
    Dwarf_Line *line = unit ? dwarf_getsrc_die(unit, address - bias) : NULL;
    if (line && dwarf_lineno(line, &chain->places->line) == 0)
        chain->places->file = dwarf_linesrc(line, NULL, NULL);
    for (size_t index = 0; index < inlined; index++) {
        chain->places[index].symbol = scope_symbol(&scopes[inlined - index]);
        chain->places[index + 1] = inlined_at(&scopes[inlined - index]);
    }
    chain->places[inlined].symbol = function ? function->symbol : NULL;
    for (size_t index = 0; index <= inlined; index++)
        chain->places[index].function = brief_name(symbols, chain->places[index].symbol);
    return chain;
}

uint64_t symbols_find_jump(struct symbols *symbols, uint64_t return_address, const char *function)
{
    if (!symbols)
        return 0;
    size_t count = symbols->jumps.count;
    uint64_t *jump = map_obtain(
        &symbols->jumps, (struct map_key){return_address, (uintptr_t)function, 0}, sizeof *jump);
    if (symbols->jumps.count > count)
        *jump = tail_calls_find(symbols->module, return_address, function);
    return jump ? *jump : 0;
}
#else
struct symbols *symbols_open(const struct module_info *info, const char **why)
{
    (void)info;
    *why = "cannot be read, for this mpitare was built without libdw";
    return NULL;
}

void symbols_close(struct symbols *symbols)
{
    (void)symbols;
}

const struct source_chain *symbols_at(struct symbols *symbols, uint64_t address)
{
    (void)symbols, (void)address;
    return &unknown.chain;
}

uint64_t symbols_find_jump(struct symbols *symbols, uint64_t return_address, const char *function)
{
    (void)symbols, (void)return_address, (void)function;
    return 0;
}
#endif
