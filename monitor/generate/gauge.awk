# Prints the inner half of the gauge: both names of each function, timing the real one.
END {
    parse_header()
    print "#include \"monitor/gauge/inner.h\"\n"
    for (f = 1; f <= functions; f++) {
        if (class[f] == "forward" || name[f] == "Calibration")
            continue
        real_call = through("inner_real(FUNCTION_" name[f] ")", f)
        print_opening("EXPORTED", f, "PMPI_" name[f])
        print "    if (!inner_expects(FUNCTION_" name[f] "))\n        return " real_call ";"
        print "    uint64_t enter_ticks = inner_enter();"
        print "    int code = " real_call ";"
        print "    inner_leave(FUNCTION_" name[f] ", " (arity[f] ? "HANDLE(a1)" : "0") ", enter_ticks);"
        print "    return code;\n}"
        print "EXPORTED int MPI_" name[f] "(" parameters(f) ") __attribute__((alias(\"PMPI_" name[f] "\")));\n"
    }
}
