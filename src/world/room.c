#include "world/room.h"

#include "world/compact.h"
#include "world/storage.h"

// The used part without its gaps and its spare rows.
static size_t live_size(const fk_world *world) {
    const fk_tlsf_state *state = fk_tlsf_state_of(&world->tlsf);
    size_t size = state->used - state->free_size;
    for (size_t i = 0; i < 2; i++) {
        const fk_header *table = fk_entity_table_of(world, i);
        size -= (size_t)(table->slot_room - table->slot_counts.end) *
                (sizeof(fk_slot) + sizeof(fk_handle) + sizeof(uint64_t));
    }
    for (uint32_t index = 0; index < world->registry->count; index++) {
        const fk_registration *known = &world->registry->entries[index];
        const size_t spare = fk_capacity_at(world, fk_storage_of(world, index)->row_slots) -
                             fk_storage_count(world, index);
        if (!known->is_reserved) size -= spare * (known->cell_size + sizeof(uint32_t));
    }
    return size;
}

// The rest is for small things.
static size_t final_size(const fk_world *world) {
    return world->tlsf.limit - world->tlsf.limit / 32;
}

static size_t scaled(size_t count, uint64_t to, uint64_t from) {
    return to <= from ? count : (size_t)(count * to / from < FK_MAX_CAPACITY ? count * to / from : FK_MAX_CAPACITY);
}

static size_t final_capacity(const fk_world *world, size_t needed) {
    return scaled(needed, final_size(world), live_size(world));
}

size_t fk_next_capacity(const fk_world *world, size_t capacity, size_t needed, size_t row_size) {
    const size_t ample = fk_world_ample(capacity, needed);
    if (needed <= capacity || fk_world_used(world) < world->tlsf.limit / 4 ||
        needed < world->tlsf.limit / 256 / row_size)
        return ample;
    const size_t last = final_capacity(world, needed);
    // The larger its share of the world, the sooner it has to be placed.
    const uint64_t share = (uint64_t)last * row_size * 100 / world->tlsf.limit;
    return (uint64_t)last * 100 <= ample * (135 + (share < 15 ? 4 * share : 60)) ? last : ample;
}

static bool grow_array(fk_world *world, const fk_type *type, uint32_t *offset, size_t capacity,
                       uint32_t movable) {
    return fk_world_grow_in_place(world, type, offset, capacity, movable) == FK_OK ||
           fk_world_grow(world, type, offset, capacity) == FK_OK;
}

// The slots grow last, since their capacity is taken for that of the cells too.
static bool grow_storage(fk_world *world, uint32_t index, size_t capacity) {
    fk_storage *storage = &world->roots->storages[index];
    const fk_type cells = fk_cells_type(world, index);
    return (!world->registry->entries[index].cell_size || grow_array(world, &cells, &storage->cells, capacity, index)) &&
           grow_array(world, &fk_words_type, &storage->row_slots, capacity, index);
}

static bool grow_entity_table(fk_world *world, uint32_t is_local, size_t capacity) {
    fk_header planned = *fk_entity_table_of(world, is_local);
    fk_ops_of(&fk_entity_table_type)->plan(&planned, (uint32_t)capacity);
    return grow_array(world, &fk_long_words_type, &world->preamble->births[is_local], planned.slot_room, FK_FAMILIES) &&
           (fk_world_grow_to_in_place(world, &fk_entity_table_type, &world->roots->entity_tables[is_local], &planned, FK_FAMILIES) == FK_OK ||
            fk_world_reserve_entities(world, is_local, capacity) == FK_OK);
}

// What is to get more rows.
typedef struct growth {
    bool (*grow)(fk_world *world, uint32_t which, size_t capacity);
    uint32_t which, movable;
    size_t needed;
} growth;

static void take_back_spare_rows(fk_world *world, bool leaves_shares) {
    const uint64_t room = final_size(world), live = leaves_shares ? live_size(world) : room;
    for (uint32_t index = 0; index < world->registry->count; index++)
        if (!world->registry->entries[index].is_reserved)
            fk_storage_shorten(world, index, scaled(fk_storage_count(world, index), room, live));
}

// The others keep their shares of the room if they can, since they may not get them back.
static bool make_way(fk_world *world, growth g) {
    const size_t live = live_size(world), step = world->tlsf.limit / 128;
    // It takes linear time, so after a failure it waits for the world to change in size.
    if (live > final_size(world) || live - world->live_at_refusal + step < 2 * step) return false;
    for (int pass = 0; pass < 2; pass++) {
        take_back_spare_rows(world, pass == 0);
        fk_world_close_gaps(world, g.movable);
        for (size_t spare = final_capacity(world, g.needed) - g.needed; spare > g.needed / 256; spare /= 2)
            if (g.grow(world, g.which, g.needed + spare)) return true;
    }
    world->live_at_refusal = live;
    return true;
}

bool fk_make_way_to_add(fk_world *world, uint32_t index) {
    return make_way(world, (growth){grow_storage, index, index, fk_storage_count(world, index) + (size_t)1});
}

bool fk_make_way_to_spawn(fk_world *world, bool is_local) {
    return make_way(world, (growth){grow_entity_table, is_local, FK_FAMILIES, fk_entity_table_of(world, is_local)->count + (size_t)1});
}
