# Reads roles.txt and then the preprocessed mpi.h, for one of the other scripts to print from.
#
# After parse_header(), for each function f from 1 to functions:
#   name[f], result[f], class[f], hot[f], snippet[f, hook], form[f] ("", "request", "persistent"),
#   variadic[f], arity[f], and for each argument n: declared[f, n], type[f, n].

function trim(text) {
    gsub(/^[ \t]+|[ \t]+$/, "", text)
    return text
}

FILENAME == ARGV[1] && /^(#|$)/ { next }

FILENAME == ARGV[1] && /^ / {
    colon = index($0, ":")
    role_snippet[roles, trim(substr($0, 1, colon - 1))] = trim(substr($0, colon + 1))
    next
}

FILENAME == ARGV[1] {
    split($0, column, / : /)
    role_hot[++roles] = sub(/ hot$/, "", column[2])
    role_class[roles] = column[2]
    role_snippet[roles, "describe"] = column[3]
    for (n = split(column[1], word, " "); n > 0; n--)
        role_named[word[n]] = roles
    role_pattern[roles] = column[1]
    gsub(/ /, "|", role_pattern[roles])
    next
}

!/^#/ { header = header " " $0 }

function with_initial(change, text) {
    return (change == "up" ? toupper(substr(text, 1, 1)) : tolower(substr(text, 1, 1))) substr(text, 2)
}

function find_role(base,    other, role) {
    if (base in role_named)
        return role_named[base]
    other = base
    if (sub(/_init$/, "", other) && ("I" with_initial("down", other)) in role_named)
        other = "I" with_initial("down", other)
    else if (!sub(/^File_i/, "File_", other) && other == base && other ~ /^[IR]/)
        other = with_initial("up", substr(other, 2))
    if (other in role_named)
        return role_named[other]
    for (role = 1; role <= roles; role++)
        if (base ~ "^(" role_pattern[role] ")$")
            return role
    return 0
}

function parse_arguments(f, list,    n, count, argument, text, brackets) {
    count = trim(list) == "void" ? 0 : split(list, argument, ",")
    variadic[f] = count && trim(argument[count]) == "..."
    arity[f] = count - variadic[f]
    for (n = 1; n <= arity[f]; n++) {
        text = trim(argument[n])
        brackets = match(text, / *\[.*$/) ? substr(text, RSTART) : ""
        text = substr(text, 1, length(text) - length(brackets))
        if (text ~ /[ *][A-Za-z_0-9]+$/)
            sub(/[A-Za-z_0-9]+$/, "", text)
        declared[f, n] = text " a" n brackets
        gsub(/const| /, "", text)
        type[f, n] = text (brackets == "" ? "" : "[]")
    }
}

function add_function(returned, short_name, list,    f, base, role, hook, hooks) {
    base = short_name
    sub(/_c$/, "", base)
    role = find_role(base)
    if (role_class[role] == "omit" || short_name in known)
        return
    known[short_name] = f = ++functions
    name[f] = short_name
    result[f] = returned
    class[f] = role ? role_class[role] : "other"
    parse_arguments(f, list)
    split("before release prepare keep describe after", hooks, " ")
    for (hook in hooks)
        snippet[f, hooks[hook]] = role_snippet[role, hooks[hook]]
    if (snippet[f, "describe"] != "" && class[f] != "wait" && type[f, arity[f]] == "MPI_Request*")
        form[f] = base ~ /_init$/ ? "persistent" : "request"
    hot[f] = role_hot[role] && (form[f] == "" || form[f] == "request" && class[f] == "p2p")
}

# The profiling names are the ones read: a function without one cannot be wrapped.
function read_functions(    n, count, statement, text, opening, head) {
    gsub(/[ \t]+/, " ", header)
    count = split(header, statement, /[;{}]/)
    for (n = 1; n <= count; n++) {
        text = trim(statement[n])
        sub(/^extern /, "", text)
        if (text !~ /^[A-Za-z_]+ PMPI_[A-Za-z_0-9]+ ?\(.*\)$/)
            continue
        opening = index(text, "(")
        split(substr(text, 1, opening - 1), head, " ")
        add_function(head[1], substr(head[2], 6), substr(text, opening + 1, length(text) - opening - 1))
    }
    if (!("Send" in known)) {
        print "parse.awk: found no PMPI_Send in mpi.h" > "/dev/stderr"
        exit 1
    }
    add_function("int", "Calibration", "const void *b, int n, MPI_Datatype t, int to, int tag, MPI_Comm c")
}

function parse_header() {
    read_functions()
    print "/* Generated from mpi.h by the scripts in monitor/generate. */"
}

function parameters(f,    n, text) {
    for (n = 1; n <= arity[f]; n++)
        text = text (n > 1 ? ", " : "") declared[f, n]
    return arity[f] ? text (variadic[f] ? ", ..." : "") : "void"
}

function arguments(f,    n, text) {
    for (n = 1; n <= arity[f]; n++)
        text = text (n > 1 ? ", " : "") "a" n
    return text (variadic[f] ? ", first_extra, second_extra" : "")
}

# Opens a function that passes its arguments on.
function print_opening(qualifiers, f, symbol) {
    print qualifiers " " result[f] " " symbol "(" parameters(f) ")\n{"
    if (variadic[f])
        print "    TAKE_EXTRA(a" arity[f] ");"
}

function through(pointer, f) {
    return "((" result[f] " (*)(" parameters(f) "))" pointer ")(" arguments(f) ")"
}
