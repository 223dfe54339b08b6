// Rehashing in place, which serves growth, shrinking and a new seed alike.
//
// All entries are first marked unsettled. Each then goes to the first slot from its home that holds
// no settled entry, changing places with an unsettled one if need be. Settled entries never move
// again, so no empty slot appears between an entry and its home.
#ifndef FK_CONTAINERS_REHASH_H
#define FK_CONTAINERS_REHASH_H

#include "containers/swap.h"
#include "containers/table.h"

// A grown table is settled a batch of slots at a time, taking entries a stride apart in turn.
#define FK_SETTLE_BATCH 256
#define FK_SETTLE_STRIDE 16

// A private copy of the table, whose keys and slot size are constants in the common cases.
typedef struct fk_rehash {
    fk_table table;
    uint64_t seed, key_mask;
    size_t last_home, last_to; // The latest probe, all of whose slots are settled.
} fk_rehash;

// A 32-bit key hashes as the 64-bit one of its value, so one copy of the code can serve both.
// Control bytes follow the slots, so eight bytes can be read from any.
FK_INLINE uint64_t fk_rehash_key(const fk_rehash *r, const unsigned char *entry) {
    if (!fk_table_has_keys(&r->table, &fk_keys_64))
        return fk_key_hash(r->table.type, entry, r->seed);
    const uint64_t key = fk_load(entry, sizeof key) & r->key_mask;
    return fk_key_hash(&fk_keys_64, &key, r->seed);
}

// Settles what is in slot `from`, and whatever it changes places with. Returns the longest probe.
FK_INLINE size_t fk_settle_slot(fk_rehash *r, size_t from) {
    const fk_table *table = &r->table;
    unsigned char *entry = fk_table_slot(table, from);
    size_t longest = 0;
    while (table->control[from] == FK_CONTROL_UNSETTLED) {
        uint64_t hash = fk_rehash_key(r, entry);
        table->control[from] = FK_CONTROL_EMPTY;
        // Equal keys, as in a block with zeroed pages, would otherwise take quadratic time.
        size_t home = fk_table_home(table, hash);
        size_t to = home == r->last_home ? r->last_to : home;
        while (table->control[to] > FK_CONTROL_UNSETTLED) to = fk_table_slot_after(table, to);
        size_t distance = fk_table_distance(table, hash, to);
        if (FK_UNLIKELY(table->control[to] == FK_CONTROL_UNSETTLED)) {
            fk_swap(fk_table_slot(table, to), entry, table->slot_size);
            table->control[from] = FK_CONTROL_UNSETTLED;
        } else {
            memmove(fk_table_slot(table, to), entry, table->slot_size);
        }
        table->control[to] = fk_control_at_distance(table, hash, distance);
        longest = fk_max_size(longest, distance);
        r->last_home = home;
        r->last_to = to;
    }
    return longest;
}

/// Writes the offsets of the unsettled among `count` slots, and returns how many they are.
size_t fk_list_unsettled(const uint8_t *control, size_t count, uint8_t offsets[FK_SETTLE_BATCH]);

/// In a large table that has doubled, prefetches the next batch and where it will go.
void fk_prefetch_batch_below(const fk_table *table, size_t top);

// Settles the slots from `bottom` to `top` in a table that has grown, where nearly every window has
// an empty slot. Neighbours go to the same window, and reading it just after a write would stall,
// so they are taken some way apart. Returns whether none is left for fk_settle_slot().
FK_INLINE bool fk_spread_slots(fk_rehash *r, size_t bottom, size_t top) {
    const fk_table copy = r->table, *table = &copy;
    uint8_t offsets[FK_SETTLE_BATCH];
    const size_t count = fk_list_unsettled(table->control + bottom, top - bottom, offsets);
    size_t left = count;
    for (size_t first = 0; first < FK_SETTLE_STRIDE; first++) {
        for (size_t i = first; i < count; i += FK_SETTLE_STRIDE) {
            const size_t from = bottom + offsets[i];
            const unsigned char *entry = fk_table_slot(table, from);
            const uint64_t hash = fk_rehash_key(r, entry);
            const size_t home = fk_table_home(table, hash);
            const fk_lanes empty = fk_window_zeros(fk_window_load(table->control + home));
            if (FK_UNLIKELY(!empty)) continue;
            const size_t distance = fk_first_lane(empty);
            table->control[from] = FK_CONTROL_EMPTY;
            table->control[home + distance] = fk_table_near_controls(table, hash)[distance];
            fk_copy_element(fk_table_slot(table, home + distance), entry, table->slot_size);
            left--;
        }
    }
    return left == 0;
}

// Settles the unsettled entries in as many slots as `old` has. Returns the longest probe, unless
// the table has grown.
FK_INLINE size_t fk_settle_as(const fk_table *table, const fk_table *old, const fk_type *keys,
                              size_t slot_size) {
    fk_rehash r = {.table = *table, .seed = table->block->seed};
    r.key_mask = table->type->key.size == 4 ? UINT32_MAX : UINT64_MAX;
    r.table.type = keys;
    r.table.slot_size = slot_size;
    size_t longest = 0;
    for (size_t top = old->slot_count, bottom; top > 0; top = bottom) {
        // Most entries go to twice their index or beyond, which is then clear of their batch.
        bottom = top - fk_min_size(FK_SETTLE_BATCH, (top + 1) / 2);
        if (table->shift + 1 == old->shift) fk_prefetch_batch_below(table, bottom);
        if (table->shift < old->shift && fk_spread_slots(&r, bottom, top)) continue;
        for (size_t from = top; from-- > bottom;)
            longest = fk_max_size(longest, fk_settle_slot(&r, from));
    }
    return longest;
}

#endif
