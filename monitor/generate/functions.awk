# Prints the list of functions that core/base/functions.h numbers.
END {
    parse_header()
    for (f = 1; f <= functions; f++) {
        recorded = class[f] != "forward"
        print "FUNCTION(" name[f] ", CLASS_" (recorded ? toupper(class[f]) : "OTHER") ", " recorded ")"
    }
}
