// An item of the tree is one word: the first 32 bits of the value's order, above the position. For
// a value of up to 4 bytes that is all of its order, and a search never reads an entry.
#include "containers/ordered_column.h"

#include "containers/avl_column.h"
#include "containers/column.h"
#include "containers/entries.h"

// What a search compares items with.
typedef struct probe {
    uint64_t item; // First, since it is the key.
    const void *value;
    const fk_field *field;
    const unsigned char *values; // That of the first entry.
    size_t stride;
} probe;

static inline int compare_with_probe(const void *stored, const void *key) {
    const probe *sought = key;
    const uint64_t item = fk_load(stored, sizeof item);
    const int by_item = (item > sought->item) - (item < sought->item);
    if ((item ^ sought->item) >> 32) return by_item;
    const fk_field *field = sought->field;
    const void *value = sought->values + (uint32_t)item * sought->stride;
    if (field->kind == FK_DATA_TEXT) {
        const int order = fk_field_compare(field, value, sought->value);
        return order ? order : by_item;
    }
    const fk_field wide = {.kind = field->kind, .size = 8};
    const uint64_t own = fk_field_rank(&wide, value), other = fk_field_rank(&wide, sought->value);
    return own == other ? by_item : own < other ? -1 : 1;
}

#define ITEMS .key = {.kind = FK_DATA_UNSIGNED, .size = 8}, .entry_size = 8, .entry_align = 4
static const fk_type whole_items = {ITEMS}, partial_items = {ITEMS, .compare = compare_with_probe};

// Integers of 64 bits are mostly small, so their prefix saturates and does not drop the low bits.
FK_INLINE uint32_t prefix_of(const fk_field *field, const void *value) {
    if (field->kind == FK_DATA_TEXT) {
        const size_t size = fk_text_in(value, fk_min_size(field->size, 4)).size;
        return (uint32_t)(fk_swap_bytes(fk_load(value, size)) >> 32);
    }
    const uint64_t rank = fk_field_rank(field, value);
    if (field->size <= 4) return (uint32_t)rank;
    if (field->kind == FK_DATA_FLOAT) return (uint32_t)(rank >> 32);
    const uint64_t least = field->kind == FK_DATA_SIGNED ? (uint64_t)INT64_MAX - INT32_MAX : 0;
    return rank < least ? 0 : rank - least > UINT32_MAX ? UINT32_MAX : (uint32_t)(rank - least);
}

FK_INLINE probe probe_for(const fk_entries *store, size_t column, const void *value,
                          uint32_t position) {
    const fk_field *field = fk_column_field(store->index.type, column);
    return (probe){(uint64_t)prefix_of(field, value) << 32 | position, value, field,
                   fk_column_cell(store, column, 0), store->index.key_stride};
}

FK_INLINE probe probe_of(const fk_entries *store, size_t column, uint32_t position) {
    return probe_for(store, column, fk_column_cell(store, column, position), position);
}

static FK_NOINLINE fk_tree_spot seek_partial(const fk_tree *tree, const probe *sought,
                                             bool passes_equal) {
    fk_tree_search search = fk_tree_search_for(&partial_items, sought, passes_equal);
    return fk_tree_seek(tree, &search);
}

FK_INLINE fk_tree_spot seek(const fk_tree *tree, const probe *sought, bool passes_equal) {
    if (sought->field->size > 4) return seek_partial(tree, sought, passes_equal);
    fk_tree_search search = fk_tree_search_for(&whole_items, &sought->item, passes_equal);
    return fk_tree_seek(tree, &search);
}

FK_INLINE uint64_t offset_of(const fk_entries *store, size_t column) {
    return store->layout.column_links + column * store->layout.room * sizeof(fk_group_link);
}

// A block with no capacity has no room for even an empty tree.
FK_INLINE fk_tree tree_of(const fk_entries *store, size_t column) {
    return fk_tree_at(&whole_items, store->index.block, offset_of(store, column), store->capacity);
}

FK_INLINE uint32_t position_in(const unsigned char *item) {
    return item ? (uint32_t)fk_load(item, sizeof(uint32_t)) : FK_NO_INDEX;
}

