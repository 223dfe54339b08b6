// The map and the set. The body of the block is one table (table.h) whose slots are the entries.
#ifndef FK_DETAIL_MAP_CORE_H
#define FK_DETAIL_MAP_CORE_H

#include <firkin/detail/placement.h>
#include <firkin/detail/table.h>

FK_BEGIN_C

/// Adds an absent key when the map is full or the key's probe is long.
FK_API fk_placement fk_map_place_slowly(fk_container *map, const void *key);

/// Makes room for those of `count` keys that are absent.
FK_API fk_status fk_map_reserve_for(fk_container *map, const void *keys, size_t count);

FK_INLINE fk_table fk_map_table(const fk_type *type, const fk_header *block) {
    return fk_table_at(type, block, block, fk_body(type, block), type->entry_size);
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
