#!/bin/sh
# mpicc -show | mpi-flags.sh FOLDER CROSS_COMPILING
# Prints a line of flags for the preprocessor and one for the linker. Neither make nor libtool can
# carry a path with a blank, so the flags reach such paths through FOLDER.
set -eu

folder=$1 cross_compiling=$2
compiling='' linking='' link_count=0 option=''
rm -rf "$folder"

is_plain() {
    case $1 in *[!A-Za-z0-9/._+@%=~-]*) return 1 ;; esac
}

# Sets $plain.
find_plain_path() {
    plain=$1
    is_plain "$1" && return
    link_count=$((link_count + 1))
    plain=$folder/$link_count
    mkdir -p "$folder"
    ln -s "$1" "$plain"
}

add_run_path() {
    if is_plain "$1"; then
        case "$linking " in *" -Wl,-rpath,$1 "*) ;; *) linking="$linking -Wl,-rpath,$1" ;; esac
        return
    fi
    mkdir -p "$folder"
    [ -f "$folder/options" ] || linking="$linking -Wl,@$folder/options"
    printf '%s\n' "-rpath=$1" | sed 's/[^A-Za-z0-9]/\\&/g' >>"$folder/options"
}

# Some wrappers leave it to the user's LD_LIBRARY_PATH to find the library again.
add_library_folder() {
    find_plain_path "$1"
    linking="$linking -L$plain"
    case $cross_compiling:$1 in no:/lib* | no:/usr/lib | no:/usr/lib64 | no:/usr/lib/*-gnu) ;;
    no:/*) add_run_path "$1" ;;
    esac
}

take() {
    word=$option$1 option=''
    case $word in
    -I | -L | -l | -D) option=$word ;;
    -isystem) option=-I ;;
    -rpath | --rpath | -R) option=-rpath= ;;
    -I/usr/include) ;;
    -I*) find_plain_path "${word#-I}" && compiling="$compiling -isystem $plain" ;;
    -D*) compiling="$compiling $word" ;;
    -L*) add_library_folder "${word#-L}" ;;
    -rpath=* | --rpath=*) add_run_path "${word#*=}" ;;
    -l* | -pthread) linking="$linking $word" ;;
    --allow-shlib-undefined) linking="$linking -Wl,$word" ;;
    /*.so | /*.so.* | /*.a)
        find_plain_path "${word%/*}" && linking="$linking $plain/${word##*/}"
        ;;
    esac
}

# xargs undoes a shell's quoting and runs nothing of it. The linker's options then stand alone.
words=$(xargs printf '%s\n' | sed -e '/^-Xlinker$/d' -e '/^-Wl,/{s/^-Wl,//;s/,/\n/g;}')
while IFS= read -r line; do
    take "$line"
done <<END
$words
END

# With the newer tags LD_LIBRARY_PATH comes first, which lets `bench` use another library.
case $linking in *-Wl,-rpath* | *-Wl,@*) linking="$linking -Wl,--enable-new-dtags" ;; esac
printf '%s\n' "${compiling# }" "${linking# }"
