#!/bin/sh
# Usage: link_size.sh LIBRARY
# Prints how much code and data two programs have after a plain `cc -O2`, and how much of that is
# the library's. It fails if the library adds 40,000 bytes or more to the first.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

bytes_of() {
    size "$1" | awk 'NR == 2 { print $1 + $2 }'
}

# Usage: measure TITLE SOURCE LIBRARY. Sets `share`.
measure() {
    cc -O2 -I"$root/include" -c "$2" -o "$work/own.o"
    cc "$work/own.o" "$3" -o "$work/program"
    share=$(($(bytes_of "$work/program") - $(bytes_of "$work/own.o") - $(bytes_of "$work/empty")))
    echo "| $1 | $(bytes_of "$work/program") | $share |"
}

echo 'int main(void) { return 0; }' | cc -O2 -xc - -o "$work/empty"
python3 -B "$root/tests/docs/pages.py" "$root/README.md" 'int main' >"$work/readme.c"
printf '\n| Program | Bytes | Of the library |\n|---|--:|--:|\n'
measure "The README's" "$work/readme.c" "$1"
measure "One map of integers" "$root/bench/one_map.c" "$1"
[ "$share" -lt 40000 ] || { echo "The library adds too much to the last one." >&2 && exit 1; }
