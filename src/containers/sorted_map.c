// The rare paths of the sorted map and set, and their erased interface.
#include "containers/entry_span.h"
#include "containers/tree.h"

#include <firkin/detail/sorted_core.h>

// A loop over more entries than this fetches a leaf ahead.
#define CACHED_COUNT 32768

// A tree has room for twice its capacity already.
static fk_status grow_by_half(fk_container *map, size_t needed) {
    const size_t old = fk_block_of(map)->capacity;
    const size_t ample = fk_min_size(fk_max_size(old + old / 2, 8), FK_MAX_CAPACITY);
    return fk_container_grow(map, fk_max_size(needed, ample), 0);
}

fk_placement fk_sorted_add(fk_container *map, fk_tree_spot spot, const void *key) {
    const fk_type *type = map->type;
    fk_header *block = fk_block_of(map);
    if (FK_UNLIKELY(block->count == block->capacity)) {
        const fk_status status = grow_by_half(map, (size_t)block->count + 1);
        if (status != FK_OK) return (fk_placement){NULL, status};
        block = fk_block_of(map);
    }
    fk_tree tree = fk_sorted_tree(type, block);
    block->count++;
    spot = fk_tree_insert(&tree, spot);
    fk_key_store(type, fk_tree_item(&tree, spot), key);
    if (spot.index == 0) fk_tree_refresh(&tree, spot.leaf);
    return (fk_placement){fk_tree_item(&tree, spot), FK_OK};
}

void fk_sorted_erase(const fk_type *type, fk_header *block, fk_tree_spot spot) {
    fk_tree tree = fk_sorted_tree(type, block);
    block->count--;
    fk_tree_erase(&tree, spot);
}

static bool locate(const fk_type *type, const fk_header *block, const void *key,
                   fk_tree_spot *spot) {
    return fk_sorted_locate(type, block, key, spot);
}

fk_status fk_sorted_reserve_for(fk_container *map, const void *keys, size_t count) {
    const fk_header *block = fk_block_of(map);
    if (count <= block->capacity - block->count) return FK_OK;
    if (count > FK_MAX_CAPACITY) return FK_TOO_LARGE;
    size_t needed = block->count;
    fk_tree_spot spot;
    for (size_t i = 0; i < count; i++)
        needed += !locate(map->type, block, (const char *)keys + i * map->type->key.size, &spot);
    return needed <= block->capacity ? FK_OK : grow_by_half(map, needed);
}

fk_tree_spot fk_sorted_go_on(const fk_type *type, const fk_header *block, uint32_t leaf,
                             uint32_t rank, int side) {
    fk_tree tree = fk_sorted_tree(type, block);
    // Only a change that the loop could not see leaves it without a leaf or a rank to go to.
    leaf = leaf < tree.state->leaf_count ? fk_tree_leaf_beside(&tree, leaf, side) : FK_NO_INDEX;
    if (leaf == FK_NO_INDEX)
        return fk_tree_select(&tree, (uint32_t)fk_min_size(rank, block->count - 1));
    const uint32_t ahead =
        block->count > CACHED_COUNT ? fk_tree_leaf_beside(&tree, leaf, side) : FK_NO_INDEX;
    if (ahead != FK_NO_INDEX)
        fk_tree_prefetch(fk_tree_item(&tree, (fk_tree_spot){ahead, 0}), tree.item_size);
    return (fk_tree_spot){leaf, side ? 0 : tree.leaves[leaf].size - 1U};
}

static fk_tree_layout layout_of(const fk_type *type, const fk_header *plan) {
    return fk_tree_lay_out(type, sizeof(fk_header), plan->capacity);
}

static uint64_t body_size(const fk_type *type, const fk_header *header) {
    return sizeof(fk_header) + layout_of(type, header).size - fk_body_offset(type);
}

static void list_sections(fk_section *sections, const fk_type *type, const fk_header *block,
                          const fk_header *old) {
    fk_tree tree = fk_tree_at(type, block, sizeof(fk_header), old->capacity);
    fk_tree_list_sections(sections, &tree, sizeof(fk_header), layout_of(type, old),
                          sizeof(fk_header), layout_of(type, block));
}

