// The map and the set. The body of the block is one table (table.h) whose slots are the entries.
#ifndef FK_DETAIL_MAP_CORE_H
#define FK_DETAIL_MAP_CORE_H

#include <firkin/detail/table.h>

FK_BEGIN_C

/// FK_OK for a new entry whose value is not written yet, FK_EXISTS for an old one, or a failure
/// with no entry.
typedef struct fk_placement {
    unsigned char *entry;
    fk_status status;
} fk_placement;

/// Adds an absent key when the map is full or the key's probe is long.
FK_API fk_placement fk_map_place_slowly(fk_container *map, const void *key);

/// Makes room for those of `count` keys that are absent.
FK_API fk_status fk_map_reserve_for(fk_container *map, const void *keys, size_t count);

FK_INLINE fk_table fk_map_table(const fk_type *type, const fk_header *block) {
    size_t count = fk_table_slot_count(block);
    unsigned char *slots = fk_body(type, block);
    uint8_t *control = slots + count * type->entry_size;
    fk_table table = {type,  (fk_header *)block, slots, control, type->entry_size,
                      count, block->mask};
    return table;
}

/// Returns the value, or NULL.
FK_INLINE void *fk_map_find(const fk_type *type, const fk_header *block, const void *key) {
    fk_table table = fk_map_table(type, block);
    fk_probe probe;
    if (!fk_table_find(&table, key, fk_table_hash(&table, key), &probe)) return NULL;
    unsigned char *value = probe.slot + type->value.offset;
    FK_ASSUME(value != NULL);
    return value;
}

FK_INLINE fk_placement fk_map_place(const fk_type *type, fk_container *map, const void *key) {
    fk_header *block = fk_writable(map);
    fk_table table = fk_map_table(type, block);
    uint64_t hash = fk_table_hash(&table, key);
    FK_PREFETCH(fk_table_slot(&table, fk_table_home(&table, hash)));
    fk_probe probe;
    fk_placement placed = {NULL, FK_EXISTS};
    if (!fk_table_find(&table, key, hash, &probe)) {
        uint32_t count = block->count;
        if (FK_UNLIKELY(count == block->capacity || probe.distance >= FK_LONG_PROBE)) {
            if (type->key.size > 8) return fk_map_place_slowly(map, key);
            uint64_t copy; // Passing the original would keep it out of a register.
            memcpy(&copy, key, type->key.size);
            return fk_map_place_slowly(map, &copy);
        }
        block->count = count + 1;
        table.control[probe.index] = (uint8_t)probe.tag;
        fk_key_store(type, probe.slot, key);
        placed.status = FK_OK;
    }
    placed.entry = probe.slot;
    FK_ASSUME(placed.entry != NULL);
    return placed;
}

FK_INLINE fk_status fk_map_put(const fk_type *type, fk_container *map, const void *key,
                               const void *value) {
    fk_placement placed = fk_map_place(type, map, key);
    if (!placed.entry) return placed.status;
    if (type->value.size) memcpy(placed.entry + type->value.offset, value, type->value.size);
    return FK_OK;
}

FK_INLINE fk_status fk_map_add(const fk_type *type, fk_container *map, const void *key,
                               const void *value) {
    fk_placement placed = fk_map_place(type, map, key);
    if (placed.status == FK_OK) memcpy(placed.entry + type->value.offset, value, type->value.size);
    return placed.status;
}

FK_INLINE void *fk_map_get_or_add(const fk_type *type, fk_container *map, const void *key,
                                  bool *added) {
    fk_placement placed = fk_map_place(type, map, key);
    if (added) *added = placed.status == FK_OK;
    if (!placed.entry) return NULL;
    if (placed.status == FK_OK) memset(placed.entry + type->value.offset, 0, type->value.size);
    return placed.entry + type->value.offset;
}

FK_INLINE fk_status fk_map_put_many(const fk_type *type, fk_container *map, const void *keys,
                                    const void *values, size_t count) {
    (void)fk_writable(map);
    fk_status status = fk_map_reserve_for(map, keys, count);
    for (size_t i = 0; i < count && status == FK_OK; i++)
        status = fk_map_put(type, map, (const char *)keys + i * type->key.size,
                            (const char *)values + i * type->value.size);
    return status;
}

FK_INLINE bool fk_map_remove(const fk_type *type, fk_container *map, const void *key) {
    fk_table table = fk_map_table(type, fk_writable(map));
    fk_probe probe;
    if (!fk_table_find(&table, key, fk_table_hash(&table, key), &probe)) return false;
    table.block->count--;
    fk_table_erase(&table, probe.index);
    return true;
}

FK_INLINE fk_cursor fk_map_begin(const fk_type *type, const fk_header *block) {
    fk_table table = fk_map_table(type, block);
    return fk_table_begin(&table);
}

FK_INLINE bool fk_map_next(const fk_type *type, fk_cursor *cursor) {
    fk_table table = fk_map_table(type, cursor->block);
    if (!fk_table_next(&table, cursor)) return false;
    cursor->entry = fk_table_slot(&table, cursor->place);
    return true;
}

FK_INLINE void fk_map_remove_at(const fk_type *type, fk_cursor *cursor) {
    fk_table table = fk_map_table(type, cursor->block);
    table.block->count--;
    fk_table_erase(&table, cursor->place);
}

FK_END_C

#endif
