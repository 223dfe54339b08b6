// An ordered column: a tree (tree.h) of the entries' positions, by value and then by position, and
// a chain through the entries in the same order. Positions follow the order of insertion, so equal
// values do.
#ifndef FK_CONTAINERS_ORDERED_COLUMN_H
#define FK_CONTAINERS_ORDERED_COLUMN_H

#include "containers/tree.h"

#include <firkin/detail/column_core.h>

/// The sections of a block that one tree takes: its state, and the rest.
#define FK_ORDERED_COLUMN_SECTIONS (1 + FK_TREE_SECTIONS)

// In all of these, `column` is the number of an ordered one.

/// Just past where the entry is or belongs, by the value that it has. That is a long chain of loads
/// with no branch on it, which other work can overlap.
fk_tree_spot fk_ordered_column_seek(const fk_entries *store, size_t column, uint32_t position);

/// These two take what that returned.
void fk_ordered_column_add(const fk_entries *store, size_t column, uint32_t position,
                           fk_tree_spot spot);
void fk_ordered_column_remove(const fk_entries *store, size_t column, uint32_t position,
                              fk_tree_spot spot);

/// Gives the entries the positions that closing the holes will.
void fk_ordered_column_compact(const fk_entries *store, size_t column);

/// For a store that has entries.
void fk_ordered_column_list_sections(fk_section *sections, const fk_entries *old,
                                     const fk_entries *planned, size_t column);

/// Copies what is in use to a zeroed block of the same header. Of version 1 it copies nothing,
/// and fk_columns_upgrade() has to follow once the block has its entries.
void fk_ordered_column_copy(const fk_entries *to, const fk_entries *from, size_t column);

/// Whether the tree and the chain have exactly the store's entries, in their order.
bool fk_ordered_column_is_sound(const fk_entries *store, size_t column);

/// Makes the ordered columns anew from the entries, in today's version.
FK_COLD void fk_columns_rebuild(const fk_entries *store);

/// Comes before anything that writes to the columns, or moves them.
static inline void fk_columns_upgrade(const fk_entries *store) {
    if (FK_UNLIKELY(fk_column_count(store->index.type) &&
                    store->index.block->version != FK_COLUMN_MAP_VERSION))
        fk_columns_rebuild(store);
}

#endif
