// The map and the set. The body of the block is one table (table.h) whose slots are the entries.
#ifndef FK_DETAIL_MAP_CORE_H
#define FK_DETAIL_MAP_CORE_H

#include <firkin/detail/lookup.h>
#include <firkin/detail/placement.h>

FK_BEGIN_C

FK_DECLARE_KIND(fk_map)
FK_DECLARE_KIND(fk_set)

/// The complete verbs. The inline forms below handle only the common case.
FK_API FK_PURE void *fk_map_find_slowly(const fk_container *map, const void *key);
FK_API fk_placement fk_map_place_slowly(fk_container *map, const void *key, uint64_t hash);
FK_API bool fk_map_remove_slowly(fk_container *map, const void *key);

FK_API void fk_map_close_gap(const fk_type *type, fk_header *block, size_t gap);

/// Makes room for those of `count` keys that are absent.
FK_API fk_status fk_map_reserve_for(fk_container *map, const void *keys, size_t count);

FK_INLINE fk_table fk_map_table(const fk_type *type, const fk_header *block) {
    return fk_table_at(type, block, block, fk_body(type, block), type->entry_size);
}

/// Returns the value, or NULL.
FK_INLINE void *fk_map_find(const fk_type *type, const fk_container *map, const void *key) {
    (void)fk_readable(map);
    if (!FK_CORES_FOLD) return fk_map_find_slowly(map, key);
    const fk_header *block = fk_lookup_block(type, map);
    fk_table table = fk_map_table(type, block);
    return fk_lookup(map, &table, key, fk_map_find_slowly);
}

FK_INLINE void fk_map_prefetch(const fk_type *type, const fk_header *block, const void *key,
                               fk_prefetch_stage stage) {
    const fk_table table = fk_map_table(type, block);
    fk_table_prefetch(&table, key, stage);
}

/// The entry where a lookup ended, which is made if the key was absent. There is room for it.
FK_INLINE fk_placement fk_map_occupy(const fk_table *table, const fk_probe *probe, bool is_there,
                                     const void *key) {
    fk_placement placed = {probe->slot, is_there ? FK_EXISTS : FK_OK};
    FK_ASSUME(placed.entry != NULL);
    if (is_there) return placed;
    table->block->count++;
    table->control[probe->index] = (uint8_t)probe->control;
    fk_table_store_key(table, probe->slot, key);
    return placed;
}

FK_INLINE fk_placement fk_map_place(const fk_type *type, fk_container *map, const void *key) {
    (void)fk_writable(map);
    if (!FK_CORES_FOLD) return fk_map_place_slowly(map, key, FK_NO_HASH);
    const fk_header *block = fk_lookup_block(type, map);
    fk_table table = fk_map_table(type, block);
    fk_probe probe;
    uint64_t hash = fk_table_hash(&table, key), spare;
    fk_first_probe first_probe = fk_table_glance_to_add(&table, key, hash, &probe);
    if (first_probe == FK_PRESENT) return fk_map_occupy(&table, &probe, true, key);
    if (FK_LIKELY(first_probe == FK_ABSENT && block->count != block->capacity))
        return fk_map_occupy(&table, &probe, false, key);
    return fk_map_place_slowly(map, fk_key_set_aside(type, key, &spare),
                               fk_hash_to_reuse(type, hash));
}

FK_INLINE void fk_map_erase(const fk_table *table, size_t index) {
    table->block->count--;
    if (FK_UNLIKELY(fk_table_vacate(table, index)))
        fk_map_close_gap(table->type, table->block, index);
}

FK_INLINE bool fk_map_remove(const fk_type *type, fk_container *map, const void *key) {
    (void)fk_writable(map);
    if (!FK_CORES_FOLD) return fk_map_remove_slowly(map, key);
    const fk_header *block = fk_lookup_block(type, map);
    fk_table table = fk_map_table(type, block);
    fk_probe probe;
    uint64_t spare;
    fk_first_probe first_probe = fk_table_glance(&table, key, fk_table_hash(&table, key), &probe);
    if (first_probe == FK_FURTHER)
        return fk_map_remove_slowly(map, fk_key_set_aside(type, key, &spare));
    if (first_probe == FK_PRESENT) fk_map_erase(&table, probe.index);
    return first_probe == FK_PRESENT;
}

FK_INLINE void *fk_map_find_text(const fk_type *type, const fk_header *block, fk_text text) {
    fk_table table = fk_map_table(type, block);
    return fk_lookup_text(&table, text);
}

FK_INLINE fk_placement fk_map_place_text(const fk_type *type, fk_container *map, fk_text text) {
    const fk_header *block = fk_writable(map);
    fk_table table = fk_map_table(type, block);
    table.takes_text = true;
    fk_probe probe;
    const uint64_t hash = fk_table_hash(&table, &text);
    const fk_first_probe first_probe = fk_table_glance_to_add(&table, &text, hash, &probe);
    if (first_probe == FK_PRESENT) return fk_map_occupy(&table, &probe, true, &text);
    if (FK_LIKELY(first_probe == FK_ABSENT && block->count != block->capacity &&
                  fk_fixed_text_fits(type->key.size, text)))
        return fk_map_occupy(&table, &probe, false, &text);
    return fk_place_text_slowly(type, map, text, hash, fk_map_place_slowly);
}

FK_INLINE bool fk_map_remove_text(const fk_type *type, fk_header *block, fk_text text) {
    fk_table table = fk_map_table(type, block);
    fk_probe probe;
    if (!fk_table_find_text(&table, text, &probe)) return false;
    fk_map_erase(&table, probe.index);
    return true;
}

FK_INLINE fk_cursor fk_map_begin(const fk_type *type, const fk_header *block) {
    fk_table table = fk_map_table(type, block);
    return fk_table_begin(&table);
}

FK_INLINE bool fk_map_next(const fk_type *type, fk_cursor *cursor) {
    fk_table table = fk_map_table(type, cursor->block);
    if (!fk_table_next(&table, cursor)) return false;
    cursor->entry = fk_table_slot(&table, cursor->place);
    return true;
}

FK_INLINE uint64_t fk_table_still_used(const fk_table *table, size_t top, uint64_t pending) {
    return top && pending ? pending & fk_table_used_below(table->control, top, fk_min_size(top, 64))
                          : 0;
}

FK_INLINE bool fk_map_resume(const fk_type *type, fk_cursor *cursor, fk_loop_change change) {
    if (change.is_resized) fk_cursor_end(cursor);
    const fk_table table = fk_map_table(type, cursor->block);
    cursor->pending = fk_table_still_used(&table, cursor->top, cursor->pending);
    cursor->pending_ahead = fk_table_still_used(&table, cursor->top_ahead, cursor->pending_ahead);
    if (!change.removed) return true;
    // An entry that was visited before may have shifted into the current one's slot.
    const bool is_current =
        cursor->entry && (table.control[cursor->place] == FK_CONTROL_EMPTY ||
                          fk_key_identity(cursor->entry, type->key.size) != cursor->identity);
    cursor->entry = NULL;
    return is_current && change.removed == 1;
}

FK_INLINE void fk_map_remove_at(const fk_type *type, fk_cursor *cursor) {
    fk_table table = fk_map_table(type, cursor->block);
    fk_map_erase(&table, cursor->place);
}

FK_END_C

#endif
