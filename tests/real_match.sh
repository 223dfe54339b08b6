#!/bin/sh
# Usage: real_match.sh FIRKIN DATA_DIRECTORY
# Plays the recorded match, which is not part of this project, with given and with inferred types.
set -eu
firkin=$1 match=$2/match.csv.xz fields=$2/match-fields.csv

expect() {
    echo "$result" | grep -Eqx "$1" && return
    echo "wanted the line: $1"
    exit 1
}

play() {
    result=$(xz -dc "$match" | "$firkin" replay - "$@")
    echo "$result"
    expect 'ticks: 2200'
    expect 'rows: 67207'
    expect 'mismatches: 0'
    expect 'simd: (sse2|neon)'
}

play
play --fields "$fields"
expect "bytes per tick: $(LC_ALL=C awk -F , '
    NR > 1 { record += int(($3 + 7) / 8) }
    END { printf "%.1f", 16 + 67207 / 2200 * (4 + record) }' "$fields")"
