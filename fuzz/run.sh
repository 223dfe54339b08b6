#!/bin/sh
# Usage: [FUZZ_SECONDS=600] [FUZZ_SEED=1] [JOBS=2] run.sh BUILD_DIRECTORY [TARGET]...
# Runs each fuzzer for so long. Without a seed, each goes on from the corpus of its earlier runs.
set -eu
build=$1
shift
export CMOCKA_TEST_ABORT=1

if [ $# != 1 ]; then
    [ $# != 0 ] || set -- block save client connection delta payload play server trace value
    printf '%s\n' "$@" | xargs -n 1 -P "${JOBS:-2}" sh "$0" "$build"
    exit
fi

work=$build/runs/$1${FUZZ_SEED:+-seeded}
[ -z "${FUZZ_SEED:-}" ] || rm -rf "$work"
mkdir -p "$work/corpus"
case $1 in
block | save) longest=24000 ;;
*) longest=2000 ;;
esac
# The entropic schedule would take half of the time.
if FIRKIN_SEEDS=$work/corpus "$build/fuzz/fuzz_$1" "$work/corpus" -seed="${FUZZ_SEED:-0}" \
    -max_total_time="${FUZZ_SECONDS:-600}" -max_len=$longest -timeout=20 -malloc_limit_mb=256 \
    -entropic=0 -artifact_prefix="$work/$1-" 2>"$work/log"; then
    echo "$1: $(grep '^Done' "$work/log")"
else
    grep -v '^#[0-9]*	' "$work/log" | tail -n 60 | cut -c 1-200
    echo "$1: FAILED. Once it is fixed, keep the input in fuzz/found/."
    exit 1
fi
