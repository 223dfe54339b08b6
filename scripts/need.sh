#!/bin/sh
# Usage: need.sh JOB...
# Installs the system packages that the jobs lack. With INSTALL=no it prints the command and fails.
set -eu

missing=

# The last three arguments are the packages of apt-get, dnf and Homebrew; the rest is a check.
need() {
    check=$1 argument=$2
    "$check" "$argument" >/dev/null 2>&1 && return
    case $manager in
    dnf) package=$4 ;;
    brew) package=$5 ;;
    *) package=$3 ;;
    esac
    case " $missing " in *" $package "*) ;; *) missing="$missing $package" ;; esac
}

has_program() {
    command -v "${1%% *}" # CC may carry flags.
}

has_file() {
    [ -e "$1" ]
}

has_header() {
    for prefix in $(echo "${CMAKE_PREFIX_PATH:-}" | tr : ' ') /usr /usr/local /opt/homebrew; do
        [ -e "$prefix/include/$1" ] && return
    done
    return 1
}

has_sanitizers() {
    echo 'int main(void) { return 0; }' | "$1" -fsanitize=address,undefined -xc - -o /dev/null
}

newest_boost() {
    # Debian 12's default Boost is older than unordered_flat_map.
    if apt-cache show libboost1.81-dev >/dev/null 2>&1; then
        echo libboost1.81-dev
    else
        echo libboost-dev
    fi
}

find_missing() {
    missing=
    for job in "$@"; do
        case $job in
        build)
            need has_program cmake cmake cmake cmake
            need has_program "${CC:-cc}" gcc gcc gcc
            [ "$manager" = brew ] || need has_header stdio.h libc6-dev glibc-devel -
            ;;
        test)
            need has_program "${CXX:-c++}" g++ gcc-c++ gcc
            need has_header cmocka.h libcmocka-dev libcmocka-devel cmocka
            need has_program openssl openssl openssl openssl
            need has_program jq jq jq jq
            need has_program timeout coreutils coreutils coreutils
            need has_program python3 python3 python3 python
            if [ "$manager" != brew ]; then
                need has_header valgrind/callgrind.h valgrind valgrind-devel -
                need has_program gdb gdb gdb -
                need has_program ip iproute2 iproute -
            fi
            ;;
        adapters)
            need has_header mbedtls/ssl.h libmbedtls-dev mbedtls-devel mbedtls
            need has_header libwebsockets.h libwebsockets-dev libwebsockets-devel libwebsockets
            need has_header openssl/ssl.h libssl-dev openssl-devel openssl
            need has_header enet/enet.h libenet-dev enet-devel enet
            ;;
        ninja)
            need has_program ninja ninja-build ninja-build ninja
            ;;
        api)
            need has_program clang clang clang llvm
            need has_header X11/Xlib.h libx11-dev libX11-devel libx11
            need has_program x86_64-w64-mingw32-gcc gcc-mingw-w64-x86-64-win32 mingw64-gcc mingw-w64
            ;;
        python)
            need has_program python3 python3 python3 python
            ;;
        docs)
            need has_program doxygen doxygen doxygen doxygen
            ;;
        dist)
            need has_program git git git git
            if [ "$manager" = apt-get ]; then
                need has_program dpkg-shlibdeps dpkg-dev - -
                need has_program file file - -
            fi
            ;;
        packages)
            need has_program pkg-config pkgconf pkgconf-pkg-config pkgconf
            ;;
        wasm)
            need has_program emcc emscripten emscripten emscripten
            need has_program node nodejs nodejs node
            ;;
        npm)
            need has_program npm npm nodejs-npm node
            ;;
        browser)
            need has_program "${CHROMIUM:-chromium}" chromium chromium chromium
            if [ "$manager" = apt-get ]; then
                need has_file /usr/share/fonts/truetype/dejavu/DejaVuSans.ttf fonts-dejavu-core - -
            fi
            ;;
        coverage)
            need has_program gcovr gcovr gcovr gcovr
            ;;
        sanitize)
            need has_program clang clang clang llvm
            need has_sanitizers gcc gcc "libasan libubsan" gcc
            need has_sanitizers clang libclang-rt-dev compiler-rt llvm
            ;;
        lint)
            need has_program clang-format clang-format clang-tools-extra clang-format
            need has_program clang-tidy clang-tidy clang-tools-extra llvm
            need has_program shellcheck shellcheck ShellCheck shellcheck
            need has_program flake8 flake8 python3-flake8 flake8
            need has_program mypy mypy python3-mypy mypy
            # The types of GDB's Python interface.
            [ "$manager" != apt-get ] || need has_file /usr/lib/python3/dist-packages/gdb-stubs python3-typeshed - -
            ;;
        bench)
            need has_program "${CXX:-c++}" g++ gcc-c++ gcc
            need has_header boost/unordered/unordered_flat_map.hpp "$(newest_boost)" boost-devel boost
            need has_header absl/container/flat_hash_map.h libabsl-dev abseil-cpp-devel abseil
            [ "$manager" = brew ] || need has_header stb/stb_ds.h libstb-dev stb-devel -
            need has_header cmph.h libcmph-dev cmph-devel libcmph
            need has_header mimalloc.h libmimalloc-dev mimalloc-devel mimalloc
            need has_header zstd.h libzstd-dev libzstd-devel zstd
            need has_header xxhash.h libxxhash-dev xxhash-devel xxhash
            need has_program awk mawk gawk gawk
            need has_program size binutils binutils binutils
            if [ "$manager" = apt-get ]; then
                need has_file /usr/share/dict/american-english wamerican - -
            elif [ "$manager" = dnf ]; then
                need has_file /usr/share/dict/words - words -
            fi
            ;;
        data)
            [ "$manager" = apt-get ] || { echo "The data files are Debian's." >&2 && exit 1; }
            need has_file /usr/share/dict/american-english wamerican - -
            need has_file /usr/share/unicode/UnicodeData.txt unicode-data - -
            need has_file /usr/share/assimp/models/STL/Wuson.stl assimp-testmodels - -
            need has_file /usr/share/i18n/locales/de_DE locales - -
            ;;
        platforms)
            [ "$manager" = apt-get ] || { echo "The cross compilers are Debian's." >&2 && exit 1; }
            need has_program i686-linux-gnu-gcc gcc-i686-linux-gnu - -
            need has_file /usr/i686-linux-gnu/lib/libc.a libc6-dev-i386-cross - -
            need has_program aarch64-linux-gnu-gcc gcc-aarch64-linux-gnu - -
            need has_file /usr/aarch64-linux-gnu/lib/libc.a libc6-dev-arm64-cross - -
            need has_program qemu-aarch64 qemu-user - -
            need has_program x86_64-w64-mingw32-gcc gcc-mingw-w64-x86-64-win32 - -
            need has_file /usr/lib/wine/wine64 wine64 - -
            need has_program wine wine - -
            ;;
        match)
            need has_program xz xz-utils xz xz
            ;;
        *)
            echo "need.sh: unknown job $job" >&2
            exit 2
            ;;
        esac
    done
}

