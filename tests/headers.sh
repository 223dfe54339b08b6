#!/bin/sh
# Usage: headers.sh C_COMPILER CXX_COMPILER
# Each public header compiles alone and twice, without a warning, as C and as C++.
set -eu
cd "$(dirname "$0")/../include"
for header in firkin/*.h; do
    for language in "$1 -xc -std=c11" "$2 -xc++ -std=c++17"; do
        # shellcheck disable=SC2086 # $language is a command and its flags.
        printf '#include <%s>\n#include <%s>\n' "$header" "$header" |
            $language -I. -Wall -Wextra -Wpedantic -Wconversion -Werror -fsyntax-only -
    done
done
