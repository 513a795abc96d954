/* From an address to the compilation unit that describes it. */
#ifndef MPITARE_ANALYSIS_RECORDING_DEBUG_UNITS_H
#define MPITARE_ANALYSIS_RECORDING_DEBUG_UNITS_H

#include <elfutils/libdwfl.h>

/*
 * NULL if none does. libdw looks only in .debug_aranges, which clang does not write, and for an
 * address that is not there it may give the unit before.
 */
static inline Dwarf_Die *debug_unit_at(Dwfl_Module *module, Dwarf_Addr address, Dwarf_Addr *bias)
{
    Dwarf_Die *unit = dwfl_module_addrdie(module, address, bias);
    if (unit && dwarf_haspc(unit, address - *bias) > 0)
        return unit;
    for (unit = NULL; (unit = dwfl_module_nextcu(module, unit, bias));)
        if (dwarf_haspc(unit, address - *bias) > 0)
            break;
    return unit;
}

#endif
