# Prints the Fortran wrappers. Each passes its arguments untouched to the MPI library's own Fortran
# routine, and converts only those that it describes.

function raw(f, n) {
    return "entry->arguments[" (n - 1) "]"
}

function value(f, n,    kind) {
    kind = type[f, n]
    if (kind == "void*")
        return "fortran_buffer(entry, " raw(f, n) ")"
    sub(/\*$/, "", kind)
    if (kind ~ /^MPI_(Count|Aint|Offset)$/)
        return "(*(" kind " *)" raw(f, n) ")"
    if (kind == "int")
        return "(*(MPI_Fint *)" raw(f, n) ")"
    sub(/Datatype/, "Type", kind)
    return "P" kind "_f2c(*(MPI_Fint *)" raw(f, n) ")"
}

function has_type(f, pattern,    n, count) {
    for (n = 1; n <= arity[f]; n++)
        count += type[f, n] ~ pattern
    return count
}

function print_entry(f, symbol, binding,    n, list, error_at, count, skipped) {
    # Fortran has no argc and argv, and adds ierror and then a length for each string.
    skipped = name[f] ~ /^(Init|Init_thread|Info_create_env)$/ ? 2 : 0
    error_at = name[f] == "Pcontrol" ? -1 : arity[f] - skipped
    count = arity[f] - skipped + (error_at >= 0) + has_type(f, "^char") - skipped / 2
    for (n = 1; n <= count; n++)
        list = list (n > 1 ? ", " : "") "void *a" n
    print "EXPORTED void " symbol "(" list ")\n{"
    gsub(/void \*/, "", list)
    print "    static struct fortran_routine named = {\"" symbol "\", FUNCTION_" name[f] ", " \
          binding ", " count ", .error_at = " error_at "};"
    print "    enter_" name[f] "(&(struct fortran_entry){&named, CALL_SITE, (void *[]){" list "}});\n}"
}

function print_body(f, body) {
    print "__attribute__((noinline)) static int " body "(const struct fortran_entry *entry)\n{"
    print "    struct call call;\n    fortran_open(&call, entry);"
    print_steps(f, "fortran_forward(entry)")
    print "    return code;\n}"
}

function print_choice(f, body) {
    print "__attribute__((noinline)) static int switch_" name[f] "(const struct fortran_entry *entry)\n{"
    print_passage(f, "entry->site", "passage_go_fortran(&passage, entry, " body ")")
    print "INLINE void enter_" name[f] "(const struct fortran_entry *entry)\n{"
    print "    (switch_wraps(FUNCTION_" name[f] ") ? switch_" name[f] " : " body ")(entry);\n}"
}

END {
    parse_header()
    is_fortran = "true"
    print "#include \"monitor/switch/passage.h\""
    print "#include \"monitor/wrappers/general_steps.h\""
    print "#include \"monitor/wrappers/wrappers.h\"\n"
    # The standard ABI leaves the Fortran names to a library on top of the C ones.
    if (header !~ /PMPI_Status_f2c/)
        exit
    print_body(0, "fortran_local")
    for (f = 1; f <= functions; f++) {
        if (name[f] == "Calibration")
            continue
        body = "fortran_local"
        if (snippet[f, "describe"] snippet[f, "before"] snippet[f, "release"] snippet[f, "after"] != "")
            print_body(f, body = "fortran_" name[f])
        print_choice(f, body)
        stem = "mpi_" tolower(name[f])
        large = sub(/_c$/, "", stem) ? "large_" : ""
        if (large == "")
            print_entry(f, stem "_", "BINDING_FORTRAN")
        if (name[f] ~ /^(Alloc_mem|Win_allocate|Win_allocate_shared|Win_shared_query)$/)
            print_entry(f, stem "_cptr_", "BINDING_FORTRAN")
        print_entry(f, stem "_f08_" large, "BINDING_F08")
        if (has_type(f, "^void\\*$"))
            print_entry(f, stem "_f08ts_" large, "BINDING_F08_DESCRIPTORS")
    }
}
