#!/bin/sh
# bench.sh PROGRAM [ARG]...: the figures of docs/figures.md that need no other tool.
# MONITORS names more monitors to set against whole launches, and NULLS the weighings of `null`.
set -eu
weigh() {
    ./mpitare weigh --mpiexec "${MPIEXEC:-mpiexec} -bind-to core" --format csv "$@" 2>/dev/null | sed 1d
}
spell() {
    awk -F, '{ printf "  %-8s %3d launches  %.1f%% (%.1f to %.1f)\n", $2, $3, $10, $11, $12 }'
}
# set_against_launches MONITOR PROGRAM [ARG]...
set_against_launches() {
    monitor=$1
    shift
    echo "$monitor on $1:"
    weigh -m "$monitor" -- "$@" | spell
    weigh -m "$monitor" --launches 30 --bare "$*" -- "$@" | spell
}

for _ in $(seq "${NULLS:-10}"); do
    weigh -m null --time 2 -- "$@"
done | awk -F, '{ held += $11 <= 0 && $12 >= 0 }
    END { printf "null: the interval held zero in %d of %d weighings\n", held, NR }'
for each in trace ${MONITORS:-}; do
    set_against_launches "$each" "$@"
done
set_against_launches pollute:bytes=1m tests/bin/resident
