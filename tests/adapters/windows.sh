#!/bin/sh
# Usage: [JOBS=2] windows.sh
# Runs the UDP transport's tests as a Windows program, under Wine. Debian has no Mbed TLS for that, so
# it is built from Debian's source package.
set -eu
cd "$(dirname "$0")/../.."
root=$PWD work=$PWD/build/platforms/windows-udp
export WINEPREFIX="$root/build/platforms/wine" WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml='
export CMAKE_BUILD_PARALLEL_LEVEL="${JOBS:-2}"
mkdir -p "$work/apt/lists/partial"
cd "$work"

quietly() {
    sh "$root/scripts/quietly.sh" "$@"
}

for_windows() {
    quietly cmake -DCMAKE_SYSTEM_NAME=Windows -DCMAKE_C_COMPILER=x86_64-w64-mingw32-gcc \
        -DCMAKE_C_FLAGS=-O1 -DCMAKE_EXE_LINKER_FLAGS=-static "$@"
}

# With lists of its own, which leaves the system's as they are.
apt_for_sources() {
    apt-get -qq -o Dir::Etc::SourceList=/dev/null -o "Dir::Etc::SourceParts=$work/apt" \
        -o "Dir::State::Lists=$work/apt/lists" -o "Dir::Cache=$work/apt" "$@"
}

if [ ! -e installed/lib/libmbedtls.a ]; then
    sed 's/^Types: deb$/Types: deb-src/' /etc/apt/sources.list.d/debian.sources >apt/debian.sources
    apt_for_sources update
    apt_for_sources source --download-only mbedtls
    mkdir -p mbedtls
    tar -xf mbedtls_*.orig.tar.*z* -C mbedtls --strip-components=1
    for_windows -S mbedtls -B mbedtls_build -DENABLE_TESTING=OFF -DENABLE_PROGRAMS=OFF \
        -DMBEDTLS_FATAL_WARNINGS=OFF -DCMAKE_INSTALL_MESSAGE=NEVER \
        -DCMAKE_INSTALL_PREFIX="$work/installed"
    quietly cmake --build mbedtls_build --target install
fi
for_windows -S "$root/tests/platforms" -B tests -DFIRKIN_WERROR=ON -DFIRKIN_BUILD_UDP=ON \
    -DCMAKE_PREFIX_PATH="$work/installed"
quietly cmake --build tests --target udp transports
for program in udp transports; do quietly wine "tests/$program.exe"; done
echo "windows: the UDP transport passes"
