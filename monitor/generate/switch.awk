# Prints the switching layer's C wrappers.

function raw(f, n) {
    return "a" n
}

function value(f, n) {
    return type[f, n] ~ /\*$/ ? "(*a" n ")" : "a" n
}

END {
    parse_header()
    is_fortran = "false"
    print "#include \"monitor/switch/passage.h\"\n"
    for (f = 1; f <= functions; f++) {
        print_opening("static", f, "switch_" name[f])
        print_passage(f, "CALL_SITE", through("passage_go(&passage)", f))
        table = table "    (routine)switch_" name[f] ",\n"
        if (snippet[f, "before"] ~ /starting|stopping/)
            controls = controls "    [FUNCTION_" name[f] "] = true,\n"
    }
    print "const routine switch_wrappers[FUNCTION_COUNT] = {\n" table "};"
    print "const bool switch_controls[FUNCTION_COUNT] = {\n" controls "};"
}
