// Word arithmetic that C11 lacks. FK_PORTABLE selects plain C for all of it.
#ifndef FK_DETAIL_BITS_H
#define FK_DETAIL_BITS_H

#include <firkin/detail/compiler.h>

#include <string.h>

#if !defined(FK_PORTABLE) && (defined(__GNUC__) || defined(__clang__))
#define FK_BITS_GNU 1
#elif !defined(FK_PORTABLE) && defined(_MSC_VER) && (defined(_M_X64) || defined(_M_ARM64))
#define FK_BITS_MSVC 1
#include <intrin.h>
#include <stdlib.h>
#endif

/// Reads `size` bytes, at most 8, as an unsigned number.
FK_INLINE uint64_t fk_load(const void *from, size_t size) {
    uint64_t word = 0;
    // The common sizes are spelled out so that a size known only at run time costs no call.
    if (size == 8) {
        memcpy(&word, from, 8);
    } else if (size == 4) {
        uint32_t half;
        memcpy(&half, from, 4);
        word = half;
    } else {
        // The analyser takes all but the first byte of an integer for garbage.
        for (size_t i = 0; i < size; i++) // NOLINTNEXTLINE(*.UndefinedBinaryOperatorResult)
            word |= (uint64_t)((const unsigned char *)from)[i] << (8 * i);
    }
    return word;
}

/// On x86, clang 14 would load the byte into part of a register, and so wait for its last user.
FK_INLINE unsigned fk_widen(uint8_t byte) {
    unsigned wide = byte;
#if defined(FK_BITS_GNU) && defined(__clang__)
    __asm__("" : "+r"(wide));
#endif
    return wide;
}

/// To gcc a function that only prefetches has no effect, and it would drop the call.
FK_INLINE void fk_prefetch(const void *address) {
    FK_PREFETCH(address);
#ifdef FK_BITS_GNU
    __asm__ volatile("");
#endif
}

/// Reads a stored `const char *`, taking NULL for the empty string.
FK_INLINE const char *fk_load_c_string(const void *from) {
    const char *string;
    memcpy((void *)&string, from, sizeof string);
    return string ? string : "";
}

/// Writes the low `size` bytes of `word`.
FK_INLINE void fk_store(void *to, uint64_t word, size_t size) {
    if (size == 8) {
        memcpy(to, &word, 8);
    } else if (size == 4) {
        memcpy(to, &word, 4);
    } else {
        for (size_t i = 0; i < size; i++) ((unsigned char *)to)[i] = (unsigned char)(word >> 8 * i);
    }
}

/// Keeps the low `bits` bits, 1 to 64.
FK_INLINE uint64_t fk_low_bits(uint64_t word, unsigned bits) {
    return word & (UINT64_MAX >> ((64 - bits) & 63));
}

/// Widens the two's complement number in the low `bits` bits, 1 to 64.
FK_INLINE uint64_t fk_sign_extend(uint64_t word, unsigned bits) {
    uint64_t sign = (uint64_t)1 << ((bits - 1) & 63);
    return (fk_low_bits(word, bits) ^ sign) - sign;
}

FK_INLINE unsigned fk_count_bits(uint64_t word) {
    word -= word >> 1 & 0x5555555555555555U;
    word = (word & 0x3333333333333333U) + (word >> 2 & 0x3333333333333333U);
    return (unsigned)(((word + (word >> 4)) & 0x0F0F0F0F0F0F0F0FU) * 0x0101010101010101U >> 56);
}

/// The position of the lowest set bit. `word` is not 0.
FK_INLINE unsigned fk_lowest_bit(uint64_t word) {
#if defined(FK_BITS_GNU) && defined(__x86_64__) && !defined(__BMI__)
    // `tzcnt`, which older processors run as `bsf`. Left alone, clang emits `bsf`, which is slow on
    // AMD's, and gcc widens the result with an instruction of its own.
    __asm__("tzcnt %0, %0" : "+r"(word) : : "cc");
    FK_ASSUME(word < 64);
    return (unsigned)word;
#elif defined(FK_BITS_GNU)
    return (unsigned)__builtin_ctzll(word);
#elif defined(FK_BITS_MSVC)
    unsigned long position;
    _BitScanForward64(&position, word);
    return position;
#else
    return fk_count_bits(~word & (word - 1));
#endif
}

