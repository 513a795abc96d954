#include "analysis/recording/tail_calls.h"

#include "config.h"

#ifdef HAVE_LIBDW
#include "analysis/recording/debug_units.h"

#include <dwarf.h>
#include <stdbool.h>
#include <string.h>

enum {
    MOST_JUMPS = 4,    /* one after another */
    MOST_NESTING = 64, /* of scopes */
};

struct hunt {
    Dwfl_Module *module;
    const char *function;
    Dwarf_Addr bias, return_address;
    int jumps;
    uint64_t found;
    size_t count;
};

/* DWARF 5's attribute, or the extension of GNU's that it came from. */
static Dwarf_Attribute *either(Dwarf_Die *die, unsigned name, unsigned older, Dwarf_Attribute *room)
{
    return dwarf_attr(die, dwarf_hasattr(die, name) ? name : older, room);
}

/* Fortran's are in any case, and may have a suffix such as _f08. */
static bool names_function(const char *name, const char *function)
{
    size_t length = strlen(function);
    return !strncasecmp(name, function, length) && (!name[length] || name[length] == '_');
}

/* A function of another unit is only declared where it is called. */
static bool find_definition(const struct hunt *hunt, const char *name, Dwarf_Die *definition)
{
    for (int index = 1; index < dwfl_module_getsymtab(hunt->module); index++) {
        GElf_Sym symbol;
        GElf_Addr address;
        Dwarf_Addr bias;
        const char *found =
            dwfl_module_getsym_info(hunt->module, index, &symbol, &address, NULL, NULL, NULL);
        if (!found || symbol.st_shndx == SHN_UNDEF || GELF_ST_BIND(symbol.st_info) == STB_LOCAL ||
            strcmp(found, name) != 0)
            continue;
        Dwarf_Die *unit = debug_unit_at(hunt->module, address, &bias);
        for (int end = !unit || dwarf_child(unit, definition); !end;
             end = dwarf_siblingof(definition, definition))
            if (dwarf_tag(definition) == DW_TAG_subprogram &&
                dwarf_haspc(definition, address - bias) > 0)
                return true;
    }
    return false;
}

static void search(struct hunt *hunt, Dwarf_Die *scope, int nesting);

static void follow(struct hunt *hunt, Dwarf_Die *site, Dwarf_Addr inside)
{
    Dwarf_Attribute room;
    Dwarf_Die callee;
    if (!dwarf_formref_die(either(site, DW_AT_call_origin, DW_AT_abstract_origin, &room), &callee))
        return;
    const char *name = dwarf_formstring(dwarf_attr_integrate(&callee, DW_AT_linkage_name, &room));
    if (!(name = name ? name : dwarf_diename(&callee)))
        return;
    if (names_function(name, "MPI")) {
        bool meant = hunt->jumps && names_function(name, hunt->function);
        hunt->found = meant ? inside + hunt->bias : hunt->found;
        hunt->count += meant;
        return;
    }
    bool defined = dwarf_hasattr(&callee, DW_AT_low_pc) || dwarf_hasattr(&callee, DW_AT_ranges);
    if (hunt->jumps == MOST_JUMPS || (!defined && !find_definition(hunt, name, &callee)))
        return;
    hunt->jumps++;
    search(hunt, &callee, 0);
    hunt->jumps--;
}

static void visit_site(struct hunt *hunt, Dwarf_Die *site)
{
    Dwarf_Attribute room;
    Dwarf_Addr after = 0, at = 0;
    dwarf_formaddr(either(site, DW_AT_call_return_pc, DW_AT_low_pc, &room), &after);
    dwarf_formaddr(dwarf_attr(site, DW_AT_call_pc, &room), &at);
    if (hunt->jumps ? either(site, DW_AT_call_tail_call, DW_AT_GNU_tail_call, &room) != NULL
                    : after == hunt->return_address)
        follow(hunt, site, at ? at : after - 1);
}

/* At first for the call that returns to the address; after that, for every jump. */
static void search(struct hunt *hunt, Dwarf_Die *scope, int nesting)
{
    Dwarf_Die die;
    for (int end = nesting == MOST_NESTING || dwarf_child(scope, &die); !end;
         end = dwarf_siblingof(&die, &die)) {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_call_site || tag == DW_TAG_GNU_call_site)
            visit_site(hunt, &die);
        else if (tag == DW_TAG_subprogram
                     ? !hunt->jumps && dwarf_haspc(&die, hunt->return_address - 1) > 0
                     : tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine ||
                           tag == DW_TAG_namespace || tag == DW_TAG_module)
            search(hunt, &die, nesting + 1);
    }
}

uint64_t tail_calls_find(Dwfl_Module *module, uint64_t return_address, const char *function)
{
    struct hunt hunt = {.module = module, .function = function};
    Dwarf_Die *unit = debug_unit_at(module, return_address - 1, &hunt.bias);
    hunt.return_address = return_address - hunt.bias;
    if (unit)
        search(&hunt, unit, 0);
    return hunt.count == 1 ? hunt.found : 0;
}
#else
uint64_t tail_calls_find(struct Dwfl_Module *module, uint64_t return_address, const char *function)
{
    (void)module, (void)return_address, (void)function;
    return 0;
}
#endif
