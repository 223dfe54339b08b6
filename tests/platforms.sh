#!/bin/sh
# Usage: platforms.sh TRAVELLER
# A 64-bit and a 32-bit x86 build load each other's saves, and have the same state, order and
# checksum.
set -eu
native=$1
root=$(dirname "$0")/..
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

set --
for source in "$root"/src/*/*.c; do
    case $source in "$root"/src/adapters/*) ;; *) set -- "$@" "$source" ;; esac
done
i686-linux-gnu-gcc -std=c11 -O1 -Wall -Wextra -Wconversion -Werror -msse2 -mfpmath=sse -static \
    -I"$root/include" -I"$root/src" "$@" "$root/tests/world/traveller.c" -o "$work/narrow"

"$native" write "$work/wide.save" >"$work/wanted"
qemu-i386 "$work/narrow" write "$work/narrow.save" | cmp - "$work/wanted"
if cmp -s "$work/wide.save" "$work/narrow.save"; then
    echo "The layouts are the same, so nothing would be converted."
    exit 1
fi
qemu-i386 "$work/narrow" read "$work/wide.save" | cmp - "$work/wanted"
"$native" read "$work/narrow.save" | cmp - "$work/wanted"
echo "x86-64 and 32-bit x86 load each other's saves."
