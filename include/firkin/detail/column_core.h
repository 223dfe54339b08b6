// The column map: an ordered map (ordered_core.h) whose values are rows. A row is the user's value
// and then the columns, each of which has a tree (tree.h) or an index of groups (group.h).
#ifndef FK_DETAIL_COLUMN_CORE_H
#define FK_DETAIL_COLUMN_CORE_H

#include <firkin/detail/group.h>
#include <firkin/detail/ordered_core.h>
#include <firkin/detail/tree.h>

FK_BEGIN_C

FK_DECLARE_KIND(fk_column_map)

/// Of the block. In version 1 an ordered column is an AVL tree.
#define FK_COLUMN_MAP_VERSION 2

/// How a cursor gets from one entry to the next.
enum { FK_ROUTE_INSERTION, FK_ROUTE_GROUP, FK_ROUTE_DESCENDING, FK_ROUTE_ASCENDING };

/// An entry's neighbours in an ordered column, so that a step is one load and needs no tree.
typedef struct fk_chain_link {
    uint32_t neighbour[2]; // FK_NO_INDEX past an end.
} fk_chain_link;

/// Gives a block of version 1 the layout of today, in the same bytes.
FK_API FK_COLD void fk_column_map_upgrade(fk_container *map);

/// Writes the columns of a placed entry and indexes them. `columns` points at the first of a row's.
FK_API void fk_columns_write(fk_container *map, uint32_t position, bool is_new,
                             const void *columns);

FK_API void fk_column_change(fk_container *map, size_t position, size_t column, const void *value);

/// Removes the entry, from every index too.
FK_API void fk_column_map_erase(const fk_type *type, fk_header *block, size_t position);

/// The entries of an ordered column from `low` to `high`, both included.
FK_API fk_stretch fk_column_range(const fk_type *type, const fk_header *block, size_t column,
                                  const void *low, const void *high);

/// The position of the entry at one end of an ordered column, or FK_NO_INDEX.
FK_API FK_PURE uint32_t fk_column_end(const fk_type *type, const fk_header *block, size_t column,
                                      int side);

/// The entries that have `value` in a hashed column.
FK_API fk_stretch fk_column_group(const fk_type *type, const fk_header *block, size_t column,
                                  const void *value);

FK_INLINE uint32_t *fk_column_links(const fk_entries *store, size_t column) {
    return fk_words_at(store->index.block, store->layout.column_links) +
           column * (size_t)store->layout.room * FK_WIDE_LINK_WORDS;
}

FK_INLINE fk_chain_link *fk_column_chain(const fk_entries *store, size_t column) {
    size_t earlier = column - fk_hashed_columns(store->index.type, column);
    return (fk_chain_link *)(void *)fk_words_at(store->index.block, store->layout.chains) +
           earlier * (size_t)store->layout.room;
}

FK_INLINE const fk_group_link *fk_column_groups(const fk_entries *store, size_t column) {
    return (const fk_group_link *)(void *)fk_column_links(store, column);
}

FK_INLINE void *fk_column_map_find(const fk_type *type, const fk_container *map, const void *key) {
    return fk_ordered_find(type, map, key);
}

FK_INLINE void fk_column_map_prefetch(const fk_type *type, const fk_header *block, const void *key,
                                      fk_prefetch_stage stage) {
    fk_ordered_prefetch(type, block, key, stage);
}

/// FK_EXISTS for a key that is there, whether its entry was overwritten or not.
FK_INLINE fk_status fk_column_map_place(const fk_type *type, fk_container *map, const void *key,
                                        const void *value, const void *columns, bool overwrites) {
    if (FK_UNLIKELY(fk_writable(map)->version != FK_COLUMN_MAP_VERSION)) fk_column_map_upgrade(map);
    fk_placement placed = fk_ordered_place(type, map, key);
    if (!placed.entry || (placed.status == FK_EXISTS && !overwrites)) return placed.status;
    const fk_field *field = type->value.schema->fields;
    memcpy(placed.entry + type->value.offset + field->offset, value, field->size);
    fk_entries store = fk_entries_of(type, fk_writable(map));
    fk_columns_write(map, fk_entries_position(&store, placed.entry), placed.status == FK_OK,
                     columns);
    return placed.status;
}

