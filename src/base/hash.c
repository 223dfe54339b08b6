#include <firkin/hash.h>

FK_INLINE uint64_t absorb(uint64_t state, const unsigned char *bytes, uint64_t seed) {
    return fk_hash_absorb(state, fk_load(bytes, 8), fk_load(bytes + 8, 8), seed);
}

uint64_t fk_hash_long(const void *data, size_t size, uint64_t seed) {
    const unsigned char *bytes = data;
    const unsigned char *end = bytes + size;
    // Four independent lanes keep the multiplier busy. The last reads overlap what came before.
    uint64_t a = seed ^ FK_ROOT_23, b = seed ^ FK_ROOT_29;
    if (size <= 32) return fk_hash_finish(absorb(a, bytes, seed) ^ absorb(b, end - 16, seed), size);

    uint64_t c = seed ^ FK_ROOT_31, d = seed ^ FK_ROOT_43;
    if (size > 64) {
        for (; end - bytes > 64; bytes += 64) {
            // Adding keeps what a lane had even if this step's product is 0.
            a += absorb(a, bytes, seed);
            b += absorb(b, bytes + 16, seed);
            c += absorb(c, bytes + 32, seed);
            d += absorb(d, bytes + 48, seed);
        }
        bytes = end - 64;
    }
    a += absorb(a, bytes, seed);
    b += absorb(b, bytes + 16, seed);
    c += absorb(c, end - 32, seed);
    d += absorb(d, end - 16, seed);
    return fk_hash_finish(a ^ b ^ c ^ d, size);
}
