#include "containers/tree.h"

#include "base/field.h"
#include "containers/entries.h"

// No AVL tree of 2^31 nodes is taller.
#define MAX_HEIGHT 45

// An empty side of a node. The parent is FK_NO_INDEX in an empty tree.
typedef struct gap {
    uint32_t parent;
    int side;
} gap;

static const unsigned char *value_of(const fk_tree *tree, uint32_t node) {
    return tree->values + node * tree->stride;
}

// Whether `value`, at position `tie`, goes after `node`.
static bool goes_after(const fk_tree *tree, const void *value, uint32_t tie, uint32_t node) {
    int order = fk_field_compare(tree->field, value, value_of(tree, node));
    return order != 0 ? order > 0 : tie > node;
}

// With the kind and the size as constants, a step has no branch to mispredict.
FK_INLINE gap descend_by_rank(const fk_tree *tree, fk_data_kind kind, uint32_t size,
                              const void *value, uint32_t tie) {
    const fk_field field = {.kind = kind, .size = size};
    const uint64_t rank = fk_field_rank(&field, value);
    gap found = {FK_NO_INDEX, FK_DOWNWARD};
    for (uint32_t node = *tree->root; node != FK_NO_INDEX;) {
        uint64_t other = fk_field_rank(&field, value_of(tree, node));
        uint64_t children = fk_load(tree->links[node].child, 8);
        found.parent = node;
        found.side = size == 4 ? (rank << 32 | tie) > (other << 32 | node)
                               : (rank > other) | ((rank == other) & (tie > node));
        node = (uint32_t)(children >> 32 * found.side);
    }
    return found;
}

FK_INLINE gap descend_by_size(const fk_tree *tree, fk_data_kind kind, const void *value,
                              uint32_t tie) {
    if (tree->field->size == 4) return descend_by_rank(tree, kind, 4, value, tie);
    if (tree->field->size == 8) return descend_by_rank(tree, kind, 8, value, tie);
    return descend_by_rank(tree, kind, tree->field->size, value, tie);
}

// Where a node with `value` at position `tie` belongs.
static gap descend(const fk_tree *tree, const void *value, uint32_t tie) {
    switch (tree->field->kind) {
    case FK_DATA_TEXT: break;
    case FK_DATA_SIGNED: return descend_by_size(tree, FK_DATA_SIGNED, value, tie);
    case FK_DATA_FLOAT: return descend_by_size(tree, FK_DATA_FLOAT, value, tie);
    default: return descend_by_size(tree, FK_DATA_UNSIGNED, value, tie);
    }
    gap found = {FK_NO_INDEX, FK_DOWNWARD};
    for (uint32_t node = *tree->root; node != FK_NO_INDEX;
         node = tree->links[node].child[found.side])
        found = (gap){node, goes_after(tree, value, tie, node)};
    return found;
}

static uint32_t node_beside(const fk_tree *tree, gap place, int side) {
    if (place.parent == FK_NO_INDEX || place.side != side) return place.parent;
    return fk_tree_step(tree->links, place.parent, side);
}

fk_stretch fk_tree_range(const fk_tree *tree, const void *low, const void *high) {
    fk_stretch range = {node_beside(tree, descend(tree, low, 0), FK_UPWARD),
                        node_beside(tree, descend(tree, high, FK_NO_INDEX), FK_DOWNWARD)};
    if (range.first == FK_NO_INDEX || !goes_after(tree, high, FK_NO_INDEX, range.first))
        return (fk_stretch){FK_NO_INDEX, FK_NO_INDEX};
    return range;
}

// The place that `node` fills.
static gap place_of(const fk_tree *tree, uint32_t node) {
    uint32_t parent = tree->links[node].parent;
    return (gap){parent, parent != FK_NO_INDEX && tree->links[parent].child[FK_UPWARD] == node};
}

// `node` may be FK_NO_INDEX.
static void hang(const fk_tree *tree, gap place, uint32_t node) {
    *(place.parent == FK_NO_INDEX ? tree->root : &tree->links[place.parent].child[place.side]) =
        node;
    if (node != FK_NO_INDEX) tree->links[node].parent = place.parent;
}

static int32_t lean_of(int side) {
    return side == FK_UPWARD ? 1 : -1;
}

// Lifts the child on `side` into the place of `node`, and returns it.
static uint32_t rotate(const fk_tree *tree, uint32_t node, int side) {
    uint32_t child = tree->links[node].child[side];
    hang(tree, place_of(tree, node), child);
    hang(tree, (gap){node, side}, tree->links[child].child[!side]);
    hang(tree, (gap){child, !side}, node);
    return child;
}

