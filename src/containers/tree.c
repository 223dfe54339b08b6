#include "containers/tree.h"

#include "schema/field.h"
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

// A descent to where a node with `value` at position `tie` belongs.
typedef struct search {
    const void *value;
    uint32_t tie;
    uint64_t rank; // Of the value, unless that is text.
    uint32_t node; // The next to look at, which fills `place`.
    gap place;
} search;

FK_INLINE search start(const fk_tree *tree, const fk_field *field, const void *value,
                       uint32_t tie) {
    uint64_t rank = field->kind == FK_DATA_TEXT ? 0 : fk_field_rank(field, value);
    return (search){value, tie, rank, *tree->root, {FK_NO_INDEX, FK_DOWNWARD}};
}

FK_INLINE bool goes_after(const fk_tree *tree, const fk_field *field, const search *sought,
                          uint32_t node) {
    bool wins_tie = sought->tie > node;
    if (field->kind == FK_DATA_TEXT)
        return fk_field_compare(tree->field, sought->value, value_of(tree, node)) > -wins_tie;
    uint64_t other = fk_field_rank(field, value_of(tree, node));
    if (field->size <= 4) return sought->rank + wins_tie > other;
    return (sought->rank > other) | ((sought->rank == other) & wins_tie);
}

// With the field's kind and size as constants, a step has no branch to mispredict.
FK_INLINE void step(const fk_tree *tree, const fk_field *field, search *sought) {
    uint64_t children = fk_load(tree->links[sought->node].child, 8);
    sought->place = (gap){sought->node, goes_after(tree, field, sought, sought->node)};
    sought->node = (uint32_t)(children >> 32 * sought->place.side);
}

FK_INLINE gap finish(const fk_tree *tree, const fk_field *field, search sought) {
    while (sought.node != FK_NO_INDEX) step(tree, field, &sought);
    return sought.place;
}

// The nodes on either side of an empty place.
FK_INLINE fk_chain_link around(const fk_tree *tree, gap place) {
    if (place.parent == FK_NO_INDEX) return (fk_chain_link){{FK_NO_INDEX, FK_NO_INDEX}};
    // The side is a coin toss, so it picks by masks and not by a branch.
    uint32_t beyond = tree->chain[place.parent].neighbour[place.side];
    uint32_t swap = (place.parent ^ beyond) & (0 - (uint32_t)place.side);
    return (fk_chain_link){{beyond ^ swap, place.parent ^ swap}};
}

// Each step waits for a load, so two descents side by side take little longer than one.
FK_INLINE fk_stretch range_as(const fk_tree *tree, const fk_field *field, const void *low,
                              const void *high) {
    const fk_stretch none = {FK_NO_INDEX, FK_NO_INDEX};
    search from = start(tree, field, low, 0), to = start(tree, field, high, FK_NO_INDEX);
    if (field->kind == FK_DATA_TEXT ? fk_field_compare(tree->field, low, high) > 0
                                    : from.rank > to.rank)
        return none;
    while (from.node != FK_NO_INDEX && to.node != FK_NO_INDEX) {
        step(tree, field, &from);
        step(tree, field, &to);
    }
    fk_chain_link lower = around(tree, finish(tree, field, from));
    fk_chain_link upper = around(tree, finish(tree, field, to));
    if (lower.neighbour[FK_UPWARD] == upper.neighbour[FK_UPWARD]) return none;
    return (fk_stretch){lower.neighbour[FK_UPWARD], upper.neighbour[FK_DOWNWARD]};
}

FK_INLINE gap place_as(const fk_tree *tree, const fk_field *field, uint32_t node) {
    return finish(tree, field, start(tree, field, value_of(tree, node), node));
}

// Calls `function(tree, field, ...)` with a field that is a constant in the common cases.
#define AS_FIELD(data_kind, data_size) (&(const fk_field){.kind = (data_kind), .size = (data_size)})
#define BY_SIZE(function, kind, tree, ...)                                                         \
    ((tree)->field->size == 4 ? function(tree, AS_FIELD(kind, 4), __VA_ARGS__)                     \
     : (tree)->field->size == 8                                                                    \
         ? function(tree, AS_FIELD(kind, 8), __VA_ARGS__)                                          \
         : function(tree, AS_FIELD(kind, (tree)->field->size), __VA_ARGS__))
#define BY_FIELD(function, tree, ...)                                                              \
    ((tree)->field->kind == FK_DATA_TEXT ? function(tree, AS_FIELD(FK_DATA_TEXT, 0), __VA_ARGS__)  \
     : (tree)->field->kind == FK_DATA_SIGNED                                                       \
         ? BY_SIZE(function, FK_DATA_SIGNED, tree, __VA_ARGS__)                                    \
     : (tree)->field->kind == FK_DATA_FLOAT                                                        \
         ? BY_SIZE(function, FK_DATA_FLOAT, tree, __VA_ARGS__)                                     \
         : BY_SIZE(function, FK_DATA_UNSIGNED, tree, __VA_ARGS__))

fk_stretch fk_tree_range(const fk_tree *tree, const void *low, const void *high) {
    return BY_FIELD(range_as, tree, low, high);
}

