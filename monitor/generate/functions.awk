# Prints the list of functions that core/base/functions.h numbers.
END {
    parse_header()
    for (f = 1; f <= functions; f++)
        print "FUNCTION(" name[f] ", CLASS_" toupper(class[f]) ")"
}
