# Reads compare's CSV, and prints one call from each language in floors.

BEGIN {
    FS = ","
    print "\nA floor below a Fortran binding overlaps with the binding's work, and so costs less than in C."
    printf "%-12s %-13s %8s %11s %14s\n", "monitor", "call", "ns", "C's floors", "floors there"
}

NR == 1 {
    for (n = 1; n <= NF; n++)
        at[$n] = n
    next
}

$at["floor_ratio"] != "" && $at["monitor"] != "none" {
    if ($at["op"] == "probe")
        c_floor_ns = $at["floor_ns"]
    printf "%-12s %-13s %8.1f %11.2f %14.2f\n", $at["monitor"], $at["op"], $at["overhead_ns"],
           $at["op"] == "probe" ? $at["floor_ratio"] : $at["overhead_ns"] / c_floor_ns, $at["floor_ratio"]
}