/// The same for 32 bits, which then need no widening.
FK_INLINE size_t fk_lowest_bit_32(uint32_t word) {
#if defined(FK_BITS_GNU) && defined(__x86_64__) && !defined(__BMI__)
    size_t position;
    __asm__("tzcnt {%1, %k0|%k0, %1}" : "=r"(position) : "r"(word) : "cc");
    return position;
#else
    return fk_lowest_bit(word);
#endif
}

/// The position of the highest set bit. `word` is not 0.
FK_INLINE unsigned fk_highest_bit(uint64_t word) {
#if defined(FK_BITS_GNU)
    return 63 - (unsigned)__builtin_clzll(word);
#else
    for (unsigned shift = 1; shift < 64; shift *= 2) word |= word >> shift;
    return fk_count_bits(word) - 1;
#endif
}

/// Turns each byte that is not 0 into 1.
FK_INLINE uint64_t fk_nonzero_bytes(uint64_t word) {
    const uint64_t low_seven = 0x7F7F7F7F7F7F7F7FU;
    return ((((word & low_seven) + low_seven) | word) & ~low_seven) >> 7;
}

FK_INLINE uint64_t fk_swap_bytes(uint64_t word) {
#if defined(FK_BITS_GNU)
    return __builtin_bswap64(word);
#elif defined(FK_BITS_MSVC)
    return _byteswap_uint64(word);
#else
    word = (word & 0x00FF00FF00FF00FFU) << 8 | (word >> 8 & 0x00FF00FF00FF00FFU);
    word = (word & 0x0000FFFF0000FFFFU) << 16 | (word >> 16 & 0x0000FFFF0000FFFFU);
    return word << 32 | word >> 32;
#endif
}

FK_INLINE uint64_t fk_reverse_bits(uint64_t word) {
    word = (word & 0x5555555555555555U) << 1 | (word >> 1 & 0x5555555555555555U);
    word = (word & 0x3333333333333333U) << 2 | (word >> 2 & 0x3333333333333333U);
    word = (word & 0x0F0F0F0F0F0F0F0FU) << 4 | (word >> 4 & 0x0F0F0F0F0F0F0F0FU);
    return fk_swap_bytes(word);
}

/// The two halves of the 128-bit product, exclusive-ored.
FK_INLINE uint64_t fk_folded_multiply(uint64_t a, uint64_t b) {
#if defined(FK_BITS_GNU) && defined(__x86_64__) && !defined(__clang__) && !defined(__BMI2__)
    // In a large function gcc passes a 128-bit product through the stack.
    if (!__builtin_constant_p(a) || !__builtin_constant_p(b)) {
        uint64_t low, high;
        __asm__("mul %3" : "=a"(low), "=d"(high) : "%0"(a), "r"(b) : "cc");
        return low ^ high;
    }
#endif
#if defined(FK_BITS_GNU) && defined(__SIZEOF_INT128__)
    __uint128_t product = (__uint128_t)a * b;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
#elif defined(FK_BITS_MSVC)
    return a * b ^ __umulh(a, b);
#else
    uint64_t a_low = a & UINT32_MAX, a_high = a >> 32, b_low = b & UINT32_MAX, b_high = b >> 32;
    uint64_t middle = a_high * b_low + (a_low * b_low >> 32);
    uint64_t carry = (a_low * b_high + (middle & UINT32_MAX)) >> 32;
    return a * b ^ (a_high * b_high + (middle >> 32) + carry);
#endif
}

/// Given the bits of a float of 4 or 8 bytes, turns -0 into +0 and every NaN into one.
FK_INLINE uint64_t fk_canonical_float(uint64_t bits, size_t size) {
    uint64_t magnitude = bits & (size == 4 ? INT32_MAX : INT64_MAX);
    uint64_t infinity = size == 4 ? 0x7F800000U : 0x7FF0000000000000U;
    if (magnitude > infinity) return infinity | infinity >> 1;
    return magnitude ? bits : 0;
}

FK_INLINE bool fk_is_power_of_two(uint64_t word) {
    return word != 0 && (word & (word - 1)) == 0;
}

/// Rounds up to a multiple of `align`, a power of two.
FK_INLINE uint64_t fk_align_up(uint64_t size, uint64_t align) {
    return (size + align - 1) & ~(align - 1);
}

FK_INLINE size_t fk_min_size(size_t a, size_t b) {
    return a < b ? a : b;
}

FK_INLINE size_t fk_max_size(size_t a, size_t b) {
    return a > b ? a : b;
}

#endif
