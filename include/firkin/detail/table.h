// The probing core of every hashed container: linear probing, with no tombstones.
//
//   size            meaning
//   n * slot size   the slots
//   n               a control byte for each: 0 empty, 4 to 7 far, 8 to 255 near
//   15              the tail, so that a window of 16 control bytes can start at any slot
//
// A key's home is the top bits of its hash, and its tag the next eight. There are 2^k homes, from
// 32 up, and 15 slots more, so the window at a home never wraps. A near entry lies in that window,
// where a lookup sees it even past empty slots, so it never has to move. A far entry lies beyond,
// wrapping at the last slot, with no empty slot since its home. Only far entries are shifted back
// by a removal. The capacity is 3/4 of the homes, so every probe meets an empty slot. The tail is
// all 2s, which match nothing.
//
// A small table has one home and up to 15 slots, all of which it may fill. Its tail is all 0s.
//
// In a map the slots are the entries. In an index a slot is the 32-bit position of an entry that
// lies elsewhere, and each entry has a link whose first word names its slot in turn.
#ifndef FK_DETAIL_TABLE_H
#define FK_DETAIL_TABLE_H

#include <firkin/detail/key.h>
#include <firkin/detail/loop.h>
#include <firkin/detail/window.h>

FK_BEGIN_C

enum {
    FK_CONTROL_EMPTY = 0,
    FK_CONTROL_UNSETTLED = 1, // Only while one call is rearranging the table.
    FK_CONTROL_END = 2,
    FK_CONTROL_FAR = 4,
    FK_CONTROL_NEAR = 8,
    FK_CONTROL_TAIL = FK_WINDOW_SIZE - 1
};

/// The bits of a hash that a table uses below the home: the tag's, and four that scale it.
#define FK_BITS_BELOW_HOME 12

/// A table, located in its block. It lasts until the capacity changes.
typedef struct fk_table {
    const fk_type *type;
    fk_header *block;
    unsigned char *first_slot;
    uint8_t *control;
    size_t slot_size;
    size_t slot_count;
    unsigned shift;
    bool takes_text; ///< The keys are fixed strings, and the caller gives each as an `fk_text`.
    // The rest is for an index.
    size_t link_words; ///< 0 if this is no index.
    uint32_t *links;
    const unsigned char *keys; ///< That of the first entry.
    size_t key_stride;
    const unsigned char *bytes; ///< What spans refer to.
} fk_table;

/// Shifts back the far entries that the newly empty slot `gap` cuts off from their homes.
FK_API void fk_table_close_gap(const fk_table *table, size_t gap);

/// Bit i is set if slot `top - 1 - i` is in use, for i below `count`, which is at most 64.
FK_API FK_PURE uint64_t fk_table_used_below(const uint8_t *control, size_t top, size_t count);

/// For each tag, a near entry's control byte at each distance from its home. Distances of 0, up to
/// 2 and more have ranges of their own, so most entries can match only a key with their own home.
FK_ALIGNAS(64) FK_API extern const uint8_t fk_near_controls[256][FK_WINDOW_SIZE];

FK_INLINE size_t fk_table_home(const fk_table *table, uint64_t hash) {
    return (size_t)(hash >> table->shift >> FK_BITS_BELOW_HOME);
}

FK_INLINE size_t fk_table_tag(const fk_table *table, uint64_t hash) {
    return (size_t)(hash >> table->shift >> (FK_BITS_BELOW_HOME - 8) & 0xFF);
}

/// The tag's row of fk_near_controls. Given an index, clang would shift it down and up again.
FK_INLINE const uint8_t *fk_table_near_controls(const fk_table *table, uint64_t hash) {
    return (const uint8_t *)&fk_near_controls + (size_t)(hash >> table->shift & 0xFF0);
}

FK_INLINE uint8_t fk_far_control(size_t tag) {
    return (uint8_t)(FK_CONTROL_FAR + tag % (FK_CONTROL_NEAR - FK_CONTROL_FAR));
}

FK_INLINE bool fk_table_is_small(const fk_table *table) {
    return table->slot_count < FK_WINDOW_SIZE;
}

FK_INLINE unsigned char *fk_table_slot(const fk_table *table, size_t index) {
    return table->first_slot + index * table->slot_size;
}

FK_INLINE uint32_t *fk_index_link(const fk_table *index, size_t entry) {
    return index->links + entry * index->link_words;
}

FK_INLINE uint32_t fk_index_entry(const unsigned char *slot) {
    return (uint32_t)fk_load(slot, sizeof(uint32_t));
}

FK_INLINE const unsigned char *fk_index_key(const fk_table *index, size_t entry) {
    return index->keys + entry * index->key_stride;
}

