// An ordered column: an AVL tree over the entries, by the column's value and then by position.
// Positions follow the order of insertion, so equal values do. The entries are also chained in
// the tree's order, which makes a step to a neighbour one load.
#ifndef FK_DETAIL_TREE_H
#define FK_DETAIL_TREE_H

#include <firkin/detail/block.h>

/// The sides of a node, and the directions of travel.
enum { FK_DOWNWARD = 0, FK_UPWARD = 1 };

typedef struct fk_tree_link {
    uint32_t child[2];
    uint32_t parent;
    int32_t balance; // The height of the upward side less that of the other: -1, 0 or 1.
} fk_tree_link;

/// Apart from the tree's links, since a search reads only those and an iteration only these.
typedef struct fk_chain_link {
    uint32_t neighbour[2]; // FK_NO_INDEX past an end.
} fk_chain_link;

/// The furthest node under `node`, which may be FK_NO_INDEX.
FK_INLINE uint32_t fk_tree_extreme(const fk_tree_link *links, uint32_t node, int side) {
    if (node == FK_NO_INDEX) return node;
    while (links[node].child[side] != FK_NO_INDEX) node = links[node].child[side];
    return node;
}

#endif
