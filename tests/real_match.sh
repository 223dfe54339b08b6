#!/bin/sh
# Usage: real_match.sh FIRKIN DATA_DIRECTORY
# Plays recordings that are not part of this project: a match, with given and with inferred types, and
# three other games for their bytes.
set -eu
firkin=$1 data=$2 match=$2/match.csv.xz fields=$2/match-fields.csv
trace=$(mktemp)
trap 'rm -f "$trace"' EXIT
xz -dc "$match" >"$trace"

expect() {
    echo "$result" | grep -Eqx "$1" && return
    printf '%s\nwanted the line: %s\n' "$result" "$1"
    exit 1
}

play() {
    result=$("$firkin" replay - "$@" <"$trace")
    echo "replay $*: $(echo "$result" | grep '^bytes per tick')"
    expect 'ticks: 2200'
    expect 'rows: 67207'
    expect 'mismatches: 0'
    expect 'simd: (sse2|neon)'
}

expect_at_most() {
    echo "$result" | LC_ALL=C awk -v most="$1" '
        /^bytes per tick: / { is_within = $4 > 0 && $4 <= most + 0 }
        END { exit !is_within }' && return
    printf '%s\nwanted at most %s bytes per tick\n' "$result" "$1"
    exit 1
}

replicate() {
    play "$@"
    expect_at_most 140
    play "$@" --latency 3
    expect_at_most 240
}

replicate
replicate --fields "$fields"
for loss in 0.05 0.2 0.6 0.95 1; do
    play --fields "$fields" --loss $loss
    play --fields "$fields" --loss $loss --latency 3 --clients 4 --seed 2
done

play --mode compact
play --mode compact --fields "$fields"
expect "bytes per tick: $(LC_ALL=C awk -F , '
    NR > 1 { record += int(($3 + 7) / 8) }
    END { printf "%.1f", 16 + 67207 / 2200 * (4 + record) }' "$fields")"

# Usage: hold NAME MOST MOST MOST, for latencies of 0, 3 and 5.
hold() {
    name=$1
    xz -dc "$data/$name.csv.xz" >"$trace"
    for latency in 0 3 5; do
        shift
        result=$("$firkin" replay - --fields "$data/$name-fields.csv" --latency $latency <"$trace")
        echo "$name, latency $latency: $(echo "$result" | grep '^bytes per tick')"
        expect 'mismatches: 0'
        expect_at_most "$1"
    done
}

hold match 140 230 270
hold rocket 68 139 148
hold cubes 79 140 160
hold melee-inputs 7.4 8.6 9.1
