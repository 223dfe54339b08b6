// The multimap: an entry store (entries.h) whose key index has groups (group.h).
#ifndef FK_DETAIL_MULTIMAP_CORE_H
#define FK_DETAIL_MULTIMAP_CORE_H

#include <firkin/detail/group.h>
#include <firkin/detail/lookup.h>
#include <firkin/detail/placement.h>

FK_BEGIN_C

FK_DECLARE_KIND(fk_multimap)

/// The complete verb. The inline form below handles only the common case.
FK_API fk_placement fk_multimap_place_slowly(fk_container *map, const void *key, uint64_t hash);

/// Makes an entry after those of the key, where a lookup of it ended. There is room for it.
FK_INLINE fk_placement fk_multimap_occupy(const fk_entries *store, const fk_probe *probe,
                                          bool is_there, const void *key) {
    uint32_t position = fk_entries_append(store);
    fk_group_add(&store->index, probe, is_there, position);
    fk_placement placed = {fk_entries_at(store, position), FK_OK};
    fk_key_store(store->index.type, placed.entry, key);
    return placed;
}

FK_INLINE fk_placement fk_multimap_place(const fk_type *type, fk_container *map, const void *key) {
    (void)fk_writable(map);
    if (!FK_CORES_FOLD) return fk_multimap_place_slowly(map, key, FK_NO_HASH);
    fk_entries store = fk_entries_of(type, fk_readable(map));
    fk_probe probe;
    uint64_t hash = fk_table_hash(&store.index, key), spare;
    fk_first_probe first_probe = fk_table_glance_to_add(&store.index, key, hash, &probe);
    if (FK_LIKELY(first_probe != FK_FURTHER && fk_entries_have_room(&store)))
        return fk_multimap_occupy(&store, &probe, first_probe == FK_PRESENT, key);
    return fk_multimap_place_slowly(map, fk_key_set_aside(type, key, &spare),
                                    fk_hash_to_reuse(type, hash));
}

FK_INLINE fk_status fk_multimap_add(const fk_type *type, fk_container *map, const void *key,
                                    const void *value) {
    return fk_placed_add(type, fk_multimap_place(type, map, key), value);
}

FK_INLINE void fk_multimap_prefetch(const fk_type *type, const fk_header *block, const void *key,
                                    fk_prefetch_stage stage) {
    fk_entries store = fk_entries_of(type, block);
    fk_table_prefetch(&store.index, key, stage);
}

FK_INLINE size_t fk_multimap_count_key(const fk_type *type, const fk_header *block,
                                       const void *key) {
    fk_entries store = fk_entries_of(type, block);
    return fk_group_count(&store.index, key);
}

FK_INLINE size_t fk_multimap_remove(const fk_type *type, fk_container *map, const void *key) {
    fk_entries store = fk_entries_of(type, fk_writable(map));
    uint32_t anchor;
    if (!fk_index_find(&store.index, key, &anchor)) return 0;
    fk_table_erase(&store.index, fk_group_at(&store.index, anchor)->slot);
    size_t removed = 0;
    uint32_t position = anchor;
    do {
        position = fk_group_at(&store.index, position)->next;
        fk_entries_vacate(&store, position);
        removed++;
    } while (position != anchor);
    return removed;
}

FK_INLINE fk_cursor fk_multimap_find(const fk_type *type, const fk_header *block, const void *key) {
    fk_entries store = fk_entries_of(type, block);
    fk_cursor cursor = fk_cursor_on((fk_header *)block);
    fk_cursor_follow(&cursor, fk_group_find(&store.index, key));
    return cursor;
}

FK_INLINE fk_cursor fk_multimap_begin(const fk_type *type, const fk_header *block) {
    return fk_entries_begin(type, block);
}

// Keys come in the order of their anchors. A removal hands the anchor down, so none comes twice.
// Anchors lie at random, so they are found 64 at a time, with no branch to mispredict. Here bit i
// of `pending` is position `top + i`.
FK_INLINE bool fk_multimap_next_key(const fk_table *index, fk_cursor *cursor) {
    while (!cursor->pending) {
        if (cursor->bottom == cursor->left) return false;
        cursor->top = cursor->bottom;
        cursor->bottom = fk_min_size(cursor->left, cursor->top + 64);
        for (size_t at = cursor->bottom; at-- > cursor->top;)
            cursor->pending = 2 * cursor->pending + (fk_group_at(index, at)->slot < FK_LINK_MEMBER);
    }
    uint32_t anchor = (uint32_t)cursor->top + fk_lowest_bit(cursor->pending);
    cursor->pending &= cursor->pending - 1;
    fk_stretch group = {fk_group_at(index, anchor)->next, anchor};
    fk_cursor_follow(cursor, group);
    return true;
}

FK_INLINE bool fk_multimap_next(const fk_type *type, fk_cursor *cursor) {
    fk_entries store = fk_entries_of(type, cursor->block);
    if (cursor->upcoming == FK_NO_INDEX && !fk_multimap_next_key(&store.index, cursor))
        return false;
    uint32_t position = cursor->upcoming;
    cursor->upcoming =
        position == cursor->limit ? FK_NO_INDEX : fk_group_at(&store.index, position)->next;
    cursor->ordinal++;
    fk_entries_show(&store, cursor, position);
    return true;
}

FK_INLINE bool fk_multimap_resume(const fk_type *type, fk_cursor *cursor, fk_loop_change change) {
    return fk_entries_resume(type, cursor, change);
}

FK_INLINE void fk_multimap_remove_at(const fk_type *type, fk_cursor *cursor) {
    fk_entries store = fk_entries_of(type, cursor->block);
    fk_group_remove(&store.index, (uint32_t)cursor->place);
    fk_entries_vacate(&store, cursor->place);
}

/// Whether two values are equal as keys of that kind would be.
FK_INLINE bool fk_multimap_values_equal(const fk_type *type, const void *a, const void *b) {
    const fk_field *value = &type->value;
    if (value->kind == FK_DATA_UNSIGNED || value->kind == FK_DATA_SIGNED)
        return fk_load(a, value->size) == fk_load(b, value->size);
    return fk_field_compare(value, a, b) == 0;
}

FK_END_C

#endif
