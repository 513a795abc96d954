# shellcheck shell=bash
# For documents.sh: the pages' measurements, cut short. Two outcomes depend on timings, and so are no
# failure: a budget or gate that is missed, and a validation that is too noisy to make a table from.
mpitare() {
    { local - status=0 words=("$@") end=0 shorter=() && set +x; } 2>/dev/null
    case $1 in
    bench) shorter=(--launches 2 --time 1) ;;
    weigh) shorter=(--time 1) ;;
    sweep) shorter=(--launches 2) ;;
    validate)
        case " $* " in
        *" --orders "*) shorter=(--launches 4) ;;
        *" -- "*) shorter=(--launches 2 --time 1) ;;
        *) shorter=(--launches 2 --launch-ms 50) ;;
        esac
        ;;
    esac
    while [ "${words[end]:---}" != -- ]; do
        end=$((end + 1))
    done
    command mpitare "${words[@]:0:end}" "${shorter[@]}" "${words[@]:end}" 2>errors || status=$?
    cat errors >&2
    case "$status $* " in
    "1 "*" --budget "* | "1 "*" --max-overhead "*) return 0 ;;
    "2 table "*) grep -q 'holds no slowing' errors && cp "$STORED_TABLE" "${words[-1]}" ;;
    *) return $status ;;
    esac
}
