// Keeps a column map's columns in step with its entries, and gives its erased interface.
#include "containers/column.h"
#include "containers/entries.h"

// The commonest column, for which hashing and comparing fold as they do in a stamp.
FK_INLINE bool is_word(const fk_field *field) {
    return field->size == sizeof(uint32_t) && FK_KEYING_FOR(field->kind) == FK_KEYING_BYTES;
}

FK_INLINE void write_cell(const fk_entries *store, size_t column, uint32_t position,
                          const void *value) {
    const fk_field *field = fk_column_field(store->index.type, column);
    unsigned char *cell = fk_column_cell(store, column, position);
    fk_type as_key;
    if (is_word(field)) {
        fk_key_store(&fk_keys_32, cell, value);
    } else {
        fk_column_describe(&as_key, field);
        fk_key_store(&as_key, cell, value);
    }
}

FK_INLINE bool join_group_as(const fk_type *as_key, const fk_entries *store, size_t column,
                             uint32_t position) {
    const void *value = fk_column_cell(store, column, position);
    fk_probe probe;
    fk_table index = fk_column_as_index(store, column, as_key);
    uint64_t hash = fk_table_hash(&index, value);
    bool is_there = fk_table_find(&index, value, hash, &probe);
    fk_group_add(&index, &probe, is_there, position);
    if (is_there || probe.distance == 0) return false;
    // Passing the original would keep it out of registers.
    const fk_table copy = fk_column_as_index(store, column, as_key);
    return fk_table_needs_a_seed(&copy, probe.distance, hash);
}

// Returns whether a hashed column's values cluster so that the block needs a new seed, which has to
// wait until the entry is in every column.
FK_INLINE bool join_group(const fk_entries *store, size_t column, uint32_t position) {
    const fk_field *field = fk_column_field(store->index.type, column);
    if (is_word(field)) return join_group_as(&fk_keys_32, store, column, position);
    fk_type as_key;
    fk_column_describe(&as_key, field);
    return join_group_as(&as_key, store, column, position);
}

FK_INLINE void leave_group_as(const fk_type *as_key, const fk_entries *store, size_t column,
                              uint32_t position) {
    fk_table index = fk_column_as_index(store, column, as_key);
    fk_group_remove(&index, position);
}

FK_INLINE void leave_group(const fk_entries *store, size_t column, uint32_t position) {
    const fk_field *field = fk_column_field(store->index.type, column);
    fk_type as_key;
    if (is_word(field)) {
        leave_group_as(&fk_keys_32, store, column, position);
    } else {
        fk_column_describe(&as_key, field);
        leave_group_as(&as_key, store, column, position);
    }
}

// Goes through the numbers of the columns that are bits of `set`.
#define FOR_EACH_COLUMN(i, set)                                                                    \
    for (uint32_t rest = (set), i; rest && ((i) = fk_lowest_bit(rest), true); rest &= rest - 1)

FK_INLINE uint32_t hashed_columns(const fk_type *type) {
    return (uint32_t)fk_low_bits(~type->ordered_columns, (unsigned)fk_column_count(type));
}

// Locates the store anew, so that the callers' own can stay in registers.
static void reseed(const fk_type *type, fk_header *block, uint64_t salt) {
    fk_entries store = fk_entries_of(type, block);
    fk_entries_reseed(&store, salt);
}

void fk_column_change(fk_container *map, size_t position, size_t column, const void *value) {
    const fk_type *type = map->type;
    fk_header *block = fk_block_of(map);
    fk_entries store = fk_entries_of(type, block);
    fk_type as_key;
    fk_column_describe(&as_key, fk_column_field(type, column));
    if (fk_key_equal(&as_key, fk_column_cell(&store, column, position), value)) return;
    fk_note_edit(map, FK_EDIT_COLUMN, column);
    map->column_edits[column]++;
    fk_columns_upgrade(&store);
    const uint32_t at = (uint32_t)position;
    if (fk_column_is_ordered(type, column)) {
        fk_ordered_column_remove(&store, column, at, fk_ordered_column_seek(&store, column, at));
        write_cell(&store, column, at, value);
        fk_ordered_column_add(&store, column, at, fk_ordered_column_seek(&store, column, at));
    } else {
        leave_group(&store, column, at);
        write_cell(&store, column, at, value);
        if (join_group(&store, column, at)) reseed(type, block, position);
    }
}