static void rearrange(const fk_type *type, fk_header *block, const fk_header *old) {
    fk_section sections[FK_TREE_SECTIONS];
    list_sections(sections, type, block, old);
    fk_move_sections(block, sections, FK_TREE_SECTIONS);
}

static void clear(const fk_type *type, fk_header *block) {
    fk_tree tree = fk_sorted_tree(type, block);
    block->count = 0;
    fk_tree_clear(&tree);
}

static void copy_bookkeeping(const fk_type *type, fk_header *block, const fk_type *source_type,
                             const fk_header *source) {
    fk_tree to = fk_sorted_tree(type, block), from = fk_sorted_tree(source_type, source);
    fk_tree_copy_shape(&to, &from);
}

static void reindex(const fk_type *type, fk_header *block) {
    fk_tree tree = fk_sorted_tree(type, block);
    fk_tree_refresh_all(&tree);
}

static bool is_sound(const fk_type *type, const fk_header *block) {
    fk_tree tree = fk_sorted_tree(type, block);
    return block->seed == 0 && fk_tree_is_sound(&tree, layout_of(type, block), block->count);
}

static bool is_consistent(const fk_type *type, const fk_header *block) {
    fk_tree tree = fk_sorted_tree(type, block);
    const unsigned char *last = NULL;
    for (fk_tree_spot at = fk_tree_start(&tree); fk_tree_reach(&tree, &at); at.index++) {
        if (last && fk_tree_compare(type, last, fk_tree_item(&tree, at)) >= 0) return false;
        last = fk_tree_item(&tree, at);
    }
    return true;
}

static fk_cursor begin(const fk_type *type, const fk_header *block) {
    return fk_sorted_begin(type, block);
}

static bool next(const fk_type *type, fk_cursor *cursor) {
    return fk_sorted_next(type, cursor);
}

static bool resume(const fk_type *type, fk_cursor *cursor, fk_loop_change change) {
    return fk_sorted_resume(type, cursor, change);
}

static bool find(const fk_type *type, const void *key, fk_cursor *cursor) {
    fk_tree_spot spot;
    if (!locate(type, cursor->block, key, &spot)) return false;
    cursor->place = fk_tree_place(spot);
    cursor->entry = fk_sorted_entry(type, cursor->block, spot);
    return true;
}

static void fit_span(fk_entry_span *span) {
    fk_tree tree = fk_sorted_tree(span->type, span->block);
    span->entries = tree.items;
    if (tree.state->leaf_count <= 1) return;
    span->end = (size_t)tree.state->leaf_count * FK_TREE_WIDTH;
    span->leaves = tree.leaves;
}

static fk_status put(fk_container *map, const void *key, const void *value) {
    const fk_type *type = map->type;
    fk_tree_spot spot;
    fk_placement placed =
        locate(type, fk_block_of(map), key, &spot)
            ? (fk_placement){fk_sorted_entry(type, fk_block_of(map), spot), FK_EXISTS}
            : fk_sorted_add(map, spot, key);
    return fk_placed_put(type, placed, value);
}

static fk_status remove_key(fk_container *map, const void *key) {
    fk_tree_spot spot;
    if (!locate(map->type, fk_block_of(map), key, &spot)) return FK_NOT_FOUND;
    fk_sorted_erase(map->type, fk_block_of(map), spot);
    return FK_OK;
}

#define SORTED_OPS                                                                                 \
    .version = 1, .family = FK_FAMILY_UNORDERED, .takes_key = true, .is_sorted = true,             \
    .plan = fk_plan_exactly, .body_size = body_size, .rearrange = rearrange, .clear = clear,       \
    .copy_bookkeeping = copy_bookkeeping, .reindex = reindex, .is_sound = is_sound,                \
    .is_consistent = is_consistent, .begin = begin, .next = next, .resume = resume, .find = find,  \
    .fit_span = fit_span, .put = put, .remove = remove_key

const fk_kind_ops fk_sorted_map_ops = {FK_KIND_NAMED(FK_KIND_SORTED_MAP, "sorted_map"), SORTED_OPS,
                                       .takes_value = true};
const fk_kind_ops fk_sorted_set_ops = {FK_KIND_NAMED(FK_KIND_SORTED_SET, "sorted_set"), SORTED_OPS};
