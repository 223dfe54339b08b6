#!/bin/sh
# Usage: lint.sh [format]
# Checks the layout of all code, compiles it with warnings as errors under gcc and clang, and runs
# the linters. With `format` it only rewrites the layout.
set -eu
cd "$(dirname "$0")/.."

code() {
    find bench compat examples include src tests tools -type f \( "$@" \) -print0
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

# So that the code for these two is checked as well.
peers=$PWD/build/lint-peers
sh scripts/peers.sh "$peers" entt unordered_dense

for compilers in gcc:g++ clang:clang++; do
    cc=${compilers%:*}
    echo "$cc, with warnings as errors"
    cmake --preset test -B "build/lint-$cc" -DFIRKIN_WERROR=ON -DFIRKIN_BUILD_BENCH=ON \
        -DCMAKE_C_COMPILER="$cc" -DCMAKE_CXX_COMPILER="${compilers#*:}" \
        -DCMAKE_PREFIX_PATH="$peers" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON >/dev/null
    cmake --build "build/lint-$cc" -j "${JOBS:-2}" >/dev/null
done

echo "clang-tidy"
# One file per process: clang-tidy 14 loses track of va_list from the second file on.
code -name '*.c' -o -name '*.cpp' | xargs -0 -n 1 -P "${JOBS:-2}" clang-tidy --quiet -p build/lint-clang
clang-tidy --quiet -p build/lint-clang --extra-arg=-DFK_PORTABLE src/containers/map.c

echo "shellcheck"
find .ci/run bench scripts tests -type f \( -name '*.sh' -o -name run \) -print0 | xargs -0 shellcheck
