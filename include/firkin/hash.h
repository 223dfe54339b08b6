/// @file
/// Fast hashes that give the same value on every platform. They are not cryptographic.
/// Stored blocks depend on these exact functions.
#ifndef FK_HASH_H
#define FK_HASH_H

#include <firkin/detail/roots.h>
#include <firkin/detail/short_bytes.h>

FK_BEGIN_C

/// Hashes one word. Pass one result as the next call's `seed` to combine several.
FK_INLINE uint64_t fk_hash_u64(uint64_t word, uint64_t seed) {
    // One multiply alone clusters on doubles and on keys like i << 36. The second is best in its
    // high bits, which the swap brings down to where a table takes its index.
    return fk_swap_bytes(fk_folded_multiply(word ^ seed, FK_ROOT_59) * FK_ROOT_61);
}

// Private: absorbs 16 bytes. The seed is in both factors, so without it neither can be forced to 0.
FK_INLINE uint64_t fk_hash_absorb(uint64_t state, uint64_t first, uint64_t second, uint64_t seed) {
    return fk_folded_multiply(first ^ state, second ^ (seed + FK_ROOT_47));
}

// Private.
FK_INLINE uint64_t fk_hash_finish(uint64_t state, size_t size) {
    return fk_folded_multiply(state ^ FK_ROOT_53, FK_ROOT_59 + 2 * (uint64_t)size);
}

// Private.
FK_INLINE uint64_t fk_hash_absorb_at(uint64_t state, const unsigned char *bytes, uint64_t seed) {
    uint64_t words[2];
    memcpy(words, bytes, sizeof words);
    return fk_hash_absorb(state, words[0], words[1], seed);
}

// Private: fk_hash_bytes() for more than 64 bytes.
FK_API FK_PURE uint64_t fk_hash_long(const void *data, size_t size, uint64_t seed);

/// Hashes `size` bytes. Every input bit reaches every output bit.
FK_INLINE uint64_t fk_hash_bytes(const void *data, size_t size, uint64_t seed) {
    const unsigned char *bytes = (const unsigned char *)data;
    FK_HIDE_EXTENT(bytes, size);
    uint64_t state = seed ^ FK_ROOT_23;
    if (FK_LIKELY(fk_is_short(size))) {
        state = fk_hash_absorb(state, fk_short_half(bytes, size, 0), fk_short_half(bytes, size, 1),
                               seed);
    } else if (size > 16) {
        // One lane goes in from each end, and they may overlap.
        uint64_t back = fk_hash_absorb_at(seed ^ FK_ROOT_29, bytes + size - 16, seed);
        state = fk_hash_absorb_at(state, bytes, seed);
        if (size > 32) {
            if (FK_UNLIKELY(size > 64)) return fk_hash_long(data, size, seed);
            state = fk_hash_absorb_at(state, bytes + 16, seed);
            back = fk_hash_absorb_at(back, bytes + size - 32, seed);
        }
        state ^= back;
    } else {
        uint64_t all = 0;
        if (size) all = (uint64_t)bytes[0] << 16 | (uint64_t)bytes[size / 2] << 8 | bytes[size - 1];
        state = fk_hash_absorb(state, all, 0, seed);
    }
    return fk_hash_finish(state, size);
}

FK_END_C

#endif
