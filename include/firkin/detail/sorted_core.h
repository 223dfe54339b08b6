// The sorted map and set. Right after the header comes one tree (tree.h) whose items are the
// entries.
#ifndef FK_DETAIL_SORTED_CORE_H
#define FK_DETAIL_SORTED_CORE_H

#include <firkin/detail/key.h>
#include <firkin/detail/loop.h>
#include <firkin/detail/placement.h>
#include <firkin/detail/tree.h>

FK_BEGIN_C

FK_DECLARE_KIND(fk_sorted_map)
FK_DECLARE_KIND(fk_sorted_set)

/// Adds an entry for `key` at `where`, which a search gave. It grows if it has to.
FK_API fk_placement fk_sorted_add(fk_container *map, fk_tree_spot where, const void *key);

FK_API void fk_sorted_erase(const fk_type *type, fk_header *block, fk_tree_spot where);

/// Makes room for those of `count` keys that are absent, each as often as it is given.
FK_API fk_status fk_sorted_reserve_for(fk_container *map, const void *keys, size_t count);

/// Where a cursor goes on: in the leaf beside `leaf` or, if that is FK_NO_INDEX, at `rank`.
FK_API FK_PURE fk_tree_spot fk_sorted_go_on(const fk_type *type, const fk_header *block,
                                            uint32_t leaf, uint32_t rank, int side);

FK_INLINE fk_tree fk_sorted_tree(const fk_type *type, const fk_header *block) {
    return fk_tree_at(type, block, sizeof(fk_header), block->capacity);
}

/// Whether `key` is there. `*where` is then its own, and otherwise the spot for it.
FK_INLINE bool fk_sorted_locate(const fk_type *type, const fk_header *block, const void *key,
                                fk_tree_spot *where) {
    fk_tree tree = fk_sorted_tree(type, block);
    fk_tree_search search = fk_tree_search_for(type, key, true);
    where->leaf = where->index = 0;
    if (FK_UNLIKELY(block->count == 0)) return false;
    *where = fk_tree_descend(&tree, &search);
    const unsigned char *entry = fk_tree_item(&tree, *where);
    if (!fk_is_ranked(type)) {
        const int order = fk_tree_compare(type, entry, key);
        where->index += order < 0;
        return order == 0;
    }
    const uint64_t rank = fk_field_rank(&type->key, entry);
    where->index += rank < search.rank;
    return rank == search.rank;
}

FK_INLINE unsigned char *fk_sorted_entry(const fk_type *type, const fk_header *block,
                                         fk_tree_spot where) {
    fk_tree tree = fk_sorted_tree(type, block);
    return fk_tree_item(&tree, where);
}

/// Returns the value, or NULL.
FK_INLINE void *fk_sorted_find(const fk_type *type, const fk_container *map, const void *key) {
    const fk_header *block = fk_readable(map);
    if (!FK_CORES_FOLD) return fk_find_slowly(map, key);
    fk_tree_spot where;
    if (!fk_sorted_locate(type, block, key, &where)) return NULL;
    return fk_sorted_entry(type, block, where) + type->value.offset;
}

// Keys often come in their order, as times do. The processor then predicts this test, where a
// search would take its whole latency.
FK_INLINE bool fk_sorted_goes_last(const fk_type *type, const fk_header *block, const void *key,
                                   fk_tree_spot *where) {
    if (block->count == 0) return false;
    fk_tree tree = fk_sorted_tree(type, block);
    fk_tree_search search = fk_tree_search_for(type, key, false);
    *where = fk_tree_end(&tree, FK_UPWARD);
    const unsigned char *last = fk_tree_item(&tree, *where);
    where->index++;
    return fk_tree_passes(&search, last);
}

FK_INLINE fk_placement fk_sorted_place(const fk_type *type, fk_container *map, const void *key) {
    const fk_header *block = fk_writable(map);
    fk_tree_spot where;
    uint64_t spare;
    if (fk_sorted_goes_last(type, block, key, &where) ||
        !fk_sorted_locate(type, block, key, &where))
        return fk_sorted_add(map, where, fk_key_set_aside(type, key, &spare));
    fk_placement found = {fk_sorted_entry(type, block, where), FK_EXISTS};
    return found;
}

FK_INLINE bool fk_sorted_remove(const fk_type *type, fk_container *map, const void *key) {
    fk_header *block = fk_writable(map);
    fk_tree_spot where;
    if (!fk_sorted_locate(type, block, key, &where)) return false;
    fk_sorted_erase(type, block, where);
    return true;
}

// These four return an entry, or NULL.

FK_INLINE unsigned char *fk_sorted_at(const fk_type *type, const fk_header *block, size_t rank) {
    fk_tree tree = fk_sorted_tree(type, block);
    return rank < block->count ? fk_tree_item(&tree, fk_tree_select(&tree, (uint32_t)rank)) : NULL;
}

FK_INLINE unsigned char *fk_sorted_end(const fk_type *type, const fk_header *block, int side) {
    fk_tree tree = fk_sorted_tree(type, block);
    return block->count ? fk_tree_item(&tree, fk_tree_end(&tree, side)) : NULL;
}

FK_INLINE unsigned char *fk_sorted_bound(const fk_type *type, const fk_header *block,
                                         const void *key, bool passes_equal) {
    fk_tree tree = fk_sorted_tree(type, block);
    fk_tree_search search = fk_tree_search_for(type, key, passes_equal);
    return fk_tree_item_from(&tree, fk_tree_seek(&tree, &search));
}

