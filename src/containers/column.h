// Finds one column of a column map in its block.
#ifndef FK_CONTAINERS_COLUMN_H
#define FK_CONTAINERS_COLUMN_H

#include "containers/ordered_column.h"

#include <firkin/detail/column_core.h>
#include <firkin/detail/stamp.h>

/// It points into itself, so it cannot be copied.
typedef struct fk_column {
    fk_type type;
    bool is_ordered;
    fk_table index; ///< If it is hashed.
} fk_column;

FK_INLINE const fk_field *fk_column_field(const fk_type *type, size_t number) {
    return &type->value.schema->fields[1 + number];
}

FK_INLINE bool fk_column_is_ordered(const fk_type *type, size_t number) {
    return type->ordered_columns >> number & 1;
}

FK_INLINE unsigned char *fk_column_cell(const fk_entries *store, size_t number, size_t position) {
    const fk_type *type = store->index.type;
    return fk_entries_at(store, position) + type->value.offset +
           fk_column_field(type, number)->offset;
}

/// Fills in only what describes a key: values are stored and hashed as keys are.
FK_INLINE void fk_column_describe(fk_type *as_key, const fk_field *field) {
    as_key->key = *field;
    as_key->keying = FK_KEYING_FOR(field->kind);
    as_key->hash = NULL;
    as_key->equal = NULL;
    as_key->key_ops = fk_general_keys;
}

/// Whether an ordered column's chain has these two side by side. Either may be FK_NO_INDEX.
static inline bool fk_chain_joins(const fk_entries *store, size_t number, uint32_t lower,
                                  uint32_t upper) {
    const fk_chain_link *chain = fk_column_chain(store, number);
    return (lower == FK_NO_INDEX || chain[lower].neighbour[FK_UPWARD] == upper) &&
           (upper == FK_NO_INDEX || chain[upper].neighbour[FK_DOWNWARD] == lower);
}

FK_INLINE fk_table fk_column_as_index(const fk_entries *store, size_t number,
                                      const fk_type *as_key) {
    size_t table = 1 + fk_hashed_columns(store->index.type, number);
    const size_t offset = table * (size_t)store->layout.table_size;
    // By members, so that the constants among them fold.
    return (fk_table){.type = as_key,
                      .block = store->index.block,
                      .first_slot = store->index.first_slot + offset,
                      .control = store->index.control + offset,
                      .slot_size = sizeof(uint32_t),
                      .slot_count = store->index.slot_count,
                      .shift = store->index.shift,
                      .link_words = FK_WIDE_LINK_WORDS,
                      .links = fk_column_links(store, number),
                      .keys = fk_column_cell(store, number, 0),
                      .key_stride = store->index.key_stride};
}

FK_INLINE void fk_column_locate(fk_column *column, const fk_entries *store, size_t number) {
    fk_column_describe(&column->type, fk_column_field(store->index.type, number));
    column->is_ordered = fk_column_is_ordered(store->index.type, number);
    if (!column->is_ordered) column->index = fk_column_as_index(store, number, &column->type);
}

#endif