FK_INLINE bool fk_column_map_set(const fk_type *type, fk_container *map, const void *key,
                                 size_t column, const void *value) {
    fk_entries store = fk_entries_of(type, fk_writable(map));
    uint32_t position;
    if (!fk_index_find(&store.index, key, &position)) return false;
    fk_column_change(map, position, column, value);
    return true;
}

FK_INLINE bool fk_column_map_remove(const fk_type *type, fk_container *map, const void *key) {
    fk_entries store = fk_entries_of(type, fk_writable(map));
    uint32_t position;
    if (!fk_index_find(&store.index, key, &position)) return false;
    fk_column_map_erase(type, store.index.block, position);
    return true;
}

/// The entry at one end of an ordered column, or NULL.
FK_INLINE unsigned char *fk_column_extreme(const fk_type *type, const fk_header *block,
                                           size_t column, int side) {
    fk_entries store = fk_entries_of(type, block);
    return block->count ? fk_entries_at(&store, fk_column_end(type, block, column, side)) : NULL;
}

FK_INLINE fk_cursor fk_column_follow(const fk_header *block, size_t column, uint8_t route,
                                     fk_stretch stretch) {
    fk_stretch reversed = {stretch.last, stretch.first};
    fk_cursor cursor = fk_cursor_on((fk_header *)block);
    fk_cursor_follow(&cursor, route == FK_ROUTE_DESCENDING ? reversed : stretch);
    cursor.column = (uint8_t)column;
    cursor.route = route;
    return cursor;
}

FK_INLINE fk_cursor fk_column_whole(const fk_type *type, const fk_header *block, size_t column,
                                    uint8_t route) {
    fk_stretch all = {fk_column_end(type, block, column, FK_DOWNWARD),
                      fk_column_end(type, block, column, FK_UPWARD)};
    return fk_column_follow(block, column, route, all);
}

FK_INLINE size_t fk_column_count_of(const fk_type *type, const fk_header *block, size_t column,
                                    const void *value) {
    fk_entries store = fk_entries_of(type, block);
    fk_stretch group = fk_column_group(type, block, column, value);
    return group.last == FK_NO_INDEX ? 0 : fk_column_groups(&store, column)[group.last].count;
}

FK_INLINE fk_cursor fk_column_map_begin(const fk_type *type, const fk_header *block) {
    return fk_entries_begin(type, block);
}

// The step after is taken at once, so that the caller may remove the entry.
FK_INLINE bool fk_column_map_next(const fk_type *type, fk_cursor *cursor) {
    if (cursor->route == FK_ROUTE_INSERTION) return fk_entries_next(type, cursor);
    fk_entries store = fk_entries_of(type, cursor->block);
    uint32_t position = cursor->upcoming;
    if (position == FK_NO_INDEX) return false;
    if (position == cursor->limit)
        cursor->upcoming = FK_NO_INDEX;
    else if (cursor->route == FK_ROUTE_GROUP)
        cursor->upcoming = fk_column_groups(&store, cursor->column)[position].next;
    else
        cursor->upcoming = fk_column_chain(&store, cursor->column)[position]
                               .neighbour[cursor->route == FK_ROUTE_ASCENDING];
    fk_entries_show(&store, cursor, position);
    return true;
}

FK_INLINE bool fk_column_map_resume(const fk_type *type, fk_cursor *cursor, fk_loop_change change) {
    return fk_entries_resume(type, cursor, change);
}

FK_INLINE void fk_column_map_remove_at(const fk_type *type, fk_cursor *cursor) {
    fk_column_map_erase(type, cursor->block, cursor->place);
}

FK_END_C

#endif
