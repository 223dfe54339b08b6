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

static size_t final_capacity(const fk_world *world, size_t needed) {
    const uint64_t room = world->tlsf.limit - world->tlsf.limit / 32;
    return (size_t)fk_max_size(needed, (size_t)(needed * room / live_size(world)));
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

// It takes linear time, so it is not tried again until the world has changed in size.
static bool begin_making_way(fk_world *world, uint32_t movable) {
    const size_t live = live_size(world), limit = world->tlsf.limit;
    if (live > limit - limit / 32 || live - world->live_at_refusal + limit / 128 < limit / 64)
        return false;
    world->live_at_refusal = live;
    for (uint32_t index = 0; index < world->registry->count; index++)
        if (!world->registry->entries[index].is_reserved) fk_storage_trim(world, index);
    fk_world_close_gaps(world, movable);
    return true;
}

static bool grow(fk_world *world, const fk_type *type, uint32_t *offset, size_t capacity,
                 uint32_t movable) {
    return fk_world_grow_in_place(world, type, offset, capacity, movable) == FK_OK ||
           fk_world_grow(world, type, offset, capacity) == FK_OK;
}

bool fk_make_way_to_add(fk_world *world, uint32_t index) {
    if (!begin_making_way(world, index)) return false;
    fk_storage *storage = &world->roots->storages[index];
    const fk_type cells = fk_cells_type(world, index);
    const size_t needed = fk_storage_count(world, index) + 1;
    for (size_t spare = final_capacity(world, needed) - needed; spare > needed / 256; spare /= 2)
        if ((!world->registry->entries[index].cell_size ||
             grow(world, &cells, &storage->cells, needed + spare, index)) &&
            grow(world, &fk_words_type, &storage->row_slots, needed + spare, index)) {
            world->live_at_refusal = 0;
            break;
        }
    return true;
}

bool fk_make_way_to_spawn(fk_world *world, bool is_local) {
    if (!begin_making_way(world, FK_FAMILIES)) return false;
    const size_t needed = fk_entity_table_of(world, is_local)->count + 1;
    for (size_t spare = final_capacity(world, needed) - needed; spare > needed / 256; spare /= 2) {
        fk_header planned = *fk_entity_table_of(world, is_local);
        fk_ops_of(&fk_entity_table_type)->plan(&planned, (uint32_t)(needed + spare));
        if (grow(world, &fk_long_words_type, &world->preamble->births[is_local], planned.slot_room,
                 FK_FAMILIES) &&
            (fk_world_grow_to_in_place(world, &fk_entity_table_type,
                                       &world->roots->entity_tables[is_local], &planned,
                                       FK_FAMILIES) == FK_OK ||
             fk_world_reserve_entities(world, is_local, needed + spare) == FK_OK)) {
            world->live_at_refusal = 0;
            break;
        }
    }
    return true;
}
