// The perfect map. A key's hash picks a bucket, and with the bucket's pilot it picks a slot that no
// other key has, as in PTHash and PtrHash. Its count is its capacity.
//
//   size                 meaning
//   count * entry size   the entries: those in their slots, then the spilled ones by their hash
//   spares * 4           for each slot past those entries, the entry that it stands for
//   buckets              the pilots
//
// No pilot can part keys with the same hash, which a weak FK_HASH gives. All but one are spilled.
#ifndef FK_DETAIL_PERFECT_CORE_H
#define FK_DETAIL_PERFECT_CORE_H

#include <firkin/detail/array_core.h>
#include <firkin/detail/lookup.h>

FK_BEGIN_C

FK_DECLARE_KIND(fk_perfect_map)

/// Offsets from the start of the block, and sizes.
typedef struct fk_perfect_layout {
    uint32_t placed, spares, buckets;
    uint64_t stand_ins, pilots;
} fk_perfect_layout;

/// Returns the value, or NULL.
FK_API void *fk_perfect_map_find_spilled(const fk_type *type, const fk_header *block,
                                         const void *key);

FK_INLINE fk_perfect_layout fk_perfect_lay_out(const fk_type *type, const fk_header *plan) {
    uint32_t count = plan->capacity;
    fk_perfect_layout at;
    at.placed = count - plan->spilled;
    at.spares = count / 64 + 2;             // Half a bit per key.
    at.buckets = count / 4 + count / 8 + 2; // Three bits per key.
    at.stand_ins = fk_align_up(fk_body_offset(type) + (uint64_t)count * type->entry_size, 4);
    at.pilots = at.stand_ins + (uint64_t)at.spares * sizeof(uint32_t);
    return at;
}

/// A table's hash spreads patterned words so evenly that no small buckets would be left to fill the
/// last slots with. This one is not linear.
FK_INLINE uint64_t fk_perfect_hash(const fk_type *type, const void *key, uint64_t seed) {
    if (!fk_key_is_a_word(type) && type->keying != FK_KEYING_CUSTOM)
        return fk_key_hash(type, key, seed);
    uint64_t word = fk_key_hash(type, key, 1);
    return fk_folded_multiply(word ^ seed, word ^ FK_ROOT_59);
}

FK_INLINE uint32_t fk_perfect_bucket(const fk_perfect_layout *at, uint64_t hash) {
    return (uint32_t)((hash & UINT32_MAX) * at->buckets >> 32);
}

FK_INLINE uint32_t fk_perfect_slot(const fk_perfect_layout *at, uint64_t hash, uint8_t pilot) {
    uint64_t mixed = hash * (FK_ROOT_43 + 2 * (uint64_t)pilot);
    return (uint32_t)((mixed >> 32) * (at->placed + at->spares) >> 32);
}

FK_INLINE const uint8_t *fk_perfect_pilot(const fk_perfect_layout *at, const fk_header *block,
                                          uint64_t hash) {
    return (const uint8_t *)block + (size_t)at->pilots + fk_perfect_bucket(at, hash);
}

/// Sets the one entry that a key of that hash can be, unless it is spilled. False in an empty map.
FK_INLINE bool fk_perfect_entry(const fk_perfect_layout *at, const fk_header *block, uint64_t hash,
                                uint32_t *entry) {
    *entry = fk_perfect_slot(at, hash, *fk_perfect_pilot(at, block, hash));
    if (FK_LIKELY(*entry < at->placed)) return true;
    *entry = fk_words_at(block, at->stand_ins)[*entry - at->placed];
    return *entry < at->placed;
}

/// Returns the value of `entry`, or of a spilled one, that has the key. NULL if there is none.
FK_INLINE void *fk_perfect_match(const fk_type *type, const fk_header *block, uint32_t entry,
                                 const void *key) {
    unsigned char *stored = fk_array_element(type, block, entry);
    unsigned char *value = stored + type->value.offset;
    FK_ASSUME(value != NULL);
    if (fk_key_equal(type, stored, key)) return value;
    if (type->keying != FK_KEYING_CUSTOM || block->spilled == 0) return NULL;
    return fk_perfect_map_find_spilled(type, block, key);
}

FK_INLINE void *fk_perfect_map_find(const fk_type *type, const fk_container *map, const void *key) {
    (void)fk_readable(map);
    if (!FK_CORES_FOLD) return fk_find_slowly(map, key);
    const fk_header *block = fk_lookup_block(type, map);
    const fk_perfect_layout at = fk_perfect_lay_out(type, block);
    uint32_t entry;
    if (FK_LIKELY(fk_perfect_entry(&at, block, fk_perfect_hash(type, key, block->seed), &entry)))
        return fk_perfect_match(type, block, entry, key);
    // A view's placeholder is empty, so a miss elsewhere need not look for one.
    uint64_t spare;
    return fk_find_slowly(map, fk_key_set_aside(type, key, &spare));
}

FK_INLINE void *fk_perfect_map_find_text(const fk_type *type, const fk_header *block,
                                         fk_text text) {
    const fk_perfect_layout at = fk_perfect_lay_out(type, block);
    uint32_t entry;
    if (!fk_perfect_entry(&at, block, fk_hash_text(text, block->seed), &entry)) return NULL;
    unsigned char *stored = fk_array_element(type, block, entry);
    return fk_fixed_text_is(stored, type->key.size, text) ? stored + type->value.offset : NULL;
}

FK_INLINE void fk_perfect_map_prefetch(const fk_type *type, const fk_header *block, const void *key,
                                       fk_prefetch_stage stage) {
    const fk_perfect_layout at = fk_perfect_lay_out(type, block);
    const uint64_t hash = fk_perfect_hash(type, key, block->seed);
    uint32_t entry;
    if (stage != FK_PREFETCH_ENTRY)
        fk_prefetch(fk_perfect_pilot(&at, block, hash));
    else if (fk_perfect_entry(&at, block, hash, &entry))
        fk_prefetch_entry(type, fk_array_element(type, block, entry));
}

FK_INLINE fk_cursor fk_perfect_map_begin(const fk_type *type, const fk_header *block) {
    return fk_array_begin(type, block);
}

FK_INLINE bool fk_perfect_map_next(const fk_type *type, fk_cursor *cursor) {
    return fk_array_next(type, cursor);
}

FK_INLINE bool fk_perfect_map_resume(const fk_type *type, fk_cursor *cursor,
                                     fk_loop_change change) {
    return fk_array_resume(type, cursor, change);
}

FK_END_C

#endif
