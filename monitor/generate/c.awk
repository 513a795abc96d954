# Prints the wrappers of one path. That of any has a C wrapper for every function; those of count,
# sample, profile, trace, stacks, gauged and skip have a C and a Fortran one for the hot functions.

function raw(f, n) {
    return "a" n
}

function value(f, n) {
    if (in_fortran)
        return from_fortran(f, n, "a" n)
    return type[f, n] ~ /\*$/ && type[f, n] != "void*" ? "(*a" n ")" : "a" n
}

function is_known_in_advance(f) {
    return snippet[f, "prepare"] == "" && form[f] == "" && snippet[f, "describe"] !~ /@/
}

function print_hot_steps(f, real_call, fall_back) {
    if (path !~ /^(trace|gauged|profile)$/ || !is_known_in_advance(f))
        return print_steps(f, real_call, 1)
    print_description(f, "", snippet[f, "describe"])
    print "    struct cache_entry *entry = call_find(&call);"
    print "    if (UNLIKELY(!entry))\n" fall_back
    print "    call_enter(&call);"
    print "    int code = call_close_found(&call, entry, " real_call ");"
}

function print_wrapper(f,    id, real_call, fall_back) {
    id = "FUNCTION_" name[f]
    real_call = through("dispatch_next[" id "]", f)
    fall_back = "        return current_thread.passed_site = CALL_SITE, any_" name[f] "(" arguments(f) ");"
    print "__attribute__((visibility(\"hidden\"))) int any_" name[f] "(" parameters(f) ");"
    print_opening(path == "any" ? "" : "static", f, path "_" name[f])
    print "    struct call call;"
    if (path == "any") {
        print "    probe_open(&call, " id ", BINDING_C, CALL_SITE, " (arity[f] ? "HANDLE(a1)" : "0") ");"
        print_steps(f, real_call, 0)
    } else {
        print "    if (!call_open(&call, " id ", BINDING_C, CALL_SITE, HANDLE(a1)))\n" fall_back
        print_hot_steps(f, real_call, fall_back)
    }
    print "    return code;\n}\n"
    table = table "    [" id "] = (routine)" path "_" name[f] ",\n"
}

# One serves all three bindings. No hot function takes a string, so ierror is its last argument.
function print_fortran_wrapper(f,    id, error, fall_back) {
    id = "FUNCTION_" name[f]
    error = "a" fortran_arity(f)
    fall_back = "        { any_fortran_" name[f] "(" fortran_list(f) "); return; }"
    print "__attribute__((visibility(\"hidden\"))) " fortran_head(f, "any_fortran_" name[f]) ";"
    print "static " fortran_head(f, path "_fortran_" name[f]) "\n{"
    print "    struct call call;"
    print "    routine next = fortran_tuned_next(current_thread.fortran);"
    print "    if (UNLIKELY(!next) || !call_open_fortran(&call, " id "))\n" fall_back
    in_fortran = 1
    print "    " error " = call_error_place(&call, " error ");"
    print_hot_steps(f, "(" fortran_through("next", f) ", *(MPI_Fint *)" error ")", fall_back)
    in_fortran = 0
    print "    (void)code;\n}\n"
    fortran_table = fortran_table "    [" id "] = (routine)" path "_fortran_" name[f] ",\n"
}

END {
    parse_header()
    if (path != "any")
        print "#define HOT_PATH PATH_" toupper(path)
    print "#include \"monitor/wrappers/" (path == "any" ? "general" : "hot") "_steps.h\""
    print "#include \"monitor/wrappers/wrappers.h\"\n"
    for (f = 1; f <= functions; f++) {
        if (path == "any" || hot[f])
            print_wrapper(f)
        if (path != "any" && hot[f] && has_fortran())
            print_fortran_wrapper(f)
    }
    print "const routine " path "_wrappers[FUNCTION_COUNT] = {\n" table "};"
    if (path != "any")
        print "const routine " path "_fortran_wrappers[FUNCTION_COUNT] = {\n" (has_fortran() ? fortran_table : "0") "};"
}
