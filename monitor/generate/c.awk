# Prints the C wrappers of one path: any, for every function; or count, profile, trace, stacks,
# gauged or skip, for the hot ones.

function raw(f, n) {
    return "a" n
}

function value(f, n) {
    return type[f, n] ~ /\*$/ && type[f, n] != "void*" ? "(*a" n ")" : "a" n
}

function is_known_in_advance(f) {
    return snippet[f, "prepare"] == "" && form[f] == "" && snippet[f, "describe"] !~ /@/
}

function print_steps_in_advance(f, real_call, fall_back) {
    print_step(f, "", snippet[f, "describe"])
    print "    const struct cache_entry *entry = call_find(&call);"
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
    if (path == "any")
        print "    probe_open(&call, " id ", BINDING_C, CALL_SITE, " (arity[f] ? "HANDLE(a1)" : "0") ");"
    else
        print "    if (!call_open(&call, " id ", CALL_SITE, HANDLE(a1)))\n" fall_back
    if (path ~ /^(trace|gauged|profile)$/ && is_known_in_advance(f))
        print_steps_in_advance(f, real_call, fall_back)
    else
        print_steps(f, real_call, path != "any")
    print "    return code;\n}\n"
    table = table "    [" id "] = (routine)" path "_" name[f] ",\n"
}

END {
    parse_header()
    if (path != "any")
        print "#define HOT_PATH PATH_" toupper(path)
    print "#include \"monitor/wrappers/" (path == "any" ? "general" : "hot") "_steps.h\""
    print "#include \"monitor/wrappers/wrappers.h\"\n"
    for (f = 1; f <= functions; f++)
        if (path == "any" || hot[f])
            print_wrapper(f)
    print "const routine " path "_wrappers[FUNCTION_COUNT] = {\n" table "};"
}
