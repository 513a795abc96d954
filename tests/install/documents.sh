#!/bin/bash
# documents.sh TREE [PAGE]...
# Runs the sh blocks of the README and then of each page, by default all, in an empty home. A copy of
# TREE is built and installed there by the README's commands.
#
# The pages speak of the reader's programs, and of Score-P and Slurm. Those have stand-ins here.
set -eu

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
tree=$scratch/mpitare
cp -a "$1" "$tree"
shift
cd "$tree"
[ $# != 0 ] || set -- docs/*.md

# A reader's mpicc and mpiexec are those that mpitare is built with.
mkdir "$scratch/bin" "$scratch/home" "$scratch/files"
for tool in "mpicc:${MPICC:-mpicc}" "mpiexec:${MPIEXEC:-mpiexec}"; do
    printf '#!/bin/bash\nexec %q "$@"\n' "$(command -v "${tool#*:}")" >"$scratch/bin/${tool%%:*}"
    chmod +x "$scratch/bin/${tool%%:*}"
done

unset MAKEFLAGS MAKELEVEL MFLAGS
export npm_config_userconfig="${npm_config_userconfig:-$HOME/.npmrc}"
export HOME=$scratch/home
export MOCK_SCOREP=$scratch/libscorep.so STORED_TABLE=$tree/tests/stored/1/table.json
export PATH=$HOME/.local/bin:$tree/tests/install/stand-ins:$scratch/bin:$PATH

# A few tests show that their command works.
export TESTFLAGS="--filter 'stored/*'"

# The files that a reader brings.
mpicc -O2 -D_GNU_SOURCE -I. -shared -fPIC tests/regions/hook_tool.c tests/bench/mock_tool.c \
    -o "$MOCK_SCOREP"
(
    cd "$scratch/files"
    sed 's/STEPS = [0-9]*/STEPS = 10000/' "$tree/data/example/heat.c" >solver.c
    mpicc -g -O2 solver.c -o solver
    scorep mpicc -g -O2 solver.c -o solver-scorep
    mpicc -g -O2 "$tree/tests/order/racer.c" -o racer
    printf '#!/bin/sh\nexec ./racer recv 121212 loose\n' >farm
    chmod +x farm
    mkdir scorep-run
    cp "$tree/tests/fuzz/seeds/profile.cubex" scorep-run
)

# run_page PAGE FOLDER SECONDS
run_page() {
    local start=$SECONDS status=0
    awk '/^```/ { inside = $0 == "```sh"; next } inside' "$tree/$1" >"$scratch/commands"
    [ -s "$scratch/commands" ] || return 0
    mkdir -p "$2"
    cp -R "$scratch/files/." "$2"
    cat "$tree/tests/install/hurry.bash" "$scratch/commands" >"$scratch/page"
    env -C "$2" timeout -k 5 "$3" bash -eux -o pipefail "$scratch/page" </dev/null \
        >"$scratch/log" 2>&1 || status=$?
    if [ $status != 0 ]; then
        tail -n 40 "$scratch/log" >&2
        echo "A command of $1 failed." >&2
        exit $status
    fi
    [ -z "${VERBOSE:-}" ] || cat "$scratch/log"
    echo "The commands of $1 ran, in $((SECONDS - start)) s."
}

run_page README.md "$tree" 900
for page; do
    case $page in
    docs/installing.md) run_page "$page" "$tree" 120 ;;
    *) run_page "$page" "$HOME/$page" 120 ;;
    esac
done
