// The steps of fk_hash_long(), for input that is not all in one place. It absorbs 64 bytes at a
// time while more than 64 are left, and then the last 64, which may overlap what came before.
#ifndef FK_BASE_HASH_LANES_H
#define FK_BASE_HASH_LANES_H

#include <firkin/hash.h>

/// Four independent lanes keep the multiplier busy.
typedef struct fk_hash_lanes {
    uint64_t a, b, c, d, seed;
} fk_hash_lanes;

FK_INLINE fk_hash_lanes fk_lanes_begin(uint64_t seed) {
    return (fk_hash_lanes){seed ^ FK_ROOT_23, seed ^ FK_ROOT_29, seed ^ FK_ROOT_31,
                           seed ^ FK_ROOT_43, seed};
}

// Adding keeps what a lane had even if this step's product is 0.
FK_INLINE void fk_lanes_absorb(fk_hash_lanes *lanes, const void *block) {
    const unsigned char *bytes = block;
    lanes->a += fk_hash_absorb_at(lanes->a, bytes, lanes->seed);
    lanes->b += fk_hash_absorb_at(lanes->b, bytes + 16, lanes->seed);
    lanes->c += fk_hash_absorb_at(lanes->c, bytes + 32, lanes->seed);
    lanes->d += fk_hash_absorb_at(lanes->d, bytes + 48, lanes->seed);
}

FK_INLINE uint64_t fk_lanes_finish(fk_hash_lanes *lanes, const void *last_block, size_t size) {
    fk_lanes_absorb(lanes, last_block);
    return fk_hash_finish(lanes->a ^ lanes->b ^ lanes->c ^ lanes->d, size);
}

#endif
