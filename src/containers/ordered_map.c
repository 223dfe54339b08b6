// The rare paths of the ordered map and set, and their erased interface.
#include "containers/entries.h"
#include "containers/sort.h"

#include <firkin/detail/ordered_core.h>

fk_placement fk_ordered_place_slowly(fk_container *map, const void *key, uint64_t hash) {
    fk_entries store;
    fk_probe probe;
    fk_status status = fk_entries_seek(map, key, hash, &store, &probe);
    if (status != FK_OK && status != FK_EXISTS) return (fk_placement){NULL, status};
    return fk_ordered_occupy(&store, &probe, status == FK_EXISTS, key);
}

fk_status fk_ordered_reserve_for(fk_container *map, const void *keys, size_t count) {
    fk_entries store = fk_entries_of(map->type, fk_block_of(map));
    return fk_table_reserve_for(map, &store.index, keys, count);
}

void fk_ordered_sort(fk_container *map, fk_comparison compare, const void *context) {
    const fk_type *type = map->type;
    fk_header *block = fk_block_of(map);
    if (fk_is_gone(block)) return;
    fk_note_reorder(map);
    fk_entries_compact(type, block);
    fk_entries store = fk_entries_of(type, block);
    fk_sort(fk_entries_at(&store, 0), block->count, type->entry_size,
            compare ? compare : fk_compare_as_field, compare ? context : &type->key);
    fk_entries_reindex(&store);
}

static fk_status put(fk_container *map, const void *key, const void *value) {
    return fk_placed_put(map->type, fk_ordered_place_slowly(map, key, FK_NO_HASH), value);
}

static fk_status remove_key(fk_container *map, const void *key) {
    return fk_removal(fk_ordered_remove(map->type, map, key));
}

#define ORDERED_OPS                                                                                \
    FK_ENTRIES_OPS, .family = FK_FAMILY_ORDERED, .takes_key = true, .next = fk_entries_step_walk,  \
                    .find = fk_entries_find, .put = put, .remove = remove_key

const fk_kind_ops fk_ordered_map_ops = {FK_KIND_NAMED(FK_KIND_ORDERED_MAP, "ordered_map"),
                                        ORDERED_OPS, .takes_value = true};
const fk_kind_ops fk_ordered_set_ops = {FK_KIND_NAMED(FK_KIND_ORDERED_SET, "ordered_set"),
                                        ORDERED_OPS};
