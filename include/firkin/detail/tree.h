// The B+ tree of the sorted map, the sorted set and a column map's ordered columns.
//
//   size                   meaning
//   16                     the state
//   leaf places * item     the items, at their alignment: 32 places for each leaf
//   branch slots * 16      the slots, at a multiple of 4: 32 for each branch
//   leaves * 8             a node for each leaf
//   branches * 8           a node for each branch
//
// An item starts with its key. A node's items or slots are the first of its 32, and every node but
// the root is at least half full, which bounds the nodes that a capacity needs. The nodes in use
// are the first of their sections: when one is freed, the last takes its number.
#ifndef FK_DETAIL_TREE_H
#define FK_DETAIL_TREE_H

#include <firkin/detail/block.h>
#include <firkin/detail/rank.h>

FK_BEGIN_C

#define FK_TREE_WIDTH 32
#define FK_TREE_HALF 16

/// The directions of travel.
enum { FK_DOWNWARD = 0, FK_UPWARD = 1 };

typedef struct fk_tree_state {
    uint32_t leaf_count, branch_count;
    uint32_t root;
    uint32_t height; // The root's level.
} fk_tree_state;

typedef struct fk_tree_node {
    uint32_t slot; // The one that names it, counted through all branches. FK_NO_INDEX in the root.
    uint16_t size;
    uint16_t level; // 0 in a leaf.
} fk_tree_node;

typedef struct fk_tree_slot {
    /// The first key under the child or, if keys are longer, the number of the leaf that has it.
    unsigned char first[8];
    uint32_t child;
    uint32_t count; // Of the items under the child.
} fk_tree_slot;

/// How many of each a capacity needs, and offsets from the state.
typedef struct fk_tree_layout {
    uint32_t leaves, branches, places, slot_count;
    uint64_t items, branch_slots, leaf_nodes, branch_nodes, size;
} fk_tree_layout;

/// A tree, located in its block. It lasts until the capacity changes.
typedef struct fk_tree {
    fk_tree_state *state;
    unsigned char *items;
    fk_tree_slot *branch_slots;
    fk_tree_node *leaves, *branches;
    size_t item_size, key_size;
} fk_tree;

/// A place in a leaf, which may be just past its last item.
typedef struct fk_tree_spot {
    uint32_t leaf, index;
} fk_tree_spot;

/// Makes room for an item at `where`, and returns the spot that it then has. The tree is not full.
/// The caller writes the key, and calls fk_tree_refresh() if the index is 0.
FK_API fk_tree_spot fk_tree_insert(const fk_tree *tree, fk_tree_spot where);

/// Follows a change of a leaf's first key.
FK_API void fk_tree_refresh(const fk_tree *tree, uint32_t leaf);

FK_API void fk_tree_erase(const fk_tree *tree, fk_tree_spot where);

/// `offset` is that of the state in its block.
FK_INLINE fk_tree_layout fk_tree_lay_out(const fk_type *items, uint64_t offset, uint32_t capacity) {
    const uint32_t width = FK_TREE_WIDTH;
    fk_tree_layout at;
    at.leaves = capacity < width ? 1 : capacity / FK_TREE_HALF;
    at.places = capacity < width ? capacity : at.leaves * width;
    at.branches = at.leaves < width ? at.leaves > 1 : at.leaves / (FK_TREE_HALF - 1) + 1;
    at.slot_count = at.leaves < width ? at.branches * at.leaves : at.branches * width;
    at.items = sizeof(fk_tree_state);
    if (items->entry_align > 16)
        at.items = fk_align_up(offset + at.items, items->entry_align) - offset;
    at.branch_slots = at.items + (uint64_t)at.places * items->entry_size;
    if (items->entry_size % 4) at.branch_slots = fk_align_up(at.branch_slots, 4);
    at.leaf_nodes = at.branch_slots + (uint64_t)at.slot_count * sizeof(fk_tree_slot);
    at.branch_nodes = at.leaf_nodes + (uint64_t)at.leaves * sizeof(fk_tree_node);
    at.size = at.branch_nodes + (uint64_t)at.branches * sizeof(fk_tree_node);
    return at;
}

FK_INLINE fk_tree fk_tree_at(const fk_type *items, const fk_header *block, uint64_t offset,
                             uint32_t capacity) {
    fk_tree_layout at = fk_tree_lay_out(items, offset, capacity);
    unsigned char *base = (unsigned char *)block + (size_t)offset;
    fk_tree tree = {(fk_tree_state *)(void *)base,
                    base + (size_t)at.items,
                    (fk_tree_slot *)(void *)(base + (size_t)at.branch_slots),
                    (fk_tree_node *)(void *)(base + (size_t)at.leaf_nodes),
                    (fk_tree_node *)(void *)(base + (size_t)at.branch_nodes),
                    items->entry_size,
                    items->key.size};
    return tree;
}

FK_INLINE size_t fk_tree_place(fk_tree_spot where) {
    return (size_t)where.leaf * FK_TREE_WIDTH + where.index;
}

