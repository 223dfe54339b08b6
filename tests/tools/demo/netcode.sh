#!/bin/sh
# The example's netcode is one file, of at most 40 lines besides comments, includes and blank ones.
set -eu
cd "$(dirname "$0")/../../../examples/ships"
lines=$(grep -cvE '^(#include|$)|^ *//' netcode.c)
echo "netcode.c has $lines lines"
[ "$lines" -le 40 ]
calls='fk_(server|client|authority|play|clock|interpolator|rewinder)_[a-z_]+\([^)]'
[ "$(grep -lE "$calls" ./*)" = ./netcode.c ]