/// Makes `slot` and `entry` name each other.
FK_INLINE void fk_index_bind(const fk_table *index, size_t slot, size_t entry) {
    fk_store(fk_table_slot(index, slot), entry, sizeof(uint32_t));
    *fk_index_link(index, entry) = (uint32_t)slot;
}

FK_INLINE const unsigned char *fk_table_key(const fk_table *table, const unsigned char *slot) {
    return table->link_words ? fk_index_key(table, fk_index_entry(slot)) : slot;
}

FK_INLINE bool fk_table_has_spans(const fk_table *table) {
    return table->link_words && table->type->keying == FK_KEYING_SPAN;
}

FK_INLINE uint64_t fk_table_hash(const fk_table *table, const void *key) {
    if (table->takes_text || fk_table_has_spans(table))
        return fk_hash_text(fk_load_text(key), table->block->seed);
    return fk_key_hash(table->type, key, table->block->seed);
}

FK_INLINE bool fk_table_matches(const fk_table *table, const unsigned char *slot, const void *key) {
    const unsigned char *stored = fk_table_key(table, slot);
    if (fk_table_has_spans(table))
        return fk_same_text(fk_span_text(table->bytes, stored), fk_load_text(key));
    if (table->takes_text)
        return fk_fixed_text_is(stored, table->type->key.size, fk_load_text(key));
    return fk_key_equal(table->type, stored, key);
}

FK_INLINE void fk_table_store_key(const fk_table *table, void *to, const void *key) {
    if (table->takes_text)
        fk_fixed_text_set(to, table->type->key.size, fk_load_text(key));
    else
        fk_key_store(table->type, to, key);
}

/// Locates the table that starts at `first_slot`, in a block with the sizes of `plan`.
FK_INLINE fk_table fk_table_at(const fk_type *type, const fk_header *block, const fk_header *plan,
                               // NOLINTNEXTLINE(readability-non-const-parameter): the table writes.
                               unsigned char *first_slot, size_t slot_size) {
    size_t count = plan->slot_count;
    fk_table table = {type,
                      (fk_header *)block,
                      first_slot,
                      first_slot + count * slot_size,
                      slot_size,
                      count,
                      fk_widen(plan->hash_shift),
                      false,
                      0,
                      NULL,
                      NULL,
                      0,
                      NULL};
    return table;
}

FK_INLINE uint64_t fk_table_size(const fk_header *plan, size_t slot_size) {
    return (uint64_t)plan->slot_count * (slot_size + 1) + FK_CONTROL_TAIL;
}

FK_INLINE size_t fk_table_next_window(const fk_table *table, size_t start) {
    return start + FK_WINDOW_SIZE < table->slot_count ? start + FK_WINDOW_SIZE : 0;
}

/// Where a lookup ended.
typedef struct fk_probe {
    size_t index;        ///< The key's slot or, if it is absent, the first empty one from its home.
    unsigned char *slot; ///< The same, as a pointer.
    size_t distance;     ///< From the home to the last window that was looked at.
    unsigned control;    ///< What an absent key's control byte would be there.
} fk_probe;

/// What one window says of a key.
typedef enum fk_first_probe { FK_ABSENT, FK_PRESENT, FK_FURTHER } fk_first_probe;

FK_INLINE void fk_probe_stop(fk_probe *probe, const fk_table *table, size_t start, fk_lanes lanes) {
    size_t lane = fk_first_lane(lanes);
    probe->index = start + lane;
    probe->slot = fk_table_slot(table, start) + lane * table->slot_size;
}

// `wanted` has the control byte that the key would have in each lane. For a key that may be added,
// the slots are worth fetching whatever the window says.
FK_INLINE fk_first_probe fk_table_search(const fk_table *table, const void *key, size_t start,
                                         fk_window wanted, bool may_add, fk_probe *probe) {
    if (may_add) FK_PREFETCH(fk_table_slot(table, start));
    fk_window window = fk_window_load(table->control + start);
    fk_lanes candidates = fk_window_equal(window, wanted);
    if (candidates) {
        // When hits are predicted, this runs before the control bytes have arrived.
        if (!may_add) FK_PREFETCH(fk_table_slot(table, start));
        do {
            fk_probe_stop(probe, table, start, candidates);
            if (FK_LIKELY(fk_table_matches(table, probe->slot, key))) return FK_PRESENT;
            candidates &= candidates - 1;
        } while (candidates);
    }
    fk_lanes empty = fk_window_zeros(window);
    if (FK_UNLIKELY(!empty)) return FK_FURTHER;
    fk_probe_stop(probe, table, start, empty);
    return FK_ABSENT;
}

