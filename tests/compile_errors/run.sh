#!/bin/sh
# Usage: run.sh C_COMPILER CXX_COMPILER
set -eu
cd "$(dirname "$0")"
export LC_ALL=C

compile() {
    "$compiler" -x "$language" -std="$standard" -I../../include -fsyntax-only "$@" "$source" 2>&1
}

must_fail() {
    if output=$(compile "-DMISTAKE_$1"); then
        echo "$language: MISTAKE_$1 compiled"
        exit 1
    fi
    echo "$output" | grep -m 1 'error' | grep -Eq "$2" && return
    echo "$language: MISTAKE_$1 failed for another reason than /$2/: $output"
    exit 1
}

check_language() {
    compiler=$1 language=$2 standard=$3
    compile -Wall -Wextra -Wpedantic -Wconversion -Werror
    must_fail KEY_TYPE 'incompatible type|could not convert|no matching function'
    for mistake in SIZE SIGN BITS STRUCT ELEMENT COUNT CHOICES SIGNED_CHOICES SIGNED_COUNT LEVELS \
        STRING; do
        must_fail "FIELD_$mistake" 'does not fit this FK_FIELD'
    done
    must_fail POINTER_AS_ARRAY 'offsetof|does not fit this FK_FIELD'
    for mistake in STRUCT REFERENCE ANY; do
        must_fail "RAW_$mistake" 'raw mode takes only'
    done
    for limit in KEY_SIZE VALUE_SIZE ALIGN; do must_fail $limit "than FK_MAX_$limit"; done
    must_fail MANY_COLUMNS 'to FK_MAX_COLUMNS columns'
    must_fail NO_HASH 'needs FK_HASH and FK_EQUAL'
    must_fail ARRAY 'wrap that in a struct'
    must_fail NO_NAME 'define FK_NAME'
    must_fail NO_COLUMNS 'define FK_COLUMNS'
    must_fail COLUMN_TYPE 'a column must be'
    must_fail ANY_STRUCT 'not compatible with any|pointer is to another type'
}

# The first error names the member, on a line that a person can read.
check_declarations() {
    source=declarations.c
    compile -Wall -Wextra -Wpedantic -Wconversion -Wredundant-decls -Wundef -Werror
    for mistake in ANNOTATION UNKNOWN_ANNOTATION FEW_ARGUMENTS MANY_ARGUMENTS BITS NO_SCHEMA \
        NO_NAMES ROTATION; do
        must_fail "$mistake" '^.{0,130}thing[.]culprit: its type needs an annotation'
    done
    must_fail POINTER '^.{0,200}thing[.]culprit: a member cannot be a pointer'
    must_fail BRACKETS '^.{0,200}thing[.]culprit.3.: write the name alone'
    must_fail COMMA '^.{0,130}thing: [(]int culprit[)] needs a comma'
    must_fail CASE '^.{0,200}choice[.]culprit: put an UNSENT'
    must_fail MISSPELT '^.{0,200}no member named .culprit'
    must_fail OLD_ARRAY '^.{0,130}body[.]samples: its type needs an annotation'
    source=mistakes.c
}

source=mistakes.c
check_language "$1" c c11
check_declarations
check_language "$2" c++ c++17
check_declarations
must_fail NOT_TRIVIAL 'trivially copyable'
