#include <firkin/hash.h>

uint64_t fk_hash_long(const void *data, size_t size, uint64_t seed) {
    const unsigned char *bytes = data;
    const unsigned char *end = bytes + size;
    // Four independent lanes keep the multiplier busy. The last reads overlap what came before.
    uint64_t a = seed ^ FK_ROOT_23, b = seed ^ FK_ROOT_29;
    uint64_t c = seed ^ FK_ROOT_31, d = seed ^ FK_ROOT_43;
    for (; end - bytes > 64; bytes += 64) {
        // Adding keeps what a lane had even if this step's product is 0.
        a += fk_hash_absorb_at(a, bytes, seed);
        b += fk_hash_absorb_at(b, bytes + 16, seed);
        c += fk_hash_absorb_at(c, bytes + 32, seed);
        d += fk_hash_absorb_at(d, bytes + 48, seed);
    }
    a += fk_hash_absorb_at(a, end - 64, seed);
    b += fk_hash_absorb_at(b, end - 48, seed);
    c += fk_hash_absorb_at(c, end - 32, seed);
    d += fk_hash_absorb_at(d, end - 16, seed);
    return fk_hash_finish(a ^ b ^ c ^ d, size);
}
