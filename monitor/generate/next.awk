# Prints the table of MPI's own functions.
END {
    parse_header()
    print "#include \"monitor/engine/dispatch.h\"\n\nroutine dispatch_next[FUNCTION_COUNT] = {"
    for (f = 1; f <= functions; f++)
        print "    (routine)PMPI_" name[f] ","
    print "};"
}
