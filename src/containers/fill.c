#include "containers/fill.h"

#include "containers/swap.h"
#include "containers/table.h"

#include <firkin/detail/map_core.h>

static fk_status put_one(fk_container *container, const fk_entry_arrays *from, uint32_t i) {
    const uint32_t id = i + 1;
    const void *key = from->key_size ? (const void *)(from->keys + i * from->key_size) : &id;
    const fk_status status =
        fk_ops_of(container->type)->put(container, key, from->values + i * from->value_size);
    return status == FK_OK && container->block->count != id ? FK_EXISTS : status;
}

// Adds entries from `i` on for as long as each is new and near. Returns the first that is not.
FK_INLINE uint32_t add_near_as(const fk_container *map, const fk_entry_arrays *given, size_t i,
                               const fk_type *keys, size_t value_size) {
    const fk_entry_arrays from = *given;
    const size_t value_offset = map->type->value.offset;
    fk_table table = fk_map_table(map->type, map->block);
    table.type = keys;
    const uint64_t seed = table.block->seed;
    for (; i < from.count; i++) {
        const uint64_t key = fk_load(from.keys + i * keys->key.size, keys->key.size);
        const uint64_t hash = fk_key_hash(keys, &key, seed);
        const size_t home = fk_table_home(&table, hash);
        // Entries come by their slots, so a window would stall on the byte that was just written.
        // Where nothing was ever removed, a key whose home is empty is absent.
        size_t to = home;
        if (FK_UNLIKELY(table.control[home] != FK_CONTROL_EMPTY)) {
            fk_probe probe;
            if (fk_table_glance(&table, &key, hash, &probe) != FK_ABSENT) break;
            to = probe.index;
        }
        unsigned char *entry = fk_table_slot(&table, to);
        table.control[to] = fk_table_near_controls(&table, hash)[to - home];
        fk_store(entry, key, keys->key.size);
        fk_copy_element(entry + value_offset, from.values + i * value_size, value_size);
    }
    return table.block->count = (uint32_t)i;
}

FK_INLINE uint32_t add_near(const fk_container *map, const fk_entry_arrays *from, uint32_t i,
                            const fk_type *keys) {
    switch (from->value_size) {
    case 0: return add_near_as(map, from, i, keys, 0);
    case 1: return add_near_as(map, from, i, keys, 1);
    case 2: return add_near_as(map, from, i, keys, 2);
    default: return add_near_as(map, from, i, keys, from->value_size);
    }
}

fk_status fk_container_fill(fk_container *container, const fk_entry_arrays *entries) {
    const fk_type *type = container->type;
    const bool is_table_of_words =
        (type->kind == FK_KIND_MAP || type->kind == FK_KIND_SET) && fk_has_common_keys(type);
    fk_status status = FK_OK;
    for (uint32_t i = 0; i < entries->count && status == FK_OK; i++) {
        if (is_table_of_words)
            i = type->key.size == 4 ? add_near(container, entries, i, &fk_keys_32)
                                    : add_near(container, entries, i, &fk_keys_64);
        if (i < entries->count) status = put_one(container, entries, i);
    }
    return status;
}
