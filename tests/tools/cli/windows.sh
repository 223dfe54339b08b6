#!/bin/sh
# Usage: windows.sh FIRKIN.EXE
# Under Wine, the command takes and prints names that the ANSI code page lacks.
set -eu
root=$(cd "$(dirname "$0")/../../.." && pwd)
set -- "$(realpath "$1")"
# shellcheck source=tests/tools/cli/expect.sh
. "$root/tests/tools/cli/expect.sh"
# Wine keeps its server's socket in TMPDIR.
unset TMPDIR
export LC_ALL=C.UTF-8
runner=wine

mkdir 'партия 🚀'
trace='партия 🚀/試合.csv' fields='партия 🚀/champs é.csv' save='партия 🚀/セーブ'
printf 'tick,entity,体力\n0,1,300\n' >"$trace"
printf 'field,type\n体力,u16\n' >"$fields"
cp "$root/tests/stored/v1/new.save" "$save"

expect 0 '  体力' replay "$trace" --fields "$fields"
expect 0 '  体力' replay - <"$trace"
expect 0 "^$save: the save is whole" verify "$save"
expect 0 'the save is whole' verify - <"$save"
expect 2 '^firkin: cannot open 無い.csv: ' replay 無い.csv
expect 2 'unknown command ὅ' ὅ
check_encodings