FK_INLINE fk_first_probe fk_table_search_home(const fk_table *table, const void *key, uint64_t hash,
                                              bool may_add, fk_probe *probe) {
    const uint8_t *wanted = fk_table_near_controls(table, hash);
    size_t home = fk_table_home(table, hash);
    probe->distance = probe->control = 0;
    fk_first_probe first_probe =
        fk_table_search(table, key, home, fk_window_load(wanted), may_add, probe);
    if (first_probe == FK_ABSENT) probe->control = fk_widen(wanted[probe->index - home]);
    return first_probe;
}

/// Looks in the window at the key's home, which nearly always settles it. In a full small table,
/// an absent key's slot is one past the last.
FK_INLINE fk_first_probe fk_table_glance(const fk_table *table, const void *key, uint64_t hash,
                                         fk_probe *probe) {
    return fk_table_search_home(table, key, hash, false, probe);
}

/// The same for a key that may be added.
FK_INLINE fk_first_probe fk_table_glance_to_add(const fk_table *table, const void *key,
                                                uint64_t hash, fk_probe *probe) {
    return fk_table_search_home(table, key, hash, true, probe);
}

/// Whether `key` is there.
FK_INLINE bool fk_table_find(const fk_table *table, const void *key, uint64_t hash,
                             fk_probe *probe) {
    fk_first_probe first_probe = fk_table_glance(table, key, hash, probe);
    if (FK_LIKELY(first_probe != FK_FURTHER)) return first_probe == FK_PRESENT;
    for (size_t start = fk_table_home(table, hash); first_probe == FK_FURTHER;) {
        start = fk_table_next_window(table, start);
        probe->distance += FK_WINDOW_SIZE;
        probe->control = fk_far_control(fk_table_tag(table, hash));
        first_probe = fk_table_search(table, key, start, fk_window_repeat((uint8_t)probe->control),
                                      false, probe);
    }
    return first_probe == FK_PRESENT;
}

/// Empties a slot. Returns whether the gap may have to be closed.
FK_INLINE bool fk_table_vacate(const fk_table *table, size_t index) {
    fk_window after = fk_window_load(table->control + index);
    fk_lanes empty_or_far = fk_window_below(after, FK_CONTROL_NEAR);
    fk_lanes first = empty_or_far & (0 - empty_or_far);
    table->control[index] = FK_CONTROL_EMPTY;
    return !(first & fk_window_zeros(after));
}

FK_INLINE void fk_table_erase(const fk_table *table, size_t index) {
    if (FK_LIKELY(!fk_table_vacate(table, index))) return;
    // Passing the original, or copying it whole, would keep it out of registers.
    fk_table copy = {table->type,       table->block,      table->first_slot, table->control,
                     table->slot_size,  table->slot_count, table->shift,      false,
                     table->link_words, table->links,      table->keys,       table->key_stride,
                     table->bytes};
    fk_table_close_gap(&copy, index);
}

// Reads the next 64 control bytes one step early, so that they are ready when the loop needs them.
FK_INLINE void fk_table_look_ahead(const fk_table *table, fk_cursor *cursor) {
    size_t top = cursor->bottom ? cursor->bottom : table->slot_count;
    size_t count = fk_min_size(fk_min_size(top, cursor->left), 64);
    cursor->top_ahead = count ? top : 0;
    if (count) cursor->pending_ahead = fk_table_used_below(table->control, top, count);
    cursor->bottom = top - count;
    cursor->left -= count;
}

/// Iteration goes downward from an empty slot, so a removal moves only entries already seen.
FK_INLINE fk_cursor fk_table_begin(const fk_table *table) {
    fk_cursor cursor = fk_cursor_on(table->block);
    // A small table moves nothing, so it can start anywhere.
    const void *empty =
        fk_table_is_small(table) ? NULL : memchr(table->control, 0, table->slot_count);
    cursor.bottom = empty ? (size_t)((const uint8_t *)empty - table->control) : 0;
    cursor.left = table->block->count ? table->slot_count : 0;
    fk_table_look_ahead(table, &cursor);
    return cursor;
}

/// Moves `cursor->place` to the next slot in use.
FK_INLINE bool fk_table_next(const fk_table *table, fk_cursor *cursor) {
    while (FK_UNLIKELY(!cursor->pending)) {
        if (cursor->top_ahead == 0) return false;
        cursor->top = cursor->top_ahead;
        cursor->pending = cursor->pending_ahead;
        fk_table_look_ahead(table, cursor);
    }
    cursor->place = cursor->top - 1 - fk_lowest_bit(cursor->pending);
    cursor->pending &= cursor->pending - 1;
    return true;
}

FK_END_C

#endif
