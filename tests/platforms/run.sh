#!/bin/sh
# Usage: [JOBS=2] [PLATFORMS='portable aarch64'] [SUITES=OFF] run.sh NATIVE_TESTS_DIRECTORY
# Builds for other platforms, and runs the suites on each. Then all, with this one, must play one
# script alike and load each other's saves.
set -eu
native=$(cd "$1" && pwd)
cd "$(dirname "$0")/../.."
builds=$PWD/build/platforms
platforms=${PLATFORMS:-wasm aarch64 windows x86 portable}
suites=${SUITES:-ON}
export WINEPREFIX="$builds/wine" WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml='
# Debian's emcc needs Debian's modules, whoever built Node.js.
export NODE_PATH="${NODE_PATH:-/usr/share/nodejs}"

# Sets how to build for a platform, how to run its programs, and the SIMD that they must use.
describe() {
    system=Linux cc=cc flags='' links=-static runner='' suffix='' simd=none cmake=cmake
    programs=$builds/$1
    case $1 in
    native) programs=$native simd=sse2 ;;
    portable) flags=-DFK_PORTABLE ;;
    aarch64)
        cc=aarch64-linux-gnu-gcc simd=neon flags=-ffp-contract=fast
        # SVE is slow to emulate, and so is reserving much address space.
        runner='qemu-aarch64 -cpu cortex-a72 -R 4G'
        ;;
    x86) cc=i686-linux-gnu-gcc ;; # With the x87's floats.
    windows) system=Windows cc=x86_64-w64-mingw32-gcc runner=wine suffix=.exe simd=sse2 ;;
    wasm)
        system=Emscripten cc=emcc cmake='emcmake cmake' suffix=.js
        # Emscripten 3.1 takes a Node.js that has fetch() for a browser.
        runner='node --no-experimental-fetch'
        links='-O0 -sNODERAWFS -sEXIT_RUNTIME -sINITIAL_MEMORY=64MB -sALLOW_MEMORY_GROWTH'
        links="$links -sMAXIMUM_MEMORY=4GB"
        ;;
    *) echo "There is no platform $1." >&2 && exit 2 ;;
    esac
    # Most kernels run these themselves, and faster.
    [ "$1" != x86 ] || "$programs/transcript" simd >/dev/null 2>&1 || runner=qemu-i386
}

run() {
    program=$1
    shift
    $runner "$programs/$program$suffix" "$@"
}

build_and_test() {
    describe "$1"
    $cmake -S tests/platforms -B "$programs" -DCMAKE_SYSTEM_NAME=$system -DCMAKE_C_COMPILER=$cc \
        -DCMAKE_C_FLAGS="-O1 $flags" -DCMAKE_EXE_LINKER_FLAGS="$links" -DFIRKIN_WERROR=ON
    if [ "$suites" = OFF ]; then
        cmake --build "$programs" -j 1 --target transcript traveller
        return
    fi
    cmake --build "$programs" -j 1
    describe "$1"
    cd "$programs"
    run suites
    [ "$1" = wasm ] || run system_calls
    [ ! -e "files$suffix" ] || run files
    [ "$1" != windows ] || sh "$OLDPWD/tests/tools/cli/windows.sh" firkin/firkin.exe
}

if [ $# = 2 ]; then
    mkdir -p "$builds"
    log=$builds/$2.log
    # In a shell of its own, since `if` would turn `set -e` off.
    if sh "$0" "$native" "$2" logged >"$log" 2>&1; then
        [ "$suites" = ON ] || exit 0
        count=$(grep -c '^# run_' "$log")
        echo "$2: $count suites pass"
        exit
    fi
    tail -n 30 "$log"
    echo "$2: FAILED; see $log"
    exit 1
elif [ $# = 3 ]; then
    build_and_test "$2"
    exit
fi

# shellcheck disable=SC2086 # It is a list.
printf '%s\n' $platforms | xargs -n 1 -P "${JOBS:-2}" sh tests/platforms/run.sh "$native"

# Compares what a program prints with a file. Windows ends its lines otherwise.
expect() {
    wanted=$1
    shift
    run "$@" >got
    tr -d '\r' <got | diff "$wanted" - >differences && return
    head differences
    echo "$platform differs in: $*"
    exit 1
}

rm -rf "$builds/exchange" && mkdir "$builds/exchange" && cd "$builds/exchange"
describe native
run transcript play native.zoo >digests
run traveller write native.ships >ships
tail -n 2 digests >zoo
for platform in native $platforms; do
    describe "$platform"
    echo $simd >simd
    expect simd transcript simd
    expect digests transcript play "$platform.zoo"
    expect ships traveller write "$platform.ships"
done
echo "All play the script alike: $(wc -l <digests) digests."

if [ -e x86.ships ] && cmp -s native.ships x86.ships; then
    echo "The layouts are the same, so nothing would be converted."
    exit 1
fi
for platform in native $platforms; do
    describe "$platform"
    for writer in native $platforms; do
        expect zoo transcript load "$writer.zoo"
        expect ships traveller read "$writer.ships"
    done
done
echo "All load each other's saves."
