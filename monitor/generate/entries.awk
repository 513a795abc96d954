# Prints the exported C names, each one jump through a table, and the tables as they start.
END {
    parse_header()
    print "#include \"monitor/engine/dispatch.h\"\n"
    for (f = 1; f <= functions; f++) {
        print_opening(name[f] == "Calibration" ? "" : "EXPORTED", f, "MPI_" name[f])
        print "    return " through("dispatch_load(FUNCTION_" name[f] ")", f) ";\n}"
        if (starts_mpi[f] = snippet[f, "before"] ~ /lifecycle_starting/)
            print result[f] " any_" name[f] "(" parameters(f) ");"
    }
    print "\n_Atomic(routine) dispatch_table[FUNCTION_COUNT] = {"
    for (f = 1; f <= functions; f++)
        print "    (routine)" (starts_mpi[f] ? "any_" : "PMPI_") name[f] ","
    print "};\n\nroutine dispatch_next[FUNCTION_COUNT] = {"
    for (f = 1; f <= functions; f++)
        print "    (routine)PMPI_" name[f] ","
    print "};\n\nconst bool dispatch_controls[FUNCTION_COUNT] = {"
    for (f = 1; f <= functions; f++)
        if (snippet[f, "before"] != "")
            print "    [FUNCTION_" name[f] "] = true,"
    print "};"
}
