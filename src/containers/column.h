// Finds one column of a column map in its block.
#ifndef FK_CONTAINERS_COLUMN_H
#define FK_CONTAINERS_COLUMN_H

#include "containers/tree.h"

#include <firkin/detail/column_core.h>
#include <firkin/detail/stamp.h>

/// It points into itself, so it cannot be copied.
typedef struct fk_column {
    fk_type type; ///< Only what describes a key: values are stored and hashed as keys are.
    bool is_ordered;
    fk_tree tree;   ///< If it is ordered; `values` in any case.
    fk_table index; ///< If it is hashed.
} fk_column;

FK_INLINE void fk_column_locate(fk_column *column, const fk_entries *store, size_t number) {
    const fk_type *type = store->index.type;
    const fk_field *field = &type->value.schema->fields[1 + number];
    column->type.key = *field;
    column->type.keying = FK_KEYING_FOR(field->kind);
    column->type.hash = NULL;
    column->type.equal = NULL;
    column->is_ordered = type->ordered_columns >> number & 1;
    column->tree =
        (fk_tree){fk_column_tree(store, number), fk_column_root(store, number), field,
                  store->index.keys + type->value.offset + field->offset, type->entry_size};
    if (column->is_ordered) return;

    size_t distance = (1 + fk_hashed_columns(type, number)) * (size_t)store->layout.table_size;
    column->index = store->index;
    column->index.type = &column->type;
    column->index.slots += distance;
    column->index.control += distance;
    column->index.link_words = FK_WIDE_LINK_WORDS;
    column->index.links = fk_column_links(store, number);
    column->index.keys = column->tree.values;
}

#endif
