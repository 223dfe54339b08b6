#!/bin/sh
# Usage: forgotten.sh C_COMPILER CXX_COMPILER
# A stamp that lacks any one parameter gives one #error, which says to define that. One that has
# a parameter too many gives one error too.
set -eu
cd "$(dirname "$0")/../.."
export LC_ALL=C

definition() {
    case $1 in
    NAME) echo '#define FK_NAME things' ;;
    KEY | VALUE | PRIORITY) echo "#define FK_$1 int" ;;
    HASH) printf '%s\n' 'static int hash(const int *a) { return *a; }' '#define FK_HASH hash' ;;
    EQUAL) printf '%s\n' 'static int same(const int *a, const int *b) { return *a == *b; }' \
        '#define FK_EQUAL same' ;;
    COLUMNS) echo '#define FK_COLUMNS(ORDERED, HASHED) ORDERED(int, score)' ;;
    COMPARE | VALUE_EQUAL | *_SCHEMA | KEY_BYTES) echo "#define FK_$1 unused" ;;
    esac
}

# Usage: gives_one_error PATTERN HEADER PARAMETER...
gives_one_error() {
    pattern=$1 included=$2
    shift 2
    if output=$({
        for parameter in "$@"; do definition "$parameter"; done
        echo "#include <firkin/$included.h>"
    } | $compiler -Iinclude -fsyntax-only - 2>&1); then
        echo "$compiler: $included.h with $* compiles"
        exit 1
    fi
    errors=$(echo "$output" | grep 'error: ' || true)
    [ "$(echo "$errors" | wc -l)" = 1 ] && echo "$errors" | grep -q "$pattern" && return
    echo "$compiler: $included.h with $* gives: $errors"
    exit 1
}

check() {
    header=$1
    shift
    for forgotten in "$@"; do
        # shellcheck disable=SC2046 # One word each.
        gives_one_error "\"define FK_$forgotten" "$header" $(printf '%s\n' "$@" | grep -vx "$forgotten")
    done
}

for compiler in "$1 -xc -std=c11" "$2 -xc++ -std=c++17"; do
    for header in array slot_map pool deque text_map; do check $header NAME VALUE; done
    for header in set ordered_set sorted_set; do check $header NAME KEY; done
    for header in ordered_map multimap perfect_map sorted_map; do check $header NAME KEY VALUE; done
    check map NAME KEY VALUE HASH EQUAL
    check priority_queue NAME PRIORITY VALUE
    check column_map NAME KEY VALUE COLUMNS
    for extra in HASH EQUAL KEY_SCHEMA KEY_BYTES COLUMNS COMPARE PRIORITY VALUE_EQUAL; do
        gives_one_error "leave.* FK_$extra" array NAME VALUE $extra
    done
    gives_one_error 'leave FK_VALUE_SCHEMA' set NAME KEY VALUE_SCHEMA
    gives_one_error 'not hashed' sorted_set NAME KEY KEY_BYTES
    gives_one_error 'leave FK_COMPARE' map NAME KEY VALUE COMPARE
done

if output=$($2 -xc++ -std=c++14 -Iinclude -fsyntax-only include/firkin/map.h 2>&1); then exit 1; fi
echo "$output" | grep -m 1 'error: ' | grep -q 'needs C++17'
