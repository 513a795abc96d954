# shellcheck shell=bash
# Bash completion for mpitare. It asks the command itself for its commands, options and names.

# The first column of what a command prints as CSV.
_mpitare_names() {
    "$@" --format csv 2>/dev/null | sed -n '2,$s/,.*//p' | sort -u
}

_mpitare_values() {
    local program=$1 command=$2 option=$3
    case $command:$option in
    *:--format) echo text csv json ;;
    *:-m | bench:--monitor | record:--monitor | validate:--monitor | weigh:--monitor)
        _mpitare_names "$program" monitors | grep -v : ;;
    *:--ops) _mpitare_names "$program" bench --list ;;
    *:--suite) echo quick strategies probes full ;;
    bench:--bind) echo cores threads spread none ;;
    bench:--buffers) echo warm rotated ;;
    bench:--start) echo window barrier ;;
    explain:--graph-by) echo call rank line ;;
    filter:--for) echo scorep tau gcc ;;
    export:--to) echo otf2 perfetto csv ;;
    show:--by) echo function site peer region path ;;
    esac
}

# With no reply, bash offers file names.
_mpitare() {
    local program=${1/#\~/$HOME} current=$2 previous=$3 command=${COMP_WORDS[1]} words
    COMPREPLY=()
    [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " != *" -- "* ]] || return 0
    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
    if [[ $COMP_CWORD == 1 || $command == help ]]; then
        words="$("$program" --help 2>/dev/null | sed -n 's/^  \([a-z]*\) .*/\1/p')"
        [[ $current != -* ]] || words="--help --version"
    elif [[ $current == -* ]]; then
        words=$("$program" "$command" --help 2>/dev/null |
            sed -En 's/^  (-., |    )(--[a-z-]+).*/\2/p')
    else
        words=$(_mpitare_values "$program" "$command" "$previous")
    fi
    local listed=${current%"${current##*,}"}
    mapfile -t COMPREPLY < <(compgen -P "$listed" -W "$words" -- "${current##*,}")
}

complete -o default -F _mpitare mpitare
