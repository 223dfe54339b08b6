#!/bin/sh
# Usage: streaming.sh FIRKIN
# A million ticks, each with a new entity named by a number or a text, are 30 MB of text.
# They must play in 16 MB.
set -eu
# shellcheck disable=SC3045 # Every shell on Linux has ulimit -v.
play() (
    ulimit -v 16000
    "$1" replay -
)

for prefix in '' unit-; do
    result=$(awk -v prefix="$prefix" 'BEGIN {
        print "tick,entity,x"
        for (t = 0; t < 1000000; t++) print t "," prefix t ",1234567890123456"
    }' | play "$1")
    echo "$result" | grep -q '^ticks: 1000000$'
done
