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
mv firkin-*-drop-in drop-in
mv firkin-* firkin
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
    "$@" >printed
    tr -d '\r' <printed | diff expected -
    echo "$way: passes"
}

# Usage: build_project NAME WORDS_OF_ITS_BLOCK [CMAKE_OPTION]...
build_project() {
    name=$1 words=$2
    shift 2
    mkdir "$name"
    cp main.c "$name"
    ln -s "$source" "$name/firkin"
    block docs/install.md "$words" >"$name/CMakeLists.txt"
    quietly cmake -S "$name" -B "$name/build" "$@"
    quietly cmake --build "$name/build"
}

# Usage: use_adapter NAME PREFIX ADAPTER
use_adapter() {
    project=$1_$3
    mkdir "$project"
    cat >"$project/main.c" <<END
#include <firkin/$3.h>
int main(void) {
    fk_world *world;
    fk_server *server;
    fk_transport *transport;
    return fk_world_create(&world, 0) || fk_server_create(&server, world, fk_heap(), 0) ||
           fk_$3_server_create(&transport, server, fk_heap(), 0, 0) || fk_transport_poll(transport, 0);
}
END
    block docs/install.md find_package | sed "s/firkin::firkin/firkin::$3/" >"$project/CMakeLists.txt"
    quietly cmake -S "$project" -B "$project/build" -DCMAKE_PREFIX_PATH="$2"
    quietly cmake --build "$project/build"
    quietly "$project/build/game"
    # shellcheck disable=SC2046 # They are flags.
    cc "$project/main.c" $(pkg-config --cflags --libs "firkin-$3") -o game
    quietly env LD_LIBRARY_PATH="$libraries" ./game
    echo "$1, with firkin::$3 and firkin-$3: passes"
}

# Usage: use_installation NAME PREFIX
use_installation() {
    build_project "$1" find_package -DCMAKE_PREFIX_PATH="$2"
    passes "$1, by find_package" "$1/build/game"
    PKG_CONFIG_PATH=$(dirname "$(find "$2" -name firkin.pc)")
    export PKG_CONFIG_PATH
    block docs/install.md pkg-config >commands
    sh -e commands
    libraries=$(pkg-config --variable=libdir firkin)
    passes "$1, by pkg-config" env LD_LIBRARY_PATH="$libraries" ./game
    version=$(pkg-config --modversion firkin)
    printed=$("$2/bin/firkin" --version)
    [ "$printed" = "firkin $version" ]
    # Nothing that describes the package has an absolute path.
    find "$2" \( -name '*.cmake' -o -name '*.pc' \) -exec cat {} + >descriptions
    if grep -E '^[^#]*(["=;: ]|-[IL])/[[:alnum:]]' descriptions; then exit 1; fi
    [ -s "$2/share/firkin/firkin_gdb.py" ]
    for adapter in udp websocket enet; do use_adapter "$1" "$2" $adapter; done
}

# A dependency builds its library alone. Unoptimised, which is quicker.
is_bare() {
    extras=$(find "$1/build" -name 'CTestTestfile.cmake' -o -type f -name firkin)
    [ -z "$extras" ]
    [ "$(find "$1/build" -name '*-subbuild' | wc -l)" = "$2" ]
    quietly cmake --install "$1/build" --prefix nothing
    [ ! -e nothing ]
}