// The trees are searched first and changed last, so that the hashing overlaps their searches.
static void index_entry(const fk_entries *store, uint32_t position) {
    const fk_type *type = store->index.type;
    fk_tree_spot spots[FK_MAX_COLUMNS];
    bool needs_seed = false;
    FOR_EACH_COLUMN(i, type->ordered_columns) spots[i] = fk_ordered_column_seek(store, i, position);
    FOR_EACH_COLUMN(i, hashed_columns(type)) needs_seed |= join_group(store, i, position);
    FOR_EACH_COLUMN(i, type->ordered_columns) fk_ordered_column_add(store, i, position, spots[i]);
    if (needs_seed) reseed(type, store->index.block, position);
}

void fk_columns_write(fk_container *map, uint32_t position, bool is_new, const void *columns) {
    const fk_type *type = map->type;
    fk_entries store = fk_entries_of(type, fk_block_of(map));
    const fk_field *fields = fk_column_field(type, 0);
    for (size_t i = 0; i < fk_column_count(type); i++) {
        const void *value =
            (const char *)columns + ((ptrdiff_t)fields[i].offset - (ptrdiff_t)fields[0].offset);
        if (is_new)
            write_cell(&store, i, position, value);
        else
            fk_column_change(map, position, i, value);
    }
    if (is_new) index_entry(&store, position);
}

void fk_column_map_erase(const fk_type *type, fk_header *block, size_t position) {
    fk_entries store = fk_entries_of(type, block);
    const uint32_t at = (uint32_t)position;
    fk_tree_spot spots[FK_MAX_COLUMNS];
    fk_columns_upgrade(&store);
    FOR_EACH_COLUMN(i, hashed_columns(type)) FK_PREFETCH(fk_column_groups(&store, i) + at);
    FOR_EACH_COLUMN(i, type->ordered_columns) spots[i] = fk_ordered_column_seek(&store, i, at);
    fk_ordered_erase(&store, position);
    FOR_EACH_COLUMN(i, hashed_columns(type)) leave_group(&store, i, at);
    FOR_EACH_COLUMN(i, type->ordered_columns) fk_ordered_column_remove(&store, i, at, spots[i]);
}

fk_stretch fk_column_group(const fk_type *type, const fk_header *block, size_t column,
                           const void *value) {
    fk_entries store = fk_entries_of(type, block);
    fk_type as_key;
    fk_column_describe(&as_key, fk_column_field(type, column));
    fk_table index = fk_column_as_index(&store, column, &as_key);
    return fk_group_find(&index, value);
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

static bool takes_row(const fk_schema *row) {
    for (size_t i = 1; i < row->field_count; i++)
        if (row->fields[i].kind == FK_DATA_STRUCT) return false;
    return true;
}

static void reindex_columns(const fk_type *type, fk_header *block) {
    const fk_entries store = fk_entries_of(type, block);
    fk_columns_upgrade(&store);
}

void fk_column_map_upgrade(fk_container *map) {
    if (!fk_is_gone(fk_block_of(map))) reindex_columns(map->type, fk_block_of(map));
}

const fk_kind_ops fk_column_map_ops = {
    FK_KIND_NAMED(FK_KIND_COLUMN_MAP, "column_map"),
    .family = FK_FAMILY_ORDERED,
    .takes_key = true,
    .takes_value = true,
    .has_columns = true,
    .takes_row = takes_row,
    .reindex = reindex_columns,
    FK_ENTRIES_OPS_OF(FK_COLUMN_MAP_VERSION),
    .next = fk_entries_step_walk,
    .find = fk_entries_find,
    .put = put,
    .remove = remove_key,
};
