// Searches for the pilots of a perfect map, whose layout is in <firkin/detail/perfect_core.h>.
#ifndef FK_CONTAINERS_PILOTS_H
#define FK_CONTAINERS_PILOTS_H

#include <firkin/detail/perfect_core.h>

typedef struct fk_hashed_key {
    uint64_t hash;
    uint32_t source; ///< Its index in the input.
    bool is_spilled;
} fk_hashed_key;

typedef struct fk_pilot_search {
    fk_perfect_layout at;
    const fk_hashed_key *keys; ///< Bucket by bucket. No two have one hash.
    const uint32_t *starts;    ///< Of each bucket in `keys`, and then their end.
    uint8_t *pilots;
    uint8_t *sizes;    ///< For each slot, the size of the bucket that has it, or 0.
    uint32_t *owners;  ///< For each slot that is taken, that bucket.
    uint32_t *waiting; ///< Room for every bucket.
} fk_pilot_search;

/// Sets `pilots`, so that each key has a slot of its own, and `sizes`. It takes linear time, and
/// gives false in the rare case that this is not enough. The order within a bucket does not matter.
bool fk_find_pilots(const fk_pilot_search *search);

#endif
