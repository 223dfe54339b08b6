// fk_hash_u64() of many words at once, where the processor has AVX-512. Few programs are built for
// that, so it is chosen as the program runs. Narrower vectors are no faster than plain multiplies.
#ifndef FK_BASE_HASH_WIDE_H
#define FK_BASE_HASH_WIDE_H

#include <firkin/hash.h>

#define FK_WIDE_LANES 64

// On Windows, gcc does not align the stack for such vectors.
#if defined(FK_BITS_GNU) && defined(__x86_64__) && !defined(_WIN32)
#define FK_MAY_HASH_WIDE

bool fk_can_hash_wide(void);

/// Gives each of FK_WIDE_LANES hashes that of `first + lane * step`.
void fk_hash_wide_series(uint64_t *hashes, uint64_t first, uint64_t step, uint64_t seed);

/// Mixes a word into each.
void fk_hash_wide(uint64_t *hashes, const uint64_t *words);

/// The same for four unsigned words of 32 bits in turn. Those of each lane lie `stride` after the
/// last's.
void fk_hash_wide_quads(uint64_t *hashes, const unsigned char *at, size_t stride);

#endif

#endif
