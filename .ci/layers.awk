# Holds each folder's includes to the layers below it (docs/architecture.md).
BEGIN {
    may["core/base"] = "core/base|generated"
    may["core/files"] = "core/base|core/files|jansson|ini"
    may["core/timing"] = "core/base|core/timing|mpi"
    may["core/transport"] = "core/base|mpi"
    may["monitor"] = "core/base|core/timing|monitor|mpi"
    may["perturb"] = "core/base|core/timing|monitor|perturb|mpi|hwloc|jansson"
    may["bench"] = "core|bench|mpi|hwloc|jansson"
    may["analysis"] = "core/base|core/files|analysis|gsl|jansson"
    may["launch"] = "core/base|core/files|analysis|launch|jansson"
    may["library"] = "core/base|core/files|library|jansson|mpi"
    may["cli"] = "core/base|core/files|analysis|launch|cli|jansson"

    # Inside analysis, each folder may use only those before it.
    count = split("stats workers recording counters match model replay correct foreign overhead " \
        "races order explain predict filter export report weigh validation", order)
    for (place = 1; place <= count; place++)
        rank["analysis/" order[place]] = place
}

function subfolder(path,    parts) {
    split(path, parts, "/")
    return parts[1] "/" parts[2]
}

function refuse(text) {
    print FILENAME ":" FNR ": " text
    failed = 1
}

FNR == 1 {
    layer = ""
    for (folder in may)
        if (index(FILENAME, folder "/") == 1)
            layer = folder
    if (layer == "analysis" && !rank[subfolder(FILENAME)])
        refuse("give this folder its place in .ci/layers.awk")
}

layer != "" && /^#include ("[a-z]+\/|<(mpi|hwloc|gsl|jansson|ini)[.\/])/ {
    if (substr($2, 2) !~ "^(" may[layer] ")[./]")
        refuse(layer " may not include " $2)
    else if (layer == "analysis" && rank[subfolder(substr($2, 2))] > rank[subfolder(FILENAME)])
        refuse(subfolder(FILENAME) " comes before " $2)
}

END { exit failed }
