// The rare paths of the probing core, whose layout is in <firkin/detail/table.h>.
#ifndef FK_CONTAINERS_TABLE_H
#define FK_CONTAINERS_TABLE_H

#include <firkin/detail/table.h>

/// Sets the mask and the capacity.
void fk_table_plan(fk_header *header, uint32_t capacity);

uint64_t fk_table_size(size_t mask, size_t slot_size);

void fk_table_clear(const fk_table *table);

/// Whether the control bytes are consistent, with `count` slots in use.
bool fk_table_is_sound(const fk_table *table, size_t count);

/// Marks a slot for `key`, which is absent, and returns it. The table is not full.
/// Every other entry may move.
size_t fk_table_claim(const fk_table *table, const void *key, uint64_t hash);

/// How many distinct keys of `count` are absent, or `room + 1` if more than `room`.
/// The table has `room` to spare, and is left with the entries that it had.
size_t fk_table_count_absent(const fk_table *table, const unsigned char *keys, size_t count,
                             size_t room);

/// Moves every entry, in place, from the layout that `old` describes to that of `table`.
void fk_table_resize(const fk_table *table, const fk_table *old);

/// Rehashes in place under a seed derived from the present one and `salt`.
void fk_table_reseed(const fk_table *table, uint64_t salt);

/// A probe this long is next to impossible by chance: at full load, under 1 in 10^8.
#define FK_LONG_PROBE 512

static inline uint32_t fk_tag_at_distance(uint64_t hash, size_t distance) {
    return distance < FK_WINDOW_SIZE ? fk_near_tag(hash) : fk_far_tag(hash);
}

#endif
