#!/bin/sh
# Usage: plain_c.sh C_COMPILER
# What MSVC would be left with after preprocessing has nothing that it lacks. The system's headers
# are empty here, so that only Firkin's code is seen. -Wpedantic and -Wvla refuse the rest.
set -eu
cd "$(dirname "$0")/.."
system=$(mktemp -d)
trap 'rm -rf "$system"' EXIT
mkdir "$system/sys"
grep -rhoE '^#include <(sys/)?[a-z_0-9]+\.h>' include src compat | sed 's/.*<//; s/>//' |
    (cd "$system" && xargs touch)

lacking='\b(__[a-z][a-z0-9_]*|typeof|asm|aligned_alloc|max_align_t|ssize_t|_Atomic)\b|\(\{|\[static'
for target in -D_M_X64 -D_M_ARM64 -D_M_IX86; do
    "$1" -E -P -undef -nostdinc -std=c11 -D_MSC_VER=1930 -D_WIN32 $target -I"$system" -Iinclude \
        -Isrc tests/api/everything.c compat/table.c src/base/*.c src/base/*/*.c src/schema/*.c \
        src/containers/*.c src/codec/*.c src/codec/convert/*.c src/world/*.c src/save/*.c \
        src/net/*/*.c >"$system/seen"
    grep -q __forceinline "$system/seen"
    grep -oE "$lacking" "$system/seen" | sort -u >"$system/found"
    if grep -vxE '__(forceinline|umulh|m128i?|declspec|func__)' "$system/found"; then exit 1; fi
done

# MSVC refuses a selection that has both `char` and `signed char`. With the second spelled as the
# first, so does every compiler.
printf '%s\n' '#include <firkin/schema.h>' 'int kind = FK_KIND_OF(short);' |
    "$1" -std=c11 -E -P -Iinclude -xc - >"$system/kind"
sed '$s/\([ ,]\)signed char:/\1char:/' "$system/kind" >"$system/kind.c"
if cmp -s "$system/kind" "$system/kind.c"; then exit 1; fi
"$1" -std=c11 -fsyntax-only "$system/kind.c"

# And the headers' code for MSVC compiles, here with this system's headers and MSVC's intrinsics.
[ "$(uname -m)" = x86_64 ] || exit 0
rm -r "${system:?}"/*
cat >"$system/intrin.h" <<'END'
unsigned char _BitScanForward64(unsigned long *index, unsigned long long mask);
unsigned long long _byteswap_uint64(unsigned long long word);
unsigned long long __umulh(unsigned long long a, unsigned long long b);
END
{
    printf '#include <%s.h>\n' assert emmintrin stdarg stdbool stddef stdint stdlib string
    printf '#undef %s\n' __GNUC__ __clang__ __SIZEOF_INT128__
    printf '#define %s\n' '_MSC_VER 1930' _M_X64 '__forceinline inline'
    cat tests/api/everything.c
} | "$1" -std=c11 -fsyntax-only -Werror=implicit-function-declaration -I"$system" -Iinclude -xc -
