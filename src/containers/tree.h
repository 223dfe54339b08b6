// The rare paths of the tree, whose layout is in <firkin/detail/tree.h>.
#ifndef FK_CONTAINERS_TREE_H
#define FK_CONTAINERS_TREE_H

#include "containers/kind.h"

#include <firkin/detail/tree.h>

#define FK_TREE_SECTIONS 4

void fk_tree_clear(const fk_tree *tree);

/// Follows a change of all keys that keeps their order.
void fk_tree_refresh_all(const fk_tree *tree);

/// Copies all but the items and the copies of their keys to a zeroed tree of the same capacity.
void fk_tree_copy_shape(const fk_tree *to, const fk_tree *from);

/// The parts that are in use but for the state, where they are and where they will be. The offsets
/// are those of the state.
void fk_tree_list_sections(fk_section sections[FK_TREE_SECTIONS], const fk_tree *tree,
                           uint64_t from, fk_tree_layout old, uint64_t to, fk_tree_layout planned);

/// Whether it is a balanced tree of `count` items, which are not compared.
bool fk_tree_is_sound(const fk_tree *tree, fk_tree_layout layout, uint32_t count);

/// Visits the items in their order.
///
///     for (fk_tree_spot at = fk_tree_start(tree); fk_tree_reach(tree, &at); at.index++) ...
static inline fk_tree_spot fk_tree_start(const fk_tree *tree) {
    return fk_tree_end(tree, FK_DOWNWARD);
}

static inline bool fk_tree_reach(const fk_tree *tree, fk_tree_spot *spot) {
    if (spot->index == tree->leaves[spot->leaf].size)
        *spot = (fk_tree_spot){fk_tree_leaf_beside(tree, spot->leaf, FK_UPWARD), 0};
    return spot->leaf != FK_NO_INDEX;
}

#endif
