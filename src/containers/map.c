// The rare paths of the map and the set, and their erased interface.
#include "containers/shelf.h"
#include "containers/table.h"

#include <firkin/detail/map_core.h>

fk_placement fk_map_place_slowly(fk_container *map, const void *key) {
    size_t count = fk_block_of(map)->count;
    if (count == fk_block_of(map)->capacity) {
        fk_status status = fk_container_grow(map, fk_table_next_capacity(count), 0);
        if (status != FK_OK) return (fk_placement){NULL, status};
    }
    fk_table table = fk_map_table(map->type, fk_block_of(map));
    unsigned char *entry = fk_table_slot(&table, fk_table_claim(&table, key));
    fk_key_store(map->type, entry, key);
    table.block->count++;
    return (fk_placement){entry, FK_OK};
}

fk_status fk_map_reserve_for(fk_container *map, const void *keys, size_t count) {
    fk_table table = fk_map_table(map->type, fk_block_of(map));
    return fk_table_reserve_for(map, &table, keys, count);
}

static uint64_t body_size(const fk_type *type, const fk_header *header) {
    return fk_table_size(header, type->entry_size);
}

static void rearrange(const fk_type *type, fk_header *block, const fk_header *old) {
    fk_table table = fk_map_table(type, block);
    fk_table before = fk_table_at(type, block, old, table.slots, table.slot_size);
    fk_table_resize(&table, &before);
}

static void clear(const fk_type *type, fk_header *block) {
    fk_table table = fk_map_table(type, block);
    fk_table_clear(&table);
    block->count = 0;
}

static void copy_bookkeeping(const fk_type *type, fk_header *block, const fk_type *source_type,
                             const fk_header *source) {
    fk_table table = fk_map_table(type, block);
    memcpy(table.control, fk_map_table(source_type, source).control,
           table.slot_count + FK_CONTROL_TAIL);
}

static bool is_sound(const fk_type *type, const fk_header *block) {
    fk_table table = fk_map_table(type, block);
    return fk_table_is_sound(&table, block->count);
}

static fk_cursor begin(const fk_type *type, const fk_header *block) {
    return fk_map_begin(type, block);
}

static bool next(const fk_type *type, fk_cursor *cursor) {
    return fk_map_next(type, cursor);
}

static bool find(const fk_type *type, const void *key, fk_cursor *cursor) {
    return fk_cursor_at_value(type, cursor, fk_map_find(type, cursor->block, key));
}

static void shelve(fk_shelf *shelf) {
    fk_table table = fk_map_table(shelf->type, shelf->block);
    shelf->end = shelf->block->count ? table.slot_count : 0;
    shelf->control = table.control;
}

static fk_status put(fk_container *map, const void *key, const void *value) {
    return fk_placed_put(map->type, fk_map_place(map->type, map, key), value);
}

static fk_status remove_key(fk_container *map, const void *key) {
    return fk_removal(fk_map_remove(map->type, map, key));
}

const fk_kind_ops fk_map_ops = {
    .version = 1,
    .is_hashed = true,
    .plan = fk_table_plan,
    .body_size = body_size,
    .rearrange = rearrange,
    .clear = clear,
    .copy_bookkeeping = copy_bookkeeping,
    .is_sound = is_sound,
    .begin = begin,
    .next = next,
    .find = find,
    .shelve = shelve,
    .put = put,
    .remove = remove_key,
};
