#!/bin/sh
# Usage: dist.sh RELEASE_BUILD_DIRECTORY
# Puts the source archive, the drop-in form and, on Debian's kin, the package in its dist/.
set -eu
build=$(cd "$1" && pwd)
cd "$(dirname "$0")/.."
name=firkin-$(sed -n 's/^Version: //p' "$build/firkin.pc")
dist=$build/dist stage=$build/dist-stage
rm -rf "$dist" "$stage"
mkdir -p "$dist" "$stage/$name" "$stage/$name-drop-in"

# A checkout may hold private files. An unpacked archive has only gained what was built in it.
if [ -e .git ]; then
    git ls-files
else
    find . -path ./build -prune -o -name node_modules -prune -o -type f ! -name '*.pem' \
        ! -name ships.save -print
fi >"$stage/files"
tar -cf "$stage/files.tar" -T "$stage/files"
tar -xf "$stage/files.tar" -C "$stage/$name"

cp -R include/firkin LICENSE tools/gdb/firkin_gdb.py "$stage/$name-drop-in"
cp src/adapters/enet.c "$stage/$name-drop-in/firkin_enet.c"
python3 scripts/amalgamate.py >"$stage/$name-drop-in/firkin.c"

for archive in "$name" "$name-drop-in"; do
    tar -czf "$dist/$archive.tar.gz" -C "$stage" "$archive"
done
if command -v dpkg-shlibdeps >/dev/null; then
    cpack --config "$build/CPackConfig.cmake" -B "$stage" >/dev/null
    mv "$stage"/*.deb "$dist"
else
    echo "There is no .deb, since this system lacks dpkg-shlibdeps."
fi
rm -rf "$stage"
ls "$dist"/*
