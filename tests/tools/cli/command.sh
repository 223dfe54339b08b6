#!/bin/sh
# Usage: command.sh FIRKIN
set -eu
# shellcheck source=tests/tools/cli/expect.sh
. "$(dirname "$0")/expect.sh"

printf 'tick,entity,hp\n0,1,300\n1,1,5\n1,2,6\n' >trace.csv
printf 'field,type,bits\nhp,u,32\n' >fields.csv

# 16 + 1.5 entities * (4 + 2 or 4)
expect 0 '^bytes per tick: 25.0$' replay --mode compact trace.csv
expect 0 '^bytes per tick: 28.0$' replay --mode compact --fields=fields.csv trace.csv
tr , ';' <trace.csv | expect 0 '^bytes per tick: 25.0$' replay --mode compact -
tr , ';' <trace.csv | expect 0 '^bytes per tick: 25.0$' replay --mode compact /dev/stdin
expect 0 '^ticks: 2$' replay - --fields fields.csv <trace.csv
expect 0 '^mismatches: 0$' replay trace.csv --fields - <fields.csv

printf 'tick,entity,state\n0,bob,idle\n' | expect 0 '^text fields: 1$' replay -
awk 'BEGIN { printf "tick,entity,state\n0,1,a%04095d\n", 0 }' |
    expect 2 'line 2, column 3 (state): .* is longer than 4095 bytes' replay -
check_encodings

value() {
    sed -n "s/^$1: //p" output
}

# Entities come and go, with ids from the whole range, and values that only their bits tell apart.
awk 'BEGIN {
    print "tick,entity,calm,wild,odd"
    split("0 -0 nan -nan inf 1e-45", odd)
    for (t = 0; t < 700; t++)
        for (e = 0; e < 16; e++)
            if (int(t / (e + 1)) % 5 < 4)
                printf "%d,%.0f,%d,%d,%s\n", 3 * t, e * 286331153, t / 50,
                       (t * t * 7919 + e * 104729) % 1000003, odd[1 + int(t / 7 + e) % 6]
}' >game.csv
for loss in 0 0.05 0.6 0.99 1; do
    for latency in 0 3 400; do
        expect 0 '^mismatches: 0$' replay game.csv --loss $loss --latency $latency --clients 2
    done
done
[ "$(value 'packets lost')" -ge 1400 ]
[ "$(value 'ticks to drain')" -ge 1 ]

expect 0 '^packets lost: 0$' replay game.csv
grep -A 1 '^costliest fields:$' output | grep -q '^ *[0-9.]*  wild$'
if grep -q 'cut short' output; then exit 1; fi
mv output first
expect 0 . replay game.csv --mode delta --loss 0 --latency 0 --clients 1
cmp first output
expect 0 "^$(grep '^bytes per tick' first)\$" replay game.csv --clients 3

expect 0 . replay game.csv --loss 0.25
mv output first
for loss in 25% 0,25 2.5e-1; do
    expect 0 . replay game.csv --loss $loss
    cmp first output
done
expect 0 . replay game.csv --loss 0.25 --seed 2
if cmp -s first output; then exit 1; fi

# Each record takes several packets, so it arrives ticks after the one that it is of.
awk 'BEGIN {
    for (f = 0; f < 4096; f++) printf "f%d,", f
    print "tick,entity"
    for (row = 0; row < 40; row++) {
        for (f = 0; f < 4096; f++) printf "%d,", (row * row * 7919 + f * f * 31) % 65521
        print int(row / 2) "," row % 2
    }
}' >wide.csv
expect 0 '^mismatches: 0$' replay wide.csv --loss 0.5 --latency 1 --clients 2

awk 'BEGIN { print "tick,entity,x"; for (e = 0; e < 20000; e++) print "0," e "," e * e * 7919 % 1000003 }' >crowd.csv
expect 0 '^ticks cut short: 1$' replay crowd.csv --packet-size 64
expect 0 '^ticks to drain: 0$' replay crowd.csv

printf 'tick,entity,a\033[2Jb\n0,1,123456789\n' | expect 0 '  a?\[2Jb$' replay -

expect 0 '^ticks: 300$' demo --ticks 300 --seed 5
grep -q '^mismatches: 0$' output
grep -q '^all clients agree  *yes$' output
awk '/^bytes per tick/ { is_less = $(NF - 1) < $NF } END { exit !is_less }' output
for figure in 'late inputs' 'frozen frames' corrections; do
    grep -q "^$figure: [0-9]*\.[0-9]*%\$" output
done
grep -q '^input bytes per tick: [1-9][0-9]*\.[0-9]$' output
grep -v '^server time' output >first
expect 0 . demo --ticks 300 --seed 5
grep -v '^server time' output | cmp first -
for change in --seed=6 --frame-rate=30 --clock-skew=-1% --pause=1; do
    expect 0 . demo --ticks 300 --seed 5 $change
    if grep -v '^server time' output | cmp -s first -; then exit 1; fi
done
expect 0 'agree  *yes$' demo --ticks 100 --clients 30 --loss 0.6 --jitter 10
expect 0 'agree  *yes$' demo --ticks 500 --loss 1 --latency 400
grep -q '^late inputs: 100.00%$' output
expect 0 'agree  *yes$' demo --ticks 0
if grep -q '^late inputs' output; then exit 1; fi

expect 0 '^Usage' replay --help
expect 0 '^firkin [0-9]' --version
expect 2 '^Usage'
expect 2 'unknown command play' play
expect 2 'needs a trace' replay
expect 2 'unknown option --field' replay trace.csv --field x
expect 2 '--fields needs a value' replay trace.csv --fields
expect 2 'unexpected argument b' replay a b
expect 2 'cannot open absent.csv' replay absent.csv
expect 2 'cannot read \.' replay . --fields fields.csv
expect 2 'both come from standard input' replay - --fields -
(export TMPDIR=absent && expect 2 'to a temporary file' replay - <trace.csv)
expect 2 'whole number' demo --ticks -1
expect 2 'from 0 to 100000000' demo --ticks 1e12
expect 2 'from 0 to 10,' demo --jitter 11
expect 2 'from 1 to 1000,' demo --frame-rate 0
expect 2 'share from -0.1 to 0.1,' demo --clock-skew -11%
expect 2 'from 0 to 60,' demo --pause 61
for loss in -0.1 1.01 5 101% nan inf half % ''; do
    expect 2 'share from 0 to 1' replay trace.csv --loss "$loss"
done
for clients in 0 257 1.5 1e30 true; do
    expect 2 'from 1 to 256' replay trace.csv --clients $clients
done
expect 2 'from 0 to 400' replay trace.csv --latency 401
expect 2 'from 64 to 65535' demo --packet-size 63
expect 2 'delta or compact, not whole' replay trace.csv --mode whole
expect 2 '--loss does not go with --mode compact' replay trace.csv --mode compact --loss 0.1
expect 2 'unknown option --mode' demo --mode compact
