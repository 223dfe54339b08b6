// fk_hash_u64() of many words at once, by AVX2 or AVX-512. Few programs are built for those, so one
// is chosen as the program runs. Narrower vectors are no faster than plain multiplies.
#ifndef FK_BASE_HASH_WIDE_H
#define FK_BASE_HASH_WIDE_H

#include <firkin/hash.h>

#define FK_WIDE_LANES 64

/// Each function works on FK_WIDE_LANES hashes.
typedef struct fk_wide_hasher {
    /// Gives each the hash of `first + lane * step`.
    void (*begin)(uint64_t *hashes, uint64_t first, uint64_t step, uint64_t seed);
    /// Mixes a word into each.
    void (*mix_words)(uint64_t *hashes, const uint64_t *words);
    /// The same for four unsigned words of 32 bits in turn. Those of each lane lie `stride` after
    /// the last's.
    void (*mix_quads)(uint64_t *hashes, const unsigned char *at, size_t stride);
} fk_wide_hasher;

// On Windows, gcc does not align the stack for such vectors.
#if defined(FK_BITS_GNU) && defined(__x86_64__) && !defined(_WIN32)
#define FK_MAY_HASH_WIDE
#endif

/// Each is NULL if the processor lacks the instructions.
const fk_wide_hasher *fk_avx2_hasher(void);
const fk_wide_hasher *fk_avx512_hasher(void);

#endif