manager=
for candidate in brew dnf apt-get; do
    if has_program $candidate >/dev/null; then manager=$candidate; fi
done

find_missing "$@"
[ -n "$missing" ] || exit 0
echo "Missing packages:$missing"
if [ -z "$manager" ]; then
    echo "Those are Debian's names. Install them with this system's package manager." >&2
    exit 1
fi

as_root=
if [ "$manager" != brew ] && [ "$(id -u)" != 0 ]; then as_root="sudo "; fi
case $manager in
apt-get) install="${as_root}apt-get update && ${as_root}apt-get install -y --no-install-recommends" ;;
dnf) install="${as_root}dnf install -y" ;;
brew) install="brew install" ;;
esac

case $(echo "${INSTALL:-yes}" | tr '[:upper:]' '[:lower:]') in
yes | y | 1 | true | on) ;;
*)
    echo "To install them, run: $install$missing"
    exit 1
    ;;
esac
if [ -n "$as_root" ] && ! has_program sudo >/dev/null; then
    echo "There is no sudo. As root, run: $(echo "$install" | sed 's/sudo //g')$missing"
    exit 1
fi

if [ "$manager" = apt-get ]; then
    echo "Updating the package lists: ${as_root}apt-get update"
    sh -c "${as_root}apt-get update -qq"
    find_missing "$@" # The lists decide some of the names.
    install=${install#*&& }
fi
echo "Installing them: $install$missing"
DEBIAN_FRONTEND=noninteractive sh -c "$install$missing"

find_missing "$@"
if [ -n "$missing" ]; then
    echo "Still missing after the installation:$missing" >&2
    exit 1
fi
