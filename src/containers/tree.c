// Adds to a tree and removes from it. Leaves and branches split and merge by the same code, in
// which an element is an item or a slot. No key is compared here.
#include "containers/tree.h"

typedef struct node_id {
    uint32_t number, level;
} node_id;

static fk_tree_node *node_of(const fk_tree *tree, node_id id) {
    return (id.level ? tree->branches : tree->leaves) + id.number;
}

static size_t element_size(const fk_tree *tree, node_id id) {
    return id.level ? sizeof(fk_tree_slot) : tree->item_size;
}

static unsigned char *element_of(const fk_tree *tree, node_id id, size_t index) {
    return (id.level ? (unsigned char *)tree->branch_slots : tree->items) +
           ((size_t)id.number * FK_TREE_WIDTH + index) * element_size(tree, id);
}

static node_id parent_of(const fk_tree *tree, node_id id) {
    return (node_id){node_of(tree, id)->slot / FK_TREE_WIDTH, id.level + 1};
}

static uint32_t *count_of_level(const fk_tree *tree, uint32_t level) {
    return level ? &tree->state->branch_count : &tree->state->leaf_count;
}

// The two may be one node. A child that moves learns its new slot.
static void move_elements(const fk_tree *tree, node_id to, uint32_t to_index, node_id from,
                          uint32_t from_index, uint32_t count) {
    memmove(element_of(tree, to, to_index), element_of(tree, from, from_index),
            count * element_size(tree, to));
    if (to.level == 0) return;
    fk_tree_node *children = to.level > 1 ? tree->branches : tree->leaves;
    for (uint32_t slot = to.number * FK_TREE_WIDTH + to_index; count > 0; count--, slot++)
        children[tree->branch_slots[slot].child].slot = slot;
}

static uint64_t first_under(const fk_tree *tree, node_id id) {
    if (id.level) return fk_load(element_of(tree, id, 0), 8);
    return tree->key_size > 8 ? id.number : fk_load(element_of(tree, id, 0), tree->key_size);
}

static void pass_first_up(const fk_tree *tree, node_id id) {
    const uint64_t first = first_under(tree, id);
    for (uint32_t slot = node_of(tree, id)->slot; slot != FK_NO_INDEX;) {
        fk_store(tree->branch_slots[slot].first, first, 8);
        slot = slot % FK_TREE_WIDTH ? FK_NO_INDEX : tree->branches[slot / FK_TREE_WIDTH].slot;
    }
}

void fk_tree_refresh(const fk_tree *tree, uint32_t leaf) {
    pass_first_up(tree, (node_id){leaf, 0});
}

void fk_tree_refresh_all(const fk_tree *tree) {
    for (uint32_t leaf = 0; tree->state->height && leaf < tree->state->leaf_count; leaf++)
        fk_tree_refresh(tree, leaf);
}

// Fills in the slot that the node has.
static void describe(const fk_tree *tree, node_id id) {
    const fk_tree_node *node = node_of(tree, id);
    uint32_t count = id.level ? 0 : node->size;
    for (uint32_t i = 0; id.level && i < node->size; i++)
        count += fk_tree_slots_of(tree, id.number)[i].count;
    tree->branch_slots[node->slot].child = id.number;
    tree->branch_slots[node->slot].count = count;
    pass_first_up(tree, id);
}

static node_id add_node(const fk_tree *tree, uint32_t level, uint16_t size) {
    const node_id id = {(*count_of_level(tree, level))++, level};
    *node_of(tree, id) = (fk_tree_node){FK_NO_INDEX, size, (uint16_t)level};
    return id;
}

// Gives the node's number to the last one. Returns the number that that had.
static uint32_t free_node(const fk_tree *tree, node_id id) {
    const uint32_t last = --*count_of_level(tree, id.level);
    if (last == id.number) return last;
    const fk_tree_node moved = *node_of(tree, (node_id){last, id.level});
    id.level = moved.level;
    *node_of(tree, id) = moved;
    move_elements(tree, id, 0, (node_id){last, id.level}, 0, moved.size);
    if (moved.slot == FK_NO_INDEX)
        tree->state->root = id.number;
    else
        describe(tree, id);
    return last;
}

static node_id split(const fk_tree *tree, node_id left);

// Makes room at `*index`, and returns the node in which that then lies. The new element follows
// the one that it was to follow, in the same node.
FK_INLINE node_id open_element(const fk_tree *tree, node_id id, uint32_t *index) {
    if (FK_UNLIKELY(node_of(tree, id)->size == FK_TREE_WIDTH)) {
        const node_id right = split(tree, id);
        if (*index > FK_TREE_HALF) {
            id = right;
            *index -= FK_TREE_HALF;
        }
    }
    const uint32_t later = node_of(tree, id)->size++ - *index;
    if (later) move_elements(tree, id, *index + 1, id, *index, later);
    return id;
}

