// Overlaps the cache misses of a batch of keys. A lookup reads a table, and then the entry that the
// table names, so a key is prefetched in two stages some way ahead of its turn. Nothing is kept
// between them but what is in the cache, so the container may change in the meantime.
#ifndef FK_DETAIL_PREFETCH_H
#define FK_DETAIL_PREFETCH_H

#include <firkin/detail/table.h>

/// How many keys go through a stage together. Fewer would not cover the latency of memory.
#define FK_PREFETCH_GROUP 32

/// The first stage is one of the first two.
typedef enum fk_prefetch_stage {
    FK_PREFETCH_TO_FIND,
    FK_PREFETCH_TO_ADD,
    FK_PREFETCH_ENTRY
} fk_prefetch_stage;

/// A smaller container is likely to be in a near cache, where hashing again would be a loss.
FK_INLINE bool fk_is_worth_prefetching(const fk_type *type, const fk_header *block) {
    return FK_CORES_FOLD && (uint64_t)block->capacity * type->entry_size >= (uint64_t)1 << 20;
}

FK_INLINE void fk_prefetch_entry(const fk_type *type, const unsigned char *entry) {
    fk_prefetch(entry);
    if (type->entry_size > 16) fk_prefetch(entry + fk_min_size(type->entry_size, 64) - 1);
}

FK_INLINE void fk_table_prefetch(const fk_table *table, const void *key, fk_prefetch_stage stage) {
    const uint64_t hash = fk_table_hash(table, key);
    const size_t home = fk_table_home(table, hash);
    if (stage != FK_PREFETCH_ENTRY) {
        fk_prefetch(table->control + home);
        fk_prefetch(table->control + home + FK_WINDOW_SIZE - 1);
        if (table->link_words || stage == FK_PREFETCH_TO_ADD)
            fk_prefetch(fk_table_slot(table, home));
        return;
    }
    const fk_lanes candidates = fk_window_equal(
        fk_window_load(table->control + home), fk_window_load(fk_table_near_controls(table, hash)));
    // An absent key fetches the first entry, since a branch here could not be predicted.
    const size_t mask = 0 - (size_t)(candidates != 0);
    const size_t slot =
        (home + fk_lowest_bit(candidates | (uint64_t)1 << 63) / FK_BITS_PER_LANE) & mask;
    fk_prefetch_entry(table->type,
                      table->link_words
                          ? fk_index_key(table, fk_index_entry(fk_table_slot(table, slot)) & mask)
                          : fk_table_slot(table, slot));
}

#endif