// Makes two entries neighbours. Either may be FK_NO_INDEX.
FK_INLINE void join(fk_chain_link *chain, uint32_t lower, uint32_t upper) {
    if (lower != FK_NO_INDEX) chain[lower].neighbour[FK_UPWARD] = upper;
    if (upper != FK_NO_INDEX) chain[upper].neighbour[FK_DOWNWARD] = lower;
}

fk_tree_spot fk_ordered_column_seek(const fk_entries *store, size_t column, uint32_t position) {
    fk_tree tree = tree_of(store, column);
    probe own = probe_of(store, column, position);
    return seek(&tree, &own, true);
}

void fk_ordered_column_add(const fk_entries *store, size_t column, uint32_t position,
                           fk_tree_spot spot) {
    fk_tree tree = tree_of(store, column);
    fk_chain_link *chain = fk_column_chain(store, column);
    const uint64_t item = probe_of(store, column, position).item;
    join(chain, position_in(fk_tree_item_before(&tree, spot)), position);
    join(chain, position, position_in(fk_tree_item_from(&tree, spot)));
    spot = fk_tree_insert(&tree, spot);
    fk_store(fk_tree_item(&tree, spot), item, sizeof item);
    if (spot.index == 0) fk_tree_refresh(&tree, spot.leaf);
}

void fk_ordered_column_remove(const fk_entries *store, size_t column, uint32_t position,
                              fk_tree_spot spot) {
    fk_tree tree = tree_of(store, column);
    fk_chain_link *chain = fk_column_chain(store, column);
    FK_ASSERT(position_in(fk_tree_item_before(&tree, spot)) == position,
              "a column was written other than by its verbs");
    join(chain, chain[position].neighbour[FK_DOWNWARD], chain[position].neighbour[FK_UPWARD]);
    spot.index -= spot.index != 0;
    fk_tree_erase(&tree, spot);
}

fk_stretch fk_column_range(const fk_type *type, const fk_header *block, size_t column,
                           const void *low, const void *high) {
    const fk_stretch none = {FK_NO_INDEX, FK_NO_INDEX};
    if (block->count == 0 || fk_field_compare(fk_column_field(type, column), low, high) > 0)
        return none;
    fk_entries store = fk_entries_of(type, block);
    if (block->version != FK_COLUMN_MAP_VERSION) return fk_avl_range(&store, column, low, high);
    fk_tree tree = tree_of(&store, column);
    probe from = probe_for(&store, column, low, 0);
    probe to = probe_for(&store, column, high, FK_NO_INDEX);
    fk_tree_spot start = seek(&tree, &from, false), end = seek(&tree, &to, false);
    if (start.leaf == end.leaf && start.index == end.index) return none;
    return (fk_stretch){position_in(fk_tree_item_from(&tree, start)),
                        position_in(fk_tree_item_before(&tree, end))};
}

uint32_t fk_column_end(const fk_type *type, const fk_header *block, size_t column, int side) {
    if (block->count == 0) return FK_NO_INDEX;
    fk_entries store = fk_entries_of(type, block);
    if (block->version != FK_COLUMN_MAP_VERSION) return fk_avl_end(&store, column, side);
    fk_tree tree = tree_of(&store, column);
    return position_in(fk_tree_item(&tree, fk_tree_end(&tree, side)));
}

static void clear_column(const fk_entries *store, size_t column) {
    if (store->layout.room == 0) return;
    fk_tree tree = tree_of(store, column);
    fk_tree_clear(&tree);
}

void fk_columns_rebuild(const fk_entries *store) {
    const fk_type *type = store->index.type;
    fk_header *block = store->index.block;
    block->version = FK_COLUMN_MAP_VERSION;
    for (size_t i = 0; i < fk_column_count(type); i++) {
        fk_words_at(block, store->layout.roots)[i] = 0;
        if (!fk_column_is_ordered(type, i)) continue;
        clear_column(store, i);
        for (uint32_t at = store->usage->first; fk_entries_reach(store, &at); at++)
            fk_ordered_column_add(store, i, at, fk_ordered_column_seek(store, i, at));
    }
}

