#!/bin/sh
# Usage: web_page.sh match|online DIRECTORY
# Builds DIRECTORY/index.html, one page that fetches nothing. `match` has a server of its own inside,
# and `online` joins the one that serves it.
set -eu
page=$1
mkdir -p "$2"
out=$(cd "$2" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$(dirname "$0")/.."
# Debian's emcc needs Debian's modules, whoever built Node.js.
export NODE_PATH="${NODE_PATH:-/usr/share/nodejs}"

if [ -e "$out/index.html" ] &&
    [ -z "$(find examples/ships include scripts src tools -newer "$out/index.html")" ]; then
    exit
fi
echo "Building in $2/"
if [ "$page" = match ]; then
    set -- -sEXPORT_NAME=loadMatch tools/demo/simulation.c tools/demo/comparison.c tools/common/links.c
else
    set -- -sEXPORT_NAME=loadOnline -Isrc src/adapters/os/*.c src/adapters/transport/connector.c \
        src/adapters/transport/transport.c src/adapters/websocket/browser.c \
        src/adapters/websocket/inbox.c -lwebsocket.js
fi
python3 scripts/amalgamate.py >"$work/firkin.c"
exports=$(grep -oE "_(visitor|$page)_[a-z_]+" tools/web/exports.d.ts | paste -sd , -)
emcc -std=c11 -O1 -DNDEBUG -Iinclude -Itools -Iexamples "$work/firkin.c" examples/ships/*.c \
    "tools/web/$page.c" tools/web/visitor.c tools/common/problem.c "$@" -o "$work/firkin.js" \
    -sSINGLE_FILE -sMODULARIZE -sENVIRONMENT=web -sFILESYSTEM=0 -sALLOW_MEMORY_GROWTH \
    -sEXPORTED_FUNCTIONS="$exports" -sEXPORTED_RUNTIME_METHODS=UTF8ToString,ccall
cd tools/web
cat "$work/firkin.js" elements.js controls.js pictures.js visitor.js "$page.js" |
    sed -e '\|^/\* STYLE|r style.css' -e '/<!-- PAD/r pad.html' -e '/<!-- CHAT/r chat.html' \
        -e '\|^// SCRIPTS|r /dev/stdin' "$page.html" >"$out/index.html"
