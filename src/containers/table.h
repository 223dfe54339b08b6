// The rare paths of the probing core, whose layout is in <firkin/detail/table.h>.
#ifndef FK_CONTAINERS_TABLE_H
#define FK_CONTAINERS_TABLE_H

#include <firkin/detail/lookup.h>

/// Sets the capacity and the numbers of homes and slots.
void fk_table_plan(fk_header *header, uint32_t capacity);

/// False past 3 * 2^29 entries, whose slots a header could not count.
static inline bool fk_table_is_possible(const fk_header *plan) {
    return plan->slot_count != 0;
}

/// What a full table of `capacity` grows to.
size_t fk_table_next_capacity(size_t capacity);

/// Grows a container whose table is full.
fk_status fk_table_grow(fk_container *container);

void fk_table_clear(const fk_table *table);

/// Whether the control bytes are consistent, with `count` slots in use.
bool fk_table_is_sound(const fk_table *table, size_t count);

/// Grows `container` unless those of `count` keys that are absent from its table fit. It may zero
/// the stale contents of empty slots.
fk_status fk_table_reserve_for(fk_container *container, const fk_table *table,
                               const unsigned char *keys, size_t count);

/// Moves every entry, in place, from the layout that `old` describes to that of `table`.
void fk_table_resize(const fk_table *table, const fk_table *old);

/// Rehashes in place under a new seed.
void fk_table_reseed(const fk_table *table, uint64_t salt);

// The commonest keys, in each file so that a loop or a lookup can be folded against them.
static const FK_UNUSED fk_type fk_keys_32 = {.keying = FK_KEYING_BYTES, .key.size = 4};
static const FK_UNUSED fk_type fk_keys_64 = {.keying = FK_KEYING_BYTES, .key.size = 8};

static inline bool fk_table_has_keys(const fk_table *table, const fk_type *keys) {
    return table->type->keying == keys->keying && table->type->key.size == keys->key.size;
}

/// Whether the keys are one of those two. Any others have `key_ops`.
FK_INLINE bool fk_has_common_keys(const fk_type *type) {
    return type->keying == FK_KEYING_BYTES && (type->key.size == 4 || type->key.size == 8);
}

FK_INLINE bool fk_table_find_as(fk_table table, const fk_type *keys, const void *key,
                                uint64_t *hash, fk_probe *probe) {
    table.type = keys;
    if (*hash == FK_NO_HASH) *hash = fk_table_hash(&table, key);
    return fk_table_find(&table, key, *hash, probe);
}

/// What works for any key. One copy serves all, since the code is long.
typedef struct fk_key_ops {
    uint64_t (*hash)(const fk_type *type, const void *key, uint64_t seed);
    bool (*find)(const fk_table *table, const void *key, uint64_t hash, fk_probe *probe);
    void (*store)(const fk_type *type, void *to, const void *key);
    size_t (*settle)(const fk_table *table, const fk_table *old); ///< See rehash.h.
} fk_key_ops;

/// fk_table_find() for a type that is no constant, as in every lookup through a view. It sets
/// `*hash` if that is FK_NO_HASH.
FK_INLINE bool fk_table_find_erased(const fk_table *table, const void *key, uint64_t *hash,
                                    fk_probe *probe) {
    if (!FK_CORES_FOLD) return fk_table_find_as(*table, table->type, key, hash, probe);
    if (fk_table_has_keys(table, &fk_keys_32))
        return fk_table_find_as(*table, &fk_keys_32, key, hash, probe);
    if (fk_table_has_keys(table, &fk_keys_64))
        return fk_table_find_as(*table, &fk_keys_64, key, hash, probe);
    // Copies, so that the caller's own can stay in registers.
    const fk_table copy = *table;
    fk_probe found;
    if (*hash == FK_NO_HASH) *hash = copy.type->key_ops()->hash(copy.type, key, copy.block->seed);
    const bool is_there = copy.type->key_ops()->find(&copy, key, *hash, &found);
    *probe = found;
    return is_there;
}

/// A stored key as a caller would give it. A span becomes `*text`.
FK_INLINE const void *fk_table_as_given(const fk_table *table, const void *stored, fk_text *text) {
    if (!fk_table_has_spans(table)) return stored;
    *text = fk_span_text(table->bytes, stored);
    return text;
}

FK_INLINE uint64_t fk_table_hash_stored(const fk_table *table, const unsigned char *stored) {
    const uint64_t seed = table->block->seed;
    if (fk_table_has_keys(table, &fk_keys_32)) return fk_key_hash(&fk_keys_32, stored, seed);
    if (fk_table_has_keys(table, &fk_keys_64)) return fk_key_hash(&fk_keys_64, stored, seed);
    fk_text text = {NULL, 0};
    return table->type->key_ops()->hash(table->type, fk_table_as_given(table, stored, &text), seed);
}

/// Bit i is set if `control[i]` is in use, for i below `count`, which is 1 to 64. The other bits
/// mean nothing.
FK_INLINE uint64_t fk_table_used_from(const uint8_t *control, size_t count) {
    if (FK_LIKELY(count == 64)) return ~fk_bytes_below(control, FK_CONTROL_UNSETTLED);
    uint64_t empty = 0;
    for (size_t i = 0; i < count; i += FK_WINDOW_SIZE)
        empty |= fk_lanes_packed(fk_window_zeros(fk_window_load(control + i))) << i;
    return ~empty;
}

/// The first slot from `start` on whose control byte is below `limit`.
FK_INLINE size_t fk_table_first_below(const fk_table *table, size_t start, unsigned limit) {
    for (;;) {
        fk_lanes lanes = fk_window_below(fk_window_load(table->control + start), limit);
        if (lanes && start + fk_first_lane(lanes) < table->slot_count)
            return start + fk_first_lane(lanes);
        start = fk_table_next_window(table, start);
    }
}

static inline size_t fk_table_slot_after(const fk_table *table, size_t index) {
    return index + 1 < table->slot_count ? index + 1 : 0;
}

/// How far past the home of `hash` the slot `index` lies.
static inline size_t fk_table_distance(const fk_table *table, uint64_t hash, size_t index) {
    size_t home = fk_table_home(table, hash);
    return index >= home ? index - home : index + table->slot_count - home;
}

static inline uint8_t fk_table_tail_byte(const fk_table *table) {
    return fk_table_is_small(table) ? FK_CONTROL_EMPTY : FK_CONTROL_END;
}

static inline void fk_table_write_tail(const fk_table *table) {
    memset(table->control + table->slot_count, fk_table_tail_byte(table), FK_CONTROL_TAIL);
}

FK_INLINE uint8_t fk_control_at_distance(const fk_table *table, uint64_t hash, size_t distance) {
    size_t tag = fk_table_tag(table, hash);
    return distance < FK_WINDOW_SIZE ? fk_near_controls[tag][distance] : fk_far_control(tag);
}

#endif