// Returns the new node, which has the upper half.
static node_id split(const fk_tree *tree, node_id left) {
    fk_tree_node *node = node_of(tree, left);
    if (node->slot == FK_NO_INDEX) {
        tree->state->root = add_node(tree, ++tree->state->height, 1).number;
        node->slot = tree->state->root * FK_TREE_WIDTH;
    }
    uint32_t index = node->slot % FK_TREE_WIDTH + 1;
    const node_id parent = open_element(tree, parent_of(tree, left), &index);
    const node_id right = add_node(tree, left.level, FK_TREE_HALF);
    node_of(tree, right)->slot = parent.number * FK_TREE_WIDTH + index;
    node->size = FK_TREE_HALF;
    move_elements(tree, right, 0, left, FK_TREE_HALF, FK_TREE_HALF);
    describe(tree, left);
    describe(tree, right);
    return right;
}

FK_INLINE void add_to_counts(const fk_tree *tree, uint32_t leaf, uint32_t amount) {
    uint32_t slot = tree->leaves[leaf].slot;
    for (uint32_t level = tree->state->height; level > 0; level--) {
        tree->branch_slots[slot].count += amount;
        slot = tree->branches[slot / FK_TREE_WIDTH].slot;
    }
}

fk_tree_spot fk_tree_insert(const fk_tree *tree, fk_tree_spot spot) {
    FK_ASSERT(spot.index <= tree->leaves[spot.leaf].size, "the spot is in its leaf");
    spot.leaf = open_element(tree, (node_id){spot.leaf, 0}, &spot.index).number;
    add_to_counts(tree, spot.leaf, 1);
    return spot;
}

FK_INLINE void close_element(const fk_tree *tree, node_id id, uint32_t index) {
    const uint32_t later = --node_of(tree, id)->size - index;
    if (later) move_elements(tree, id, index, id, index + 1, later);
}

// Moves elements between neighbours until the left one has `size`.
static void share(const fk_tree *tree, node_id left, node_id right, uint32_t size) {
    const uint32_t had = node_of(tree, left)->size, other = node_of(tree, right)->size;
    if (size > had) {
        move_elements(tree, left, had, right, 0, size - had);
        move_elements(tree, right, 0, right, size - had, other + had - size);
    } else {
        move_elements(tree, right, had - size, right, 0, other);
        move_elements(tree, right, 0, left, size, had - size);
    }
    node_of(tree, left)->size = (uint16_t)size;
    node_of(tree, right)->size = (uint16_t)(other + had - size);
    describe(tree, left);
}

// Mends a node that has lost an element, and those above it.
static void rebalance(const fk_tree *tree, node_id id) {
    while (id.level < tree->state->height && node_of(tree, id)->size < FK_TREE_HALF) {
        const uint32_t own = node_of(tree, id)->slot, slot = own - (own % FK_TREE_WIDTH != 0);
        const node_id left = {tree->branch_slots[slot].child, id.level};
        const node_id right = {tree->branch_slots[slot + 1].child, id.level};
        const uint32_t total = (uint32_t)node_of(tree, left)->size + node_of(tree, right)->size;
        share(tree, left, right, total < FK_TREE_WIDTH ? total : total / 2);
        if (total >= FK_TREE_WIDTH) {
            describe(tree, right);
            return;
        }
        id = parent_of(tree, left);
        close_element(tree, id, slot % FK_TREE_WIDTH + 1);
        if (free_node(tree, right) == id.number && right.level) id.number = right.number;
    }
    if (id.level == 0 || node_of(tree, id)->size > 1) return;
    tree->state->root = fk_tree_slots_of(tree, id.number)->child;
    node_of(tree, (node_id){tree->state->root, --tree->state->height})->slot = FK_NO_INDEX;
    (void)free_node(tree, id);
}

void fk_tree_erase(const fk_tree *tree, fk_tree_spot spot) {
    FK_ASSERT(spot.index < tree->leaves[spot.leaf].size, "the spot has an item");
    const node_id leaf = {spot.leaf, 0};
    close_element(tree, leaf, spot.index);
    if (tree->state->height == 0) return;
    add_to_counts(tree, spot.leaf, UINT32_MAX);
    if (spot.index == 0) pass_first_up(tree, leaf);
    if (tree->leaves[spot.leaf].size < FK_TREE_HALF) rebalance(tree, leaf);
}

void fk_tree_clear(const fk_tree *tree) {
    *tree->state = (fk_tree_state){0};
    (void)add_node(tree, 0, 0);
}
