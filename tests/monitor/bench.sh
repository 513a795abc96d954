#!/bin/sh
# bench.sh BUILD_FOLDER MPIEXEC [memory|bytes|replay|planted|counters|gauge]...: the monitors' figures
# other than a probe's time. "memory" writes a recording of 600 MB in TMPDIR.
set -eu
build=$1 mpiexec=$2
shift 2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# record RANKS MONITOR FOLDER PROGRAM [ARG]...
record() {
    ranks=$1 monitor=$2 folder=$3 program=$4
    shift 4
    # shellcheck disable=SC2086 # the launcher may have options
    timeout 300 $mpiexec -n "$ranks" "$build/mpitare" record --force -m "$monitor" -o "$folder" -- \
        "$build/tests/bin/$program" "$@"
}

memory() {
    bare_kib=$(record 1 none out footprint 1 same | cut -d' ' -f1)
    for tags in same new; do
        for calls in 10000000 100000000; do
            kib=$(record 1 trace out footprint $calls $tags | cut -d' ' -f1)
            echo "trace, $calls calls, $tags tags: $((kib - bare_kib)) KiB above bare"
        done
    done
}

bytes_each() {
    cat out/* | wc -c | awk -v count="$1" '{ printf "%.2f bytes", $1 / count }'
}

bytes() {
    record 2 trace out subject 1000000 >/dev/null
    echo "trace of a ping-pong: $(bytes_each 4020000) a call"
    record 2 trace out subject 1000000 tags >/dev/null
    echo "the same with a new tag in each round: $(bytes_each 4020000) a call"
    for tags in new scattered; do
        record 1 trace out footprint 10000000 $tags >/dev/null
        echo "trace of sends whose tags all differ, $tags: $(bytes_each 10000000) a call"
    done
    record 2 order out subject 1000000 wild >/dev/null
    echo "order of a wildcard ping-pong: $(bytes_each 2000000) a receive"
}

replay() {
    script=121212121212121212121212
    for style in recv waitany; do
        distinct=$(for _ in $(seq 10); do record 3 none out racer $style $script random; done | sort -u | wc -l)
        recorded=$(record 3 order first racer $style $script random)
        echo "$style: 10 free runs had $distinct orders"
        for probe in null delay:ns=10000; do
            same=$(for _ in $(seq 100); do
                record 3 "$probe+replay:from=first" out racer $style $script random
            done | grep -cxF "$recorded" || true)
            echo "$style under $probe: $same of 100 replays had the recorded order"
        done
    done
}

planted() {
    probe=delay:ns=200000000,ranks=1,only=MPI_Send
    echo "bare: $(record 3 none out racer recv 12 planted)"
    echo "with a delay on rank 1: $(record 3 trace+$probe first racer recv 12 planted)"
    "$build/mpitare" races first
    echo "with the delay and order=net: $(record 3 $probe+replay:from=first,order=net out racer recv 12 planted)"
}

counters() {
    record 2 trace+counters out toucher 20000 1 20
    echo "known: 40,000 page faults, and 800,000,000 instructions in the loops"
    "$build/mpitare" show out | sed -n '/^event/,$p'
}

# TOOL is what follows preload:. WRAPPERS is the library with its MPI wrappers, if there are several.
gauge() {
    for _ in 1 2 3 4 5 6; do
        record 2 "preload:$TOOL" out three_ways "${WRAPPERS:-$TOOL}" >printed 2>&1
        "$build/mpitare" correct out --format json | cat printed - | awk '
            /^three ways:/ { bare = $3; alone = $4; gauged = $5 }
            /^  "tare_s":/ { tare = $2 + 0 }
            /^  "gauge_s":/ { own = $2 + 0 }
            /"kind": "cores"/ { note = " (the cores were shared: measure again)" }
            END {
                printf "alone %.1f%%, and the gauge %.1f%% more; ", 100 * alone / bare, 100 * (gauged - alone) / bare
                printf "of alone, correct gives %.2f and validate %.2f%s\n",
                    (tare - own) / alone, gauged * (1 - own / tare) / alone, note
            }'
    done
}

[ $# != 0 ] || set -- memory bytes replay planted counters
for part; do
    "$part"
done
