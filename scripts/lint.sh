#!/bin/sh
# Usage: lint.sh [format]
# Checks the layout of all code, and runs the linters, which also report clang's warnings. With
# `format` it only rewrites the layout.
set -eu
cd "$(dirname "$0")/.."

code() {
    find bench compat examples fuzz include scripts src tests tools -type f \( "$@" \) -print0
}

all_code() {
    code -name '*.[ch]' -o -name '*.[ch]pp'
}

# Each release of LLVM lays code out a little differently, and adds checks.
clang-format --version | grep -q 'version 14\.' ||
    echo "The code follows LLVM 14; this clang-format and clang-tidy may disagree with it." >&2

if [ "${1:-}" = format ]; then
    all_code | xargs -0 clang-format -i
    exit
fi

echo "clang-format"
all_code | xargs -0 clang-format --dry-run --Werror

cmake --preset lint >/dev/null

echo "clang-tidy"
# One file per process: clang-tidy 14 loses track of va_list from the second file on.
tidy() {
    directories=$1
    shift
    # shellcheck disable=SC2086 # It is a list.
    find $directories \( -name '*.c' -o -name '*.cpp' \) -print0 |
        xargs -0 -n 1 -P "${JOBS:-2}" clang-tidy --quiet -p build/lint "$@"
}
tidy 'compat src tools'
# A test has far more paths than the analyser can follow, so it would always spend its whole budget.
tidy 'bench examples fuzz tests' --extra-arg=-Xclang --extra-arg=-analyzer-config \
    --extra-arg=-Xclang --extra-arg=max-nodes=20000
clang-tidy --quiet -p build/lint --extra-arg=-DFK_PORTABLE src/containers/map.c

echo "shellcheck"
code -name '*.sh' | xargs -0 shellcheck .ci/run

echo "flake8 and mypy"
code -name '*.py' | xargs -0 flake8 --max-line-length 100
code -name '*.py' | xargs -0 mypy --strict --cache-dir build/mypy --no-error-summary

echo "eslint and tsc"
npx --no eslint eslint.config.mjs tests/web tools/web
npx --no tsc -- --project tools/web
