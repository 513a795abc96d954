# Holds each folder's includes to the layers below it (docs/architecture.md).
BEGIN {
    may["core/base"] = "core/base|generated"
    may["core/files"] = "core/base|core/files|jansson|ini"
    may["core/timing"] = "core/base|core/timing|mpi"
    may["monitor"] = "core/base|core/timing|monitor|mpi"
    may["perturb"] = "core/base|core/timing|monitor|perturb|mpi|hwloc|jansson"
    may["bench"] = "core|bench|mpi|hwloc|jansson"
    may["analysis"] = "core/base|core/files|analysis|gsl|jansson"
    may["launch"] = "core/base|core/files|analysis|launch|jansson"
    may["library"] = "core/base|core/files|library|jansson|mpi"
    may["cli"] = "core/base|core/files|analysis|launch|cli|jansson"
}

FNR == 1 {
    layer = ""
    for (folder in may)
        if (index(FILENAME, folder "/") == 1)
            layer = folder
}

layer != "" && /^#include ("[a-z]+\/|<(mpi|hwloc|gsl|jansson|ini)[.\/])/ {
    if (substr($2, 2) !~ "^(" may[layer] ")[./]") {
        print FILENAME ":" FNR ": " layer " may not include " $2
        failed = 1
    }
}

END { exit failed }
