// Changes and searches the tree of an ordered column, whose links are in <firkin/detail/tree.h>.
#ifndef FK_CONTAINERS_TREE_H
#define FK_CONTAINERS_TREE_H

#include <firkin/detail/group.h>
#include <firkin/detail/tree.h>

/// A tree, located in its block. A node is the position of an entry.
typedef struct fk_tree {
    fk_tree_link *links;
    fk_chain_link *chain;
    uint32_t *root;
    const fk_field *field;
    const unsigned char *values; ///< That of the first entry.
    size_t stride;
} fk_tree;

/// The node's value is written already.
void fk_tree_insert(const fk_tree *tree, uint32_t node);

/// Every other node keeps its position.
void fk_tree_remove(const fk_tree *tree, uint32_t node);

/// Gives a node a position that no other has, and that leaves the order of positions as it is.
void fk_tree_move(const fk_tree *tree, uint32_t from, uint32_t to);

/// The nodes from `low` to `high`, both included. Both ends are FK_NO_INDEX if there are none.
fk_stretch fk_tree_range(const fk_tree *tree, const void *low, const void *high);

/// Whether it is a balanced tree of exactly the store's entries, chained in its order.
bool fk_tree_is_sound(const fk_tree *tree, const fk_entries *store);

bool fk_tree_is_in_order(const fk_tree *tree);

#endif