FK_INLINE fk_tree_spot fk_tree_spot_at(size_t place) {
    fk_tree_spot where = {(uint32_t)(place / FK_TREE_WIDTH), (uint32_t)(place % FK_TREE_WIDTH)};
    return where;
}

FK_INLINE unsigned char *fk_tree_item(const fk_tree *tree, fk_tree_spot where) {
    unsigned char *found = tree->items + fk_tree_place(where) * tree->item_size;
    FK_ASSUME(found != NULL);
    return found;
}

FK_INLINE fk_tree_slot *fk_tree_slots_of(const fk_tree *tree, size_t branch) {
    return tree->branch_slots + branch * FK_TREE_WIDTH;
}

/// What a search looks for: the first item that is not below `key` or, if it `passes_equal`, the
/// first that is above it.
typedef struct fk_tree_search {
    const fk_type *items;
    const void *key;
    uint64_t rank;
    bool passes_equal;
} fk_tree_search;

FK_INLINE bool fk_is_ranked(const fk_type *type) {
    return !type->compare && type->key.kind != FK_DATA_TEXT && type->key.kind < FK_DATA_STRUCT;
}

FK_INLINE fk_tree_search fk_tree_search_for(const fk_type *items, const void *key,
                                            bool passes_equal) {
    fk_tree_search search = {items, key, fk_is_ranked(items) ? fk_field_rank(&items->key, key) : 0,
                             passes_equal};
    return search;
}

FK_INLINE int fk_tree_compare(const fk_type *items, const void *stored, const void *key) {
    return items->compare ? items->compare(stored, key)
                          : fk_field_compare(&items->key, stored, key);
}

FK_INLINE bool fk_tree_passes(const fk_tree_search *search, const void *stored) {
    const fk_type *items = search->items;
    if (!fk_is_ranked(items))
        return fk_tree_compare(items, stored, search->key) < (int)search->passes_equal;
    const uint64_t rank = fk_field_rank(&items->key, stored);
    return search->passes_equal ? rank <= search->rank : rank < search->rank;
}

// The keys of one node, as a search reads them.
typedef struct fk_tree_keys {
    const fk_tree *tree;
    const fk_tree_search *search;
    const unsigned char *first;
    size_t stride;
    bool in_branch;
} fk_tree_keys;

FK_INLINE size_t fk_tree_passes_key(const fk_tree_keys *keys, const unsigned char *key) {
    if (!keys->in_branch || keys->search->items->key.size <= 8)
        return fk_tree_passes(keys->search, key);
    fk_tree_spot first = {(uint32_t)fk_load(key, sizeof(uint32_t)), 0};
    return fk_tree_passes(keys->search, fk_tree_item(keys->tree, first));
}

// How many of the three keys that follow `index` at this spacing the search passes.
FK_INLINE size_t fk_tree_count_passed(const fk_tree_keys *keys, size_t index, size_t spacing) {
    const unsigned char *key = keys->first + index * keys->stride;
    const size_t step = spacing * keys->stride;
    return fk_tree_passes_key(keys, key + step) + fk_tree_passes_key(keys, key + 2 * step) +
           fk_tree_passes_key(keys, key + 3 * step);
}

// The index of the last of `size` keys that the search passes, or else 0. No branch depends on a
// comparison. Numbers are read three at a time, since each round has to wait for the one before.
FK_INLINE size_t fk_tree_search_node(const fk_tree_keys *keys, size_t size) {
    size_t index = 0;
    if (!fk_is_ranked(keys->search->items)) {
        for (size_t half; (half = size / 2) > 0; size -= half)
            index = fk_pick(index, half,
                            fk_tree_passes_key(keys, keys->first + (index + half) * keys->stride));
    } else if (size < FK_TREE_HALF) {
        for (size_t i = 1; i < size; i++)
            index += fk_tree_passes_key(keys, keys->first + i * keys->stride);
    } else {
        // Of 16 keys, this reads one past the last. That lies in the block, and changes nothing.
        index = fk_pick(0, size - FK_TREE_HALF,
                        fk_tree_passes_key(keys, keys->first + FK_TREE_HALF * keys->stride));
        index += 4 * fk_tree_count_passed(keys, index, 4);
        index += fk_tree_count_passed(keys, index, 1);
    }
    return index;
}

// The misses of a node then overlap, where each round would wait for its own.
FK_INLINE void fk_tree_prefetch(const unsigned char *first, size_t stride) {
    if (stride > 32) return;
    const size_t size = FK_TREE_WIDTH * stride;
    FK_PREFETCH(first);
    FK_PREFETCH(first + size - 1);
    FK_PREFETCH(first + size / 2);
    if (size <= 128) return;
    FK_PREFETCH(first + size / 4);
    FK_PREFETCH(first + size / 4 * 3);
    if (size <= 256) return;
    FK_PREFETCH(first + size / 8);
    FK_PREFETCH(first + size / 8 * 3);
    FK_PREFETCH(first + size / 8 * 5);
}

