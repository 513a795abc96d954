# Prints the header that makes every reference to MPI's functions and variables weak.
END {
    parse_header()
    count = split(header, statement, /[;{}]/)
    for (n = 1; n <= count; n++) {
        text = trim(statement[n])
        if (text ~ /^typedef / || text !~ /^extern |\)$/)
            continue
        sub(/ ?[[(].*/, "", text)
        sub(/.*[ *]/, "", text)
        if (text ~ /MPI|mpi_/ && text !~ /^QMPI/ && !(text ~ /^MPI_/ && substr(text, 5) in known))
            print "#pragma weak " text
    }
}
