// The text map, whose entries are the span of a key (span_core.h) and then a value.
#ifndef FK_DETAIL_TEXT_MAP_CORE_H
#define FK_DETAIL_TEXT_MAP_CORE_H

#include <firkin/detail/span_core.h>

FK_BEGIN_C

FK_DECLARE_KIND(fk_text_map)

/// The complete verb. The inline form below handles only the common case.
FK_API fk_placement fk_text_map_place_slowly(fk_container *map, fk_text key);

/// Makes room for those of `count` keys that are absent, each as often as it is given.
FK_API fk_status fk_text_map_reserve_for(fk_container *map, const void *keys, size_t count);

/// Returns the value, or NULL.
FK_INLINE void *fk_text_map_find(const fk_type *type, const fk_container *map, const void *key) {
    const fk_header *block = fk_readable(map);
    if (!FK_CORES_FOLD) return fk_find_slowly(map, key);
    fk_entries store = fk_entries_of(type, block);
    uint32_t position;
    if (!fk_index_find(&store.index, key, &position)) return NULL;
    return fk_entries_at(&store, position) + type->value.offset;
}

FK_INLINE void fk_text_map_prefetch(const fk_type *type, const fk_header *block, const void *key,
                                    fk_prefetch_stage stage) {
    fk_ordered_prefetch(type, block, key, stage);
}

/// Whether a key fits after all the others, and within the byte capacity.
FK_INLINE bool fk_text_map_fits(const fk_entries *store, size_t size) {
    const uint32_t capacity = store->index.block->byte_capacity;
    return size < capacity - store->usage->bytes_live &&
           size < 2 * capacity - store->usage->bytes_end;
}

/// Whether the key starts in a part of the block that adding it would change, as the whole block
/// does.
FK_INLINE bool fk_text_map_indexes_hold(const fk_entries *store, fk_text key) {
    return fk_is_own_bookkeeping(store, key.data, key.size) &&
           (uintptr_t)key.data - (uintptr_t)store->index.keys >=
               store->usage->end * store->index.key_stride;
}

/// Gives a new entry its key, which fits.
FK_INLINE void fk_text_map_write_key(const fk_entries *store, unsigned char *entry, fk_text key) {
    fk_span span = {store->usage->bytes_end, (uint32_t)key.size};
    store->usage->bytes_end += span.size + 1;
    store->usage->bytes_live += span.size + 1;
    fk_write_ended((unsigned char *)store->index.bytes + span.offset, key.data, key.size);
    memcpy(entry, &span, sizeof span);
}

FK_INLINE fk_placement fk_text_map_place(const fk_type *type, fk_container *map, const void *key) {
    fk_entries store = fk_entries_of(type, fk_writable(map));
    fk_text text = fk_load_text(key);
    if (!FK_CORES_FOLD) return fk_text_map_place_slowly(map, text);
    fk_probe probe;
    const fk_first_probe first_probe =
        fk_table_glance_to_add(&store.index, key, fk_table_hash(&store.index, key), &probe);
    if (first_probe == FK_PRESENT) return fk_ordered_occupy(&store, &probe, true, key);
    if (FK_UNLIKELY(first_probe == FK_FURTHER || !fk_entries_have_room(&store) ||
                    !fk_text_map_fits(&store, text.size) || fk_text_map_indexes_hold(&store, text)))
        return fk_text_map_place_slowly(map, text);
    fk_placement placed = fk_ordered_occupy(&store, &probe, false, key);
    fk_text_map_write_key(&store, placed.entry, text);
    return placed;
}

FK_INLINE void fk_text_map_erase(const fk_entries *store, size_t position) {
    fk_text key = fk_span_text(store->index.bytes, fk_entries_at(store, position));
    store->usage->bytes_live -= (uint32_t)key.size + 1;
    fk_ordered_erase(store, position);
}

FK_INLINE bool fk_text_map_remove(const fk_type *type, fk_container *map, const void *key) {
    fk_entries store = fk_entries_of(type, fk_writable(map));
    uint32_t position;
    if (!fk_index_find(&store.index, key, &position)) return false;
    fk_text_map_erase(&store, position);
    return true;
}

FK_INLINE fk_text fk_text_map_key_at(const fk_type *type, const fk_cursor *cursor) {
    return fk_span_text(fk_entries_of(type, cursor->block).index.bytes, cursor->entry);
}

FK_INLINE fk_cursor fk_text_map_begin(const fk_type *type, const fk_header *block) {
    return fk_entries_begin(type, block);
}

FK_INLINE bool fk_text_map_next(const fk_type *type, fk_cursor *cursor) {
    return fk_entries_next(type, cursor);
}

FK_INLINE bool fk_text_map_resume(const fk_type *type, fk_cursor *cursor, fk_loop_change change) {
    return fk_entries_resume(type, cursor, change);
}

FK_INLINE void fk_text_map_remove_at(const fk_type *type, fk_cursor *cursor) {
    fk_entries store = fk_entries_of(type, cursor->block);
    fk_text_map_erase(&store, cursor->place);
}

FK_END_C

#endif
