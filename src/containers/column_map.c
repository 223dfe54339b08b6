// Keeps a column map's columns in step with its entries, and gives its erased interface.
#include "containers/column.h"
#include "containers/entries.h"

static unsigned char *cell_of(const fk_column *column, uint32_t position) {
    return (unsigned char *)column->tree.values + position * column->tree.stride;
}

// Writes an entry's value in a column that does not index it yet. Returns whether a probe was so
// long that the block needs a new seed, which has to wait until the entry is in every column.
FK_INLINE bool enter(const fk_column *column, uint32_t position, const void *value) {
    fk_key_store(&column->type, cell_of(column, position), value);
    if (column->is_ordered) {
        fk_tree_insert(&column->tree, position);
        return false;
    }
    fk_probe probe;
    const fk_table *index = &column->index;
    uint64_t hash = fk_table_hash(index, value);
    bool is_there = fk_table_find(index, value, hash, &probe);
    fk_group_add(index, &probe, is_there, position);
    return !is_there && fk_table_needs_a_seed(index, probe.distance, hash);
}

FK_INLINE void leave(const fk_column *column, uint32_t position) {
    if (column->is_ordered)
        fk_tree_remove(&column->tree, position);
    else
        fk_group_remove(&column->index, position);
}

void fk_column_change(const fk_type *type, fk_header *block, size_t position, size_t column,
                      const void *value) {
    fk_entries store = fk_entries_of(type, block);
    fk_column located;
    fk_column_locate(&located, &store, column);
    if (fk_key_equal(&located.type, cell_of(&located, (uint32_t)position), value)) return;
    leave(&located, (uint32_t)position);
    if (enter(&located, (uint32_t)position, value)) fk_entries_reseed(&store, position);
}

void fk_columns_write(const fk_type *type, fk_header *block, fk_placement placed,
                      const void *columns) {
    fk_entries store = fk_entries_of(type, block);
    const fk_field *fields = type->value.schema->fields + 1;
    bool is_new = placed.status == FK_OK, needs_seed = false;
    uint32_t position = fk_entries_position(&store, placed.entry);
    for (size_t i = 0; i < fk_column_count(type); i++) {
        const void *value =
            (const char *)columns + ((ptrdiff_t)fields[i].offset - (ptrdiff_t)fields[0].offset);
        if (is_new) {
            fk_column column;
            fk_column_locate(&column, &store, i);
            needs_seed |= enter(&column, position, value);
        } else {
            fk_column_change(type, block, position, i, value);
        }
    }
    if (needs_seed) fk_entries_reseed(&store, position);
}

void fk_column_map_erase(const fk_type *type, fk_header *block, size_t position) {
    fk_entries store = fk_entries_of(type, block);
    for (size_t i = 0; i < fk_column_count(type); i++) {
        fk_column column;
        fk_column_locate(&column, &store, i);
        leave(&column, (uint32_t)position);
    }
    fk_ordered_erase(&store, position);
}

fk_stretch fk_column_range(const fk_type *type, const fk_header *block, size_t column,
                           const void *low, const void *high) {
    fk_entries store = fk_entries_of(type, block);
    fk_column located;
    fk_column_locate(&located, &store, column);
    return fk_tree_range(&located.tree, low, high);
}

fk_stretch fk_column_group(const fk_type *type, const fk_header *block, size_t column,
                           const void *value) {
    fk_entries store = fk_entries_of(type, block);
    fk_column located;
    fk_column_locate(&located, &store, column);
    if (located.is_ordered) return (fk_stretch){FK_NO_INDEX, FK_NO_INDEX};
    return fk_group_find(&located.index, value);
}

static fk_status put(fk_container *map, const void *key, const void *value) {
    const fk_field *fields = map->type->value.schema->fields;
    const char *row = value;
    fk_status status = fk_column_map_place(map->type, map, key, row + fields[0].offset,
                                           row + fields[1].offset, true);
    return status == FK_EXISTS ? FK_OK : status;
}

static fk_status remove_key(fk_container *map, const void *key) {
    return fk_removal(fk_column_map_remove(map->type, map, key));
}

const fk_kind_ops fk_column_map_ops = {
    FK_ENTRIES_OPS, .next = fk_entries_step_walk, .find = fk_entries_find,
    .put = put,     .remove = remove_key,
};
