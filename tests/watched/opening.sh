#!/bin/sh
# Usage: opening.sh PROGRAM
# Opening eight times the bytes takes at most half again as many instructions for each.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
valgrind -q --tool=callgrind --collect-atstart=no --combine-dumps=yes \
    --callgrind-out-file="$work/counts" "$1"
awk '
    /^desc: Trigger: Client Request:/ { name = $(NF - 1); size = $NF }
    /^totals:/ && name {
        cost = $2 / size
        if (name in small) {
            printf "%-26s %8.2f, then %8.2f instructions a byte\n", name, small[name], cost
            compared++
            failed += (cost == 0 || cost > 1.5 * small[name])
        }
        small[name] = cost
        name = ""
    }
    END { exit failed || compared < 60 }
' "$work/counts"
