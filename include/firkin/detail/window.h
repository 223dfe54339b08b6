// Sixteen control bytes at once, in SSE2, NEON or plain C. All three give the same answers.
// Define FK_PORTABLE to force plain C.
#ifndef FK_DETAIL_WINDOW_H
#define FK_DETAIL_WINDOW_H

#include <firkin/detail/bits.h>

#define FK_WINDOW_SIZE 16

#if !defined(FK_PORTABLE) && (defined(__SSE2__) || defined(_M_X64) || (_M_IX86_FP + 0) == 2)

#include <emmintrin.h>

#define FK_SIMD_NAME "sse2"
#define FK_WINDOW_IS_SSE2
#define FK_BITS_PER_LANE 1

typedef __m128i fk_window;
typedef uint32_t fk_lanes;

FK_INLINE fk_window fk_window_load(const uint8_t *control) {
    return _mm_loadu_si128((const __m128i *)(const void *)control);
}

FK_INLINE fk_window fk_window_repeat(uint8_t byte) {
    return _mm_set1_epi8((char)byte);
}

FK_INLINE fk_lanes fk_window_equal(fk_window a, fk_window b) {
    return (fk_lanes)_mm_movemask_epi8(_mm_cmpeq_epi8(a, b));
}

FK_INLINE fk_window fk_window_and(fk_window a, fk_window b) {
    return _mm_and_si128(a, b);
}

#elif !defined(FK_PORTABLE) && (defined(__ARM_NEON) || defined(_M_ARM64))

#include <arm_neon.h>

#define FK_SIMD_NAME "neon"
#define FK_BITS_PER_LANE 4

typedef uint8x16_t fk_window;
typedef uint64_t fk_lanes;

FK_INLINE fk_window fk_window_load(const uint8_t *control) {
    return vld1q_u8(control);
}

FK_INLINE fk_window fk_window_repeat(uint8_t byte) {
    return vdupq_n_u8(byte);
}

FK_INLINE fk_lanes fk_window_equal(fk_window a, fk_window b) {
    // NEON has no movemask, but a narrowing shift leaves four bits of each lane.
    uint8x8_t nibbles = vshrn_n_u16(vreinterpretq_u16_u8(vceqq_u8(a, b)), 4);
    return vget_lane_u64(vreinterpret_u64_u8(nibbles), 0) & 0x1111111111111111U;
}

FK_INLINE fk_window fk_window_and(fk_window a, fk_window b) {
    return vandq_u8(a, b);
}

#else

#define FK_SIMD_NAME "none"
#define FK_BITS_PER_LANE 1

typedef struct fk_window {
    uint64_t low, high;
} fk_window;
typedef uint32_t fk_lanes;

FK_INLINE fk_window fk_window_load(const uint8_t *control) {
    fk_window window = {fk_load(control, 8), fk_load(control + 8, 8)};
    return window;
}

FK_INLINE fk_window fk_window_repeat(uint8_t byte) {
    uint64_t eight = byte * UINT64_C(0x0101010101010101);
    fk_window window = {eight, eight};
    return window;
}

// One bit for each byte of `word` that is 0.
FK_INLINE fk_lanes fk_zero_bytes(uint64_t word) {
    return (fk_lanes)(fk_nonzero_bytes(word) * 0x0102040810204080U >> 56) ^ 0xFF;
}

FK_INLINE fk_lanes fk_window_equal(fk_window a, fk_window b) {
    return fk_zero_bytes(a.low ^ b.low) | fk_zero_bytes(a.high ^ b.high) << 8;
}

FK_INLINE fk_window fk_window_and(fk_window a, fk_window b) {
    fk_window window = {a.low & b.low, a.high & b.high};
    return window;
}

#endif

#define FK_ALL_LANES ((fk_lanes)(FK_BITS_PER_LANE == 4 ? 0x1111111111111111U : 0xFFFFU))

FK_INLINE fk_lanes fk_window_zeros(fk_window window) {
    return fk_window_equal(window, fk_window_repeat(0));
}

/// The lanes that are less than `limit`, a power of two.
FK_INLINE fk_lanes fk_window_below(fk_window window, unsigned limit) {
    return fk_window_zeros(fk_window_and(window, fk_window_repeat((uint8_t)(256 - limit))));
}

/// `lanes` is not 0.
FK_INLINE size_t fk_first_lane(fk_lanes lanes) {
#if FK_BITS_PER_LANE == 1
    return fk_lowest_bit_32(lanes);
#else
    return fk_lowest_bit(lanes) / FK_BITS_PER_LANE;
#endif
}

/// The same lanes, as 16 adjacent bits.
FK_INLINE uint64_t fk_lanes_packed(fk_lanes lanes) {
#if FK_BITS_PER_LANE == 4
    lanes = (lanes | lanes >> 3) & 0x0303030303030303U;
    lanes = (lanes | lanes >> 6) & 0x000F000F000F000FU;
    lanes = (lanes | lanes >> 12) & 0x000000FF000000FFU;
    lanes = (lanes | lanes >> 24) & 0xFFFFU;
#endif
    return lanes;
}

/// One bit for each of 64 bytes that is less than `limit`, a power of two.
FK_INLINE uint64_t fk_bytes_below(const uint8_t *bytes, unsigned limit) {
    return fk_lanes_packed(fk_window_below(fk_window_load(bytes), limit)) |
           fk_lanes_packed(fk_window_below(fk_window_load(bytes + 16), limit)) << 16 |
           fk_lanes_packed(fk_window_below(fk_window_load(bytes + 32), limit)) << 32 |
           fk_lanes_packed(fk_window_below(fk_window_load(bytes + 48), limit)) << 48;
}

#ifdef FK_WINDOW_IS_SSE2
// Each half sums to a byte whose top bit stands for its first lane, and is set if that is not 0.
FK_INLINE __m128i fk_window_weigh(const uint8_t *bytes) {
    const __m128i zero = _mm_setzero_si128();
    const __m128i weights = _mm_set_epi32(0x01020408, 0x10204080, 0x01020408, 0x10204080);
    return _mm_sad_epu8(_mm_andnot_si128(_mm_cmpeq_epi8(fk_window_load(bytes), zero), weights),
                        zero);
}
#endif

/// Bit i is set if `bytes[63 - i]` is not 0.
FK_INLINE uint64_t fk_bytes_used_in_reverse(const uint8_t *bytes) {
#ifdef FK_WINDOW_IS_SSE2
    // x86 has no instruction to reverse bits.
    const __m128i sums =
        _mm_packs_epi32(_mm_packs_epi32(fk_window_weigh(bytes), fk_window_weigh(bytes + 16)),
                        _mm_packs_epi32(fk_window_weigh(bytes + 32), fk_window_weigh(bytes + 48)));
    const __m128i packed = _mm_packus_epi16(sums, sums);
    return fk_swap_bytes(fk_load(&packed, 8));
#else
    return fk_reverse_bits(~fk_bytes_below(bytes, 1));
#endif
}

#endif