FK_INLINE unsigned char *fk_sorted_floor(const fk_type *type, const fk_header *block,
                                         const void *key) {
    fk_tree tree = fk_sorted_tree(type, block);
    fk_tree_search search = fk_tree_search_for(type, key, true);
    return fk_tree_item_before(&tree, fk_tree_seek(&tree, &search));
}

FK_INLINE uint32_t fk_sorted_rank(const fk_type *type, const fk_header *block, const void *key) {
    fk_tree tree = fk_sorted_tree(type, block);
    fk_tree_search search = fk_tree_search_for(type, key, false);
    return fk_tree_rank(&tree, fk_tree_seek(&tree, &search));
}

// A cursor goes by ranks, which a removal changes in a known way. `route` is its direction, and
// `limit` the rank of the boundary at which it stops. It has `top` entries to visit in the leaf
// `upcoming`, the next at the place `bottom`, and `left` more in other leaves.
FK_INLINE fk_cursor fk_sorted_slice(const fk_header *block, size_t rank, size_t count, int side) {
    fk_cursor cursor = fk_cursor_on((fk_header *)block);
    rank = fk_min_size(rank, block->count);
    cursor.left = fk_min_size(count, block->count - rank);
    cursor.limit = (uint32_t)(side ? rank + cursor.left : rank);
    cursor.route = (uint8_t)side;
    return cursor;
}

FK_INLINE void fk_sorted_enter(const fk_tree *tree, fk_cursor *cursor, fk_tree_spot where) {
    const size_t size =
        cursor->route ? tree->leaves[where.leaf].size - where.index : where.index + 1;
    cursor->upcoming = where.leaf;
    cursor->bottom = fk_tree_place(where);
    cursor->top = fk_min_size(size, cursor->left);
    cursor->left -= cursor->top;
}

/// `high` is NULL for the end.
FK_INLINE fk_cursor fk_sorted_range(const fk_type *type, const fk_header *block, const void *low,
                                    const void *high, int side) {
    fk_tree tree = fk_sorted_tree(type, block);
    fk_tree_search from = fk_tree_search_for(type, low, false);
    fk_tree_search to = fk_tree_search_for(type, high ? high : low, true);
    fk_tree_spot start = fk_tree_seek(&tree, &from);
    fk_tree_spot end = high ? fk_tree_seek(&tree, &to) : start;
    const uint32_t first = fk_tree_rank(&tree, start);
    const uint32_t last = !high                    ? block->count
                          : end.leaf == start.leaf ? first - start.index + end.index
                                                   : fk_tree_rank(&tree, end);
    fk_cursor cursor = fk_sorted_slice(block, first, last > first ? last - first : 0, side);
    if (side) fk_sorted_enter(&tree, &cursor, start);
    return cursor;
}

FK_INLINE fk_cursor fk_sorted_begin(const fk_type *type, const fk_header *block) {
    (void)type;
    return fk_sorted_slice(block, 0, SIZE_MAX, FK_UPWARD);
}

FK_INLINE bool fk_sorted_next(const fk_type *type, fk_cursor *cursor) {
    if (FK_UNLIKELY(cursor->top == 0)) {
        if (cursor->left == 0) return false;
        fk_tree tree = fk_sorted_tree(type, cursor->block);
        const size_t rank =
            cursor->route ? cursor->limit - cursor->left : cursor->limit + cursor->left - 1;
        fk_sorted_enter(
            &tree, cursor,
            fk_sorted_go_on(type, cursor->block, cursor->upcoming, (uint32_t)rank, cursor->route));
    }
    cursor->top--;
    cursor->place = cursor->bottom;
    cursor->bottom += cursor->route ? 1 : SIZE_MAX;
    cursor->entry =
        fk_sorted_entry(type, cursor->block, fk_tree_spot_at(0)) + cursor->place * type->entry_size;
    return true;
}

// The current entry is gone, and others may have moved.
FK_INLINE void fk_sorted_step_back(fk_cursor *cursor) {
    cursor->left += cursor->top;
    cursor->top = 0;
    cursor->upcoming = FK_NO_INDEX;
    cursor->limit -= cursor->route;
}

// It takes a single removal for that of the current entry. A debug build knows its key.
FK_INLINE bool fk_sorted_resume(const fk_type *type, fk_cursor *cursor, fk_loop_change change) {
    if (change.has_only_removals && !change.is_resized && !change.removed) return true;
    const bool was_at_entry = change.removed == 1 && cursor->entry;
    cursor->entry = NULL;
    if (!was_at_entry) {
        fk_cursor_end(cursor);
        return cursor->block->count == 0;
    }
    fk_sorted_step_back(cursor);
#ifndef NDEBUG
    const size_t rank = cursor->route ? cursor->limit - cursor->left : cursor->limit + cursor->left;
    for (size_t i = 0; i < 2; i++) {
        const unsigned char *entry = fk_sorted_at(type, cursor->block, rank - i);
        if (entry && fk_key_identity(entry, type->key.size) == cursor->identity) return false;
    }
#else
    (void)type;
#endif
    return true;
}

FK_INLINE void fk_sorted_remove_at(const fk_type *type, fk_cursor *cursor) {
    fk_sorted_erase(type, cursor->block, fk_tree_spot_at(cursor->place));
    fk_sorted_step_back(cursor);
}

FK_END_C

#endif
