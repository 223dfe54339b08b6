#!/bin/sh
# Usage: run.sh C_COMPILER CXX_COMPILER LIBRARY
# GDB shows each container as expected.txt says, in a live program and in its core dump, and gives an
# IDE what expected_mi.txt says. It shows other values as it does without the printers.
set -eu
root=$(cd "$(dirname "$0")/../../.." && pwd)
expected=$root/tests/tools/gdb/expected.txt
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

{
    echo "source $root/tools/gdb/firkin_gdb.py"
    cut -d : -f 1 "$expected" | while read -r name; do
        printf '%s\n' "echo $name:\\040" "output 'subject.c'::$name" 'echo \n'
    done
    printf '%s\n' 'set print elements unlimited' 'echo large:' 'output large' 'echo \n'
} >commands
seq 1 2 5999 | awk '{ print "[" $1 "] = " $1 + 1 }' >odd_keys

for name in string bytes columns any slots places unborn; do
    printf '%s\n' "-var-create $name * $name" "-var-list-children --all-values $name"
done >requests

check() {
    grep -E '^[a-z_]+: ' shown | grep -v '^warning' | diff "$expected" -
    grep '^large:' shown | grep -oE '\[[0-9]+\] = [0-9]+' | sort -n -t[ -k2 | diff odd_keys -
}

for compiler in "$1 -xc" "$2 -xc++"; do
    $compiler -g -Wno-psabi -I"$root/include" -I"$root/tests" "$root/tests/tools/gdb/subject.c" \
        -xnone "$3" -o subject
    gdb -batch -nx -ex 'break main' -ex run -ex 'break puts' -ex continue -ex 'gcore core' -ex up \
        -x commands subject >shown
    check
    gdb -batch -nx -ex up -x commands subject core >shown
    check
    { echo -enable-pretty-printing && cat requests; } |
        gdb -q -nx -i mi -ex up -x "$root/tools/gdb/firkin_gdb.py" subject core >answers
    grep -E '^.done,(name|numchild)=' answers | grep -oE 'value="([^"\\]|\\.)*"' |
        diff "$root/tests/tools/gdb/expected_mi.txt" -
done

"$2" -std=c++17 -g "$root/tests/tools/gdb/strangers.cpp" -o strangers
gdb -batch -nx -ex 'break main' -ex run -ex 'break puts' -ex continue -ex 'gcore core' strangers >shown
show_strangers() {
    gdb -batch -nx "$@" -ex up -ex 'info locals' -ex 'print *pointer' -ex 'print *nowhere' \
        -ex 'print *no_entity' -ex 'print *no_bytes' -ex 'print child' strangers core 2>&1
}
show_strangers >plain
grep -q '^child = {<base> = {number = 1}' plain
show_strangers -x "$root/tools/gdb/firkin_gdb.py" >shown
diff plain shown
