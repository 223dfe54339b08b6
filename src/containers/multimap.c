// The erased interface of the multimap.
#include "containers/entries.h"

#include <firkin/detail/multimap_core.h>

fk_placement fk_multimap_place_slowly(fk_container *map, const void *key, uint64_t hash) {
    fk_entries store;
    fk_probe probe;
    fk_status status = fk_entries_seek(map, key, hash, &store, &probe);
    if (status != FK_OK && status != FK_EXISTS) return (fk_placement){NULL, status};
    return fk_multimap_occupy(&store, &probe, status == FK_EXISTS, key);
}

bool fk_multimap_lost_group(const fk_type *type, const fk_header *block, size_t position,
                            uint32_t removed) {
    const fk_entries store = fk_entries_of(type, block);
    size_t at = position;
    do {
        if (removed-- == 0 || !fk_entries_is_hole(&store, at)) return false;
        at = fk_group_at(&store.index, at)->next;
    } while (at != position && at < store.layout.room);
    return at == position && removed == 0;
}

static bool next(const fk_type *type, fk_cursor *cursor) {
    return fk_multimap_next(type, cursor);
}

static bool find(const fk_type *type, const void *key, fk_cursor *cursor) {
    *cursor = fk_multimap_find(type, cursor->block, key);
    return next(type, cursor);
}

static fk_status put(fk_container *map, const void *key, const void *value) {
    return fk_placed_add(map->type, fk_multimap_place_slowly(map, key, FK_NO_HASH), value);
}

static fk_status remove_key(fk_container *map, const void *key) {
    return fk_removal(fk_multimap_remove(map->type, map, key) != 0);
}

static fk_status find_nth(const fk_container *map, const void *key, size_t ordinal,
                          fk_cursor *cursor) {
    if (!fk_container_is_writable(map) || map->type->kind != FK_KIND_MULTIMAP) return FK_INVALID;
    fk_header *block = fk_block_of(map);
    fk_entries store = fk_entries_of(map->type, block);
    uint32_t at;
    if (!fk_index_find(&store.index, key, &at)) return FK_NOT_FOUND;
    size_t count = fk_min_size(fk_group_at(&store.index, at)->count, block->count);
    if (ordinal >= count) return FK_NOT_FOUND;
    bool goes_forward = ordinal < count / 2;
    for (size_t steps = goes_forward ? ordinal + 1 : count - 1 - ordinal; steps > 0; steps--) {
        const fk_group_link *link = fk_group_at(&store.index, at);
        at = goes_forward ? link->next : link->previous;
    }
    *cursor = fk_cursor_on(block);
    fk_entries_show(&store, cursor, at);
    return FK_OK;
}

fk_status fk_container_put_nth(fk_container *container, const void *key, size_t ordinal,
                               const void *value) {
    fk_cursor cursor;
    fk_status status = find_nth(container, key, ordinal, &cursor);
    if (status != FK_OK) return status;
    memcpy(cursor.entry + container->type->value.offset, value, container->type->value.size);
    return FK_OK;
}

fk_status fk_container_remove_nth(fk_container *container, const void *key, size_t ordinal) {
    fk_cursor cursor;
    fk_status status = find_nth(container, key, ordinal, &cursor);
    if (status != FK_OK) return status;
    fk_multimap_remove_at(container->type, &cursor);
    fk_note_removals(container, 1);
    return FK_OK;
}

const fk_kind_ops fk_multimap_ops = {
    FK_KIND_NAMED(FK_KIND_MULTIMAP, "multimap"),
    .family = FK_FAMILY_MULTIMAP,
    .takes_key = true,
    .takes_value = true,
    FK_ENTRIES_OPS,
    .next = next,
    .find = find,
    .put = put,
    .remove = remove_key,
};
