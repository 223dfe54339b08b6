#!/bin/sh
# Usage: [JOBS=2] run.sh DIST_DIRECTORY
# Builds and runs the README's program outside the checkout, in each way that docs/install.md gives,
# from nothing but what `make dist` made.
set -eu
dist=$(cd "$1" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export CMAKE_BUILD_PARALLEL_LEVEL="${JOBS:-2}"
export WINEPREFIX="$dist/../platforms/wine" WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml='
mkdir -p "$WINEPREFIX"
unset CMAKE_PREFIX_PATH

for archive in "$dist"/*.tar.gz; do tar -xf "$archive"; done
mv firkin-*-drop-in drop-in && mv firkin-* firkin
source=$work/firkin

quietly() {
    "$@" >log 2>&1 || { cat log && echo "FAILED: $*" && exit 1; }
}

block() {
    python3 -B "$source/tests/docs/pages.py" "$source/$1" "$2"
}

block README.md 'int main' >main.c
sed -n 's|.*// prints: ||p' main.c >expected
[ -s expected ]

passes() {
    way=$1
    shift
    "$@" | tr -d '\r' | diff expected -
    echo "$way: passes"
}

# Usage: build_project NAME WORDS_OF_ITS_BLOCK [CMAKE_OPTION]...
build_project() {
    name=$1 words=$2
    shift 2
    mkdir "$name" && cp main.c "$name" && ln -s "$source" "$name/firkin"
    block docs/install.md "$words" >"$name/CMakeLists.txt"
    quietly cmake -S "$name" -B "$name/build" "$@"
    quietly cmake --build "$name/build"
}

# Usage: use_installation NAME PREFIX
use_installation() {
    build_project "$1" find_package -DCMAKE_PREFIX_PATH="$2"
    passes "$1, by find_package" "$1/build/game"
    PKG_CONFIG_PATH=$(dirname "$(find "$2" -name firkin.pc)")
    export PKG_CONFIG_PATH
    block docs/install.md pkg-config | sh -e
    passes "$1, by pkg-config" env LD_LIBRARY_PATH="$(pkg-config --variable=libdir firkin)" ./game
    "$2/bin/firkin" --version | grep -qF "$(pkg-config --modversion firkin)"
    [ -s "$2/share/firkin/firkin_gdb.py" ]
}

# A dependency builds its library alone. Unoptimised, which is quicker.
is_bare() {
    [ -z "$(find "$1/build" -name 'CTestTestfile.cmake' -o -type f -name firkin)" ]
    [ "$(find "$1/build" -name '*-subbuild' | wc -l)" = "$2" ]
    quietly cmake --install "$1/build" --prefix nothing
    [ ! -e nothing ]
}

dpkg-deb -x "$dist"/*.deb deb
use_installation from_deb "$work/deb/usr"

# It is moved, so that nothing can rely on where it was built or installed.
quietly cmake -S firkin -B built -DBUILD_SHARED_LIBS=ON -DCMAKE_BUILD_TYPE=None
quietly cmake --build built
quietly cmake --install built --prefix "$work/first"
rm -r built && mv first moved
use_installation shared "$work/moved"
objdump -p shared/build/game | grep -q 'NEEDED.*libfirkin\.so\.'

# Exactly what the headers declare is exported, and the static library has no unprefixed name.
echo '#include <firkin/array.h>' | cat - firkin/tests/api/everything.c |
    cc -E -P -Imoved/include -xc - | tr '\n' ' ' | grep -oE 'visibility\("default"\)[^;{]*' |
    sed -E 's/__attribute__\(\([a-z_]+(\([^)]*\))?\)\)//g; s/^[^ ]* //; s/[[(].*//; s/.*[ *]//' |
    sort -u >declared
nm -D --defined-only "$(find moved -name libfirkin.so)" | cut -d ' ' -f 3 | sort | diff declared -
nm -g --defined-only "$(find deb -name libfirkin.a)" | awk 'NF == 3 && $3 !~ /^fk_/ { exit 1 }'
echo "shared: exports the $(wc -l <declared) declared names alone"

mkdir cpp_only && cp firkin/examples/engine.cpp cpp_only/main.cpp
block docs/install.md find_package | sed 's/ C)/ CXX)/; s/main\.c/&pp/' >cpp_only/CMakeLists.txt
quietly cmake -S cpp_only -B cpp_only/build -DCMAKE_PREFIX_PATH="$work/moved" -DCMAKE_CXX_STANDARD=17
quietly cmake --build cpp_only/build
quietly cpp_only/build/game
block docs/install.md add_subdirectory | sed 's/ C)/ CXX)/; s/main\.c/&pp/' >cpp_only/CMakeLists.txt
ln -s "$source" cpp_only/firkin && quietly cmake cpp_only/build
echo "C++ alone: passes"

git -C firkin init -q -b main && git -C firkin add -A
git -C firkin -c user.name=test -c user.email=test@example.invalid commit -qm Firkin
build_project fetched FetchContent -DFIRKIN_URL="file://$source"
passes FetchContent fetched/build/game
is_bare fetched 1

# As a Windows DLL, which also has to export and import data.
build_project nested add_subdirectory -DBUILD_SHARED_LIBS=ON -DCMAKE_SYSTEM_NAME=Windows \
    -DCMAKE_C_COMPILER=x86_64-w64-mingw32-gcc -DCMAKE_RUNTIME_OUTPUT_DIRECTORY="$work/windows"
x86_64-w64-mingw32-gcc -O2 -DFK_SHARED -Imoved/include main.c windows/libfirkin.dll -o windows/fast.exe
for program in game fast; do
    passes "add_subdirectory, as a DLL ($program)" wine windows/$program.exe
done
is_bare nested 0

mkdir third_party && mv drop-in third_party/firkin
block docs/install.md firkin.c | sed 's/-O2/-Wall -Wextra -Wpedantic -Wconversion -Werror/' | sh -e
passes drop-in ./game
cc -Ithird_party/firkin main.c third_party/firkin/*.c -lenet -o game
passes "drop-in, with the ENet adapter" ./game
