#!/bin/sh
# Usage: saves.sh FIRKIN TRAVELLER
set -eu
traveller=$2
guild=$(cd "$(dirname "$0")/../../stored/v3" && pwd)/guild.save
# shellcheck source=tests/tools/cli/expect.sh
. "$(dirname "$0")/expect.sh"

"$traveller" write a >state
"$traveller" write ./-same >/dev/null
"$traveller" change b >/dev/null
size=$(wc -c <a | tr -d ' ')

expect 0 '^world  *5  *[0-9][0-9]*  (entities)$' inspect a
grep -q '^column_map  *4  *90  *[0-9]*  ledger$' output
grep -q '^perfect_map  *2  *[0-9]*  prices$' output
grep -q " $size  (total)\$" output
grep -q 'notes?\[1m$' output

expect 0 "^{\"version\":3,\"bytes\":$size," inspect --json a
jq -e '.containers[0].entries | map(.value) | add == 30' output >/dev/null
jq -e '.world.components[0].value.fields[1] | .name == "weight" and .type == "f64"' output >/dev/null
[ "$(jq -c .world.entities output)" = "$(head -n 1 state | jq -c .entities)" ]

expect 0 '^game version 5$' inspect "$guild"
grep -qxF 'header {"name":"guild","favourite":"STORM"}' output
expect 0 '"game_version":5' inspect --json "$guild"
jq -e '.world.components[0].value.fields[0].enumerators.SHADOW == -2' output >/dev/null
jq -e '.world.entities[0].components | .mage.favourite == "SHADOW" and .scout.name == "NjrNr"' \
    output >/dev/null

expect 0 '^a: the save is whole$' verify a
# shellcheck disable=SC2002 # A pipe cannot be mapped.
cat a | expect 0 'is whole' verify -
head -c 1000 a | expect 1 "truncated: it has 1000 of its $size bytes" verify -
cat a a | expect 1 'more follows' verify -
head -c 1000 a | expect 1 truncated verify /dev/stdin
cat a a | expect 1 'more follows' verify /dev/stdin
cat a /dev/null | expect 0 'is whole' verify /dev/stdin
yes | expect 1 'not a Firkin save' verify -
head -c 1000 a >short
expect 1 '^firkin: short: the save is truncated' verify short
expect 1 'not a Firkin save' verify state
gzip <a >packed
expect 1 gzip verify packed
expect 2 'no such file' verify absent
expect 2 truncated inspect short

"$firkin" diff -- a -same >output
[ ! -s output ]
expect 1 . diff a b
cmp output - <<END
2v1.cargo.kind: 0 != 5
2v1.cargo.count: 4000000000 != 6
2v1.cargo.holder: 2v1 != null
prices[2]: 20 != 21
END
expect 2 truncated diff a short
expect 2 'needs two saves' diff a
expect 2 'unexpected argument b' verify a b
expect 2 'unknown option --json' verify a --json
expect 0 '^Usage' diff --help
