#!/bin/sh
# Usage: web_demo.sh DIRECTORY
# Builds the demo as DIRECTORY/index.html: one page, which needs no server and fetches nothing.
set -eu
mkdir -p "$1"
out=$(cd "$1" && pwd)
cd "$(dirname "$0")/.."
# Debian's emcc needs Debian's modules, whoever built Node.js.
export NODE_PATH="${NODE_PATH:-/usr/share/nodejs}"

python3 scripts/amalgamate.py >"$out/firkin.c"
exports=$(grep -oE '_match_[a-z_]+' tools/web/match.d.ts | paste -sd , -)
emcc -std=c11 -O1 -DNDEBUG -Iinclude -Itools -Iexamples "$out/firkin.c" examples/ships/*.c \
    tools/web/match.c tools/demo/simulation.c tools/demo/comparison.c tools/common/links.c \
    tools/common/problem.c -o "$out/firkin.js" -sSINGLE_FILE -sMODULARIZE -sEXPORT_NAME=loadFirkin \
    -sENVIRONMENT=web -sFILESYSTEM=0 -sALLOW_MEMORY_GROWTH -sEXPORTED_FUNCTIONS="$exports" \
    -sEXPORTED_RUNTIME_METHODS=UTF8ToString,ccall
cd tools/web
cat "$out/firkin.js" elements.js controls.js pictures.js page.js |
    sed '\|^// SCRIPTS|r /dev/stdin' page.html >"$out/index.html"
echo "Open $1/index.html"