/// The last item that the search passes or, if there is none, the first. The tree is not empty.
FK_INLINE fk_tree_spot fk_tree_descend(const fk_tree *tree, const fk_tree_search *search) {
    const uint32_t height = tree->state->height;
    fk_tree_spot where = {tree->state->root, 0};
    size_t size = tree->leaves->size;
    for (uint32_t level = height; level > 0; level--) {
        const fk_tree_slot *slot = fk_tree_slots_of(tree, where.leaf);
        fk_tree_keys firsts = {tree, search, slot->first, sizeof *slot, true};
        if (height - level > 1) fk_tree_prefetch(firsts.first, firsts.stride);
        slot += fk_tree_search_node(&firsts, tree->branches[where.leaf].size);
        where.leaf = slot->child;
        size = slot->count;
    }
    fk_tree_keys keys = {tree, search, fk_tree_item(tree, where), search->items->entry_size, false};
    if (height > 1) {
        fk_tree_prefetch(keys.first, keys.stride);
        FK_PREFETCH(tree->leaves + where.leaf);
    }
    where.index = (uint32_t)fk_tree_search_node(&keys, size);
    return where;
}

/// Just past the last item that the search passes. The index is 0 only if it passes none.
FK_INLINE fk_tree_spot fk_tree_seek(const fk_tree *tree, const fk_tree_search *search) {
    fk_tree_spot where = {0, 0};
    if (tree->leaves->size == 0) return where;
    where = fk_tree_descend(tree, search);
    where.index += fk_tree_passes(search, fk_tree_item(tree, where));
    return where;
}

/// The leaf at one end of the subtree of `node`, which is at that level.
FK_INLINE uint32_t fk_tree_end_leaf(const fk_tree *tree, uint32_t node, uint32_t level, int side) {
    for (; level > 0; level--)
        node = fk_tree_slots_of(tree, node)[side ? tree->branches[node].size - 1 : 0].child;
    return node;
}

/// The first or the last item. The tree is not empty.
FK_INLINE fk_tree_spot fk_tree_end(const fk_tree *tree, int side) {
    fk_tree_spot where = {fk_tree_end_leaf(tree, tree->state->root, tree->state->height, side), 0};
    if (side) where.index = tree->leaves[where.leaf].size - 1U;
    return where;
}

/// The next leaf in that direction, or FK_NO_INDEX.
FK_INLINE uint32_t fk_tree_leaf_beside(const fk_tree *tree, uint32_t leaf, int side) {
    uint32_t slot = tree->leaves[leaf].slot;
    for (uint32_t level = 0; level < tree->state->height; level++) {
        const fk_tree_node *parent = &tree->branches[slot / FK_TREE_WIDTH];
        if (slot % FK_TREE_WIDTH != (side ? parent->size - 1U : 0))
            return fk_tree_end_leaf(tree, tree->branch_slots[side ? slot + 1 : slot - 1].child,
                                    level, !side);
        slot = parent->slot;
    }
    return FK_NO_INDEX;
}

/// The item at `where` or, if that is past its leaf, the first of the next. NULL past the last.
FK_INLINE unsigned char *fk_tree_item_from(const fk_tree *tree, fk_tree_spot where) {
    if (FK_LIKELY(where.index < tree->leaves[where.leaf].size)) return fk_tree_item(tree, where);
    fk_tree_spot next = {fk_tree_leaf_beside(tree, where.leaf, FK_UPWARD), 0};
    return next.leaf == FK_NO_INDEX ? NULL : fk_tree_item(tree, next);
}

/// The item before a spot from fk_tree_seek(), or NULL.
FK_INLINE unsigned char *fk_tree_item_before(const fk_tree *tree, fk_tree_spot where) {
    return where.index ? fk_tree_item(tree, where) - tree->item_size : NULL;
}

/// How many items lie before `where`.
FK_INLINE uint32_t fk_tree_rank(const fk_tree *tree, fk_tree_spot where) {
    uint32_t rank = where.index, slot = tree->leaves[where.leaf].slot;
    for (uint32_t level = tree->state->height; level > 0; level--) {
        const fk_tree_slot *siblings = fk_tree_slots_of(tree, slot / FK_TREE_WIDTH);
#ifdef __clang__
#pragma clang loop unroll(disable) vectorize(disable) // Each loop's exit is one more misprediction.
#endif
        for (size_t i = 0; i < slot % FK_TREE_WIDTH; i++) rank += siblings[i].count;
        slot = tree->branches[slot / FK_TREE_WIDTH].slot;
    }
    return rank;
}

/// The item that has `rank` before it. There is one.
FK_INLINE fk_tree_spot fk_tree_select(const fk_tree *tree, uint32_t rank) {
    fk_tree_spot where = {tree->state->root, rank};
    for (uint32_t level = tree->state->height; level > 0; level--) {
        const fk_tree_slot *slot = fk_tree_slots_of(tree, where.leaf);
        for (; where.index >= slot->count; slot++) where.index -= slot->count;
        where.leaf = slot->child;
    }
    return where;
}

FK_END_C

#endif
