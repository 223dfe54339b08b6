// Copies, moves and verifies the bytes of a tree.
#include "containers/tree.h"

// No tree of 2^31 items is taller.
#define MAX_HEIGHT 7

void fk_tree_copy_shape(const fk_tree *to, const fk_tree *from) {
    const fk_tree_state state = *to->state = *from->state;
    memcpy(to->leaves, from->leaves, state.leaf_count * sizeof(fk_tree_node));
    for (uint32_t branch = 0; branch < state.branch_count; branch++) {
        const fk_tree_slot *slots = fk_tree_slots_of(from, branch);
        to->branches[branch] = from->branches[branch];
        for (uint32_t i = 0; i < from->branches[branch].size; i++)
            fk_tree_slots_of(to, branch)[i] = (fk_tree_slot){{0}, slots[i].child, slots[i].count};
    }
}

void fk_tree_list_sections(fk_section sections[FK_TREE_SECTIONS], const fk_tree *tree,
                           uint64_t from, fk_tree_layout old, uint64_t to, fk_tree_layout planned) {
    const uint64_t leaves = tree->state->leaf_count, branches = tree->state->branch_count;
    // A lone node may have fewer than 32 places.
    const uint64_t places = leaves == 1 ? tree->leaves->size : leaves * FK_TREE_WIDTH;
    const uint64_t slots = branches == 1 ? tree->branches->size : branches * FK_TREE_WIDTH;
    sections[0] = (fk_section){from + old.items, to + planned.items, places * tree->item_size};
    sections[1] = (fk_section){from + old.branch_slots, to + planned.branch_slots,
                               slots * sizeof(fk_tree_slot)};
    sections[2] =
        (fk_section){from + old.leaf_nodes, to + planned.leaf_nodes, leaves * sizeof(fk_tree_node)};
    sections[3] = (fk_section){from + old.branch_nodes, to + planned.branch_nodes,
                               branches * sizeof(fk_tree_node)};
}

typedef struct audit {
    const fk_tree *tree;
    fk_tree_layout layout;
    uint32_t reached[2]; // Leaves, and branches.
} audit;

// Whether the subtree is as `named` says. A node names its slot in turn, so none is reached twice.
static bool is_as_named(audit *walk, fk_tree_slot named, uint32_t slot, uint32_t level) {
    const fk_tree *tree = walk->tree;
    const bool is_root = slot == FK_NO_INDEX;
    if (named.child >= (level ? tree->state->branch_count : tree->state->leaf_count)) return false;
    const fk_tree_node node = (level ? tree->branches : tree->leaves)[named.child];
    const uint32_t least = !is_root ? FK_TREE_HALF : level ? 2 : 0;
    if (node.slot != slot || node.level != level || node.size < least ||
        node.size >
            fk_min_size(FK_TREE_WIDTH, level ? walk->layout.slot_count : walk->layout.places))
        return false;
    walk->reached[level > 0]++;
    uint64_t count = level ? 0 : node.size, first = named.child;
    for (uint32_t i = 0, own = named.child * FK_TREE_WIDTH; level && i < node.size; i++) {
        if (!is_as_named(walk, tree->branch_slots[own + i], own + i, level - 1)) return false;
        count += tree->branch_slots[own + i].count;
    }
    if (level)
        first = fk_load(fk_tree_slots_of(tree, named.child)->first, 8);
    else if (tree->key_size <= 8 && !is_root)
        first = fk_load(fk_tree_item(tree, (fk_tree_spot){named.child, 0}), tree->key_size);
    return count == named.count && (is_root || first == fk_load(named.first, 8));
}

bool fk_tree_is_sound(const fk_tree *tree, fk_tree_layout layout, uint32_t count) {
    const fk_tree_state state = *tree->state;
    audit walk = {tree, layout, {0, 0}};
    return state.height <= MAX_HEIGHT && state.leaf_count <= layout.leaves &&
           state.branch_count <= layout.branches &&
           is_as_named(&walk, (fk_tree_slot){{0}, state.root, count}, FK_NO_INDEX, state.height) &&
           walk.reached[0] == state.leaf_count && walk.reached[1] == state.branch_count;
}
