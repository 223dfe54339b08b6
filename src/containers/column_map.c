// Keeps a column map's columns in step with its entries, and gives its erased interface.
#include "containers/column.h"
#include "containers/entries.h"

// The commonest column, for which hashing and comparing fold as they do in a stamp.
FK_INLINE bool is_word(const fk_field *field) {
    return field->size == sizeof(uint32_t) && FK_KEYING_FOR(field->kind) == FK_KEYING_BYTES;
}

FK_INLINE bool enter_as(const fk_type *as_key, const fk_entries *store, size_t column,
                        uint32_t position, const void *value) {
    fk_key_store(as_key, fk_column_cell(store, column, position), value);
    if (fk_column_is_ordered(store->index.type, column)) {
        fk_ordered_column_add(store, column, position);
        return false;
    }
    fk_probe probe;
    fk_table index = fk_column_as_index(store, column, as_key);
    uint64_t hash = fk_table_hash(&index, value);
    bool is_there = fk_table_find(&index, value, hash, &probe);
    fk_group_add(&index, &probe, is_there, position);
    return !is_there && fk_table_needs_a_seed(&index, probe.distance, hash);
}

// Writes an entry's value in a column that does not index it yet. Returns whether its values
// cluster so that the block needs a new seed, which has to wait until the entry is in every column.
FK_INLINE bool enter(const fk_entries *store, size_t column, uint32_t position, const void *value) {
    const fk_field *field = fk_column_field(store->index.type, column);
    if (is_word(field)) return enter_as(&fk_keys_32, store, column, position, value);
    fk_type as_key;
    fk_column_describe(&as_key, field);
    return enter_as(&as_key, store, column, position, value);
}

FK_INLINE void leave(const fk_entries *store, size_t column, uint32_t position) {
    if (fk_column_is_ordered(store->index.type, column)) {
        fk_ordered_column_remove(store, column, position);
        return;
    }
    const fk_field *field = fk_column_field(store->index.type, column);
    fk_type as_key;
    if (!is_word(field)) fk_column_describe(&as_key, field);
    fk_table index = fk_column_as_index(store, column, is_word(field) ? &fk_keys_32 : &as_key);
    fk_group_remove(&index, position);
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
    leave(&store, column, (uint32_t)position);
    if (enter(&store, column, (uint32_t)position, value)) reseed(type, block, position);
}

void fk_columns_write(fk_container *map, uint32_t position, bool is_new, const void *columns) {
    const fk_type *type = map->type;
    fk_header *block = fk_block_of(map);
    fk_entries store = fk_entries_of(type, block);
    const fk_field *fields = fk_column_field(type, 0);
    bool needs_seed = false;
    for (size_t i = 0; i < fk_column_count(type); i++) {
        const void *value =
            (const char *)columns + ((ptrdiff_t)fields[i].offset - (ptrdiff_t)fields[0].offset);
        if (is_new)
            needs_seed |= enter(&store, i, position, value);
        else
            fk_column_change(map, position, i, value);
    }
    if (needs_seed) reseed(type, block, position);
}

void fk_column_map_erase(const fk_type *type, fk_header *block, size_t position) {
    fk_entries store = fk_entries_of(type, block);
    fk_columns_upgrade(&store);
    // The cache misses then overlap, where mispredictions would keep them apart.
    for (size_t i = 0; i < fk_column_count(type); i++)
        if (!fk_column_is_ordered(type, i)) FK_PREFETCH(fk_column_groups(&store, i) + position);
    fk_ordered_erase(&store, position);
    for (size_t i = 0; i < fk_column_count(type); i++) leave(&store, i, (uint32_t)position);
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
    reindex_columns(map->type, fk_block_of(map));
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
