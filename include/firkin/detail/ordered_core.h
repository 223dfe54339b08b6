// The ordered map and set: an entry store (entries.h) that has each key once. The column map, the
// interner and the any map build on it.
#ifndef FK_DETAIL_ORDERED_CORE_H
#define FK_DETAIL_ORDERED_CORE_H

#include <firkin/detail/array_core.h>
#include <firkin/detail/entries.h>
#include <firkin/detail/lookup.h>
#include <firkin/detail/placement.h>

FK_BEGIN_C

FK_DECLARE_KIND(fk_ordered_map)
FK_DECLARE_KIND(fk_ordered_set)

/// The complete verb. The inline form below handles only the common case.
FK_API fk_placement fk_ordered_place_slowly(fk_container *map, const void *key, uint64_t hash);

/// Makes room for those of `count` keys that are absent.
FK_API fk_status fk_ordered_reserve_for(fk_container *map, const void *keys, size_t count);

/// Sorts the entries. With no `compare`, by their keys, as fk_field_compare() does.
FK_API void fk_ordered_sort(fk_container *map, fk_comparison compare, const void *context);

/// Returns the value, or NULL.
FK_INLINE void *fk_ordered_find(const fk_type *type, const fk_container *map, const void *key) {
    (void)fk_readable(map);
    if (!FK_CORES_FOLD) return fk_find_slowly(map, key);
    const fk_header *block = fk_lookup_block(type, map);
    fk_entries store = fk_entries_of(type, block);
    return fk_lookup(map, &store.index, key, fk_find_slowly);
}

FK_INLINE void fk_ordered_prefetch(const fk_type *type, const fk_header *block, const void *key,
                                   fk_prefetch_stage stage) {
    fk_entries store = fk_entries_of(type, block);
    fk_table_prefetch(&store.index, key, stage);
}

/// The entry where a lookup ended, which is made if the key was absent. There is room for it.
/// A key of FK_KEYING_SPAN is left for the caller to store.
FK_INLINE fk_placement fk_ordered_occupy(const fk_entries *store, const fk_probe *probe,
                                         bool is_there, const void *key) {
    const fk_type *type = store->index.type;
    uint32_t position = is_there ? fk_index_entry(probe->slot) : fk_entries_append(store);
    fk_placement placed = {fk_entries_at(store, position), is_there ? FK_EXISTS : FK_OK};
    if (is_there) return placed;
    fk_index_add(&store->index, probe, position);
    if (type->keying != FK_KEYING_SPAN) fk_table_store_key(&store->index, placed.entry, key);
    return placed;
}

FK_INLINE fk_placement fk_ordered_place(const fk_type *type, fk_container *map, const void *key) {
    (void)fk_writable(map);
    if (!FK_CORES_FOLD) return fk_ordered_place_slowly(map, key, FK_NO_HASH);
    fk_entries store = fk_entries_of(type, fk_readable(map));
    fk_probe probe;
    uint64_t hash = fk_table_hash(&store.index, key), spare;
    fk_first_probe first_probe = fk_table_glance_to_add(&store.index, key, hash, &probe);
    if (first_probe == FK_PRESENT) return fk_ordered_occupy(&store, &probe, true, key);
    if (FK_LIKELY(first_probe == FK_ABSENT && fk_entries_have_room(&store)))
        return fk_ordered_occupy(&store, &probe, false, key);
    return fk_ordered_place_slowly(map, fk_key_set_aside(type, key, &spare),
                                   fk_hash_to_reuse(type, hash));
}

FK_INLINE void fk_ordered_erase(const fk_entries *store, size_t position) {
    fk_table_erase(&store->index, *fk_index_link(&store->index, position));
    fk_entries_vacate(store, position);
}

FK_INLINE void fk_ordered_erase_found(const fk_entries *store, const fk_probe *probe) {
    const uint32_t position = fk_index_entry(probe->slot);
    fk_table_erase(&store->index, probe->index);
    fk_entries_vacate(store, position);
}

FK_INLINE bool fk_ordered_remove(const fk_type *type, fk_container *map, const void *key) {
    fk_entries store = fk_entries_of(type, fk_writable(map));
    fk_probe probe;
    if (!fk_table_find(&store.index, key, fk_table_hash(&store.index, key), &probe)) return false;
    fk_ordered_erase_found(&store, &probe);
    return true;
}

FK_INLINE void *fk_ordered_find_text(const fk_type *type, const fk_header *block, fk_text text) {
    fk_entries store = fk_entries_of(type, block);
    return fk_lookup_text(&store.index, text);
}

FK_INLINE fk_placement fk_ordered_place_text(const fk_type *type, fk_container *map, fk_text text) {
    fk_entries store = fk_entries_of(type, fk_writable(map));
    fk_probe probe;
    const bool is_there = fk_table_find_text(&store.index, text, &probe);
    if (is_there || FK_LIKELY(probe.distance == 0 && fk_entries_have_room(&store) &&
                              fk_fixed_text_fits(type->key.size, text)))
        return fk_ordered_occupy(&store, &probe, is_there, &text);
    return fk_place_text_slowly(type, map, text, FK_NO_HASH, fk_ordered_place_slowly);
}

FK_INLINE bool fk_ordered_remove_text(const fk_type *type, fk_header *block, fk_text text) {
    fk_entries store = fk_entries_of(type, block);
    fk_probe probe;
    if (!fk_table_find_text(&store.index, text, &probe)) return false;
    fk_ordered_erase_found(&store, &probe);
    return true;
}

/// Returns the entry at its new place, or NULL if the key is not there.
FK_INLINE unsigned char *fk_ordered_move_to_tail(const fk_type *type, fk_container *map,
                                                 const void *key) {
    fk_header *block = fk_writable(map);
    fk_entries store = fk_entries_of(type, block);
    fk_probe probe;
    if (!fk_table_find(&store.index, key, fk_table_hash(&store.index, key), &probe)) return NULL;
    fk_note_reorder(map);
    if (FK_UNLIKELY(store.usage->end == store.layout.room)) fk_entries_compact(type, block);
    uint32_t from = fk_index_entry(probe.slot);
    if (from + 1 == store.usage->end) return fk_entries_at(&store, from);
    uint32_t to = fk_entries_append(&store);
    memcpy(fk_entries_at(&store, to), fk_entries_at(&store, from), type->entry_size);
    fk_index_bind(&store.index, probe.index, to);
    fk_entries_vacate(&store, from);
    return fk_entries_at(&store, to);
}

/// The first or the last entry, or NULL.
FK_INLINE unsigned char *fk_ordered_end(const fk_type *type, const fk_header *block, bool last) {
    fk_entries store = fk_entries_of(type, block);
    if (block->count == 0) return NULL;
    return fk_entries_at(&store, last ? store.usage->end - 1 : store.usage->first);
}

FK_INLINE fk_cursor fk_ordered_begin(const fk_type *type, const fk_header *block) {
    return fk_entries_begin(type, block);
}

FK_INLINE bool fk_ordered_next(const fk_type *type, fk_cursor *cursor) {
    return fk_entries_next(type, cursor);
}

FK_INLINE bool fk_ordered_resume(const fk_type *type, fk_cursor *cursor, fk_loop_change change) {
    return fk_entries_resume(type, cursor, change);
}

FK_INLINE void fk_ordered_remove_at(const fk_type *type, fk_cursor *cursor) {
    fk_entries store = fk_entries_of(type, cursor->block);
    fk_ordered_erase(&store, cursor->place);
}

FK_END_C

#endif
