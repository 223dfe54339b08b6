#!/bin/sh
# Usage: peers.sh DIRECTORY PACKAGE...
# Installs peers of the benchmarks from conda-forge into DIRECTORY, where micromamba is at hand.
# The benchmarks build without them, and then leave out the peers that the system lacks.
set -eu
directory=$1
shift

[ "$(cat "$directory/packages" 2>/dev/null)" != "$*" ] || exit 0
case $(echo "${INSTALL:-yes}" | tr '[:upper:]' '[:lower:]') in
yes | y | 1 | true | on)
    if command -v micromamba >/dev/null &&
        micromamba create -y -q -p "$directory" --override-channels -c conda-forge "$@"; then
        echo "$*" >"$directory/packages"
        exit
    fi
    ;;
esac
echo "Going on without newer peers. To get them, run: micromamba create -p $directory -c conda-forge $*"
