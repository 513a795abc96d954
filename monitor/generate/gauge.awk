# Prints the inner half of the gauge: both names of each function, timing the real one, and a relay
# to the tool that GOTCHA has put next.
END {
    parse_header()
    print "#include \"monitor/gauge/inner.h\"\n"
    for (f = 1; f <= functions; f++) {
        id = "FUNCTION_" name[f]
        is_mpi = name[f] != "Calibration"
        print_opening(is_mpi ? "EXPORTED" : "", f, is_mpi ? "PMPI_" name[f] : "inner_calibration")
        print "    if (!inner_expects(" id "))\n        return " through("inner_untimed(" id ")", f) ";"
        print "    uint64_t enter_ticks = inner_enter();"
        print "    int code = " through("inner.real[" id "]", f) ";"
        print "    inner_leave(" id ", " (arity[f] ? "HANDLE(a1)" : "0") ", enter_ticks);"
        print "    return code;\n}"
        if (!is_mpi)
            continue
        print "EXPORTED int MPI_" name[f] "(" parameters(f) ") __attribute__((alias(\"PMPI_" name[f] "\")));"
        print_opening("static", f, "relay_" name[f])
        print "    return " through("inner_wrappee(" id ")", f) ";\n}\n"
        relays = relays "    [" id "] = (routine)relay_" name[f] ",\n"
    }
    print "const routine inner_relays[FUNCTION_COUNT] = {\n" relays "};"
}
