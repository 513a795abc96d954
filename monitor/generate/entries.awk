# Prints the exported C names, each one jump through a table, and that table as it starts.

# A handle is passed on whole, as the program's MPI may not be ours.
function widen_handles(f,    n) {
    for (n = 1; n <= arity[f]; n++)
        if (type[f, n] ~ /^MPI_[A-Za-z]+$/ && type[f, n] !~ /Count|Offset|Aint/)
            declared[f, n] = "uintptr_t a" n
}

function print_jump(f) {
    print "    return " through("dispatch_load(FUNCTION_" name[f] ")", f) ";\n}"
}

function print_entry(f,    hidden) {
    hidden = name[f] == "Calibration"
    print "#ifdef ASSEMBLE_ENTRY"
    print "ASSEMBLE_ENTRY(MPI_" name[f] ", " (f - 1) ", " (hidden ? "hidden" : "globl") ");\n#else"
    print result[f] " entry_" name[f] "(" parameters(f) ") __asm__(\"MPI_" name[f] "\");"
    print_opening(hidden ? "" : "EXPORTED", f, "entry_" name[f])
    print_jump(f)
    print "#endif"
}

END {
    parse_header()
    print "#include \"monitor/engine/dispatch.h\"\n#include \"monitor/engine/entry.h\"\n"
    for (f = 1; f <= functions; f++) {
        widen_handles(f)
        print_entry(f)
        print_opening("__attribute__((cold)) static", f, "first_" name[f])
        print "    dispatch_connect((uintptr_t)__builtin_return_address(0));"
        print_jump(f)
    }
    print "\n_Atomic(routine) dispatch_table[FUNCTION_COUNT] = {"
    for (f = 1; f <= functions; f++)
        print "    (routine)first_" name[f] ","
    print "};\n\nconst bool dispatch_controls[FUNCTION_COUNT] = {"
    for (f = 1; f <= functions; f++)
        if (snippet[f, "before"] != "")
            print "    [FUNCTION_" name[f] "] = true,"
    print "};"
}
