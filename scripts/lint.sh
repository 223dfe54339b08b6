#!/usr/bin/env bash
# Usage: lint.sh format | quick | tidy | analyzer
# `format` rewrites the layout of all code. `quick` checks it and the layers, and lints all but C
# and C++. `tidy` is clang-tidy, which also reports clang's warnings, and `analyzer` adds its slow
# search of paths.
set -euo pipefail
cd "$(dirname "$0")/.."

code() {
    find bench compat examples fuzz include scripts src tests tools -type f \( "$@" \) -print0
}

all_code() {
    code -name '*.[ch]' -o -name '*.[ch]pp'
}

# Each release of LLVM lays code out a little differently, and adds checks.
[[ $(clang-format --version) = *'version 14.'* ]] ||
    echo "The code follows LLVM 14; this clang-format and clang-tidy may disagree with it." >&2

# Usage: tidy DIRECTORIES [OPTION]...
# One file per process: clang-tidy 14 loses track of va_list from the second file on.
tidy() {
    directories=$1
    shift
    # shellcheck disable=SC2086 # It is a list.
    find $directories \( -name '*.c' -o -name '*.cpp' \) -print0 |
        xargs -0 -n 1 -P "${JOBS:-2}" clang-tidy --quiet -p build/lint \
            --extra-arg=-fno-caret-diagnostics "$@"
}

case $1 in
format)
    all_code | xargs -0 clang-format -i
    ;;
quick)
    all_code | xargs -0 clang-format --dry-run --Werror
    python3 tests/layers.py
    code -name '*.sh' | xargs -0 shellcheck .ci/*
    code -name '*.py' | xargs -0 flake8 --max-line-length 100
    code -name '*.py' ! -path 'tests/adapters/*' |
        xargs -0 mypy --strict --cache-dir build/mypy --no-error-summary
    npx --no eslint eslint.config.mjs tests/tools/web tools/web
    npx --no tsc -- --project tools/web
    ;;
tidy)
    cmake --preset lint >/dev/null
    # The compiler's SIMD header would take a third of each file's time, so only one file gets it.
    tidy 'bench compat examples fuzz src tests tools' '--checks=-clang-analyzer-*' \
        --extra-arg=-DFK_PORTABLE
    tidy src/containers/map.c '--checks=-clang-analyzer-*'
    ;;
analyzer)
    cmake --preset lint >/dev/null
    tidy 'compat src tools'
    tidy src/containers/map.c --extra-arg=-DFK_PORTABLE
    # A test has far more paths than the analyser can follow, so it would always spend its budget.
    tidy 'bench examples fuzz tests' --extra-arg=-Xclang --extra-arg=-analyzer-config \
        --extra-arg=-Xclang --extra-arg=max-nodes=20000
    ;;
*)
    echo "lint.sh: unknown job $1" >&2
    exit 2
    ;;
esac
