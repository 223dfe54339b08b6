#!/bin/sh
# Usage: same_levels.sh C_COMPILER
# Quantizing gives the same bits under any floating-point flags that this compiler and CPU have.
set -eu
compiler=$1
cd "$(dirname "$0")/../.."
program=$(mktemp)
trap 'rm -f "$program"' EXIT

build() {
    "$compiler" -Iinclude -Isrc "$@" -o "$program" tests/schema/levels.c src/schema/field.c \
        src/base/hash.c src/schema/quantize.c src/schema/levels.c src/schema/rotation.c \
        src/schema/check.c \
        src/schema/order.c src/schema/steps.c src/schema/values.c src/base/errors/problem.c src/base/errors/status.c src/base/errors/assertion.c \
        src/base/text.c
}

build -O0 -ffp-contract=off
plain=$("$program")
for flags in '-O2 -ffp-contract=fast' '-O2 -march=native -ffp-contract=fast' \
    '-O3 -march=native -ffast-math' '-O2 -mfpmath=387'; do
    # shellcheck disable=SC2086 # The flags are several words.
    if ! build $flags 2>/dev/null; then
        echo "this compiler has no $flags"
        continue
    fi
    levels=$("$program")
    if [ "$levels" != "$plain" ]; then
        echo "the levels differ with $flags"
        exit 1
    fi
done
