// Between an entity's id and its entity table.
#ifndef FK_WORLD_ENTITIES_H
#define FK_WORLD_ENTITIES_H

#include "world/world.h"

static inline fk_handle fk_handle_of_entity(fk_entity entity) {
    return (fk_handle){entity.bits & ~(uint64_t)FK_ENTITY_LOCAL};
}

static inline fk_entity fk_entity_of_handle(fk_handle handle, bool is_local) {
    return (fk_entity){handle.bits && is_local ? handle.bits | FK_ENTITY_LOCAL : handle.bits};
}

static inline bool fk_is_singleton(fk_entity entity) {
    return entity.bits == fk_singleton().bits;
}

/// The entity that has or last had a slot which was ever used.
static inline fk_entity fk_latest_in_slot(const fk_world *world, uint32_t slot) {
    return (fk_entity){fk_handle_of(slot, fk_generation_in(world, slot)).bits};
}

/// One of the shared or of the local entities, by its place among those.
static inline fk_entity fk_entity_in_place(const fk_world *world, bool is_local, uint32_t place) {
    return fk_entity_of_handle(
        fk_slot_map_handle_at(&fk_entity_table_type, fk_entity_table_of(world, is_local), place),
        is_local);
}

/// The entity that has the slot, whose top bit is the local one, or null.
fk_entity fk_entity_in_slot(const fk_world *world, uint32_t slot);

static inline void fk_note_peak(const fk_world *world) {
    uint32_t *peak = &world->preamble->peak_entities;
    *peak = (uint32_t)fk_max_size(*peak, (size_t)fk_entity_table_of(world, false)->count +
                                             fk_entity_table_of(world, true)->count);
}

/// Gives the shared or the local entity table that capacity, and a birth for each of its slots.
fk_status fk_world_reserve_entities(fk_world *world, bool is_local, size_t capacity);

fk_status fk_world_make_room_to_spawn(fk_world *world, bool is_local, size_t count);

/// The id that a spawn gives after `turn` others, if nothing is destroyed meanwhile.
fk_entity fk_upcoming_entity(const fk_world *world, bool is_local, uint32_t turn);

/// Makes room for the id, and for `extra` entities more than there are. FK_INVALID if its slot has
/// run out of generations.
fk_status fk_world_make_room_for(fk_world *world, fk_entity entity, size_t extra);

/// Spawns the entity, for which there is room, in its slot, which is free.
void fk_world_adopt(fk_world *world, fk_entity entity);

#endif
