#!/bin/sh
# Usage: [COMPILERS='gcc clang'] run.sh [SETTING=VALUE]...
# Builds and runs the benchmarks with each compiler, and reports on all the runs together. The
# settings are those of firkin_bench.
set -eu
cd "$(dirname "$0")/.."

cxx_of() {
    echo "$1" | sed -E 's/gcc([^/]*)$/g++\1/; s/clang([^/]*)$/clang++\1/; s/(^|\/)cc$/\1c++/'
}

compilers=${COMPILERS:-}
if [ -z "$compilers" ]; then
    for cc in gcc clang; do
        if command -v "$(cxx_of $cc)" >/dev/null; then compilers="$compilers $cc"; fi
    done
fi
: "${compilers:=cc}"

for cc in $compilers; do
    # The peers are looked for again, so that a new CMAKE_PREFIX_PATH counts.
    cmake --preset bench -B "build/bench/${cc##*/}" '-UFIRKIN_*_DIR' -Uabsl_DIR \
        -DCMAKE_C_COMPILER="$cc" -DCMAKE_CXX_COMPILER="$(cxx_of "$cc")" \
        --no-warn-unused-cli >/dev/null
    cmake --build "build/bench/${cc##*/}" -j "${JOBS:-2}"
done

out=build/bench/results
case " $* " in *" HUGE_PAGES=no "*) out=$out-no-huge-pages ;; esac
mkdir -p $out
: >$out/results.tsv
for cc in $compilers; do
    "build/bench/${cc##*/}/firkin_bench" "$@" >>$out/results.tsv
done
CHART=$out/chart.svg sh bench/report.sh $out/results.tsv >$out/report.md
sh bench/link_size.sh build/libfirkin.a >>$out/report.md
cat $out/report.md
printf '\nThis report, its chart and the results are in %s.\n' $out
