#!/bin/sh
# Usage: command.sh FIRKIN
set -eu
# shellcheck source=tests/tools/expect.sh
. "$(dirname "$0")/expect.sh"

printf 'tick,entity,hp\n0,1,300\n1,1,5\n1,2,6\n' >trace.csv
printf 'field,type,bits\nhp,u,32\n' >fields.csv

# 16 + 1.5 entities * (4 + 2 or 4)
expect 0 '^bytes per tick: 25.0$' replay trace.csv
expect 0 '^bytes per tick: 28.0$' replay --fields=fields.csv trace.csv
tr , ';' <trace.csv | expect 0 '^bytes per tick: 25.0$' replay -
tr , ';' <trace.csv | expect 0 '^bytes per tick: 25.0$' replay /dev/stdin
expect 0 '^ticks: 2$' replay - --fields fields.csv <trace.csv
expect 0 '^mismatches: 0$' replay trace.csv --fields - <fields.csv

expect 0 '^ticks: 300$' demo --ticks 300 --seed 5
grep -q '^mismatches: 0$' output
mv output first
expect 0 . demo --ticks 300 --seed 5
cmp first output
expect 0 . demo --ticks 300 --seed 6
if cmp -s first output; then exit 1; fi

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