// Mends a node that is two taller on `side`. Returns the node that takes its place.
static uint32_t rebalance(const fk_tree *tree, uint32_t node, int side) {
    fk_tree_link *links = tree->links;
    const int32_t lean = lean_of(side);
    uint32_t child = links[node].child[side];
    if (links[child].balance != -lean) {
        links[child].balance -= lean;
        links[node].balance = -links[child].balance;
        return rotate(tree, node, side);
    }
    uint32_t top = rotate(tree, child, !side);
    links[node].balance = links[top].balance == lean ? -lean : 0;
    links[child].balance = links[top].balance == -lean ? lean : 0;
    links[top].balance = 0;
    return rotate(tree, node, side);
}

void fk_tree_insert(const fk_tree *tree, uint32_t node) {
    gap place = descend(tree, value_of(tree, node), node);
    tree->links[node] = (fk_tree_link){.child = {FK_NO_INDEX, FK_NO_INDEX}};
    hang(tree, place, node);
    // That side has grown. Its parent has too, if it was level.
    for (; place.parent != FK_NO_INDEX; place = place_of(tree, place.parent)) {
        int32_t balance = tree->links[place.parent].balance += lean_of(place.side);
        if (balance == lean_of(place.side)) continue;
        if (balance != 0) (void)rebalance(tree, place.parent, place.side);
        return;
    }
}

// Gives `heir` the links and the place of `node`.
static void replace(const fk_tree *tree, uint32_t node, uint32_t heir) {
    fk_tree_link link = tree->links[node];
    hang(tree, place_of(tree, node), heir);
    hang(tree, (gap){heir, FK_DOWNWARD}, link.child[FK_DOWNWARD]);
    hang(tree, (gap){heir, FK_UPWARD}, link.child[FK_UPWARD]);
    tree->links[heir].balance = link.balance;
}

void fk_tree_move(const fk_tree *tree, uint32_t from, uint32_t to) {
    replace(tree, from, to);
}

void fk_tree_remove(const fk_tree *tree, uint32_t node) {
    fk_tree_link *links = tree->links;
    // A node with two children leaves its place to its neighbour, which has at most one.
    bool has_two = links[node].child[0] != FK_NO_INDEX && links[node].child[1] != FK_NO_INDEX;
    uint32_t cut = has_two ? fk_tree_step(links, node, FK_UPWARD) : node;
    gap place = place_of(tree, cut);
    hang(tree, place, links[cut].child[links[cut].child[FK_DOWNWARD] == FK_NO_INDEX]);
    if (has_two) replace(tree, node, cut);
    if (place.parent == node) place.parent = cut;

    // That side has shrunk. Its parent has too, if it ends up level.
    while (place.parent != FK_NO_INDEX) {
        uint32_t top = place.parent;
        links[top].balance -= lean_of(place.side);
        if (links[top].balance == -2 * lean_of(place.side)) top = rebalance(tree, top, !place.side);
        if (links[top].balance != 0) return;
        place = place_of(tree, top);
    }
}

// The height of the subtree, or -1 if it is unsound. Adds its nodes to `*reached`.
static int sound_height(const fk_tree *tree, const fk_entries *store, uint32_t parent,
                        uint32_t node, int depth, size_t *reached) {
    if (node == FK_NO_INDEX) return 0;
    if (depth == MAX_HEIGHT || !fk_entries_is_live(store, node)) return -1;
    const fk_tree_link *link = &tree->links[node];
    if (link->parent != parent || link->balance < -1 || link->balance > 1 ||
        (link->child[0] == link->child[1] && link->child[0] != FK_NO_INDEX))
        return -1;
    ++*reached;
    int down = sound_height(tree, store, node, link->child[FK_DOWNWARD], depth + 1, reached);
    int up = sound_height(tree, store, node, link->child[FK_UPWARD], depth + 1, reached);
    if (down < 0 || up < 0 || up - down != link->balance) return -1;
    return 1 + (up > down ? up : down);
}

bool fk_tree_is_sound(const fk_tree *tree, const fk_entries *store) {
    size_t reached = 0;
    return sound_height(tree, store, FK_NO_INDEX, *tree->root, 0, &reached) >= 0 &&
           reached == store->index.block->count;
}

bool fk_tree_is_in_order(const fk_tree *tree) {
    uint32_t node = fk_tree_extreme(tree->links, *tree->root, FK_DOWNWARD);
    while (node != FK_NO_INDEX) {
        uint32_t next = fk_tree_step(tree->links, node, FK_UPWARD);
        if (next != FK_NO_INDEX && !goes_after(tree, value_of(tree, next), next, node))
            return false;
        node = next;
    }
    return true;
}
