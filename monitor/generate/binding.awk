# What Fortran's arguments are, for the scripts that print its wrappers.

# The value of argument n in C's terms, given its text as it was passed.
function from_fortran(f, n, passed,    kind) {
    kind = type[f, n]
    if (kind == "void*")
        return "fortran_buffer(call.fortran, " passed ")"
    sub(/\*$/, "", kind)
    if (kind ~ /^MPI_(Count|Aint|Offset)$/)
        return "(*(" kind " *)" passed ")"
    if (kind == "int")
        return "(*(MPI_Fint *)" passed ")"
    sub(/Datatype/, "Type", kind)
    if (hot[f] && is_describing && kind ~ /^MPI_(Comm|Type|Win)$/)
        return "FORTRAN_DEFER(" substr(kind, 5) ", *(MPI_Fint *)" passed ")"
    return "P" kind "_f2c(*(MPI_Fint *)" passed ")"
}

function has_type(f, pattern,    n, count) {
    for (n = 1; n <= arity[f]; n++)
        count += type[f, n] ~ pattern
    return count
}

# Fortran has no argc and argv, and adds ierror and then a length for each string.
function error_place(f) {
    return name[f] == "Pcontrol" ? -1 : arity[f] - 2 * (name[f] ~ /^(Init|Init_thread|Info_create_env)$/)
}

function fortran_arity(f) {
    return error_place(f) < 0 ? 1 : error_place(f) + 1 + has_type(f, "^char") - (error_place(f) < arity[f])
}

function fortran_list(f, prefix,    n, list) {
    for (n = 1; n <= fortran_arity(f); n++)
        list = list (n > 1 ? ", " : "") prefix "a" n
    return list
}

function fortran_head(f, symbol) {
    return "void " symbol "(" fortran_list(f, "void *") ")"
}

function fortran_through(pointer, f) {
    return "((" fortran_head(f, "(*)") ")" pointer ")(" fortran_list(f) ")"
}

# The standard ABI leaves the Fortran names to a library on top of the C ones.
function has_fortran() {
    return header ~ /PMPI_Status_f2c/
}
