// Half of the lanes take plain multiplies, since that unit would be idle beside the vectors'.
#include "base/hash_wide.h"

#ifdef FK_MAY_HASH_WIDE

#include <immintrin.h>

#define WIDE __attribute__((target("avx2")))
#define PER_VECTOR (sizeof(__m256i) / sizeof(uint64_t))
#define STEP (2 * PER_VECTOR)
#define FOR_EACH_PLAIN_LANE(lane, first)                                                           \
    _Pragma("GCC unroll 4") for (size_t lane = (first) + PER_VECTOR; (lane) < (first) + STEP;      \
                                 (lane)++)

FK_INLINE WIDE __m256i repeat(uint64_t word) {
    return _mm256_set1_epi64x((long long)word);
}

FK_INLINE WIDE __m256i high_halves(__m256i words) {
    return _mm256_srli_epi64(words, 32);
}

FK_INLINE WIDE __m256i low_halves(__m256i words) {
    return _mm256_and_si256(words, repeat(UINT32_MAX));
}

// Both multiplies are made of those of 32 bits.
FK_INLINE WIDE __m256i fold(__m256i a_low) {
    const __m256i a_high = high_halves(a_low);
    const __m256i b_low = repeat(FK_ROOT_59), b_high = repeat(FK_ROOT_59 >> 32);
    const __m256i least = _mm256_mul_epu32(a_low, b_low);
    const __m256i middle = _mm256_add_epi64(_mm256_mul_epu32(a_high, b_low), high_halves(least));
    const __m256i carry = _mm256_add_epi64(_mm256_mul_epu32(a_low, b_high), low_halves(middle));
    const __m256i high =
        _mm256_add_epi64(_mm256_add_epi64(_mm256_mul_epu32(a_high, b_high), high_halves(middle)),
                         high_halves(carry));
    return _mm256_xor_si256(_mm256_blend_epi32(least, _mm256_slli_epi64(carry, 32), 0xAA), high);
}

FK_INLINE WIDE __m256i multiply(__m256i a, uint64_t b) {
    const __m256i cross = _mm256_add_epi64(_mm256_mul_epu32(a, repeat(b >> 32)),
                                           _mm256_mul_epu32(high_halves(a), repeat(b)));
    return _mm256_add_epi64(_mm256_mul_epu32(a, repeat(b)), _mm256_slli_epi64(cross, 32));
}

FK_INLINE WIDE void mix(uint64_t *hashes, __m256i words) {
    const __m256i reversal =
        _mm256_broadcastsi128_si256(_mm_set_epi64x(0x08090A0B0C0D0E0F, 0x0001020304050607));
    const __m256i folded = fold(_mm256_xor_si256(words, _mm256_loadu_si256((void *)hashes)));
    _mm256_storeu_si256((void *)hashes,
                        _mm256_shuffle_epi8(multiply(folded, FK_ROOT_61), reversal));
}

static WIDE void mix_words(uint64_t *hashes, const uint64_t *words) {
    for (size_t first = 0; first < FK_WIDE_LANES; first += STEP) {
        mix(hashes + first, _mm256_loadu_si256((const void *)(words + first)));
        FOR_EACH_PLAIN_LANE (lane, first) hashes[lane] = fk_hash_u64(words[lane], hashes[lane]);
    }
}

static WIDE void begin(uint64_t *hashes, uint64_t first, uint64_t step, uint64_t seed) {
    uint64_t words[FK_WIDE_LANES];
    for (size_t lane = 0; lane < FK_WIDE_LANES; lane++, first += step) {
        words[lane] = first;
        hashes[lane] = seed;
    }
    mix_words(hashes, words);
}

// Sixteen bytes of a lane, and of the next but one.
FK_INLINE WIDE __m256i load_two(const unsigned char *at, size_t stride) {
    return _mm256_inserti128_si256(_mm256_castsi128_si256(_mm_loadu_si128((const void *)at)),
                                   _mm_loadu_si128((const void *)(at + 2 * stride)), 1);
}

static WIDE void mix_quads(uint64_t *hashes, const unsigned char *at, size_t stride) {
    __m256i words[4][FK_WIDE_LANES / STEP];
    for (size_t i = 0; i < FK_WIDE_LANES / STEP; i++) {
        const unsigned char *own = at + i * STEP * stride;
        const __m256i even = load_two(own, stride), odd = load_two(own + stride, stride);
        const __m256i front = _mm256_unpacklo_epi64(even, odd),
                      back = _mm256_unpackhi_epi64(even, odd);
        words[0][i] = low_halves(front);
        words[1][i] = high_halves(front);
        words[2][i] = low_halves(back);
        words[3][i] = high_halves(back);
    }
    for (size_t word = 0; word < 4; word++, at += 4)
        for (size_t first = 0; first < FK_WIDE_LANES; first += STEP) {
            mix(hashes + first, words[word][first / STEP]);
            FOR_EACH_PLAIN_LANE (lane, first)
                hashes[lane] = fk_hash_u64(fk_load(at + lane * stride, 4), hashes[lane]);
        }
}

#endif

const fk_wide_hasher *fk_avx2_hasher(void) {
#ifdef FK_MAY_HASH_WIDE
    static const fk_wide_hasher hasher = {begin, mix_words, mix_quads};
    if (__builtin_cpu_supports("avx2")) return &hasher;
#endif
    return NULL;
}
