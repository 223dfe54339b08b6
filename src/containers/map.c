// The rare paths of the map and the set, and their erased interface.
#include "containers/seed.h"
#include "containers/entry_span.h"
#include "containers/table.h"

#include <firkin/detail/map_core.h>

void *fk_map_find_slowly(const fk_container *map, const void *key) {
    const fk_table table = fk_map_table(map->type, fk_block_of(map));
    fk_probe probe;
    uint64_t hash = FK_NO_HASH;
    return fk_table_find_erased(&table, key, &hash, &probe) ? probe.slot + map->type->value.offset
                                                            : NULL;
}

// It locates the table anew, so that the caller's can stay in registers.
static bool reseed_if_clustered(fk_container *map, size_t distance, uint64_t hash) {
    const fk_table table = fk_map_table(map->type, fk_block_of(map));
    if (!fk_table_needs_a_seed(&table, distance, hash)) return false;
    fk_table_reseed(&table, hash);
    fk_note_reorder(map);
    return true;
}

// fk_map_occupy() would link the code of every kind of key.
FK_INLINE fk_placement occupy(const fk_table *table, const fk_probe *probe, const void *key) {
    const fk_type *type = table->type;
    FK_ASSERT(table->block->count < table->block->capacity, "there is room for the key");
    table->block->count++;
    table->control[probe->index] = (uint8_t)probe->control;
    if (fk_has_common_keys(type))
        fk_store(probe->slot, fk_load(key, type->key.size), type->key.size);
    else
        type->key_ops()->store(type, probe->slot, key);
    return (fk_placement){probe->slot, FK_OK};
}

fk_placement fk_map_place_slowly(fk_container *map, const void *key, uint64_t hash) {
    for (bool may_reseed = true;;) {
        const fk_table table = fk_map_table(map->type, fk_block_of(map));

        fk_probe probe;
        const bool is_there = fk_table_find_erased(&table, key, &hash, &probe);
        if (!is_there && table.block->count == table.block->capacity) {
            fk_status status = fk_table_grow(map);
            if (status != FK_OK) return (fk_placement){NULL, status};
        } else if (may_reseed && !is_there && probe.distance &&
                   reseed_if_clustered(map, probe.distance, hash)) {
            may_reseed = false;
            hash = FK_NO_HASH;
        } else {
            return is_there ? (fk_placement){probe.slot, FK_EXISTS} : occupy(&table, &probe, key);
        }
    }
}

bool fk_map_remove_slowly(fk_container *map, const void *key) {
    const fk_table table = fk_map_table(map->type, fk_block_of(map));
    fk_probe probe;
    uint64_t hash = FK_NO_HASH;
    if (!fk_table_find_erased(&table, key, &hash, &probe)) return false;
    fk_map_erase(&table, probe.index);
    return true;
}

void fk_map_close_gap(const fk_type *type, fk_header *block, size_t gap) {
    const fk_table table = fk_map_table(type, block);
    fk_table_close_gap(&table, gap);
}

static uint64_t body_size(const fk_type *type, const fk_header *header) {
    return fk_table_is_possible(header) ? fk_table_size(header, type->entry_size) : INT64_MAX;
}

static void rearrange(const fk_type *type, fk_header *block, const fk_header *old) {
    fk_table table = fk_map_table(type, block);
    fk_table before = fk_table_at(type, block, old, table.first_slot, table.slot_size);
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

static bool resume(const fk_type *type, fk_cursor *cursor, fk_loop_change change) {
    return fk_map_resume(type, cursor, change);
}

static bool find(const fk_type *type, const void *key, fk_cursor *cursor) {
    fk_container map; // Zeroing it would cost as much as the lookup.
    map.block = cursor->block;
    map.type = type;
    map.host = NULL;
    return fk_cursor_at_value(type, cursor, fk_map_find_slowly(&map, key));
}

static void fit_span(fk_entry_span *span) {
    fk_table table = fk_map_table(span->type, span->block);
    span->end = span->block->count ? table.slot_count : 0;
    span->control = table.control;
}

static fk_status put(fk_container *map, const void *key, const void *value) {
    return fk_placed_put(map->type, fk_map_place_slowly(map, key, FK_NO_HASH), value);
}

static fk_status remove_key(fk_container *map, const void *key) {
    return fk_removal(fk_map_remove_slowly(map, key));
}

#define MAP_OPS                                                                                    \
    .version = 1, .family = FK_FAMILY_UNORDERED, .takes_key = true, .is_hashed = true,             \
    .plan = fk_table_plan, .body_size = body_size, .rearrange = rearrange, .clear = clear,         \
    .copy_bookkeeping = copy_bookkeeping, .is_sound = is_sound, .begin = begin, .next = next,      \
    .resume = resume, .find = find, .fit_span = fit_span, .put = put, .remove = remove_key

const fk_kind_ops fk_map_ops = {FK_KIND_NAMED(FK_KIND_MAP, "map"), MAP_OPS, .takes_value = true};
const fk_kind_ops fk_set_ops = {FK_KIND_NAMED(FK_KIND_SET, "set"), MAP_OPS};
