# Prints the switching layer's wrappers, around the steps that this script finds for each function:
# which arm it must take, and what it begins. The script for the binding defines raw and value.

function last_of(f, kind,    n) {
    for (n = arity[f]; n > 0 && type[f, n] != kind; n--)
        ;
    return n
}

# What a tool must see, it sees: all that makes, frees or changes an object, or opens an epoch.
function is_free(f, base) {
    if (class[f] == "p2p")
        return 1
    if (class[f] == "rma")
        return base !~ /^Win_/ || base ~ /^Win_((un)?lock|flush|sync)/
    if (class[f] == "io")
        return base ~ /^File_(i?(read|write)(_at|_shared)?|seek|get_position)$/
    return base ~ /^Start/ || is_query(base)
}

function is_query(base) {
    return base ~ /^(Comm_(rank|size|remote_size|test_inter|compare|get_attr)|Attr_get|Topo_test)$/ ||
           base ~ /^(Cart_(coords|get|rank|shift)|Cartdim_get|Group_(rank|size|translate_ranks))$/ ||
           base ~ /^(Get_(count|elements|address)|Test_cancelled|Type_(size|get_(true_)?extent))(_x)?$/ ||
           base ~ /^(Pack|Unpack|Pack_size|Reduce_local)$/
}

# The argument that says whether a poll found something, or 0.
function poll_flag(f,    text) {
    text = snippet[f, "describe"]
    return sub(/^if \(describe_poll\([A-Z_]+, \$/, "", text) ? text + 0 : 0
}

# The argument that counts the items of the first buffer, or 0.
function count_of(f,    n) {
    for (n = 1; n < arity[f] && type[f, n] == "void*"; n++)
        ;
    return n > 1 && type[f, n] ~ /^(int|MPI_Count)$/ ? n : 0
}

function requests_of(f,    n) {
    if ((n = last_of(f, "MPI_Request[]")) || (n = last_of(f, "MPI_Request*")))
        return (type[f, 1] == "int" ? value(f, 1) : 1) ", " raw(f, n) ", " is_fortran
    n = last_of(f, "MPI_Request")
    return "1, " (is_fortran == "true" ? "" : "&") raw(f, n) ", " is_fortran
}

function choice_of(f, base,    comm) {
    if (snippet[f, "before"] ~ /stopping/)
        return "pass_closing(&passage)"
    if (form[f] == "persistent" || base ~ /^(Request_free|Grequest_.*)$/)
        return "pass_through_tool(&passage)"
    if (base ~ /^(Mrecv|Imrecv)$/)
        return "if (" raw(f, 4) ") pass_with_message(&passage, " value(f, 4) ")"
    if (base ~ /^(Wait|Test)(all|any|some)?$|^(Request_get_status.*|Cancel|Pready.*|Parrived)$/)
        return "pass_with_requests(&passage, " (base ~ /^P/ ? "1, " (is_fortran == "true" ? "" : "&") \
               raw(f, last_of(f, "MPI_Request")) ", " is_fortran : requests_of(f)) ")"
    if (class[f] != "collective")
        return is_free(f, base) ? "" : "pass_through_tool(&passage)"
    comm = last_of(f, "MPI_Comm")
    if (base ~ /^(Barrier|Allreduce|Allgather|Alltoall|Reduce_scatter_block)$/)
        return "pass_renewing_lease(&passage, " value(f, comm) ", 0)"
    if (base ~ /^(Bcast|Scatter)$/)
        return "pass_renewing_lease(&passage, " value(f, comm) ", " value(f, comm - 1) ")"
    return "pass_by_lease(&passage, " value(f, comm) ")"
}

function outcome_of(f, base) {
    if (snippet[f, "before"] ~ /starting/)
        return "passed_opening(&passage, " (base ~ /^Init/ ? "true" : "false") ")"
    if (base ~ /^Start/)
        return "passed_requests(&passage, " requests_of(f) ")"
    if (base == "Mprobe")
        return "passed_message(&passage, " value(f, 4) ")"
    if (base == "Improbe")
        return "if (" value(f, 4) ") passed_message(&passage, " value(f, 5) ")"
    if (type[f, arity[f]] == "MPI_Request*" && (class[f] != "wait" || base ~ /^Grequest/))
        return "passed_requests(&passage, 1, " raw(f, arity[f]) ", " is_fortran ")"
    return ""
}

function print_passage(f, site, real_call,    n, base, choice, outcome) {
    base = name[f]
    sub(/_c$/, "", base)
    print "    struct passage passage;"
    if (class[f] ~ /p2p|collective|rma/ && (n = count_of(f)))
        print "    passage_note_count(" value(f, n) ");"
    print "    passage_open(&passage, FUNCTION_" name[f] ", " site ", __builtin_frame_address(0), " \
          (poll_flag(f) || is_query(base) ? "true" : "false") ");"
    if ((choice = choice_of(f, base)) != "")
        print "    " choice ";"
    print "    int code = " real_call ";"
    if (poll_flag(f))
        print "    passed_poll(&passage, code != MPI_SUCCESS || " value(f, poll_flag(f)) ");"
    if ((outcome = outcome_of(f, base)) != "")
        print "    if (code == MPI_SUCCESS) {\n        " outcome ";\n    }"
    print "    passage_close(&passage);\n    return code;\n}"
}
