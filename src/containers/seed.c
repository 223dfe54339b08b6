#include "containers/seed.h"

#include "containers/table.h"

// Multiples of a factor cluster where its continued fraction has a large term. This one was
// searched for: with four million 32-bit keys, no term is above 2 if they are consecutive, or above
// 20 if their stride is any power of two. The usual golden ratio is made for the first case alone.
#define DEFAULT_SEED UINT64_C(0xB4694B76B3C5E2C5)
// A probe this long is next to impossible by chance: at full load, under 1 in 10^8.
#define LONG_PROBE 512
// An audit reads every control byte, so one far entry in `slots / SLOTS_PER_AUDIT` sets one off.
#define SLOTS_PER_AUDIT 64
#define MOST_TRIES 3

uint64_t fk_first_seed(uint64_t option) {
    // Mixed, so that options as alike as 1 and 2 give unrelated tables.
    return option == 0 || option == DEFAULT_SEED ? DEFAULT_SEED : fk_next_seed(FK_ROOT_23, option);
}

uint64_t fk_next_seed(uint64_t seed, uint64_t salt) {
    return fk_hash_u64(salt + FK_ROOT_29, seed) | 1;
}

bool fk_table_is_clustered(const fk_table *table, size_t longest) {
    if (longest >= LONG_PROBE) return true;
    uint64_t used = 0, far = 0;
    for (size_t at = 0; at + 64 <= table->slot_count; at += 64) {
        uint64_t in_use = fk_table_used_from(table->control + at, 64);
        used += fk_count_bits(in_use);
        far += fk_count_bits(in_use & fk_bytes_below(table->control + at, FK_CONTROL_NEAR));
    }
    // By chance, one in 60 is far at full load, with churn or without.
    return far > used / 32 + 64;
}

bool fk_table_needs_a_seed(const fk_table *table, size_t distance, uint64_t hash) {
    if (distance == 0 || table->block->flags & FK_FLAG_CROWDED) return false;
    uint64_t lot = (fk_hash_u64(hash + distance, FK_ROOT_43) >> 32) * table->slot_count >> 32;
    return (distance >= LONG_PROBE || lot < SLOTS_PER_AUDIT) &&
           fk_table_is_clustered(table, distance);
}

void fk_reseed(fk_header *block, uint64_t salt, bool (*rehash)(const void *), const void *context) {
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        block->seed = fk_next_seed(block->seed, salt);
        if (!rehash(context)) return;
    }
    // The keys' own hashes must be equal, and no seed will part them.
    block->flags |= FK_FLAG_CROWDED;
}