// The chain holds each entry's new position for a moment, and is then made anew.
void fk_ordered_column_compact(const fk_entries *store, size_t column) {
    fk_tree tree = tree_of(store, column);
    fk_chain_link *chain = fk_column_chain(store, column);
    for (uint32_t from = store->usage->first, to = 0; from < store->usage->end; from++) {
        chain[from].neighbour[0] = to;
        to += !fk_entries_is_hole(store, from);
    }
    for (fk_tree_spot at = {0, 0}; at.leaf < tree.state->leaf_count; at.leaf++)
        for (at.index = 0; at.index < tree.leaves[at.leaf].size; at.index++) {
            unsigned char *item = fk_tree_item(&tree, at);
            fk_store(item, chain[position_in(item)].neighbour[0], sizeof(uint32_t));
        }
    fk_tree_refresh_all(&tree);
    uint32_t last = FK_NO_INDEX;
    for (fk_tree_spot at = fk_tree_start(&tree); fk_tree_reach(&tree, &at); at.index++) {
        const uint32_t position = position_in(fk_tree_item(&tree, at));
        join(chain, last, position);
        last = position;
    }
    join(chain, last, FK_NO_INDEX);
}

void fk_ordered_column_list_sections(fk_section *sections, const fk_entries *old,
                                     const fk_entries *planned, size_t column) {
    const uint64_t from = offset_of(old, column), to = offset_of(planned, column);
    fk_tree tree = tree_of(old, column);
    sections[0] = (fk_section){from, to, sizeof(fk_tree_state)};
    fk_tree_list_sections(sections + 1, &tree, from,
                          fk_tree_lay_out(&whole_items, from, old->capacity), to,
                          fk_tree_lay_out(&whole_items, to, planned->capacity));
}

void fk_ordered_column_copy(const fk_entries *to, const fk_entries *from, size_t column) {
    if (to->index.block->version != FK_COLUMN_MAP_VERSION || from->layout.room == 0) return;
    fk_tree copy = tree_of(to, column), tree = tree_of(from, column);
    fk_tree_copy_shape(&copy, &tree);
    for (fk_tree_spot at = {0, 0}; at.leaf < tree.state->leaf_count; at.leaf++)
        memcpy(fk_tree_item(&copy, at), fk_tree_item(&tree, at),
               tree.leaves[at.leaf].size * tree.item_size);
    fk_tree_refresh_all(&copy);
    for (uint32_t at = from->usage->first; fk_entries_reach(from, &at); at++)
        fk_column_chain(to, column)[at] = fk_column_chain(from, column)[at];
}

// Items that strictly ascend are all different, and so are their entries.
bool fk_ordered_column_is_sound(const fk_entries *store, size_t column) {
    const fk_header *block = store->index.block;
    if (block->version != FK_COLUMN_MAP_VERSION) return fk_avl_is_sound(store, column);
    if (store->layout.room == 0) return true;
    fk_tree tree = tree_of(store, column);
    fk_tree_layout layout = fk_tree_lay_out(&whole_items, 0, block->capacity);
    FK_ASSERT(layout.size <= store->layout.room * sizeof(fk_group_link), "a tree fits its column");
    if (!fk_tree_is_sound(&tree, layout, block->count)) return false;
    const unsigned char *last = NULL;
    for (fk_tree_spot at = fk_tree_start(&tree); fk_tree_reach(&tree, &at); at.index++) {
        const unsigned char *item = fk_tree_item(&tree, at);
        if (!fk_entries_is_live(store, position_in(item))) return false;
        probe own = probe_of(store, column, position_in(item));
        if (own.item != fk_load(item, sizeof own.item) ||
            !fk_chain_joins(store, column, position_in(last), position_in(item)) ||
            (last && (own.field->size > 4 ? compare_with_probe(last, &own) >= 0
                                          : fk_load(last, sizeof own.item) >= own.item)))
            return false;
        last = item;
    }
    return fk_chain_joins(store, column, position_in(last), FK_NO_INDEX);
}
