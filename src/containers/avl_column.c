#include "containers/avl_column.h"

#include "containers/column.h"
#include "containers/entries.h"

// No AVL tree of 2^31 nodes is taller.
#define MAX_HEIGHT 45

typedef struct avl_link {
    uint32_t child[2];
    uint32_t parent;
    int32_t balance; // The height of the upward side less that of the other.
} avl_link;

static const avl_link *avl_link_of(const fk_entries *store, size_t column, uint32_t node) {
    return (const avl_link *)(const void *)fk_column_links(store, column) + node;
}

static uint32_t avl_root(const fk_entries *store, size_t column) {
    return fk_words_at(store->index.block, store->layout.roots)[column];
}

static int compare_cell(const fk_entries *store, size_t column, uint32_t node, const void *value) {
    return fk_field_compare(fk_column_field(store->index.type, column),
                            fk_column_cell(store, column, node), value);
}

// The entry furthest towards `side` whose value is not beyond `limit`, which may be NULL.
static uint32_t furthest(const fk_entries *store, size_t column, int side, const void *limit) {
    uint32_t found = FK_NO_INDEX;
    for (uint32_t node = avl_root(store, column); node != FK_NO_INDEX;) {
        const bool is_beyond = limit && compare_cell(store, column, node, limit) == (side ? 1 : -1);
        if (!is_beyond) found = node;
        node = avl_link_of(store, column, node)->child[is_beyond != side];
    }
    return found;
}

fk_stretch fk_avl_range(const fk_entries *store, size_t column, const void *low, const void *high) {
    const uint32_t first = furthest(store, column, FK_DOWNWARD, low);
    if (first == FK_NO_INDEX || compare_cell(store, column, first, high) > 0)
        return (fk_stretch){FK_NO_INDEX, FK_NO_INDEX};
    return (fk_stretch){first, furthest(store, column, FK_UPWARD, high)};
}

uint32_t fk_avl_end(const fk_entries *store, size_t column, int side) {
    return furthest(store, column, side, NULL);
}

// A walk through a tree in its order.
typedef struct avl_audit {
    const fk_entries *store;
    size_t column, reached;
    uint32_t last;
} avl_audit;

static bool comes_next(const avl_audit *walk, uint32_t node) {
    if (!fk_chain_joins(walk->store, walk->column, walk->last, node)) return false;
    return walk->last == FK_NO_INDEX ||
           compare_cell(walk->store, walk->column, walk->last,
                        fk_column_cell(walk->store, walk->column, node)) < (walk->last < node);
}

// The height of the subtree, or -1 if it is unsound.
static int sound_height(avl_audit *walk, uint32_t parent, uint32_t node, int depth) {
    if (node == FK_NO_INDEX) return 0;
    if (depth == MAX_HEIGHT || !fk_entries_is_live(walk->store, node)) return -1;
    const avl_link *link = avl_link_of(walk->store, walk->column, node);
    if (link->parent != parent || link->balance < -1 || link->balance > 1) return -1;
    const int down = sound_height(walk, node, link->child[FK_DOWNWARD], depth + 1);
    if (down < 0 || !comes_next(walk, node)) return -1;
    walk->last = node;
    walk->reached++;
    const int up = sound_height(walk, node, link->child[FK_UPWARD], depth + 1);
    if (up < 0 || up - down != link->balance) return -1;
    return 1 + (up > down ? up : down);
}

bool fk_avl_is_sound(const fk_entries *store, size_t column) {
    avl_audit walk = {store, column, 0, FK_NO_INDEX};
    return sound_height(&walk, FK_NO_INDEX, avl_root(store, column), 0) >= 0 &&
           fk_chain_joins(store, column, walk.last, FK_NO_INDEX) &&
           walk.reached == store->index.block->count;
}
