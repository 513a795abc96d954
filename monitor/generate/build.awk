# Prints build.json, from which the command learns what this build is for.

function quote(text) {
    gsub(/["\\]/, "\\\\&", text)
    return "\"" text "\""
}

END {
    read_functions()
    for (f = 1; f <= functions; f++)
        if (name[f] != "Calibration")
            list = list (list == "" ? "" : "/") "MPI_" name[f]
    print "{\n  \"format\": \"mpitare-build\",\n  \"version\": 1,"
    count = split("interface mpi library launcher", key, " ")
    for (n = 1; n <= count; n++)
        print "  " quote(key[n]) ": " quote(ENVIRON[key[n]]) ","
    print "  \"functions\": " quote(list) "\n}"
}
