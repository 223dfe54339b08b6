#!/bin/sh
# Usage: headers.sh C_COMPILER CXX_COMPILER [ENET_INCLUDE_DIRECTORY]
# Each public header compiles alone and twice, without a warning, as C and as C++, at three levels.
# Given where ENet is, it checks the adapter's header, and otherwise all the rest.
set -eu
cd "$(dirname "$0")/../include"
for header in firkin/*.h firkin/*.hpp; do
    case $header in
    firkin/enet.h) [ $# = 3 ] || continue ;;
    *) [ $# = 2 ] || continue ;;
    esac
    for language in "$1 -xc -std=c11" "$2 -xc++ -std=c++17"; do
        case $header$language in *.hpp*-std=c11) continue ;; esac
        for level in -O0 -Og -O3; do
            # shellcheck disable=SC2086 # $language is a command and its flags.
            printf '#include <%s>\n#include <%s>\nextern int own;\n' "$header" "$header" |
                $language $level -fstrict-aliasing -I. ${3:+-idirafter "$3"} -Wall -Wextra \
                    -Wpedantic -Wconversion -Werror -S -o /dev/null -
        done
    done
done