dpkg-deb -x "$dist"/*.deb deb
use_installation from_deb "$work/deb/usr"

# It is moved, and so is its ENet, so that nothing can rely on where either was.
mkdir -p first_enet/include first_enet/lib
cp -R "$(pkg-config --variable=includedir libenet)/enet" first_enet/include
cp "$(pkg-config --variable=libdir libenet)/libenet.so"* first_enet/lib
quietly cmake -S firkin -B built -DBUILD_SHARED_LIBS=ON -DCMAKE_BUILD_TYPE=None \
    -DFIRKIN_BUILD_UDP=ON -DFIRKIN_BUILD_WEBSOCKET=ON \
    -DFIRKIN_BUILD_ENET=ON -DCMAKE_PREFIX_PATH="$work/first_enet"
quietly cmake --build built
quietly cmake --install built --prefix "$work/first"
rm -r built
mv first moved
mv first_enet moved_enet
use_installation shared "$work/moved"
objdump -p shared/build/game >headers
grep -q 'NEEDED.*libfirkin\.so\.' headers

mkdir adapted
block docs/install.md find_package >adapted/CMakeLists.txt
cat >adapted/main.c <<'END'
#include <firkin/enet.h>
int main(void) { return enet_initialize() || fk_enet_session(&(ENetPeer){.connectID = 7}) != 7; }
END
quietly cmake -S adapted -B adapted/no_enet -DCMAKE_PREFIX_PATH="$work/moved" -DFIRKIN_ENET=OFF
echo 'target_link_libraries(game PRIVATE firkin::enet)' >>adapted/CMakeLists.txt
quietly cmake -S adapted -B adapted/build -DCMAKE_PREFIX_PATH="$work/moved;$work/moved_enet"
quietly cmake --build adapted/build
quietly adapted/build/game
echo "shared, with the ENet adapter: passes"

# Exactly what the headers declare is exported, and the static library has no unprefixed name.
echo '#include <firkin/array.h>' | cat - firkin/tests/api/everything.c |
    cc -E -P -Imoved/include -xc - >preprocessed
tr '\n' ' ' <preprocessed | grep -oE 'visibility\("default"\)[^;{]*' |
    sed -E 's/__attribute__\(\([a-z_]+(\([^)]*\))?\)\)//g; s/^[^ ]* //; s/[[(].*//; s/.*[ *]//' |
    sort -u >declared
nm -D --defined-only "$(find moved -name libfirkin.so)" >symbols
cut -d ' ' -f 3 symbols | sort | diff declared -
nm -g --defined-only "$(find deb -name libfirkin.a)" >symbols
awk 'NF == 3 && $3 !~ /^fk_/ { exit 1 }' symbols
echo "shared: exports the $(wc -l <declared) declared names alone"

in_cpp() {
    block docs/install.md "$1" >listing
    sed 's/ C)/ CXX)/; s/main\.c/&pp/' listing >cpp_only/CMakeLists.txt
}

mkdir cpp_only
cp firkin/examples/engine.cpp cpp_only/main.cpp
in_cpp find_package
quietly cmake -S cpp_only -B cpp_only/build -DCMAKE_PREFIX_PATH="$work/moved" -DCMAKE_CXX_STANDARD=17
quietly cmake --build cpp_only/build
quietly cpp_only/build/game
in_cpp add_subdirectory
ln -s "$source" cpp_only/firkin
quietly cmake cpp_only/build
echo "C++ alone: passes"

git -C firkin init -q -b main
git -C firkin add -A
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

mkdir browser
cp from_deb_websocket/CMakeLists.txt browser
sed -i 's/^find_package.*/add_subdirectory(firkin)/' browser/CMakeLists.txt
ln -s "$source" browser/firkin
cat >browser/main.c <<'END'
#include <firkin/websocket.h>
int main(void) { return fk_websocket_client_create(&(fk_transport *){0}, 0, fk_heap(), 0, 0); }
END
export NODE_PATH="${NODE_PATH:-/usr/share/nodejs}" # Debian's emcc needs Debian's modules.
quietly emcmake cmake -S browser -B browser/build -DFIRKIN_BUILD_WEBSOCKET=ON -DFIRKIN_WERROR=ON
quietly cmake --build browser/build
echo "the WebSocket client, for WebAssembly: links"

mkdir third_party
mv drop-in third_party/firkin
block docs/install.md firkin.c >commands
sed 's/-O2/-Wall -Wextra -Wpedantic -Wconversion -Werror/' commands | sh -e
passes drop-in ./game
cc -Ithird_party/firkin main.c third_party/firkin/*.c -lenet -o game
passes "drop-in, with the ENet adapter" ./game
