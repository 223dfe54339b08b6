// Reads an ordered column of a block of version 1, which may lie in a read-only file. It has an AVL
// tree of 16 bytes for each position, where version 2 has its B+ tree, and the same chain. The
// first write turns it into version 2 in place; see fk_columns_upgrade().
#ifndef FK_CONTAINERS_AVL_COLUMN_H
#define FK_CONTAINERS_AVL_COLUMN_H

#include <firkin/detail/column_core.h>

/// As fk_column_range() and fk_column_end(), for a store that has entries.
fk_stretch fk_avl_range(const fk_entries *store, size_t column, const void *low, const void *high);
uint32_t fk_avl_end(const fk_entries *store, size_t column, int side);

/// As fk_ordered_column_is_sound().
bool fk_avl_is_sound(const fk_entries *store, size_t column);

#endif