// Makes two nodes neighbours. Either may be FK_NO_INDEX.
FK_INLINE void join(const fk_tree *tree, uint32_t lower, uint32_t upper) {
    if (lower != FK_NO_INDEX) tree->chain[lower].neighbour[FK_UPWARD] = upper;
    if (upper != FK_NO_INDEX) tree->chain[upper].neighbour[FK_DOWNWARD] = lower;
}

FK_INLINE void chain(const fk_tree *tree, uint32_t node, fk_chain_link link) {
    join(tree, link.neighbour[FK_DOWNWARD], node);
    join(tree, node, link.neighbour[FK_UPWARD]);
}

// The place that `node` fills.
FK_INLINE gap place_of(const fk_tree *tree, uint32_t node) {
    uint32_t parent = tree->links[node].parent;
    return (gap){parent, parent != FK_NO_INDEX && tree->links[parent].child[FK_UPWARD] == node};
}

// `node` may be FK_NO_INDEX.
FK_INLINE void hang(const fk_tree *tree, gap place, uint32_t node) {
    *(place.parent == FK_NO_INDEX ? tree->root : &tree->links[place.parent].child[place.side]) =
        node;
    if (node != FK_NO_INDEX) tree->links[node].parent = place.parent;
}

static int32_t lean_of(int side) {
    return side == FK_UPWARD ? 1 : -1;
}

// Lifts the child on `side` into the place of `node`, and returns it.
FK_INLINE uint32_t rotate(const fk_tree *tree, uint32_t node, int side) {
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
    gap place = BY_FIELD(place_as, tree, node);
    chain(tree, node, around(tree, place));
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
FK_INLINE void replace(const fk_tree *tree, uint32_t node, uint32_t heir) {
    fk_tree_link link = tree->links[node];
    hang(tree, place_of(tree, node), heir);
    hang(tree, (gap){heir, FK_DOWNWARD}, link.child[FK_DOWNWARD]);
    hang(tree, (gap){heir, FK_UPWARD}, link.child[FK_UPWARD]);
    tree->links[heir].balance = link.balance;
}

void fk_tree_move(const fk_tree *tree, uint32_t from, uint32_t to) {
    replace(tree, from, to);
    chain(tree, to, tree->chain[from]);
}

void fk_tree_remove(const fk_tree *tree, uint32_t node) {
    fk_tree_link *links = tree->links;
    const fk_chain_link beside = tree->chain[node];
    join(tree, beside.neighbour[FK_DOWNWARD], beside.neighbour[FK_UPWARD]);
    // A node with two children leaves its place to its neighbour, which has at most one.
    bool has_two = links[node].child[0] != FK_NO_INDEX && links[node].child[1] != FK_NO_INDEX;
    uint32_t cut = has_two ? beside.neighbour[FK_UPWARD] : node;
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

// A walk through a tree in its order.
typedef struct audit {
    const fk_tree *tree;
    const fk_entries *store;
    size_t reached;
    uint32_t last;
} audit;

// Whether the chain goes from the last node to `node`, and back. Either may be FK_NO_INDEX.
static bool comes_next(const audit *walk, uint32_t node) {
    const fk_chain_link *links = walk->tree->chain;
    return (walk->last == FK_NO_INDEX || links[walk->last].neighbour[FK_UPWARD] == node) &&
           (node == FK_NO_INDEX || links[node].neighbour[FK_DOWNWARD] == walk->last);
}

// The height of the subtree, or -1 if it is unsound.
static int sound_height(audit *walk, uint32_t parent, uint32_t node, int depth) {
    if (node == FK_NO_INDEX) return 0;
    if (depth == MAX_HEIGHT || !fk_entries_is_live(walk->store, node)) return -1;
    const fk_tree_link *link = &walk->tree->links[node];
    if (link->parent != parent || link->balance < -1 || link->balance > 1 ||
        (link->child[0] == link->child[1] && link->child[0] != FK_NO_INDEX))
        return -1;
    int down = sound_height(walk, node, link->child[FK_DOWNWARD], depth + 1);
    if (down < 0 || !comes_next(walk, node)) return -1;
    walk->last = node;
    walk->reached++;
    int up = sound_height(walk, node, link->child[FK_UPWARD], depth + 1);
    if (up < 0 || up - down != link->balance) return -1;
    return 1 + (up > down ? up : down);
}

bool fk_tree_is_sound(const fk_tree *tree, const fk_entries *store) {
    audit walk = {tree, store, 0, FK_NO_INDEX};
    return sound_height(&walk, FK_NO_INDEX, *tree->root, 0) >= 0 &&
           comes_next(&walk, FK_NO_INDEX) && walk.reached == store->index.block->count;
}

bool fk_tree_is_in_order(const fk_tree *tree) {
    uint32_t node = fk_tree_extreme(tree->links, *tree->root, FK_DOWNWARD);
    while (node != FK_NO_INDEX) {
        uint32_t next = tree->chain[node].neighbour[FK_UPWARD];
        if (next == FK_NO_INDEX) break;
        search later = start(tree, tree->field, value_of(tree, next), next);
        if (!goes_after(tree, tree->field, &later, node)) return false;
        node = next;
    }
    return true;
}
