#!/bin/sh
# Usage: same_bytes.sh SIMD_DIGEST PORTABLE_DIGEST
set -eu
simd=$("$1")
portable=$("$2")

case "$(uname -m) $(echo "$simd" | head -n 1)" in
"x86_64 sse2" | "aarch64 neon" | "arm64 neon") ;;
x86_64* | aarch64* | arm64*) echo "this processor's SIMD path is not in use" && exit 1 ;;
esac
[ "$(echo "$portable" | head -n 1)" = none ]
[ "$(echo "$simd" | wc -l)" -gt 50 ]
[ "$(echo "$simd" | tail -n +2)" = "$(echo "$portable" | tail -n +2)" ]
