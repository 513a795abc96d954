# Prints Fortran's names and general wrappers. Each passes its arguments untouched to the MPI
# library's own Fortran routine, and converts only those that it describes.

function raw(f, n) {
    return "entry->arguments[" (n - 1) "]"
}

function value(f, n) {
    return from_fortran(f, n, raw(f, n))
}

function entry_of(f, named, site) {
    return "&(struct fortran_entry){" named ", " site ", (void *[]){" fortran_list(f) "}}"
}

function print_entry(f, symbol, binding,    id) {
    id = "FUNCTION_" name[f]
    print "EXPORTED " fortran_head(f, symbol) "\n{"
    print "    static struct fortran_routine named = {\"" symbol "\", " id ", " binding ", " \
          fortran_arity(f) ", .error_at = " error_place(f) "};"
    if (hot[f]) {
        print "    fortran_note_caller(&named, CALL_SITE);"
        print "    " fortran_through("dispatch_load_fortran(" id ")", f) ";\n}"
    } else {
        print "    enter_" name[f] "(" entry_of(f, "&named", "CALL_SITE") ");\n}"
    }
}

function print_body(f, body) {
    print "__attribute__((noinline)) static int " body "(const struct fortran_entry *entry)\n{"
    print "    struct call call;\n    fortran_open(&call, entry);"
    print_steps(f, "fortran_forward(entry)")
    print "    return code;\n}"
}

# A function with Fortran's own arguments, for a caller that has been noted.
function print_noted(f, qualifiers, symbol, body) {
    print qualifiers " " fortran_head(f, symbol) "\n{"
    print "    " body "(" entry_of(f, "current_thread.fortran", "current_thread.fortran_site") ");\n}"
}

function print_choice(f, body) {
    print "__attribute__((noinline)) static int switch_" name[f] "(const struct fortran_entry *entry)\n{"
    print_passage(f, "entry->site", "passage_go_fortran(&passage, entry, " (hot[f] ? "fortran_take_route" : body) ")")
    print "INLINE void enter_" name[f] "(const struct fortran_entry *entry)\n{"
    print "    (switch_wraps(FUNCTION_" name[f] ") ? switch_" name[f] " : " body ")(entry);\n}"
}

function add_row(table, f, symbol) {
    rows[table] = rows[table] "    [FUNCTION_" name[f] "] = (routine)" symbol ",\n"
}

function print_table(declaration, table) {
    print declaration "[FUNCTION_COUNT] = {\n" (has_fortran() ? rows[table] : "0") "};"
}

# What a hot function's name may jump to, beside the wrappers of c.awk.
function print_targets(f, body) {
    print_noted(f, "__attribute__((visibility(\"hidden\")))", "any_fortran_" name[f], body)
    add_row("any", f, "any_fortran_" name[f])
    print_noted(f, "static", "outer_fortran_" name[f], "enter_" name[f])
    add_row("outer", f, "outer_fortran_" name[f])
    print "static " fortran_head(f, "null_fortran_" name[f]) "\n{"
    print "    routine next = fortran_tuned_next(current_thread.fortran);"
    print "    " fortran_through("(next ? next : (routine)any_fortran_" name[f] ")", f) ";\n}"
    add_row("null", f, "null_fortran_" name[f])
}

function print_guard(f,    id) {
    id = "FUNCTION_" name[f]
    print_opening("static", f, "guard_" name[f])
    print "    return " through("fortran_guard(" id ")", f) ";\n}"
    add_row("guard", f, "guard_" name[f])
}

function print_function(f,    body, stem, large) {
    body = "fortran_local"
    if (snippet[f, "describe"] snippet[f, "before"] snippet[f, "release"] snippet[f, "after"] != "")
        print_body(f, body = "fortran_" name[f])
    print_choice(f, body)
    if (hot[f]) {
        print_targets(f, body)
        print_guard(f)
    }
    if (name[f] == "Calibration")
        return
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

END {
    parse_header()
    is_fortran = "true"
    print "#include \"monitor/switch/passage.h\""
    print "#include \"monitor/wrappers/general_steps.h\""
    print "#include \"monitor/wrappers/wrappers.h\"\n"
    if (has_fortran())
        print_body(0, "fortran_local")
    for (f = 1; has_fortran() && f <= functions; f++)
        print_function(f)
    print_table("const routine any_fortran_wrappers", "any")
    print_table("const routine null_fortran_wrappers", "null")
    print_table("const routine outer_fortran_wrappers", "outer")
    print_table("const routine guard_wrappers", "guard")
    print_table("_Atomic(routine) dispatch_fortran", "outer")
}
