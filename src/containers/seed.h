// Chooses a table's seed, and another when the keys cluster under it.
#ifndef FK_CONTAINERS_SEED_H
#define FK_CONTAINERS_SEED_H

#include <firkin/detail/table.h>

/// A block's seed, given the one in its options.
uint64_t fk_first_seed(uint64_t option);

uint64_t fk_next_seed(uint64_t seed, uint64_t salt);

/// Whether the keys lie further from their homes than chance explains, given a probe's length.
bool fk_table_is_clustered(const fk_table *table, size_t longest);

/// The same, for about the cost of a probe that found a key absent. It may overlook mild clusters,
/// but not for long.
bool fk_table_needs_a_seed(const fk_table *table, size_t distance, uint64_t hash);

/// Keys that were kept for their place in the iteration would all want the same few homes of a
/// smaller table. Merely finding that out would take quadratic time.
static inline bool fk_resize_needs_a_seed(const fk_table *table, const fk_table *old) {
    return table->shift > old->shift && !fk_table_is_small(table);
}

/// Tries new seeds until `rehash` says that nothing is clustered any more, or that seems hopeless.
void fk_reseed(fk_header *block, uint64_t salt, bool (*rehash)(const void *), const void *context);

#endif
