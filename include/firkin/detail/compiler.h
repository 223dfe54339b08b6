// The differences between compilers and between C and C++, in one place.
#ifndef FK_DETAIL_COMPILER_H
#define FK_DETAIL_COMPILER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Firkin's stored bytes are little-endian, and so must the target be"
#endif

// MSVC keeps the standard's year in a macro of its own.
#if defined(__cplusplus) && __cplusplus < 201703L && !(defined(_MSVC_LANG) && _MSVC_LANG >= 201703L)
#error "Firkin needs C++17 or later: pass -std=c++17, or set CMAKE_CXX_STANDARD"
#endif

#ifdef __cplusplus
#define FK_BEGIN_C extern "C" {
#define FK_END_C }
#define FK_ZEROED                                                                                  \
    {}
#define FK_ALIGNOF(type) alignof(type)
#define FK_ALIGNAS(align) alignas(align)
#define FK_STATIC_ASSERT(condition, message) static_assert(condition, message)
#else
#define FK_BEGIN_C
#define FK_END_C
#define FK_ZEROED                                                                                  \
    { 0 }
#define FK_ALIGNOF(type) _Alignof(type)
#define FK_ALIGNAS(align) _Alignas(align)
#define FK_STATIC_ASSERT(condition, message) _Static_assert(condition, message)
#endif

#if defined(__SANITIZE_ADDRESS__)
#define FK_BUILT_WITH_ASAN 1
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define FK_BUILT_WITH_ASAN 1
#endif
#endif

// FK_INLINE is for cores that must fold against a constant descriptor. No such function may be
// reached through a pointer: gcc -Og refuses that. Forcing it would make ASan's builds four times
// as slow to compile.
#if defined(__GNUC__) || defined(__clang__)
#ifdef FK_BUILT_WITH_ASAN
#define FK_INLINE static inline
#else
#define FK_INLINE static inline __attribute__((always_inline))
#endif
#define FK_PURE __attribute__((pure))
#define FK_COLD __attribute__((cold))
#define FK_NOINLINE __attribute__((noinline))
#define FK_UNUSED __attribute__((unused))
// To MinGW's gcc, plain `printf` is the C89 one of old Windows.
#if defined(__MINGW32__) && !defined(__clang__)
#define FK_PRINTF(format_at, first_at) __attribute__((format(gnu_printf, format_at, first_at)))
#else
#define FK_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#endif
#define FK_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define FK_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define FK_PREFETCH(address) __builtin_prefetch(address)
#define FK_ASSUME(condition) ((condition) ? (void)0 : __builtin_unreachable())
#else
#ifdef _MSC_VER
#define FK_INLINE static __forceinline
#else
#define FK_INLINE static inline
#endif
#define FK_PURE
#define FK_COLD
#define FK_NOINLINE
#define FK_UNUSED
#define FK_PRINTF(format_at, first_at)
#define FK_LIKELY(condition) (condition)
#define FK_UNLIKELY(condition) (condition)
#define FK_PREFETCH(address) ((void)(address))
#define FK_ASSUME(condition) ((void)0)
#endif

// Hides what `pointer` points to from gcc, which would warn of reads that a `count` known only at
// run time rules out.
#if defined(__GNUC__) && !defined(__clang__)
#define FK_HIDE_EXTENT(pointer, count)                                                             \
    do {                                                                                           \
        if (!__builtin_constant_p(count)) __asm__("" : "+r"(pointer));                             \
    } while (0)
#else
#define FK_HIDE_EXTENT(pointer, count) ((void)0)
#endif

// Unoptimised, an inline core would not fold, so verbs call the library's compiled one instead.
#if defined(__OPTIMIZE__) || (defined(_MSC_VER) && !defined(_DEBUG))
#define FK_CORES_FOLD 1
#else
#define FK_CORES_FOLD 0
#endif

// Marks what the library exports. FK_SHARED is defined wherever it is a DLL.
#if defined(_WIN32) && defined(FK_SHARED) && defined(FK_EXPORTS)
#define FK_API __declspec(dllexport)
#elif defined(_WIN32) && defined(FK_SHARED)
#define FK_API __declspec(dllimport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define FK_API __attribute__((visibility("default")))
#else
#define FK_API
#endif

#define FK_PASTE_TOKENS(a, b) a##b
#define FK_PASTE(a, b) FK_PASTE_TOKENS(a, b)

// For constant expressions only: these two repeat their arguments.
#define FK_CONST_MAX(a, b) ((a) + ((b) > (a)) * ((b) - (a)))
#define FK_CONST_ALIGN_UP(size, align) (((size) + (align)-1) / (align) * (align))

#endif
