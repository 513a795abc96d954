#!/bin/sh
# seed.sh PARSER FOLDER: fills the folder with valid inputs for that parser's fuzz target.
set -eu
export LC_ALL=C
parser=$1 seeds=$2
source=$(cd "$(dirname "$0")/../.." && pwd)
stored=$source/tests/stored/1 own=$source/tests/fuzz/seeds samples=$source/../shared/samples
parsers='recording results table spec suite mpip tau cube skampi'
case " $parsers " in
*" $parser "*) mkdir -p "$seeds" ;;
*) echo "no parser is called '$parser'; choose from $parsers" >&2 && exit 2 ;;
esac
seeds=$(cd "$seeds" && pwd)

# pack SEED NAME FILE [NAME FILE]...: nothing, if the first file is absent.
pack() {
    seed=$seeds/$1
    shift
    test -f "$2" || return 0
    while [ $# -gt 0 ]; do
        printf '\f%s\n' "$1"
        cat "$2"
        shift 2
    done >"$seed"
}

case $parser in
recording)
    # Unused space is cut out, and byte 191 chooses the analysis.
    zeros='\x00\x00\x00\x00\x00\x00\x00\x00'
    for folder in "$stored"/recordings/*; do
        seed=$seeds/${folder##*/}
        cat "$folder"/*.mpitare | sed -E "s/\\x00{400,}/$zeros$zeros$zeros/g" >"$seed-0"
        for analysis in 1 2 3 4 5 6 7; do
            {
                head -c 191 "$seed-0"
                printf %b "\\0$analysis"
                tail -c +193 "$seed-0"
            } >"$seed-$analysis"
        done
    done
    ;;
results)
    cd "$stored/results"
    for file in launch-*-0.json; do
        pack "$file" results.json results.json "$file" "$file"
    done
    set --
    for file in *.json; do
        set -- "$@" "$file" "$file"
    done
    pack all "$@"
    pack gauged results.json results.json launch-0-1-0.json launch-0-1-0.json \
        gauge-0-1-0.json gauge-0-1-0.json
    ;;
table)
    tr -d ' \n' <"$stored/table.json" >"$seeds/stored"
    cp "$source/tests/library/table.json" "$seeds/small"
    ;;
spec)
    number=0
    while IFS= read -r spec; do
        number=$((number + 1))
        printf %s "$spec" >"$seeds/$number"
    done <"$own/specs.txt"
    ;;
suite)
    cp "$source"/data/suites/*.ini "$seeds"
    sed -nE 's/^# (\[|[a-z]+ =)/\1/p' "$source/data/suites/example.ini" >"$seeds/tools"
    ;;
mpip)
    for file in "$own/report.mpiP" "$samples"/halo/mpip/*; do
        pack "${file##*/}" report "$file"
    done
    ;;
tau)
    pack own profile.0.0.0 "$own/profile.0.0.0" profile.1.0.0 "$own/profile.0.0.0" \
        profile.1.0.1 "$own/profile.0.0.0"
    for folder in "$samples"/halo/tau* "$samples/tau-profile"; do
        pack "${folder##*/}" profile.0.0.0 "$folder/profile.0.0.0"
    done
    ;;
cube)
    # As it is, and member by member, so that a change of length leaves the archive whole.
    cp "$own/profile.cubex" "$seeds/whole"
    for member in $(tar -tf "$own/profile.cubex"); do
        printf '\f%s\n' "$member"
        tar -xOf "$own/profile.cubex" "$member"
    done >"$seeds/members"
    ;;
skampi)
    pack own bare "$own/run.sko" monitored "$own/run.sko"
    pack sweep bare "$samples/skampi/sweep.sko" monitored "$samples/skampi/sweep_mpip_k0.sko"
    ;;
esac
