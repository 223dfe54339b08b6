#include "base/hash_wide.h"

#ifdef FK_MAY_HASH_WIDE

#include <immintrin.h>

#define WIDE __attribute__((target("avx512f,avx512dq,avx512bw")))
#define PER_VECTOR (sizeof(__m512i) / sizeof(uint64_t))

FK_INLINE WIDE __m512i repeat(uint64_t word) {
    return _mm512_set1_epi64((long long)word);
}

FK_INLINE WIDE __m512i high_halves(__m512i words) {
    return _mm512_srli_epi64(words, 32);
}

FK_INLINE WIDE __m512i low_halves(__m512i words) {
    return _mm512_and_si512(words, repeat(UINT32_MAX));
}

// There is no multiply that gives the high word, so the fold is made of four of 32 bits.
FK_INLINE WIDE __m512i mix(__m512i words, __m512i hashes) {
    const __m512i a_low = _mm512_xor_si512(words, hashes), a_high = high_halves(a_low);
    const __m512i b_low = repeat(FK_ROOT_59), b_high = repeat(FK_ROOT_59 >> 32);
    const __m512i least = _mm512_mul_epu32(a_low, b_low);
    const __m512i middle = _mm512_add_epi64(_mm512_mul_epu32(a_high, b_low), high_halves(least));
    const __m512i carry = _mm512_add_epi64(_mm512_mul_epu32(a_low, b_high), low_halves(middle));
    const __m512i high =
        _mm512_add_epi64(_mm512_add_epi64(_mm512_mul_epu32(a_high, b_high), high_halves(middle)),
                         high_halves(carry));
    const __m512i low = _mm512_mask_shuffle_epi32(least, 0xAAAA, carry, _MM_PERM_CCAA);
    const __m512i reversal =
        _mm512_broadcast_i32x4(_mm_set_epi64x(0x08090A0B0C0D0E0F, 0x0001020304050607));
    return _mm512_shuffle_epi8(_mm512_mullo_epi64(_mm512_xor_si512(low, high), repeat(FK_ROOT_61)),
                               reversal);
}

static WIDE void begin(uint64_t *hashes, uint64_t first, uint64_t step, uint64_t seed) {
    __m512i words = _mm512_add_epi64(
        repeat(first), _mm512_mullo_epi64(_mm512_setr_epi64(0, 1, 2, 3, 4, 5, 6, 7), repeat(step)));
    for (size_t i = 0; i < FK_WIDE_LANES; i += PER_VECTOR) {
        _mm512_storeu_si512(hashes + i, mix(words, repeat(seed)));
        words = _mm512_add_epi64(words, repeat(PER_VECTOR * step));
    }
}

static WIDE void mix_words(uint64_t *hashes, const uint64_t *words) {
    for (size_t i = 0; i < FK_WIDE_LANES; i += PER_VECTOR)
        _mm512_storeu_si512(hashes + i,
                            mix(_mm512_loadu_si512(words + i), _mm512_loadu_si512(hashes + i)));
}

// Sixteen bytes of each of four lanes.
FK_INLINE WIDE __m512i load_four(const unsigned char *at, size_t stride) {
    __m512i four = _mm512_castsi128_si512(_mm_loadu_si128((const void *)at));
    four = _mm512_inserti32x4(four, _mm_loadu_si128((const void *)(at + stride)), 1);
    four = _mm512_inserti32x4(four, _mm_loadu_si128((const void *)(at + 2 * stride)), 2);
    return _mm512_inserti32x4(four, _mm_loadu_si128((const void *)(at + 3 * stride)), 3);
}

static WIDE void mix_quads(uint64_t *hashes, const unsigned char *at, size_t stride) {
    __m512i quads[FK_WIDE_LANES / 4];
    for (size_t i = 0; i < FK_WIDE_LANES / 4; i++)
        quads[i] = load_four(at + 4 * i * stride, stride);
    for (uint64_t word = 0; word < 4; word++) {
        const __m512i places =
            _mm512_add_epi64(_mm512_setr_epi64(0, 4, 8, 12, 16, 20, 24, 28), repeat(word));
        for (size_t i = 0; i < FK_WIDE_LANES; i += PER_VECTOR) {
            const __m512i words =
                _mm512_maskz_permutex2var_epi32(0x5555, quads[i / 4], places, quads[i / 4 + 1]);
            _mm512_storeu_si512(hashes + i, mix(words, _mm512_loadu_si512(hashes + i)));
        }
    }
}

#endif

const fk_wide_hasher *fk_avx512_hasher(void) {
#ifdef FK_MAY_HASH_WIDE
    static const fk_wide_hasher hasher = {begin, mix_words, mix_quads};
    if (__builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw")) return &hasher;
#endif
    return NULL;
}
